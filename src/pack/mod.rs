//! Writes a page and what it needs as one message.

mod folder;
mod gather;
mod omission;
mod options;
mod write;

use std::io::Write;
use std::path::Path;

pub use omission::{Omission, OmissionReason};
pub use options::{LabelMethod, Packer};

use crate::diag::Result;

impl Packer {
    /// Writes the message, and returns what could not be included.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) if the page cannot be read, [`Error::Invalid`](crate::Error::Invalid) for a
    /// bad base, root, address or subject, [`Error::Limit`](crate::Error::Limit) and [`Error::Io`](crate::Error::Io).
    /// Nothing is written unless the whole message could be made.
    pub fn pack(&self, page: impl AsRef<Path>, mut out: impl Write) -> Result<Vec<Omission>> {
        let (items, omissions) = gather::gather(self, page.as_ref())?;
        out.write_all(&write::message(self, &items)?)?;
        out.flush()?;
        Ok(omissions)
    }
}
