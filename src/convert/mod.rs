//! A page as one HTML file, as a folder, or as WARC records.

mod exporter;
mod folder;
mod frames;
mod links;
mod message;
mod names;
mod page;
#[cfg(feature = "warc")]
mod replay;
mod sprites;
mod stored;
mod tabs;
mod tags;
#[cfg(feature = "warc")]
mod warc;

use std::io::Write;
use std::path::Path;

use exporter::Exporter;
pub use names::FileNames;
#[cfg(feature = "warc")]
pub use warc::WarcWriter;

use crate::diag::Result;
use crate::layout::{Layout, Panels};
use crate::mime::Budget;
use crate::resolve::Page;
use crate::safe_view::Renderer;

/// Writes a [`Page`] so that a browser shows it as it was saved or sent.
///
/// By default the result carries a Content-Security-Policy under which it runs no script and asks the network for
/// nothing. The markup is otherwise the sender's; for mail from strangers use [`safe`](Self::safe).
///
/// ```
/// # let bytes = std::fs::read("samples/newsletter.eml")?;
/// let message = mhtml::Message::parse(&bytes)?;
/// let mut html = Vec::new();
/// mhtml::Converter::new().header_block(false).write_html(&message.resolve()?, &mut html)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Converter {
    allow_scripts: bool,
    allow_network: bool,
    safe: bool,
    header_block: Option<bool>,
}

impl Converter {
    /// A converter with the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the page's scripts run. It has no effect on [`safe`](Self::safe) output.
    pub fn allow_scripts(self, allow_scripts: bool) -> Self {
        Self { allow_scripts, ..self }
    }

    /// Lets the page load from the network what the message lacks.
    pub fn allow_network(self, allow_network: bool) -> Self {
        Self { allow_network, ..self }
    }

    /// Sanitizes the page as [`Renderer`] does.
    pub fn safe(self, safe: bool) -> Self {
        Self { safe, ..self }
    }

    /// Shows or hides From, To, Cc, Date and Subject. By default mail has them and a saved page does not.
    pub fn header_block(self, header_block: bool) -> Self {
        Self { header_block: Some(header_block), ..self }
    }

    /// Streams one UTF-8 HTML file with the resources as `data:` URLs. `out` needs no buffer.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io) and [`Error::Limit`](crate::Error::Limit); part of the page may have been written.
    pub fn write_html(&self, page: &Page<'_>, mut out: impl Write) -> Result<()> {
        if self.safe {
            self.renderer(page).write(page, &mut out)?;
        } else {
            Exporter::new(self, page, None, &Budget::new(page.message()), &mut out).write_index(&self.layout(page))?;
        }
        Ok(out.flush()?)
    }

    /// Writes `index.html` into `folder`, which is made if need be, with the resources and attachments beside it.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), also if one of the files exists, and [`Error::Limit`](crate::Error::Limit).
    /// The files written so far stay.
    pub fn write_folder(&self, page: &Page<'_>, folder: impl AsRef<Path>) -> Result<()> {
        folder::write(self, page, folder.as_ref())
    }

    fn shows_header(&self, page: &Page<'_>) -> bool {
        self.header_block.unwrap_or_else(|| page.message().is_mail())
    }

    fn layout<'p>(&self, page: &'p Page<'p>) -> Layout<'p> {
        Layout::new(page, Panels { header: self.shows_header(page), attachments: true })
    }

    fn renderer<'r>(&self, page: &Page<'_>) -> Renderer<'r> {
        let renderer = Renderer::new().header_block(self.shows_header(page)).attachment_list(true);
        if self.allow_network { renderer.remote_url(|url| Some(url.to_owned())) } else { renderer }
    }
}

impl Page<'_> {
    /// Writes one HTML file with the defaults of [`Converter`].
    pub fn write_html(&self, out: impl Write) -> Result<()> {
        Converter::new().write_html(self, out)
    }
}
