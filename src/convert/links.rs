//! What each link becomes.

use std::ops::Range;

use super::exporter::Exporter;
use crate::diag::Result;
use crate::html::Escape;
use crate::html::repeats::{self, SharedPictures};
use crate::layout::Destination;
use crate::mime::Part;
use crate::resolve::{Link, LinkStatus, MatchRule, ResolvedDocument};
use crate::rewrite::escape_for;
use crate::scan::{LinkKind, Syntax, UrlSyntax};
use crate::uri;

pub(super) enum NewUrl<'p> {
    Unchanged,
    Text(String),
    /// A `data:` URL, with the link's fragment.
    Embedded(Part<'p>),
}

impl<'p> Exporter<'p> {
    pub(super) fn new_url(&mut self, link: Link<'p>) -> NewUrl<'p> {
        if link.site().is_hidden || link.rule() == Some(MatchRule::SameDocument) {
            return NewUrl::Unchanged;
        }
        let Some(target) = link.target() else { return self.unmatched(link) };
        let in_place = |address: &str| NewUrl::Text([address, link.fragment()].concat());
        let syntax = self.page.document(target).map(|resolved| resolved.document.syntax);
        match link.kind() {
            LinkKind::Reference => absolute(link),
            LinkKind::Script if !self.options.allow_scripts => self.unmatched(link),
            LinkKind::Hyperlink => self.hyperlink(link),
            _ if target == link.source() && !link.fragment().is_empty() => in_place(""),
            // On disk, a framed file has no policy unless it is a page of ours, and a mask may not be a file at all.
            LinkKind::Frame | LinkKind::Object if !syntax.is_some_and(Syntax::is_page) => NewUrl::Embedded(target),
            _ if link.site().syntax == UrlSyntax::CssMask => NewUrl::Embedded(target),
            _ => self.address(target).map_or(NewUrl::Embedded(target), in_place),
        }
    }

    fn unmatched(&self, link: Link<'p>) -> NewUrl<'p> {
        let is_local = link.kind().is_resource() && !matches!(link.status(), LinkStatus::Remote | LinkStatus::Inline);
        // In a folder the policy allows files, and this link must not reach one that is not ours.
        if is_local && self.addresses.is_some() { NewUrl::Text("data:,".into()) } else { absolute(link) }
    }

    fn hyperlink(&self, link: Link<'p>) -> NewUrl<'p> {
        let stored =
            |part: Part<'_>| self.address(part).map(|address| NewUrl::Text([address, link.fragment()].concat()));
        match Destination::of(self.page, link) {
            Destination::Fragment(fragment) => NewUrl::Text(fragment),
            Destination::Page(resolved) => stored(resolved.part).unwrap_or_else(|| absolute(link)),
            Destination::File(file) => match stored(file) {
                Some(url) => url,
                None if self.copies.add(link, file) => NewUrl::Embedded(file),
                None => absolute(link),
            },
            Destination::Outside => absolute(link),
        }
    }

    /// Writes a stylesheet from `start`. An optional font is used only if it is ready at once, which one in a `data:` URL
    /// is not, although it is as near as a font can be.
    pub(super) fn write_stylesheet(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        mut start: usize,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        const OPTIONAL: &str = "font-display: optional";
        let text = resolved.document.text();
        for at in memchr::memmem::find_iter(text.as_bytes(), OPTIONAL) {
            if at >= start && resolved.links_in(&(start..at)).next_back().is_none_or(|link| link.site().range.end <= at)
            {
                self.write_spliced(resolved, start..at, shared)?;
                self.sink.write("font-display: block")?;
                start = at + OPTIONAL.len();
            }
        }
        self.write_spliced(resolved, start..text.len(), shared)
    }

    /// Writes `range` of a document with its links replaced where they stand, whatever quotes are around them.
    pub(super) fn write_spliced(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        range: Range<usize>,
        shared: &SharedPictures<'p>,
    ) -> Result<()> {
        let text = resolved.document.text();
        let mut copied = range.start;
        for link in resolved.links_in(&range).filter(|link| link.site().range.end <= range.end) {
            let site = link.site();
            if let Some((function, property)) = repeats::as_property(link, copied..range.end, shared) {
                self.sink.write(&text[copied..function.start])?;
                self.sink.write(&property)?;
                copied = function.end;
                continue;
            }
            let new_url = self.new_url(link);
            if matches!(new_url, NewUrl::Unchanged) {
                continue;
            }
            self.sink.write(&text[copied..site.range.start])?;
            copied = site.range.end;
            match new_url {
                NewUrl::Embedded(part) => {
                    self.write_data_url(part, Escape::BareUrl, shared)?;
                    self.sink.write(&escape_for(site, link.fragment()))?;
                }
                NewUrl::Text(url) => self.sink.write(&escape_for(site, &url))?,
                NewUrl::Unchanged => {}
            }
        }
        self.sink.write(&text[copied..range.end])
    }
}

/// A link beyond the page must work from wherever the page is opened.
fn absolute(link: Link<'_>) -> NewUrl<'_> {
    match link.absolute_url() {
        Some(url) if url != uri::trim(link.text()) => NewUrl::Text(url.into_owned()),
        _ => NewUrl::Unchanged,
    }
}
