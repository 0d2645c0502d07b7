//! The Python package's native module.

// They are Python's keyword arguments.
#![allow(clippy::too_many_arguments)]

mod arguments;
mod batch;
mod errors;
mod mbox;
mod message;
mod pack;
mod policy;
mod records;
mod search;
mod sources;
mod watcher;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::batch::{convert, merge};
    #[pymodule_export]
    use super::errors::{Error, LimitError, NotAMessageError};
    #[pymodule_export]
    use super::mbox::read_mbox;
    #[pymodule_export]
    use super::message::{Message, parse};
    #[pymodule_export]
    use super::pack::pack;
    #[pymodule_export]
    use super::policy::Policy;
    #[pymodule_export]
    use super::records::{
        Address, Attachment, Change, Defect, Field, Finding, Headers, Hyperlink, Item, Link, MailingList, Omission,
        Outcome, Packed, Part, Progress, Repaired, Reply, Summary, View,
    };
    #[pymodule_export]
    use super::search::{_read_document, search};
    #[pymodule_export]
    use super::sources::read;

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
