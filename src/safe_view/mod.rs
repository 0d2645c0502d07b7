//! The safe view.
//!
//! Each page goes through three steps. `prepare` reduces it to known elements of bounded depth and swaps each allowed
//! URL for a ticket that no sender can guess. `sanitize` runs ammonia and the CSS filter, which let nothing load but a
//! ticket, so a URL that the link scanner missed is dropped, not loaded. `assemble` swaps the tickets back.

mod allowed;
mod assemble;
mod css;
mod prepare;
mod sanitize;
mod selectors;
mod stylesheets;
mod tickets;

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use crate::diag::{Error, Result};
use crate::html::Sink;
use crate::mime::{Headers, Part};
use crate::plain_text;
use crate::resolve::{Attachment, Page};

type PartUrl<'r> = Arc<dyn Fn(Part<'_>) -> String + Send + Sync + 'r>;
type RemoteUrl<'r> = Arc<dyn Fn(&str) -> Option<String> + Send + Sync + 'r>;

/// Makes the [`View`] that a mail client shows.
///
/// ```
/// # let bytes = std::fs::read("samples/newsletter.eml")?;
/// let message = mhtml::Message::parse(&bytes)?;
/// let view = mhtml::Renderer::new().part_url(|part| format!("/parts/{}", part.id())).render(&message.resolve()?)?;
/// assert!(view.html.contains("src=\"/parts/1.2.2\""));
/// assert_eq!(view.blocked, ["https://tracker.example.com/open.gif"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Renderer<'r> {
    part_url: Option<PartUrl<'r>>,
    remote_url: Option<RemoteUrl<'r>>,
    prefix: Option<String>,
    header_block: bool,
    attachment_list: bool,
}

/// A message made safe to show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The body, with no script, plug-in, frame or form, and no remote content but what was allowed.
    pub html: String,
    /// The sender's plain-text version, or else the text of the HTML. Not escaped.
    pub text: String,
    /// Up to 200 characters of that text on one line, without quotations. Not escaped.
    pub preview: String,
    /// The header fields.
    pub headers: Headers,
    /// The files that the body does not show, followed by those of the attached messages.
    pub attachments: Vec<Attachment>,
    /// The remote URLs that the message wanted to load and the view does not, each once.
    pub blocked: Vec<String>,
}

impl<'r> Renderer<'r> {
    /// A renderer for a whole document with `data:` URLs and no remote content.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refers to each picture, font and download by the URL that `url` gives, instead of a `data:` URL.
    ///
    /// A part is the sender's own file. Serve it under [`Part::detected_media_type`] with
    /// `Content-Security-Policy: sandbox; default-src 'none'` and `X-Content-Type-Options: nosniff`.
    pub fn part_url(self, url: impl Fn(Part<'_>) -> String + Send + Sync + 'r) -> Self {
        Self { part_url: Some(Arc::new(url)), ..self }
    }

    /// Asks `url` about each remote picture, font, audio and video: `None` blocks it, and `Some` loads it from the
    /// URL given, which may be a proxy's. Remote stylesheets and frames cannot be sanitized, and stay blocked.
    pub fn remote_url(self, url: impl Fn(&str) -> Option<String> + Send + Sync + 'r) -> Self {
        Self { remote_url: Some(Arc::new(url)), ..self }
    }

    /// Makes a `<div>` to embed in a page, which the message can neither style nor cover.
    ///
    /// Ids, classes and selectors get `prefix`: a letter and then letters, digits, `-` or `_`, different for each
    /// message on the page. Web fonts and animations are dropped, since their names are global.
    pub fn fragment(self, prefix: impl Into<String>) -> Self {
        Self { prefix: Some(prefix.into()), ..self }
    }

    /// Puts From, To, Cc, Date and Subject above the body. Off by default.
    pub fn header_block(self, header_block: bool) -> Self {
        Self { header_block, ..self }
    }

    /// Lists the attachments below the body. Off by default.
    pub fn attachment_list(self, attachment_list: bool) -> Self {
        Self { attachment_list, ..self }
    }

    /// Makes the view.
    ///
    /// # Errors
    /// [`Error::Limit`], and [`Error::Invalid`] for a bad prefix.
    pub fn render(&self, page: &Page<'_>) -> Result<View> {
        let mut html = Vec::new();
        let blocked = self.write(page, &mut html)?;
        let html =
            String::from_utf8(html).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let text = page.text();
        let (headers, attachments) = (page.message().headers(), page.attachments());
        Ok(View { html, preview: plain_text::preview(&text), text, headers, attachments, blocked })
    }

    /// Streams the HTML alone, and returns what was blocked.
    pub(crate) fn write(&self, page: &Page<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        if let Some(prefix) = self.prefix.as_deref().filter(|prefix| !is_valid_prefix(prefix)) {
            return Err(Error::invalid(
                "prefix",
                format!("{prefix:?} is not a letter followed by letters, digits, - or _"),
            ));
        }
        assemble::write_view(self, page, &mut Sink::new(out, page.message()))
    }

    /// The prefix of one page in the view, and the id of its box.
    fn section_name(&self, page: Part<'_>) -> String {
        match &self.prefix {
            Some(prefix) if page.message().top().root() == Some(page) => prefix.clone(),
            prefix => format!("{}_{}", prefix.as_deref().unwrap_or("mhtml"), page.index()),
        }
    }

    /// One HTML part as a sanitized document of its own.
    #[cfg(feature = "filter")]
    pub(crate) fn sanitize_part(&self, page: &Page<'_>, part: Part<'_>) -> Result<Vec<u8>> {
        let mut html = Vec::new();
        assemble::write_part(self, page, part, &mut Sink::new(&mut html, page.message()))?;
        Ok(html)
    }
}

impl fmt::Debug for Renderer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Renderer").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}

fn is_valid_prefix(prefix: &str) -> bool {
    prefix.starts_with(|first: char| first.is_ascii_alphabetic())
        && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
