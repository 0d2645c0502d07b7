//! What the caller chooses of a packed message.

use std::path::PathBuf;

use crate::base::diag::Limits;
use crate::base::diag::names::named_enum;
use crate::message::mime::Date;
use crate::message::mime::write::given::{File, OwnFields};

named_enum! {
    /// How links and labels are made to meet when a URL may not stand in a header (RFC 2557, 4.4).
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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

/// Packs an HTML file with its pictures, stylesheets, fonts, scripts and frames into a 7-bit message.
///
/// A mail is made fit for webmail instead: its rules are inlined, its hyperlinks absolute, and it has no scripts.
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
    pub(super) labels: Option<LabelMethod>,
    pub(super) base: Option<String>,
    pub(super) root: Option<PathBuf>,
    pub(super) from: Option<String>,
    pub(super) to: Vec<String>,
    pub(super) cc: Vec<String>,
    pub(super) attachments: Vec<File>,
    pub(super) parts: Vec<File>,
    pub(super) subject: Option<String>,
    pub(super) fields: OwnFields,
    pub(super) text: Option<String>,
    pub(super) allows_missing: bool,
    pub(super) date: Option<Date>,
    pub(super) limits: Limits,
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

    /// Adds one or more who get a copy.
    pub fn cc(mut self, addresses: impl Into<String>) -> Self {
        self.cc.push(addresses.into());
        self
    }

    /// Adds a file to a mail. Its media type is the one that its content or its name shows.
    pub fn attach(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.attachments.push(File { name: name.into(), content: content.into() });
        self
    }

    /// Gives a file that the page may link to, by its path from the root, such as `pictures/logo.png`. It outranks a
    /// file on disk.
    pub fn part(mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.parts.push(File { name: path.into(), content: content.into() });
        self
    }

    /// The default is the page's title.
    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    /// Adds a header field, such as `List-Unsubscribe`, `Reply-To` or `Bcc`. A `Message-ID` takes the place of ours.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.fields.add(name.into(), value.into());
        self
    }

    /// The plain version of a mail. The default is the text that its page shows.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    /// Makes a mail even if a picture or stylesheet that should be a file is not there. Without this that is an error.
    pub fn allow_missing(self, allows_missing: bool) -> Self {
        Self { allows_missing, ..self }
    }

    /// The default is now. With a date, the same files always give the same message.
    pub fn date(self, date: Date) -> Self {
        Self { date: Some(date), ..self }
    }

    /// The limits on nesting, parts and output.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub(super) fn is_mail(&self) -> bool {
        self.from.is_some() || !self.to.is_empty() || !self.cc.is_empty() || !self.attachments.is_empty()
    }

    pub(super) fn is_for_webmail(&self) -> bool {
        self.is_mail() && self.method() != LabelMethod::Encode
    }

    pub(super) fn method(&self) -> LabelMethod {
        self.labels.unwrap_or(if self.is_mail() { LabelMethod::Cid } else { LabelMethod::Escape })
    }
}
