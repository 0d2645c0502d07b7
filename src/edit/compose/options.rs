//! What the caller gives for a reply or a forward.

use crate::message::mime::Date;
use crate::message::mime::write::given::File;

/// Writes a reply to a message, or forwards it. The original is quoted as the safe view has it, with its pictures.
///
/// ```
/// # let bytes = std::fs::read("samples/newsletter.eml")?;
/// let (original, mut reply) = (mhtml::Message::parse(&bytes)?, Vec::new());
/// mhtml::Composer::new("Ada <ada@example.org>").text("Thanks!").reply(&original.resolve()?, &mut reply)?;
/// assert_eq!(mhtml::Message::parse(&reply)?.resolve()?.new_text(), "Thanks!");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Composer {
    pub(super) from: String,
    pub(super) to: Vec<String>,
    pub(super) cc: Vec<String>,
    pub(super) body: Body,
    pub(super) attachments: Vec<File>,
    pub(super) date: Option<Date>,
    /// For where there is no clock.
    pub(crate) now: Option<Date>,
    pub(super) keeps_remote: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Text(String),
    Html(String),
}

impl Composer {
    /// `from` is the author, as `address` or `Name <address>`.
    pub fn new(from: impl Into<String>) -> Self {
        let (to, cc, attachments, date) = Default::default();
        Self {
            from: from.into(),
            to,
            cc,
            body: Body::Text(String::new()),
            attachments,
            date,
            now: None,
            keeps_remote: false,
        }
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

    /// What the author writes, as plain text.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { body: Body::Text(text.into()), ..self }
    }

    /// Your words as HTML, which is trusted.
    pub fn html(self, html: impl Into<String>) -> Self {
        Self { body: Body::Html(html.into()), ..self }
    }

    /// Adds a file. Its media type is the one that its content or its name shows.
    pub fn attach(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.attachments.push(File { name: name.into(), content: content.into() });
        self
    }

    /// Keeps the original's remote pictures, trackers included, which the recipients' programs may then load.
    pub fn keep_remote(self, keeps_remote: bool) -> Self {
        Self { keeps_remote, ..self }
    }

    /// The default is now. With a date, the same input always gives the same message.
    pub fn date(self, date: Date) -> Self {
        Self { date: Some(date), ..self }
    }
}
