//! The formats that a message can be written in. Each is behind [`Writer`].

mod mbox;
mod simple;
mod warc;
pub(crate) mod writer;

use std::path::Path;

use writer::Writer;

use crate::base::diag::Result;
use crate::base::diag::names::named_enum;
use crate::write::html::Converter;

named_enum! {
    /// What a message is converted to.
    pub enum Format as "format" {
        /// One file with the resources inside it.
        Html = "html",
        /// A folder with `index.html`, and the resources and attachments as files.
        Folder = "dir",
        /// WARC 1.1.
        Warc = "warc",
        /// The message as MIME. What is MIME already stays byte for byte.
        Eml = "eml",
        /// An mbox in the dialect mboxrd. A batch writes one for each folder.
        Mbox = "mbox",
        /// Plain text.
        Text = "text",
        /// Markdown.
        Markdown = "markdown",
        /// PDF, with the feature `pdf`.
        Pdf = "pdf",
    }
}

impl Format {
    /// The format that the name of an output asks for: WARC if it ends in `.warc` or `.warc.gz`, PDF if in `.pdf`, and
    /// else HTML.
    pub fn for_output(out: &Path) -> Self {
        if name_ends_with(out, ".warc") || name_ends_with(out, ".warc.gz") {
            Self::Warc
        } else if name_ends_with(out, ".pdf") && !out.is_dir() {
            Self::Pdf
        } else {
            Self::Html
        }
    }
}

/// Whether `path` ends in `suffix`, in any case.
pub(crate) fn name_ends_with(path: &Path, suffix: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(suffix)
}

/// What shapes an output besides its format.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// For every format that is no copy.
    pub(crate) converter: Converter,
    /// For those that can be compressed.
    pub(crate) gzip: bool,
    /// For PDF.
    #[cfg(feature = "pdf")]
    pub(crate) printer: crate::write::pdf::Printer,
}

impl Settings {
    /// Fails if nothing at all can be written in `format`.
    pub(crate) fn writer_for(&self, format: Format) -> Result<Box<dyn Writer>> {
        let converter = self.converter.clone();
        Ok(match format {
            Format::Html => Box::new(simple::Html(converter)),
            Format::Folder => Box::new(simple::Folder(converter)),
            Format::Eml => Box::new(simple::Eml),
            Format::Mbox => Box::new(mbox::Mbox),
            Format::Text => Box::new(simple::Text(converter)),
            Format::Markdown => Box::new(simple::Markdown(converter)),
            Format::Warc => Box::new(warc::Warc { converter, gzip: self.gzip }),
            #[cfg(feature = "pdf")]
            Format::Pdf => {
                Box::new(self.printer.check().map(|()| simple::Pdf(self.printer.clone().converter(converter)))?)
            }
            #[cfg(not(feature = "pdf"))]
            Format::Pdf => return Err(crate::base::diag::Error::invalid("format", "PDF needs the feature `pdf`")),
        })
    }

    /// As the manifest names them.
    pub(crate) fn flags(&self, format: Format) -> Vec<String> {
        let paper = match format {
            #[cfg(feature = "pdf")]
            Format::Pdf => Some(format!("paper={}", self.printer.paper)),
            _ => None,
        };
        self.converter.flags().map(String::from).chain(paper).collect()
    }
}
