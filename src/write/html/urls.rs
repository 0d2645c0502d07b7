//! What each link becomes.

use std::cell::RefCell;

use foldhash::HashMap;

use super::active;
use super::options::{Converter, Receiver};
use super::output::Output;
use super::tabs::Tabs;
use crate::base::uri;
use crate::message::mime::{Part, media};
use crate::page::resolve::{Link, LinkStatus, MatchRule, Page, ResolvedDocument};
use crate::page::scan::{LinkKind, Syntax, UrlSyntax};
use crate::reading::layout::{Destination, FileCopies};

/// A URL that loads nothing.
const NOTHING: &str = "data:,";

pub(super) enum NewUrl<'p> {
    Unchanged,
    Text(String),
    /// A `data:` URL, with the link's fragment.
    Embedded(Part<'p>),
}

pub(super) struct Urls<'p> {
    pub(super) options: &'p Converter,
    pub(super) page: &'p Page<'p>,
    pub(super) tabs: Tabs<'p>,
    pub(super) is_mail: bool,
    copies: FileCopies,
    /// What `may_act` has said of each part.
    acting: RefCell<HashMap<usize, bool>>,
}

impl<'p> Urls<'p> {
    pub(super) fn new(options: &'p Converter, page: &'p Page<'p>, tabs: Tabs<'p>) -> Self {
        Self {
            options,
            page,
            tabs,
            is_mail: page.message().is_mail(),
            copies: FileCopies::default(),
            acting: RefCell::default(),
        }
    }

    pub(super) fn new_url(&self, out: &Output<'_>, link: Link<'p>) -> NewUrl<'p> {
        if link.site().is_hidden || link.site().is_lazy || link.rule() == Some(MatchRule::SameDocument) {
            return NewUrl::Unchanged;
        }
        let Some(target) = link.part_to_load() else {
            return if link.target().is_some() { NewUrl::Text(NOTHING.into()) } else { self.unmatched(out, link) };
        };
        let in_place = |address: &str| NewUrl::Text([address, link.fragment()].concat());
        let syntax = self.page.document(target).map(|resolved| resolved.document.syntax);
        match link.kind() {
            LinkKind::Reference => absolute(link),
            LinkKind::Script if !self.options.allow_scripts => self.unmatched(out, link),
            LinkKind::Hyperlink => self.hyperlink(out, link),
            _ if target == link.source() && !link.fragment().is_empty() => in_place(""),
            // On disk, a framed file has no policy unless it is a page of ours, and a mask may not be a file at all.
            LinkKind::Frame | LinkKind::Object if !syntax.is_some_and(Syntax::is_page) => {
                if self.may_act(target) || would_download(target) {
                    NewUrl::Text(NOTHING.into())
                } else {
                    NewUrl::Embedded(target)
                }
            }
            _ if link.site().syntax == UrlSyntax::CssMask => NewUrl::Embedded(target),
            // Chromium plays no part of an MHTML file, and looks the others up with their fragments.
            LinkKind::Media if self.options.receiver == Receiver::Mhtml => NewUrl::Embedded(target),
            _ if self.options.receiver == Receiver::Mhtml && syntax.is_none_or(|syntax| syntax == Syntax::Css) => {
                out.address(target).map_or(NewUrl::Embedded(target), |address| NewUrl::Text(address.into()))
            }
            _ => out.address(target).map_or(NewUrl::Embedded(target), in_place),
        }
    }

    fn unmatched(&self, out: &Output<'_>, link: Link<'p>) -> NewUrl<'p> {
        let must_not_load = match link.status() {
            _ if !link.kind().is_resource() => false,
            LinkStatus::Inline => false,
            // A replay tool would serve it from another message.
            LinkStatus::Remote => self.options.may_lose_policy() && !self.options.allow_network,
            // In a folder the policy allows files, and this link must not reach one that is not ours.
            _ => out.reaches_files(),
        };
        if must_not_load { NewUrl::Text(NOTHING.into()) } else { absolute(link) }
    }

    /// Whether `part`, which is no page of ours, could do in a frame what the output must not.
    fn may_act(&self, part: Part<'_>) -> bool {
        *self.acting.borrow_mut().entry(part.key()).or_insert_with(|| {
            active::is_markup(&part.detected_media_type()) && active::may_act(&part.body(), self.options.forbidden())
        })
    }

    fn hyperlink(&self, out: &Output<'_>, link: Link<'p>) -> NewUrl<'p> {
        let stored =
            |part: Part<'_>| out.address(part).map(|address| NewUrl::Text([address, link.fragment()].concat()));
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

    /// Whether a browser would get anything for a resource.
    pub(super) fn is_loadable(&self, link: Link<'_>) -> bool {
        match link.status() {
            LinkStatus::Matched | LinkStatus::Inline => true,
            LinkStatus::Remote => self.options.allow_network,
            _ => false,
        }
    }
}

/// Some browsers have no viewer for PDF, so it counts only where the sender says that it is one.
fn would_download(part: Part<'_>) -> bool {
    let media_type = part.detected_media_type();
    !media::is_shown_in_frame(&media_type) || (media_type == "application/pdf" && part.media_type() != media_type)
}

/// A link beyond the page must work from wherever the page is opened.
fn absolute(link: Link<'_>) -> NewUrl<'_> {
    match link.absolute_url() {
        Some(url) if url != uri::trim(link.text()) => NewUrl::Text(url.into_owned()),
        _ => NewUrl::Unchanged,
    }
}

/// The document in `part`, unless the part can be copied as it is.
pub(in crate::write) fn rewritten<'p>(page: &'p Page<'p>, part: Part<'_>) -> Option<&'p ResolvedDocument<'p>> {
    let needs_work = |resolved: &&ResolvedDocument<'_>| {
        resolved.document.syntax != Syntax::Svg
            || resolved.links().any(|link| link.kind().is_resource() && link.other_part().is_some())
    };
    page.document(part).filter(needs_work)
}
