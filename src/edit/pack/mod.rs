//! Writes a page and what it needs as one message.

mod folder;
mod gather;
mod links;
mod mail;
mod omission;
mod options;
mod saved_page;
mod write;

use std::io::Write;
use std::path::{Path, PathBuf};

use gather::{Gathered, Start};
pub use omission::{Omission, OmissionReason};
pub use options::{LabelMethod, Packer};

use crate::base::diag::Result;

impl Packer {
    /// Writes the message, and returns what could not be included.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File) if the page cannot be read, [`Error::Invalid`](crate::Error::Invalid) for a
    /// bad base, root, address or field and for a mail that [lacks a file](Self::allow_missing),
    /// [`Error::Limit`](crate::Error::Limit) and [`Error::Io`](crate::Error::Io).
    /// Nothing is written unless the whole message could be made.
    pub fn pack(&self, page: impl AsRef<Path>, out: impl Write) -> Result<Vec<Omission>> {
        self.write_gathered(gather::gather(self, Start::on_disk(self, page.as_ref())?)?, out)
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
        self.write_gathered(gather::gather(self, Start::of_text(self, html)?)?, out)
    }

    fn write_gathered(&self, gathered: Gathered, mut out: impl Write) -> Result<Vec<Omission>> {
        let (message, omissions) = write::message(self, gathered)?;
        out.write_all(&message)?;
        out.flush()?;
        Ok(omissions)
    }

    /// Packs the file `page`, or `octets` if they are given. Returns also the files that were read.
    pub(crate) fn pack_into_memory(&self, page: &Path, octets: Option<Vec<u8>>) -> Result<Packed> {
        let start = octets.map_or_else(|| Start::on_disk(self, page), |octets| Start::of_octets(self, octets))?;
        let mut gathered = gather::gather(self, start)?;
        let files = std::mem::take(&mut gathered.files);
        write::message(self, gathered).map(|(message, omissions)| Packed { message, omissions, files })
    }
}

pub(crate) struct Packed {
    pub(crate) message: Vec<u8>,
    pub(crate) omissions: Vec<Omission>,
    pub(crate) files: Vec<PathBuf>,
}
