//! The Python package's native module.

// They are Python's keyword arguments.
#![allow(clippy::too_many_arguments)]

mod arguments;
mod batch;
mod errors;
mod mbox;
mod message;
mod policy;
mod records;
mod search;
mod sources;
mod watcher;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::batch::{convert, merge, verify};
    #[pymodule_export]
    use super::errors::{Error, LimitError, MailboxError, NotAMessageError};
    #[pymodule_export]
    use super::mbox::read_mbox;
    #[pymodule_export]
    use super::message::{Opened, conversations, needed_sections, pack};
    #[pymodule_export]
    use super::policy::Policy;
    #[pymodule_export]
    use super::search::{_read_document, search};
    #[pymodule_export]
    use super::sources::Items;

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
