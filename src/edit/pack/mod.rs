//! Writes a page and what it needs as one message.

mod folder;
mod gather;
mod omission;
mod options;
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
    /// bad base, root, address or subject, [`Error::Limit`](crate::Error::Limit) and [`Error::Io`](crate::Error::Io).
    /// Nothing is written unless the whole message could be made.
    pub fn pack(&self, page: impl AsRef<Path>, out: impl Write) -> Result<Vec<Omission>> {
        pack_unless(self, page.as_ref(), |_| Ok(()), out)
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
        self.write_gathered(gather::gather(self, Start::in_memory(self, html)?)?, out)
    }

    fn write_gathered(
        &self,
        Gathered { items, omissions, .. }: Gathered,
        mut out: impl Write,
    ) -> Result<Vec<Omission>> {
        out.write_all(&write::message(self, &items)?)?;
        out.flush()?;
        Ok(omissions)
    }
}

/// Like [`Packer::pack`], but `object` sees the files that were read before anything is written.
pub(crate) fn pack_unless(
    packer: &Packer,
    page: &Path,
    object: impl FnOnce(&[PathBuf]) -> Result<()>,
    out: impl Write,
) -> Result<Vec<Omission>> {
    let gathered = gather::gather(packer, Start::on_disk(packer, page)?)?;
    object(&gathered.files)?;
    packer.write_gathered(gathered, out)
}
