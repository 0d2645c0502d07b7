//! The formats that a message can be written in. Each is behind [`Writer`].

pub(crate) mod companions;
mod mbox;
mod revision;
mod simple;
mod warc;
pub(crate) mod writer;

use std::path::Path;

pub(crate) use revision::REVISION;
use writer::Writer;

use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Result};
use crate::message::mime::media;
use crate::write::html::Converter;

named_enum! {
    /// What a message is converted to.
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum Format as "format" {
        /// One file with the resources inside it.
        Html = "html",
        /// A folder with `index.html`, and the resources and attachments as files.
        #[cfg_attr(feature = "cli", value(name = "dir"))]
        Folder = "dir",
        /// MHTML that Chrome and Edge open.
        Mhtml = "mhtml",
        /// WARC 1.1, compressed if the name ends in `.gz`, and with an index and a list of pages if it ends in `.wacz`.
        Warc = "warc",
        /// The message as MIME. What is MIME already stays byte for byte.
        Eml = "eml",
        /// mboxrd: one file if the name ends in `.mbox`, and else one for each folder.
        Mbox = "mbox",
        /// A Maildir with its folders, as Dovecot and other mail programs read it.
        Maildir = "maildir",
        /// The header fields and the body as plain text.
        Text = "text",
        /// The same as Markdown with front matter.
        Markdown = "markdown",
        /// Printed by Chromium, Chrome or Edge.
        ///
        /// It needs the feature `pdf`.
        Pdf = "pdf",
        /// A line of JSON with the text, also that of attachments: one file if the name ends in `.jsonl`.
        #[cfg_attr(feature = "cli", value(name = "jsonl"))]
        JsonLines = "jsonl",
    }
}

/// The extensions that choose a format.
const EXTENSIONS: &[(&str, Format)] = &[
    (".html", Format::Html),
    (".htm", Format::Html),
    (".mhtml", Format::Mhtml),
    (".mht", Format::Mhtml),
    (".wacz", Format::Warc),
    (".warc", Format::Warc),
    (".warc.gz", Format::Warc),
    (".eml", Format::Eml),
    (".mbox", Format::Mbox),
    (".txt", Format::Text),
    (".text", Format::Text),
    (".md", Format::Markdown),
    (".markdown", Format::Markdown),
    (".pdf", Format::Pdf),
    (".jsonl", Format::JsonLines),
];

/// Formats that people may ask for and that have no media type in our table.
const OTHER_EXTENSIONS: &[&str] = &[
    ".msg",
    ".oft",
    ".pst",
    ".ost",
    ".olm",
    ".emlx",
    ".mbx",
    ".webarchive",
    ".maff",
    ".odt",
    ".ods",
    ".epub",
    ".rst",
    ".tex",
    ".tar",
    ".tgz",
    ".7z",
    ".rar",
    ".xz",
    ".bz2",
    ".zst",
];

impl Format {
    /// The format whose extension `out` has. A folder has none.
    pub(crate) fn named_by(out: &Path) -> Option<Self> {
        EXTENSIONS.iter().find(|(extension, _)| name_ends_with(out, extension) && !out.is_dir()).map(|row| row.1)
    }

    /// The output that `file` is the main file of: itself, or the folder that it stands in.
    pub(crate) fn output_around(self, file: &str) -> &str {
        file.strip_suffix("/index.html").filter(|_| self == Self::Folder).unwrap_or(file)
    }

    /// Whether an output is the message itself.
    pub(crate) fn copies(self) -> bool {
        matches!(self, Self::Eml | Self::Mbox | Self::Maildir)
    }

    /// Whether an output is a page of ours, which a frame can show.
    pub(crate) fn is_page(self) -> bool {
        matches!(self, Self::Html | Self::Folder)
    }

    /// The format for `out` where the caller chooses none: the one that it names, and else HTML.
    pub(crate) fn for_output(out: &Path) -> Result<Self> {
        let name = out.file_name().filter(|_| !out.is_dir() && !name_ends_with(out, "/")).unwrap_or_default();
        let names_another = media::from_file_name(&name.to_string_lossy()).is_some()
            || OTHER_EXTENSIONS.iter().any(|extension| name_ends_with(name.as_ref(), extension));
        match Self::named_by(out) {
            None if names_another => {
                let written = Vec::from_iter(EXTENSIONS.iter().map(|row| row.0)).join(" ");
                let reason = format!("{} names a format that we do not write; we write {written}", out.display());
                Err(Error::invalid("output", reason))
            }
            named => Ok(named.unwrap_or(Self::Html)),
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
            Format::Mhtml => Box::new(simple::Mhtml(converter)),
            Format::Eml => Box::new(simple::Eml),
            Format::Maildir => Box::new(simple::Delivered),
            Format::Mbox => Box::new(mbox::Mbox),
            Format::Text => Box::new(simple::Text(converter)),
            Format::Markdown => Box::new(simple::Markdown(converter)),
            Format::JsonLines => return Err(Error::invalid("format", "only a batch writes lines of JSON")),
            Format::Warc => Box::new(warc::Warc { converter, gzip: self.gzip }),
            #[cfg(feature = "pdf")]
            Format::Pdf => {
                Box::new(self.printer.check().map(|()| simple::Pdf(self.printer.clone().converter(converter)))?)
            }
            #[cfg(not(feature = "pdf"))]
            Format::Pdf => return Err(Error::invalid("format", "PDF needs the feature `pdf`")),
        })
    }

    /// What [`flags`](Self::flags) has given, as settings again.
    pub(crate) fn with_flags(mut self, flags: &[String]) -> Self {
        self.converter = Converter::from_flags(flags);
        #[cfg(feature = "pdf")]
        if let Some(paper) = flags.iter().find_map(|flag| flag.strip_prefix("paper=")?.parse().ok()) {
            let embed = flags.iter().find_map(|flag| flag.strip_prefix("embed=")?.parse().ok());
            self.printer = self.printer.paper(paper).embed(embed.unwrap_or_default());
        }
        self
    }

    /// As the manifest names them.
    pub(crate) fn flags(&self, format: Format) -> Vec<String> {
        let of_printer = match format {
            #[cfg(feature = "pdf")]
            Format::Pdf => vec![format!("paper={}", self.printer.paper), format!("embed={}", self.printer.embed)],
            _ => Vec::new(),
        };
        self.converter.flags().map(String::from).chain(of_printer).collect()
    }
}
