//! What every stage needs and none owns: errors and limits, encodings, URLs, what a file is, and files on disk.
//!
//! It knows nothing of messages, and uses no other folder.

pub(crate) mod codec;
pub(crate) mod diag;
#[cfg(feature = "source")]
pub(crate) mod guard;
#[cfg(feature = "batch")]
pub(crate) mod staged;
pub(crate) mod uri;
