//! What inputs and their messages are called.

use std::io;
use std::path::Path;

use crate::base::diag::Error;

/// Where a message stands in an mbox, or in another mailbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MboxPosition {
    /// Which message it is, from 1.
    pub number: usize,
    /// Where its `From ` line starts, if it has one.
    pub offset: u64,
}

/// Whether `path` stands for standard input or output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// An input, or a message in it, as errors name it.
pub(crate) fn name_of(path: &Path, position: Option<MboxPosition>) -> String {
    let name = if is_standard(path) { "standard input".into() } else { path.display().to_string() };
    match position {
        Some(position) => format!("{name}, message {}", position.number),
        None => name,
    }
}

/// For `map_err`.
pub(crate) fn cannot_read(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Read { name: name_of(path, None), cause }
}
