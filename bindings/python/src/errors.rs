//! The library's errors as exceptions.

use std::io;
use std::path::Path;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(mhtml, Error, PyValueError, "The message cannot be used.");
create_exception!(mhtml, NotAMessageError, Error, "The input has no message header.");
create_exception!(mhtml, LimitError, Error, "The input is past a limit.");

/// `path` is the file that the message came from.
pub fn raise(error: mhtml::Error, path: Option<&Path>) -> PyErr {
    let text = path.map_or_else(|| error.to_string(), |path| format!("{}: {error}", path.display()));
    match error {
        mhtml::Error::NotAMessage { .. } => NotAMessageError::new_err(text),
        mhtml::Error::Limit { limit, .. } => {
            LimitError::new_err(text.replace(&format!("--{limit}"), &format!("limits={{\"{limit}\": N}}")))
        }
        mhtml::Error::Invalid { .. } => PyValueError::new_err(error.to_string()),
        _ => Error::new_err(text),
    }
}

/// With these three arguments, OSError becomes FileNotFoundError or the like and names the file.
pub fn unreadable(cause: &io::Error, path: &Path) -> PyErr {
    PyOSError::new_err((cause.raw_os_error(), cause.kind().to_string(), path.as_os_str().to_owned()))
}
