//! Converts many messages into one folder, and can be stopped at any moment and started again.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let out = folder.path().join("archive");
//! use mhtml::batch::{Batch, Progress};
//!
//! let batch = Batch::new(out).on_progress(|progress| {
//!     if let Progress::Failed { reason, .. } = progress {
//!         eprintln!("{reason}");
//!     }
//! });
//! assert_eq!(batch.run(["samples/mailbox.mbox"])?.converted, 3);
//! assert_eq!(batch.run(["samples/mailbox.mbox"])?.unchanged, 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "documents")]
pub use crate::archive::read_document;
pub use crate::archive::{
    Archive, AttachedFile, Batch, Description, DocumentReader, Entry, Hit, LeftOut, List, Place, Problem, Progress,
    Query, Removal, Search, Searched, Selection, Summary,
};
pub use crate::write::formats::Format;
