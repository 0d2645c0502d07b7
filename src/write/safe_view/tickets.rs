//! Stand-ins for the URLs that the view may load.

use foldhash::HashSet;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::Renderer;
use super::secret::Secret;
use crate::base::diag::{Error, Result};
use crate::base::uri;
use crate::message::mime::{Part, media};
use crate::page::resolve::{Link, LinkStatus, Page};
use crate::page::scan::LinkKind;
use crate::reading::layout::{FileCopies, Hyperlink};
use crate::write::markup::Sink;

/// What would end a URL in an attribute, a `srcset` or CSS.
const DELIMITERS: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'\'').add(b'(').add(b')').add(b'<').add(b'>').add(b'\\');

enum Target<'p> {
    Url(String),
    /// Unlike a `Url`, it is not to be loaded with the page.
    Hyperlink(String),
    /// A `data:` URL that is written when the ticket is redeemed, with a fragment.
    Part(Part<'p>, String),
    Download(Part<'p>),
}

pub(super) struct Tickets<'p> {
    renderer: &'p Renderer<'p>,
    page: &'p Page<'p>,
    pub(super) secret: Secret,
    targets: Vec<Target<'p>>,
    copies: FileCopies,
    pub(super) blocked: Vec<String>,
    is_blocked: HashSet<String>,
    pub(super) deceptive_links: Vec<Hyperlink>,
    /// The first error of the caller's functions, after which none is called.
    failure: Option<Error>,
}

impl<'p> Tickets<'p> {
    pub(super) fn new(renderer: &'p Renderer<'p>, page: &'p Page<'p>) -> Self {
        Self {
            renderer,
            page,
            secret: Secret::new(),
            targets: Vec::new(),
            copies: FileCopies::default(),
            blocked: Vec::new(),
            is_blocked: HashSet::default(),
            deceptive_links: Vec::new(),
            failure: None,
        }
    }

    fn uses_data_urls(&self) -> bool {
        self.renderer.part_url.is_none()
    }

    /// Whether the caller serves `part`. It is not asked for what was unwrapped, which no IMAP server has.
    pub(super) fn is_served(&self, part: Part<'_>) -> bool {
        !self.uses_data_urls() && (self.renderer.serves_unwrapped || self.page.is_own(part))
    }

    /// The prefix of one page in the view, and the id of its box.
    pub(super) fn section_name(&self, part: Part<'_>) -> String {
        match &self.renderer.prefix {
            Some(prefix) if self.page.root() == Some(part) => prefix.clone(),
            prefix => format!("{}_{}", prefix.as_deref().unwrap_or("mhtml"), part.key()),
        }
    }

    fn ask<T: Default>(&mut self, call: impl FnOnce() -> Result<T, Box<dyn std::error::Error + Send + Sync>>) -> T {
        let answer = if self.failure.is_some() { Ok(T::default()) } else { call() };
        answer.unwrap_or_else(|cause| {
            self.failure = Some(Error::Callback { cause });
            T::default()
        })
    }

    /// Fails if one of the caller's functions has.
    pub(super) fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// The URL of a hyperlink out of the message, or a ticket for the one that the caller gives it.
    pub(super) fn for_hyperlink(&mut self, link: Hyperlink) -> Option<String> {
        let url = match &self.renderer.hyperlink {
            Some(new_url) => self
                .ask(|| new_url(&link))
                .map(|url| self.issue(Target::Hyperlink(utf8_percent_encode(&url, DELIMITERS).to_string()))),
            None => Some(link.url.clone()),
        };
        self.deceptive_links.extend(link.is_deceptive.then_some(link));
        url
    }

    fn issue(&mut self, target: Target<'p>) -> String {
        self.targets.push(target);
        self.secret.ticket(self.targets.len() - 1)
    }

    pub(super) fn for_url(&mut self, url: &str) -> String {
        self.issue(Target::Url(utf8_percent_encode(url, DELIMITERS).to_string()))
    }

    pub(super) fn for_part(&mut self, part: Part<'p>, fragment: &str) -> String {
        match self.renderer.part_url.as_ref().filter(|_| self.is_served(part)) {
            Some(url) => {
                let url = self.ask(|| url(part));
                self.for_url(&(url + fragment))
            }
            None => self.issue(Target::Part(part, utf8_percent_encode(fragment, DELIMITERS).to_string())),
        }
    }

    pub(super) fn for_download(&mut self, part: Part<'p>) -> String {
        if self.renderer.is_for_paper {
            self.for_url("#mhtml-no-file")
        } else if self.is_served(part) {
            self.for_part(part, "")
        } else {
            self.issue(Target::Download(part))
        }
    }

    /// What a hyperlink to a file in the message becomes: a ticket, or failing that its address on the web.
    pub(super) fn for_linked_file(&mut self, link: Link<'p>, file: Part<'p>) -> Option<String> {
        let web_address = link.absolute_url().filter(|url| uri::is_remote(url));
        let reaches_file = if self.renderer.is_for_paper {
            false
        } else if self.is_served(file) {
            // Opened on its own, SVG can run scripts.
            file.detected_media_type() != "image/svg+xml" && !(self.renderer.is_for_mail && web_address.is_some())
        } else {
            self.copies.add(link, file)
        };
        if reaches_file { Some(self.for_download(file)) } else { web_address.map(Into::into) }
    }

    /// A ticket for a picture, font, audio or video that may be loaded. Anything else that is remote is noted as blocked.
    pub(super) fn for_resource(&mut self, link: Link<'p>) -> Option<String> {
        let is_passive = matches!(link.kind(), LinkKind::Image | LinkKind::Font | LinkKind::Media);
        match link.status() {
            LinkStatus::Matched if is_passive => {
                let part = link.other_part().filter(|part| !media::is_html(&part.detected_media_type()))?;
                // Mail that is sent on keeps its own parts.
                let part = if self.renderer.is_for_mail { part } else { link.part_to_load()? };
                Some(self.for_part(part, link.fragment()))
            }
            LinkStatus::Inline if is_passive => {
                let url = uri::without_breaks(uri::trim(link.text()));
                let kinds = ["data:image/", "data:font/", "data:application/font", "data:application/x-font"];
                uri::has_scheme(&url, &kinds).then(|| self.for_url(&url))
            }
            LinkStatus::Remote => {
                let url = link.absolute_url()?;
                let allowed =
                    self.renderer.remote_url.as_ref().filter(|_| is_passive).and_then(|allow| self.ask(|| allow(&url)));
                if allowed.is_none() {
                    self.note_if_remote(link);
                }
                allowed.map(|url| self.for_url(&url))
            }
            _ => None,
        }
    }

    pub(super) fn note_if_remote(&mut self, link: Link<'_>) {
        if let Some(url) = link.absolute_url().filter(|_| link.status() == LinkStatus::Remote) {
            self.note_blocked(url.into_owned());
        }
    }

    fn note_blocked(&mut self, url: String) {
        if self.is_blocked.insert(url.clone()) {
            self.blocked.push(url);
        }
    }

    /// A ticket for the place in the view where another page is shown.
    pub(super) fn for_section(&mut self, page: Part<'_>) -> String {
        self.for_url(&format!("#{}", self.section_name(page)))
    }

    /// The sources that a Content-Security-Policy must allow for the tickets issued so far.
    pub(super) fn sources(&self) -> String {
        let mut sources = std::collections::BTreeSet::from(["data:".to_owned()]);
        for target in &self.targets {
            let Target::Url(url) = target else { continue };
            let pieces: Vec<&str> = url.splitn(4, ['/', '?', '#']).collect();
            let is_plain = |host: &str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-:".contains(&byte));
            sources.insert(match pieces[..] {
                [scheme @ ("http:" | "https:"), "", host, ..] if is_plain(host) => format!("{scheme}//{host}"),
                ["", "", host, ..] if is_plain(host) => host.to_owned(),
                _ if uri::is_absolute(url.as_bytes()) => url.split_inclusive(':').next().unwrap_or_default().to_owned(),
                _ => "'self'".to_owned(),
            });
        }
        sources.into_iter().collect::<Vec<_>>().join(" ")
    }

    /// Writes sanitized text with each ticket redeemed. `ampersand` is how a `&` is written in that text.
    pub(super) fn redeem(&self, text: &str, ampersand: &str, sink: &mut Sink<'_>) -> Result<()> {
        let mut starts = memchr::memmem::find_iter(text.as_bytes(), &self.secret.0).peekable();
        sink.write(&text[..starts.peek().map_or(text.len(), |&first| first)])?;
        while let Some(start) = starts.next() {
            let piece = &text[start + self.secret.0.len()..starts.peek().map_or(text.len(), |&next| next)];
            let (number, rest) = piece.split_once('t').unwrap_or(("", piece));
            match number.parse().ok().and_then(|number: usize| self.targets.get(number)) {
                Some(Target::Url(url) | Target::Hyperlink(url)) => sink.write(&url.replace('&', ampersand))?,
                Some(Target::Part(part, fragment)) => {
                    sink.write_data_url(*part, &part.detected_media_type())?;
                    sink.write(&fragment.replace('&', ampersand))?;
                }
                Some(Target::Download(part)) => sink.write_data_url(*part, "application/octet-stream")?,
                None => {}
            }
            sink.write(rest)?;
        }
        Ok(())
    }
}
