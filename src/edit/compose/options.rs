//! What the caller gives for a reply or a forward.

use crate::message::mime::Date;
use crate::message::mime::write::given::{File, OwnFields};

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
    pub(super) bcc: Vec<String>,
    pub(super) subject: Option<String>,
    pub(super) fields: OwnFields,
    pub(super) quotes: bool,
    pub(super) body: Body,
    pub(super) attachments: Vec<File>,
    pub(super) date: Option<Date>,
    /// For where there is no clock.
    pub(crate) now: Option<Date>,
    pub(super) keeps_remote: bool,
    /// The mail must be UTF-8 throughout, for a caller that takes it as a string.
    pub(crate) is_text: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Text(String),
    Html(String),
}

impl Composer {
    /// `from` is the author, as `address` or `Name <address>`.
    pub fn new(from: impl Into<String>) -> Self {
        let (to, cc, bcc, subject, fields, attachments, date) = Default::default();
        Self {
            from: from.into(),
            to,
            cc,
            bcc,
            subject,
            fields,
            quotes: true,
            body: Body::Text(String::new()),
            attachments,
            date,
            now: None,
            keeps_remote: false,
            is_text: false,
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

    /// Adds one or more who get a blind copy. Whatever sends the mail takes the field out, as `sendmail -t` does.
    pub fn bcc(mut self, addresses: impl Into<String>) -> Self {
        self.bcc.push(addresses.into());
        self
    }

    /// The whole subject. The default is the original's after `Re:` or `Fwd:`.
    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    /// Adds a header field, such as `Auto-Submitted`. A Message-ID, In-Reply-To or References takes the place of ours.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.fields.add(name.into(), value.into());
        self
    }

    /// Whether the original stands below the author's words, as by default. If not, a forward has it attached.
    pub fn quote(self, quotes: bool) -> Self {
        Self { quotes, ..self }
    }

    /// What the author writes, as plain text.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { body: Body::Text(text.into()), ..self }
    }

    /// Your words as HTML, which is trusted. A picture in a `data:` URL becomes a part.
    pub fn html(self, html: impl Into<String>) -> Self {
        Self { body: Body::Html(html.into()), ..self }
    }

    /// Adds a file. Its media type is the one that its content or its name shows.
    pub fn attach(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.attachments.push(File { name: name.into(), content: content.into() });
        self
    }

    /// Keeps all of the original's remote pictures. By default a reply has none, and a forward lacks the trackers.
    pub fn keep_remote(self, keeps_remote: bool) -> Self {
        Self { keeps_remote, ..self }
    }

    /// The default is now. With a date, the same input always gives the same message.
    pub fn date(self, date: Date) -> Self {
        Self { date: Some(date), ..self }
    }
}
