//! What every stage needs and none owns: errors and limits, encodings, URLs, what a file is, and files on disk.
//!
//! It knows nothing of messages, and uses no other folder.

pub(crate) mod codec;
pub(crate) mod diag;
pub(crate) mod files;
pub(crate) mod uri;
