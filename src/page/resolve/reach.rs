//! What can be reached from a page by following links, at any remove.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::{Link, Page, ResolvedDocument};
use crate::message::mime::{Part, PartKind, PartSet, media};
use crate::page::scan::LinkKind;

/// Which links to follow.
#[derive(Clone, Copy)]
pub(crate) enum Route {
    /// To what a browser draws with a page, and to the pages that were saved with it.
    Shown,
    /// To everything that a reader may load or open.
    Opened { with_scripts: bool },
    /// From page to page, by frames and hyperlinks.
    Pages,
    /// From a page to its stylesheets and their imports.
    Stylesheets,
}

/// A link that was followed.
pub(crate) struct Step<'p> {
    pub(crate) link: Link<'p>,
    pub(crate) target: Part<'p>,
}

impl<'m> Page<'m> {
    /// The links on `route` from `starts`, the nearest first. Each document is gone through once.
    pub(crate) fn reach<'p>(&'p self, starts: impl IntoIterator<Item = Part<'p>>, route: Route) -> Vec<Step<'p>> {
        self.follow(starts.into_iter().filter_map(|part| self.document(part)).collect(), route)
    }

    /// The parts that are reached from one document, which may be the page in a `srcdoc`.
    pub(crate) fn reach_from<'p>(&'p self, start: &'p ResolvedDocument<'p>, route: Route) -> Vec<Step<'p>> {
        self.follow([start].into(), route)
    }

    fn follow<'p>(&'p self, mut pending: VecDeque<&'p ResolvedDocument<'p>>, route: Route) -> Vec<Step<'p>> {
        let mut seen: HashSet<usize> = pending.iter().map(|resolved| resolved.part.key()).collect();
        let mut steps = Vec::new();
        while let Some(resolved) = pending.pop_front() {
            for link in resolved.links() {
                let Some(target) = link.other_part().filter(|&target| self.is_on(route, link, target)) else {
                    continue;
                };
                pending.extend(self.document(target).filter(|_| seen.insert(target.key())));
                steps.push(Step { link, target });
            }
        }
        steps
    }

    fn is_on(&self, route: Route, link: Link<'_>, target: Part<'_>) -> bool {
        match (route, link.kind()) {
            (Route::Shown, LinkKind::Hyperlink) => target.aggregate().is_some() && self.html_document(target).is_some(),
            (Route::Shown, _) => self.is_drawn(link, target),
            (Route::Opened { .. }, LinkKind::Reference) => link.is_page_rule(),
            (Route::Opened { with_scripts }, LinkKind::Script) => with_scripts,
            (Route::Opened { .. }, _) => true,
            (Route::Pages, kind) => {
                matches!(kind, LinkKind::Hyperlink | LinkKind::Frame) && self.document(target).is_some()
            }
            (Route::Stylesheets, kind) => kind == LinkKind::Stylesheet,
        }
    }

    /// What no browser draws stays an attachment, even if an `<img>` or `<object>` names it.
    fn is_drawn(&self, link: Link<'_>, target: Part<'_>) -> bool {
        match link.kind() {
            LinkKind::Hyperlink | LinkKind::Reference | LinkKind::Media | LinkKind::Script => false,
            _ if link.site().is_lazy => false,
            kind if kind == LinkKind::Icon || link.site().is_hidden => {
                !target.has_attachment_disposition() && target.detected_media_type().starts_with("image/")
            }
            LinkKind::Font => !target.has_attachment_disposition() && target.detected_media_type().contains("font"),
            kind => {
                media::is_web_picture(&target.detected_media_type())
                    || self.document(target).is_some()
                    || (kind == LinkKind::Image && target.needs_drawing())
            }
        }
    }

    /// The parts of a multipart/related that no link reaches, other than its root and attachments.
    pub fn unused_parts(&self) -> Vec<Part<'m>> {
        let is_related = |part: &Part<'_>| part.kind() == PartKind::Related;
        let starts = self.message().parts().filter(is_related).filter_map(|related| related.start());
        let used: PartSet = self.own_links().filter_map(|link| link.other_part()).chain(starts).collect();
        let resources = self
            .message()
            .parts()
            .filter(|part| !part.is_container() && part.parent().is_some_and(|parent| is_related(&parent)));
        resources.filter(|&part| !used.contains(part) && !part.has_attachment_disposition()).collect()
    }
}
