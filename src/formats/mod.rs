//! The formats that a message can be written in. Each is one file here, behind [`Writer`].

mod eml;
mod folder;
mod html;
mod markdown;
mod mbox;
mod text;
mod warc;
pub(crate) mod writer;

use std::path::Path;

use writer::Writer;

use crate::convert::Converter;
use crate::diag::names::named_enum;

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
    }
}

impl Format {
    /// The format that the name of an output asks for: WARC if it ends in `.warc` or `.warc.gz`, and else HTML.
    pub fn for_output(out: &Path) -> Self {
        if name_ends_with(out, ".warc") || name_ends_with(out, ".warc.gz") { Self::Warc } else { Self::Html }
    }
}

/// Whether `path` ends in `suffix`, in any case.
pub fn name_ends_with(path: &Path, suffix: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(suffix)
}

/// The writer of a format. `gzip` is for those that can be compressed.
pub fn writer_for(format: Format, converter: Converter, gzip: bool) -> Box<dyn Writer> {
    match format {
        Format::Html => Box::new(html::Html(converter)),
        Format::Folder => Box::new(folder::Folder(converter)),
        Format::Eml => Box::new(eml::Eml),
        Format::Mbox => Box::new(mbox::Mbox),
        Format::Text => Box::new(text::Text(converter)),
        Format::Markdown => Box::new(markdown::Markdown(converter)),
        Format::Warc => Box::new(warc::Warc { converter, gzip }),
    }
}
