use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Error, Result, quoted};

/// Runs the work on one message, and turns a panic in it into [`Error::Internal`].
///
/// No input should cause one. This is for programs that must outlive even such a bug, as batches and the filter do.
///
/// ```
/// let subject = mhtml::contain_panic(|| Ok(mhtml::Message::parse(b"Subject: Hello\n\n")?.headers().subject))?;
/// assert_eq!(subject.as_deref(), Some("Hello"));
/// assert!(matches!(mhtml::contain_panic::<()>(|| panic!("a bug")), Err(mhtml::Error::Internal { .. })));
/// # Ok::<(), mhtml::Error>(())
/// ```
pub fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::Internal { cause: quoted(text.unwrap_or_default()) })
    })
}
