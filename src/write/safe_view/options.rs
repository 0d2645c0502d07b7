//! What the caller chooses of a view.

use std::fmt;
use std::sync::Arc;

use super::dark::ColorScheme;
use crate::message::mime::Part;
use crate::reading::layout::Hyperlink;
use crate::reading::layout::lacks::Telling;

type Cause = Box<dyn std::error::Error + Send + Sync>;
type PartUrl<'r> = Arc<dyn Fn(Part<'_>) -> Result<String, Cause> + Send + Sync + 'r>;
type NewUrl<'r, Old> = Arc<dyn Fn(&Old) -> Result<Option<String>, Cause> + Send + Sync + 'r>;

/// Makes the [`View`](crate::View) that a mail client shows.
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
    pub(super) part_url: Option<PartUrl<'r>>,
    pub(super) remote_url: Option<NewUrl<'r, str>>,
    pub(super) hyperlink: Option<NewUrl<'r, Hyperlink>>,
    pub(super) prefix: Option<String>,
    pub(super) header_block: bool,
    pub(super) attachment_list: bool,
    pub(super) folds_quotes: bool,
    pub(super) prefers_text: bool,
    pub(super) color_scheme: Option<ColorScheme>,
    pub(crate) lacks: Telling,
    /// For mail that is sent on, in which few clients follow a hyperlink to a part.
    pub(super) is_for_mail: bool,
    /// `part_url` is asked for what was unwrapped too.
    pub(super) serves_unwrapped: bool,
    /// Nothing can be saved from paper, so links to files lead nowhere.
    pub(crate) is_for_paper: bool,
    /// `part_url` names files beside the page.
    pub(crate) is_in_folder: bool,
    /// The fragment goes into a page of another sender, whose CSS it must keep out.
    pub(super) is_section: bool,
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
        self.try_part_url(move |part| Ok::<_, Cause>(url(part)))
    }

    /// Like [`part_url`](Self::part_url). The first error ends the view with [`Error::Callback`](crate::Error::Callback).
    pub fn try_part_url<E: Into<Cause>>(self, url: impl Fn(Part<'_>) -> Result<String, E> + Send + Sync + 'r) -> Self {
        Self { part_url: Some(Arc::new(move |part| url(part).map_err(Into::into))), ..self }
    }

    /// Asks `url` about each remote picture, font, audio and video: `None` blocks it, and `Some` loads it from the
    /// URL given, which may be a proxy's. Remote stylesheets and frames cannot be sanitized, and stay blocked.
    pub fn remote_url(self, url: impl Fn(&str) -> Option<String> + Send + Sync + 'r) -> Self {
        self.try_remote_url(move |old| Ok::<_, Cause>(url(old)))
    }

    /// Like [`remote_url`](Self::remote_url), with a function that can fail.
    pub fn try_remote_url<E: Into<Cause>>(
        self,
        url: impl Fn(&str) -> Result<Option<String>, E> + Send + Sync + 'r,
    ) -> Self {
        Self { remote_url: Some(Arc::new(move |old| url(old).map_err(Into::into))), ..self }
    }

    /// Asks `url` where each hyperlink that leaves the message is to lead, in HTML and in plain text. With `None` only its
    /// text stays. What `url` gives is trusted.
    pub fn hyperlink(self, url: impl Fn(&Hyperlink) -> Option<String> + Send + Sync + 'r) -> Self {
        self.try_hyperlink(move |link| Ok::<_, Cause>(url(link)))
    }

    /// Like [`hyperlink`](Self::hyperlink), with a function that can fail.
    pub fn try_hyperlink<E: Into<Cause>>(
        self,
        url: impl Fn(&Hyperlink) -> Result<Option<String>, E> + Send + Sync + 'r,
    ) -> Self {
        Self { hyperlink: Some(Arc::new(move |link| url(link).map_err(Into::into))), ..self }
    }

    /// Makes a `<div>` to embed in a page, which the message can neither style nor cover.
    ///
    /// Ids, classes and selectors get `prefix`: a letter and then letters, digits, `-` or `_`, different for each
    /// message on the page. Web fonts and animations are dropped, since their names are global.
    pub fn fragment(self, prefix: impl Into<String>) -> Self {
        Self { prefix: Some(prefix.into()), ..self }
    }

    /// Whether the view goes into the caller's own page.
    pub(super) fn has_host(&self) -> bool {
        self.prefix.is_some() && !self.is_section
    }

    /// Puts From, To, Cc, Bcc, Date and Subject above the body. Off by default.
    pub fn header_block(self, header_block: bool) -> Self {
        Self { header_block, ..self }
    }

    /// Folds the history that a reply quotes into a `<details class="mhtml-quote">`. Quotations that are answered one
    /// by one, and a forward with no word of its own, stay open. Off by default.
    pub fn fold_quotes(self, folds_quotes: bool) -> Self {
        Self { folds_quotes, ..self }
    }

    /// Sets the colours that the view is for. In the dark, a mail that has rules for it gets them, and any other is adapted
    /// so that its text has a contrast of 4.5 to 1. Pictures are left as they are.
    ///
    /// By default nothing is adapted, and only a mail's own rules follow the reader's system.
    pub fn color_scheme(self, scheme: ColorScheme) -> Self {
        Self { color_scheme: Some(scheme), ..self }
    }

    /// Shows the sender's plain-text version where there is one, with the pictures of the HTML below it. Off by default.
    pub fn prefer_text(self, prefers_text: bool) -> Self {
        Self { prefers_text, ..self }
    }

    /// Lists the attachments below the body. Off by default.
    pub fn attachment_list(self, attachment_list: bool) -> Self {
        Self { attachment_list, ..self }
    }
}

impl fmt::Debug for Renderer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Renderer").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}
