//! The Python package's native module.

mod errors;
mod mbox;
mod message;
mod records;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::errors::{Error, LimitError, NotAMessageError};
    #[pymodule_export]
    use super::mbox::read_mbox;
    #[pymodule_export]
    use super::message::{Message, parse};
    #[pymodule_export]
    use super::records::{Attachment, Change, Defect, Finding, Headers, Link, Part, Repaired, View};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
