//! A page as one HTML file, as a folder, or as MHTML.
//!
//! Documents hold documents, so the writers call each other: `message` writes blocks, `documents` a page, stylesheet or
//! SVG, `page` walks HTML, `tags` writes a start tag, and `links` a URL, which may hold the next document. That last step
//! goes through a trait. `urls` decides what each link becomes, and `output` knows where the text in hand will stand.

pub(super) mod active;
pub(super) mod documents;
mod dropped;
mod folder;
mod frames;
mod guard;
mod links;
pub(super) mod message;
mod mhtml;
mod options;
pub(super) mod output;
mod page;
pub(crate) mod sprites;
pub(super) mod stored;
mod tabs;
mod tags;
pub(super) mod urls;

use std::io::Write;
use std::path::Path;

pub use options::Converter;
pub(super) use options::Receiver;
use output::Output;

use crate::base::diag::Result;
use crate::page::resolve::Page;

impl Converter {
    /// Streams one UTF-8 HTML file with the resources as `data:` URLs. `out` needs no buffer.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io) and [`Error::Limit`](crate::Error::Limit); part of the page may have been written.
    pub fn write_html(&self, page: &Page<'_>, mut out: impl Write) -> Result<()> {
        if self.safe {
            self.renderer(page).write(page, &mut out)?;
        } else {
            let (layout, budget) = (self.layout(page), page.budget());
            message::write_index(self, page, &layout, Output::new(&mut out, page.message(), &budget))?;
        }
        Ok(out.flush()?)
    }

    /// Writes an MHTML file that Chrome and Edge open, with the resources and attachments as its parts. `out` should be
    /// buffered. It fails as [`write_html`](Self::write_html) does.
    pub fn write_mhtml(&self, page: &Page<'_>, mut out: impl Write) -> Result<()> {
        mhtml::write(&Self { receiver: Receiver::Mhtml, ..self.clone() }, page, &mut out)
    }

    #[cfg(feature = "pdf")]
    pub(crate) fn html_for_paper(&self, page: &Page<'_>, notice: Option<&str>) -> Result<String> {
        let (mut renderer, mut html) = (self.renderer(page), Vec::new());
        renderer.is_for_paper = true;
        renderer.write_with_notice(page, notice, &mut html)?;
        Ok(String::from_utf8_lossy(&html).into())
    }

    /// Writes `index.html` into `folder`, which is made if need be, with the resources and attachments beside it.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), also if one of the files exists, and [`Error::Limit`](crate::Error::Limit).
    /// The files written so far stay.
    pub fn write_folder(&self, page: &Page<'_>, folder: impl AsRef<Path>) -> Result<()> {
        folder::write(self, page, folder.as_ref())
    }
}

impl Page<'_> {
    /// Writes one HTML file with the defaults of [`Converter`].
    pub fn write_html(&self, out: impl Write) -> Result<()> {
        Converter::new().write_html(self, out)
    }
}
