//! What every stage needs and none owns: errors and limits, encodings, URLs, what a file is, and files on disk.
//!
//! It knows nothing of messages, and uses no other folder.

pub(crate) mod calendar;
pub(crate) mod codec;
pub(crate) mod diag;
pub(crate) mod file_type;
pub(crate) mod files;
#[cfg(feature = "json")]
pub(crate) mod json_lines;
pub(crate) mod threads;
pub(crate) mod uri;
