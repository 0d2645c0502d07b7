//! The safe view.
//!
//! Each page goes through three steps. `prepare` reduces it to known elements of bounded depth and swaps each allowed
//! URL for a ticket that no sender can guess. `sanitize` runs ammonia and the CSS filter, which let nothing load but a
//! ticket, so a URL that the link scanner missed is dropped, not loaded. `assemble` swaps the tickets back.

mod allowed;
mod assemble;
mod bounded;
mod color;
mod composed;
mod confinement;
mod controls;
mod css;
mod css_tokens;
mod dark;
mod options;
mod prepare;
mod roots;
mod sanitize;
mod seams;
mod secret;
mod selectors;
mod stylesheets;
mod tickets;

use std::io::Write;

pub(crate) use allowed::HYPERLINK_SCHEMES;
use assemble::Noted;
pub use dark::ColorScheme;
pub use options::Renderer;

use crate::base::diag::{Error, Result};
use crate::message::mime::Headers;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::body_text;
use crate::reading::layout::{Attachment, Hyperlink, Layout, Panels};
use crate::write::markup::Sink;

/// A message made safe to show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The body, with no script, plug-in, frame or form, and no remote content but what was allowed.
    pub html: String,
    /// The sender's plain-text version, or else the text of the HTML. Not escaped.
    pub text: String,
    /// That text without the earlier mail that it quotes. Not escaped.
    pub new_text: String,
    /// That without signatures: what a ticket shows.
    pub own_text: String,
    /// Up to 200 characters of the new text on one line. Not escaped.
    pub preview: String,
    /// The header fields.
    pub headers: Headers,
    /// The files that the body does not show, followed by those of the attached messages.
    pub attachments: Vec<Attachment>,
    /// The remote URLs that the message wanted to load and the view does not, each once.
    pub blocked: Vec<String>,
    /// The hyperlinks whose text shows another host than they lead to. In the HTML each has that host in the attribute
    /// `data-mhtml-leads-to`.
    pub deceptive_links: Vec<Hyperlink>,
}

impl Renderer<'_> {
    /// Makes the view.
    ///
    /// # Errors
    /// [`Error::Limit`], [`Error::Callback`], and [`Error::Invalid`] for a bad prefix.
    pub fn render(&self, page: &Page<'_>) -> Result<View> {
        let mut html = Vec::new();
        let view = self.render_to(page, &mut html)?;
        Ok(View { html: into_text(html), ..view })
    }

    /// Like [`render`](Self::render), but streams the HTML to `out`, which needs no buffer. The view's own `html` is empty.
    ///
    /// # Errors
    /// Also [`Error::Io`]. After any error part of the HTML may have been written.
    pub fn render_to(&self, page: &Page<'_>, mut out: impl Write) -> Result<View> {
        let layout = self.layout(page);
        let Noted { blocked, deceptive_links } = self.write_layout(page, &layout, &mut out)?;
        out.flush()?;
        let body_text::Texts { whole: text, new: new_text, own: own_text } = body_text::Texts::new(page);
        let (headers, attachments) =
            (page.message().headers(), layout.files().into_iter().map(Attachment::new).collect());
        let preview = body_text::preview(&new_text);
        Ok(View {
            html: String::new(),
            text,
            new_text,
            own_text,
            preview,
            headers,
            attachments,
            blocked,
            deceptive_links,
        })
    }

    /// The view without what can be had from the page alone: it has no text, header fields or attachments.
    #[cfg(feature = "embed")]
    pub(crate) fn render_bare(&self, page: &Page<'_>) -> Result<View> {
        let mut html = Vec::new();
        let Noted { blocked, deceptive_links } = self.write_layout(page, &self.layout(page), &mut html)?;
        let (text, new_text, own_text, preview, headers, attachments) = Default::default();
        Ok(View {
            html: into_text(html),
            text,
            new_text,
            own_text,
            preview,
            headers,
            attachments,
            blocked,
            deceptive_links,
        })
    }

    /// Streams the HTML alone.
    pub(crate) fn write(&self, page: &Page<'_>, out: &mut dyn Write) -> Result<()> {
        self.write_layout(page, &self.layout(page), out).map(drop)
    }

    /// The same with `notice` below the header block, or first.
    #[cfg(feature = "pdf")]
    pub(crate) fn write_with_notice(&self, page: &Page<'_>, notice: Option<&str>, out: &mut dyn Write) -> Result<()> {
        let mut layout = self.layout(page);
        let notice = notice.map(|text| crate::reading::layout::Block::Notice(text.into()));
        let place = usize::from(self.header_block).min(layout.blocks.len());
        layout.blocks.splice(place..place, notice);
        self.write_layout(page, &layout, out).map(drop)
    }

    /// A fragment for a new mail, which carries all the parts that it needs.
    pub(crate) fn quotation<'p>(self, page: &'p Page<'p>, layout: &Layout<'p>) -> Result<String> {
        let mut html = Vec::new();
        Self { is_for_mail: true, serves_unwrapped: true, ..self }.write_layout(page, layout, &mut html)?;
        Ok(String::from_utf8_lossy(&html).into())
    }

    /// Writes one page, with those that it frames or links to, as a section of a converted page.
    pub(crate) fn write_section<'p>(
        self,
        page: &'p Page<'p>,
        resolved: &'p ResolvedDocument<'p>,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        assemble::write_section(&Self { is_section: true, ..self.fragment("mhtml") }, page, resolved, sink)
    }

    fn layout<'p>(&self, page: &'p Page<'p>) -> Layout<'p> {
        Layout::new(
            page,
            Panels {
                header: self.header_block,
                attachments: self.attachment_list,
                lacks: self.lacks,
                prefers_text: self.prefers_text,
            },
        )
    }

    fn write_layout<'p>(&'p self, page: &'p Page<'p>, layout: &'p Layout<'p>, out: &mut dyn Write) -> Result<Noted> {
        if let Some(prefix) = self.prefix.as_deref().filter(|prefix| !is_valid_prefix(prefix)) {
            return Err(Error::invalid(
                "prefix",
                format!("{prefix:?} is not a letter followed by letters, digits, - or _"),
            ));
        }
        assemble::write_view(self, page, layout, &mut Sink::new(out, page.message(), &page.budget()))
    }

    /// One HTML part as a sanitized document of its own, with `head` in its head.
    #[cfg(feature = "filter")]
    pub(crate) fn sanitize_part(
        &self,
        page: &Page<'_>,
        part: crate::message::mime::Part<'_>,
        head: &str,
        budget: &crate::message::mime::Budget,
    ) -> Result<Vec<u8>> {
        let mut html = Vec::new();
        let renderer = Self { is_for_mail: true, ..self.clone() };
        assemble::write_part(&renderer, page, part, head, &mut Sink::new(&mut html, page.message(), budget))?;
        Ok(html)
    }
}

/// Spares the command the time and memory of a view's texts.
#[cfg(feature = "cli")]
pub(crate) fn write_html_alone(renderer: &Renderer<'_>, page: &Page<'_>, out: &mut dyn Write) -> Result<()> {
    renderer.write(page, out)
}

fn into_text(html: Vec<u8>) -> String {
    String::from_utf8(html).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

fn is_valid_prefix(prefix: &str) -> bool {
    prefix.starts_with(|first: char| first.is_ascii_alphabetic())
        && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
