//! What the caller chooses of a conversion.

use super::active::Forbidden;
use crate::page::resolve::Page;
use crate::reading::layout::lacks::Telling;
use crate::reading::layout::{Layout, Panels};
use crate::write::safe_view::Renderer;

/// Writes a [`Page`] so that a browser shows it as it was saved or sent.
///
/// By default the result carries a Content-Security-Policy under which it runs no script and asks the network for
/// nothing. The markup is otherwise the sender's; for mail from strangers use [`safe`](Self::safe).
///
/// ```
/// # let bytes = std::fs::read("samples/newsletter.eml")?;
/// let message = mhtml::Message::parse(&bytes)?;
/// let mut html = Vec::new();
/// mhtml::Converter::new().header_block(false).write_html(&message.resolve()?, &mut html)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Converter {
    pub(in crate::write) allow_scripts: bool,
    pub(in crate::write) allow_network: bool,
    pub(in crate::write) safe: bool,
    pub(in crate::write) header_block: Option<bool>,
    pub(in crate::write) main_content: bool,
    pub(in crate::write) receiver: Receiver,
}

/// What opens the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::write) enum Receiver {
    /// A browser, as a file.
    #[default]
    Browser,
    /// A replay tool, which may disable the policy, and serves any URL that it has from whatever message.
    Replay,
    /// A reader of MHTML. Chromium follows no hyperlink within one, and Word and Internet Explorer know no policy.
    Mhtml,
}

impl Converter {
    /// A converter with the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the page's scripts run. It has no effect on [`safe`](Self::safe) output.
    pub fn allow_scripts(self, allow_scripts: bool) -> Self {
        Self { allow_scripts, ..self }
    }

    /// Lets the page load from the network what the message lacks.
    pub fn allow_network(self, allow_network: bool) -> Self {
        Self { allow_network, ..self }
    }

    /// Sanitizes the page as [`Renderer`] does.
    pub fn safe(self, safe: bool) -> Self {
        Self { safe, ..self }
    }

    /// Shows or hides From, To, Cc, Bcc, Date and Subject. By default mail has them and a saved page does not.
    pub fn header_block(self, header_block: bool) -> Self {
        Self { header_block: Some(header_block), ..self }
    }

    /// Leaves a saved page's menus and footers out of text and Markdown. A page with no article, and any mail, stays whole.
    #[cfg(feature = "article")]
    pub fn main_content(self, main_content: bool) -> Self {
        Self { main_content, ..self }
    }

    /// The options that differ from the defaults, as the command's flags name them.
    #[cfg(feature = "batch")]
    pub(crate) fn flags(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("safe", self.safe),
            ("allow-scripts", self.allow_scripts),
            ("allow-network", self.allow_network),
            ("main-content", self.main_content),
            ("headers", self.header_block == Some(true)),
            ("no-headers", self.header_block == Some(false)),
        ];
        flags.into_iter().filter_map(|(name, is_set)| is_set.then_some(name))
    }

    #[cfg(feature = "batch")]
    pub(crate) fn from_flags(flags: &[String]) -> Self {
        let has = |name: &str| flags.iter().any(|flag| flag == name);
        Self {
            allow_scripts: has("allow-scripts"),
            allow_network: has("allow-network"),
            safe: has("safe"),
            header_block: (has("headers") || has("no-headers")).then(|| has("headers")),
            main_content: has("main-content"),
            receiver: Receiver::Browser,
        }
    }

    pub(in crate::write) fn may_lose_policy(&self) -> bool {
        self.receiver != Receiver::Browser
    }

    /// What the output itself must not do, since no policy stops it.
    pub(in crate::write) fn forbidden(&self) -> Forbidden {
        Forbidden {
            scripts: self.may_lose_policy() && !self.allow_scripts,
            connections: !self.allow_network,
            requests: self.may_lose_policy() && !self.allow_network,
        }
    }

    fn shows_header(&self, page: &Page<'_>) -> bool {
        self.header_block.unwrap_or_else(|| page.message().is_mail())
    }

    /// Nearly every saved page has left something on the web.
    fn tells_of(&self, page: &Page<'_>) -> Telling {
        if self.allow_network || !self.shows_header(page) { Telling::Missing } else { Telling::MissingAndRemote }
    }

    pub(in crate::write) fn layout<'p>(&self, page: &'p Page<'p>) -> Layout<'p> {
        Layout::new(
            page,
            Panels {
                header: self.shows_header(page),
                attachments: true,
                lacks: self.tells_of(page),
                prefers_text: false,
            },
        )
    }

    pub(in crate::write) fn renderer<'r>(&self, page: &Page<'_>) -> Renderer<'r> {
        let mut renderer = Renderer::new().header_block(self.shows_header(page)).attachment_list(true);
        renderer.lacks = self.tells_of(page);
        if self.allow_network { renderer.remote_url(|url| Some(url.to_owned())) } else { renderer }
    }

    /// The Content-Security-Policy of a page, which may have files of ours beside it.
    pub(in crate::write) fn policy(&self, has_files: bool) -> String {
        // The parts of an MHTML file have web addresses, and so has the site of a page that replays at its own.
        let files = if has_files { " 'self'" } else { "" };
        let network = if self.allow_network || self.receiver == Receiver::Mhtml { " http: https:" } else { "" };
        let network =
            if self.receiver == Receiver::Replay && network.is_empty() { " *.mhtml.invalid" } else { network };
        let sources = format!("data:{files}{network}");
        let scripts = if self.allow_scripts { &format!("{sources} 'unsafe-inline' 'unsafe-eval'") } else { "'none'" };
        let forms = if self.allow_network { "" } else { "; form-action 'none'" };
        format!(
            "default-src {sources}; style-src {sources} 'unsafe-inline'; script-src {scripts}; base-uri 'none'{forms}"
        )
    }
}
