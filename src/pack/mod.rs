//! Writes a page and what it needs as one message.

mod folder;
mod gather;
mod omission;
mod options;
mod write;

use std::io::Write;
use std::path::Path;

use gather::Start;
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
    pub fn pack(&self, page: impl AsRef<Path>, out: impl Write) -> Result<Vec<Omission>> {
        self.pack_from(Start::on_disk(self, page.as_ref())?, out)
    }

    /// Like [`pack`](Self::pack), for a page in memory. Its files are those given to [`part`](Self::part), and none is read
    /// from disk unless a [`root`](Self::root) is set.
    ///
    /// ```
    /// let (packer, mut mail) = (mhtml::Packer::new().from("a@example.org").to("b@example.org"), Vec::new());
    /// let packer = packer.part("boat.png", std::fs::read("samples/site/pictures/boat.png")?).attach("fares.csv", "1,2");
    /// assert!(packer.pack_html("<img src=boat.png>", &mut mail)?.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pack_html(&self, html: &str, out: impl Write) -> Result<Vec<Omission>> {
        self.pack_from(Start::in_memory(self, html)?, out)
    }

    fn pack_from(&self, start: Start<'_>, mut out: impl Write) -> Result<Vec<Omission>> {
        let (items, omissions) = gather::gather(self, start)?;
        out.write_all(&write::message(self, &items)?)?;
        out.flush()?;
        Ok(omissions)
    }
}
