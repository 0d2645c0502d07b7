//! The library's errors as exceptions.

use std::io;
use std::path::Path;

use mhtml::embed::{ErrorKind, explain};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::{PyErr, PyResult, Python, create_exception};

create_exception!(mhtml, Error, PyValueError, "The message cannot be used.");
create_exception!(mhtml, NotAMessageError, Error, "The input has no message header.");
create_exception!(mhtml, MailboxError, Error, "The input has several messages, and is for `read`.");
create_exception!(mhtml, LimitError, Error, "The input is past a limit.");

/// `name` is that of the file that the message came from.
pub fn raise(error: mhtml::Error, name: Option<&str>) -> PyErr {
    let (kind, text) = explain(&error);
    let named = name.map_or(text.clone(), |name| format!("{name}: {text}"));
    match error {
        mhtml::Error::Callback { cause, .. } => {
            cause.downcast().map_or_else(|_| Error::new_err(named), |raised| *raised)
        }
        mhtml::Error::File { path, cause, .. } | mhtml::Error::Write { path, cause, .. } => os_error(&cause, &path),
        mhtml::Error::Read { name, cause, .. } if cause.raw_os_error().is_some() => os_error(&cause, name.as_ref()),
        mhtml::Error::Read { cause, .. } if cause.kind() == io::ErrorKind::Unsupported => {
            NotAMessageError::new_err(text)
        }
        mhtml::Error::Read { .. } => Error::new_err(text),
        mhtml::Error::Io(cause) => cause.into(),
        _ => match kind {
            ErrorKind::NotAMessage => NotAMessageError::new_err(named),
            ErrorKind::Limit => LimitError::new_err(named),
            ErrorKind::Invalid => PyValueError::new_err(text),
            _ => Error::new_err(named),
        },
    }
}

/// With these three arguments, OSError becomes FileNotFoundError or the like and names the file.
pub fn os_error(cause: &io::Error, path: &Path) -> PyErr {
    let text = if cause.raw_os_error().is_some() { cause.kind().to_string() } else { cause.to_string() };
    PyOSError::new_err((cause.raw_os_error(), text, path.as_os_str().to_owned()))
}

/// Runs `work` with the GIL released. A panic becomes our `Error`, since `except Exception` misses pyo3's own.
pub fn detached<T: Send>(
    py: Python<'_>,
    name: Option<&str>,
    work: impl FnOnce() -> mhtml::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| mhtml::contain_panic(work)).map_err(|error| raise(error, name))
}
