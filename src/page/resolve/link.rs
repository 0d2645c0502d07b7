use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::{MatchRule, ResolvedDocument};
use crate::base::diag::names::named_enum;
use crate::base::uri::{self, is_inline};
use crate::message::mime::Part;
use crate::page::scan::{LinkKind, Site, UrlSyntax};

named_enum! {
    /// What became of a link.
    pub enum LinkStatus as "link status" {
        /// It reaches a part.
        Matched = "matched",
        /// It reaches no part, and its target is not to be had elsewhere.
        Missing = "missing",
        /// It reaches no part, and a browser would load its target from the network.
        Remote = "remote",
        /// It is a hyperlink or reference that leads out of the message.
        External = "external",
        /// It needs no part: a `data:`, `about:` or `javascript:` URL.
        Inline = "inline",
    }
}

/// One URL in an HTML, SVG or CSS part of a [`Page`](crate::Page): a cheap handle.
#[derive(Clone, Copy)]
pub struct Link<'p> {
    resolved: &'p ResolvedDocument<'p>,
    site: usize,
}

impl<'m> ResolvedDocument<'m> {
    pub(crate) fn link(&self, site: usize) -> Link<'_> {
        Link { resolved: self, site }
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = Link<'_>> + Clone {
        (0..self.targets.len()).map(|site| self.link(site))
    }

    /// The links that lie wholly in `range` of the text, so that a caller can cut it around them.
    pub(crate) fn links_in(
        &self,
        range: &Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Link<'_>> + Clone + use<'_, 'm> {
        let mut sites = self.document.sites_in(range);
        if !sites.is_empty() && self.document.sites[sites.end - 1].range.end > range.end {
            sites.end -= 1;
        }
        sites.map(|site| self.link(site))
    }
}

impl<'p> Link<'p> {
    /// The part that the link stands in.
    pub fn source(&self) -> Part<'p> {
        self.resolved.part
    }

    /// The link as written, with HTML or CSS escapes undone.
    pub fn text(&self) -> &'p str {
        self.resolved.document.link_text(self.site)
    }

    /// The URL that a browser would ask for: absolute, canonical and without its fragment.
    pub fn url(&self) -> Cow<'p, str> {
        uri::without_fragment(self.full_url())
    }

    /// What the link is for.
    pub fn kind(&self) -> LinkKind {
        self.site().kind
    }

    /// The part that the link reaches.
    pub fn target(&self) -> Option<Part<'p>> {
        self.resolved.targets[self.site].map(|found| self.source().message().part_at(found.part as usize))
    }

    /// The rule that found the target.
    pub fn rule(&self) -> Option<MatchRule> {
        self.resolved.targets[self.site].map(|found| found.rule)
    }

    /// Whether the link reaches a part, and if not, what that means.
    pub fn status(&self) -> LinkStatus {
        if self.rule().is_some() {
            return LinkStatus::Matched;
        }
        // Only the scheme matters, and most links say it themselves.
        let url = match self.text() {
            text if text.starts_with("https://") || text.starts_with("http://") => text.into(),
            text if is_inline(text) => return LinkStatus::Inline,
            _ => self.full_url(),
        };
        match self.kind() {
            kind if kind.is_resource() && uri::is_remote(&url) => LinkStatus::Remote,
            kind if kind.is_resource() => LinkStatus::Missing,
            LinkKind::Hyperlink if uri::has_scheme(&url, &["cid:"]) => LinkStatus::Missing,
            _ => LinkStatus::External,
        }
    }

    /// Where the link's text stands in [`Part::body`] of its source, in the document's own charset.
    pub fn span(&self) -> Range<usize> {
        self.resolved.document.body_range(self.site)
    }

    pub(crate) fn resolved(&self) -> &'p ResolvedDocument<'p> {
        self.resolved
    }

    pub(crate) fn site_index(&self) -> usize {
        self.site
    }

    pub(crate) fn site(&self) -> &'p Site {
        &self.resolved.document.sites[self.site]
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.rule().is_some_and(|rule| rule.level() == super::MatchLevel::Strict)
    }

    /// The fragment as written, with its `#`.
    pub(crate) fn fragment(&self) -> &'p str {
        uri::split_fragment(uri::trim(self.text())).1
    }

    /// The URL with its fragment.
    pub(crate) fn full_url(&self) -> Cow<'p, str> {
        if is_inline(self.text()) {
            return uri::trim(self.text()).into();
        }
        self.resolved.base.resolve(self.text(), self.resolved.document.query_charset(self.site))
    }

    /// The URL that works from anywhere, if there is one.
    pub(crate) fn absolute_url(&self) -> Option<Cow<'p, str>> {
        let url = self.full_url();
        match url.strip_prefix("thismessage:") {
            Some(rest) => rest.starts_with("//").then(|| format!("https:{rest}").into()),
            // A label or `<base>` must not turn a relative link into a script.
            None if uri::is_inline(&url) && !is_inline(self.text()) => None,
            None => Some(url),
        }
    }

    /// Whether a page says all that it has to without the target: a background, one of several sizes of a picture, or
    /// something for Office alone.
    pub(crate) fn is_optional(&self) -> bool {
        self.site().is_hidden || (self.kind() == LinkKind::Image && self.site().syntax != UrlSyntax::Attribute)
    }

    /// Whether this is how Word's `@page` rules name the part that has the page headers and footers.
    pub(crate) fn is_page_rule(&self) -> bool {
        self.kind() == LinkKind::Reference && self.site().is_css()
    }

    /// The part to load for the link, which for a picture may be a copy that browsers can draw, or none at all.
    pub(crate) fn part_to_load(&self) -> Option<Part<'p>> {
        match self.target()? {
            target if self.kind() != LinkKind::Image => Some(target),
            target => (!target.is_undrawable()).then(|| target.for_browsers()),
        }
    }

    /// The target, unless the link only points into its own document.
    pub(crate) fn other_part(&self) -> Option<Part<'p>> {
        self.target().filter(|target| *target != self.source())
    }
}

impl fmt::Debug for Link<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Link({:?} in {} -> {:?})", self.text(), self.source().id(), self.target())
    }
}
