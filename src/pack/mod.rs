//! Writes a page and what it needs as one message.

mod folder;
mod gather;
mod write;

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::diag::names::named_enum;
use crate::diag::quoted;
use crate::diag::{Limits, Result};
use crate::mime::Date;

named_enum! {
    /// How links and labels are made to meet when a URL may not stand in a header (RFC 2557, 4.4).
    pub enum LabelMethod as "label method" {
        /// Method (b): bodies stay byte for byte, and such a label is written as RFC 2047 words. Right for archives;
        /// Chromium does not read those labels.
        Encode = "encode",
        /// Method (a): the URL is escaped in the label and in the link. Right for browsers.
        Escape = "escape",
        /// The links become `cid:` URLs. Right for mail.
        Cid = "cid",
    }
}

named_enum! {
    /// Why a file was left out of a packed message.
    pub enum OmissionReason as "reason" {
        /// It is on the network.
        Remote = "remote",
        /// It is outside the root folder.
        OutsideRoot = "outside-root",
        /// It does not exist, or is no regular file.
        NotFound = "not-found",
        /// It cannot be read.
        Unreadable = "unreadable",
    }
}

/// A link whose target [`Packer::pack`] could not include.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Omission {
    /// The file that has the link, relative to the root folder.
    pub file: PathBuf,
    /// The link as written.
    pub link: String,
    /// Why it was left out.
    pub reason: OmissionReason,
}

impl fmt::Display for Omission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            OmissionReason::Remote => "is on the network",
            OmissionReason::OutsideRoot => "is outside the root folder",
            OmissionReason::NotFound => "is not found",
            OmissionReason::Unreadable => "cannot be read",
        };
        write!(formatter, "{} in {} {reason}", quoted(&self.link), quoted(&self.file.to_string_lossy()))
    }
}

/// Packs an HTML file with its pictures, stylesheets, fonts, scripts and frames into a 7-bit message.
///
/// It reads nothing outside the page's folder, uses no network, and writes no local path or host name.
///
/// ```
/// let mut mail = Vec::new();
/// let packer = mhtml::Packer::new().from("news@example.org").to("reader@example.org").subject("Harbour news");
/// let omissions = packer.pack("samples/site/index.html", &mut mail)?;
/// assert!(omissions.is_empty());
/// # Ok::<(), mhtml::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Packer {
    labels: Option<LabelMethod>,
    base: Option<String>,
    root: Option<PathBuf>,
    from: Option<String>,
    to: Vec<String>,
    subject: Option<String>,
    date: Option<Date>,
    limits: Limits,
}

impl Packer {
    /// A packer for a saved page.
    pub fn new() -> Self {
        Self::default()
    }

    /// The default is [`Escape`](LabelMethod::Escape) for a page and [`Cid`](LabelMethod::Cid) for mail.
    pub fn labels(self, method: LabelMethod) -> Self {
        Self { labels: Some(method), ..self }
    }

    /// The page's address. The default is its path from the root under `http://mhtml.invalid/`.
    pub fn base(self, url: impl Into<String>) -> Self {
        Self { base: Some(url.into()), ..self }
    }

    /// The folder that files may come from, and that `/` means in a link. The default is the page's own.
    pub fn root(self, folder: impl Into<PathBuf>) -> Self {
        Self { root: Some(folder.into()), ..self }
    }

    /// The author, as `address` or `Name <address>`. With [`to`](Self::to) it makes a mail with a text alternative.
    pub fn from(self, address: impl Into<String>) -> Self {
        Self { from: Some(address.into()), ..self }
    }

    /// Adds one or more recipients.
    pub fn to(mut self, addresses: impl Into<String>) -> Self {
        self.to.push(addresses.into());
        self
    }

    /// The default is the page's title.
    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    /// The default is now. With a date, the same files always give the same message.
    pub fn date(self, date: Date) -> Self {
        Self { date: Some(date), ..self }
    }

    /// The limits on nesting, parts and output.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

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

    fn is_mail(&self) -> bool {
        self.from.is_some() || !self.to.is_empty()
    }

    fn method(&self) -> LabelMethod {
        self.labels.unwrap_or(if self.is_mail() { LabelMethod::Cid } else { LabelMethod::Escape })
    }
}
