//! Which parts a reader sees: the root ([RFC 2387](https://www.rfc-editor.org/rfc/rfc2387#section-3.2))
//! and the body ([RFC 8621, 4.1.4](https://www.rfc-editor.org/rfc/rfc8621#section-4.1.4)).

use super::node::Root;
use super::wrapping::Wrapping;
use super::{ContentField, Message, Part, PartKind, media, parameters};
use crate::base::uri::label;

/// For each part, the leaf that a reader sees first of it.
#[derive(Clone, Copy)]
struct Outline<'r>(&'r [Option<Root>]);

/// Which version of a multipart/alternative to follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    Html,
    Text,
}

/// Children follow their parents, so going backwards needs no recursion.
fn find_roots(message: &Message<'_>) -> Vec<Option<Root>> {
    let mut roots = vec![None; message.parts().len()];
    for part in message.parts().rev() {
        roots[part.index()] = Outline(&roots).find_root(part);
    }
    roots
}

impl Outline<'_> {
    fn find_root(&self, part: Part<'_>) -> Option<Root> {
        match part.kind() {
            PartKind::Message => None,
            PartKind::Leaf | PartKind::Unsplit => {
                let media_type = part.media_type();
                let is_html = media::is_html(&media_type);
                (is_html || media_type == "text/plain").then_some(Root { node: part.index() as u32, is_html })
            }
            _ => {
                let shown = self.shown_children(part, Version::Html);
                let mut roots = shown.iter().filter_map(|child| self.root(child));
                roots.clone().find(|root| root.is_html).or_else(|| roots.next())
            }
        }
    }

    fn root(&self, part: &Part<'_>) -> Option<Root> {
        self.0[part.index()]
    }

    fn leads_to_html(&self, part: &Part<'_>) -> bool {
        self.root(part).is_some_and(|root| root.is_html)
    }

    fn shown_children<'m>(&self, multipart: Part<'m>, version: Version) -> Vec<Part<'m>> {
        let children = multipart.children();
        let only = match multipart.kind() {
            PartKind::Related => (multipart.named_start())
                .or_else(|| children.clone().find(|child| self.leads_to_html(child)))
                .or_else(|| children.clone().next()),
            PartKind::Alternative => self.best_version(multipart, version),
            PartKind::Signed => children.clone().next(),
            _ => {
                return children
                    .enumerate()
                    .filter(|&(place, child)| is_inline(child, place))
                    .map(|pair| pair.1)
                    .collect();
            }
        };
        only.into_iter().collect()
    }

    fn best_version<'m>(&self, alternative: Part<'m>, version: Version) -> Option<Part<'m>> {
        let readable = alternative.children().filter(|child| self.root(child).is_some());
        let wanted = readable.clone().filter(|child| self.leads_to_html(child) == (version == Version::Html));
        let (first, last) = (wanted.clone().next(), wanted.last());
        // Internet Explorer lists a page's frames after it, each under its own location.
        let locations = (first.and_then(|part| part.location_octets()), last.and_then(|part| part.location_octets()));
        match locations {
            (Some(page), Some(frame)) if page != frame => first,
            _ => last.or_else(|| readable.last()).or_else(|| alternative.children().last()),
        }
    }
}

/// Whether a child of a multipart/mixed belongs to the body. Text with a file name is a file, unless it comes first.
fn is_inline(part: Part<'_>, place: usize) -> bool {
    part.is_container()
        || part.wrapping().is_some_and(|wrapping| wrapping != Wrapping::Uuencoded)
        || (!part.has_attachment_disposition() && (place == 0 || !part.is_text() || part.file_name().is_none()))
}

impl<'m> Part<'m> {
    fn outline(&self) -> Outline<'m> {
        Outline(self.message().roots.get_or_init(|| find_roots(self.message())))
    }

    /// The page or text that a reader sees first of this part.
    pub(crate) fn root(&self) -> Option<Part<'m>> {
        self.outline().root(self).map(|root| self.at(root.node as usize))
    }

    /// The child of a multipart/related that is or holds its root.
    pub(crate) fn start(&self) -> Option<Part<'m>> {
        self.outline().shown_children(*self, Version::Html).first().copied()
    }

    fn start_parameter(&self) -> Option<Vec<u8>> {
        let field = self.field(ContentField::Type).filter(|_| self.kind() == PartKind::Related)?;
        parameters::octets(field, "start").map(|start| label::bare_id(&start))
    }

    fn named_start(&self) -> Option<Part<'m>> {
        let start = self.start_parameter()?;
        let is_named = |part: &Part<'_>| part.field(ContentField::Id).is_some_and(|id| label::bare_id(id) == start);
        // Some writers name the page inside the multipart/alternative that is the true start.
        let holds_named =
            |part: &Part<'_>| part.kind() == PartKind::Alternative && part.children().any(|inner| is_named(&inner));
        self.children().find(is_named).or_else(|| self.children().find(holds_named))
    }

    pub(crate) fn has_dangling_start(&self) -> bool {
        self.start_parameter().is_some() && self.named_start().is_none()
    }

    /// The children of a multipart/alternative; or, of one of those, all that have its Content-ID, as versions of the same
    /// content may ([RFC 2392, 2](https://www.rfc-editor.org/rfc/rfc2392#section-2)).
    pub(crate) fn versions(&self) -> impl Iterator<Item = Part<'m>> + use<'m> {
        const MOST: usize = 16;
        let alternative =
            [Some(*self), self.parent()].into_iter().flatten().find(|part| part.kind() == PartKind::Alternative);
        let id = |part: &Part<'m>| part.field(ContentField::Id).map(<[u8]>::trim_ascii);
        let (is_whole, own_id) = (alternative == Some(*self), id(self));
        let children = alternative.into_iter().flat_map(|alternative| alternative.children().take(MOST));
        children.filter(move |child| is_whole || (own_id.is_some() && id(child) == own_id))
    }

    /// What stands before a guessed boundary. Its writer may not have meant it for a preamble, which readers skip.
    pub(crate) fn text_before_parts(&self) -> Option<&'m [u8]> {
        let first = self.children().next().filter(|_| self.node().has_guessed_boundary)?;
        let text = self.message().input().get(self.body_span().start..first.delimited_span().start)?.trim_ascii();
        let is_usual_preamble = text.len() < 200 && memchr::memmem::find(text, b"MIME").is_some();
        (!text.is_empty() && !is_usual_preamble).then_some(text)
    }

    /// Whether its type says so little that a page may use it as a stylesheet or frame. A large attachment is a file.
    pub(crate) fn may_be_any_document(&self) -> bool {
        let media_type = self.media_type();
        let is_large_attachment = || self.raw_body().len() > 1 << 20 && self.has_attachment_disposition();
        (media::is_generic(&media_type) || media_type == "text/plain") && !is_large_attachment()
    }

    /// HTML, or what is shown as text: delivery reports, and any other text type that is no file and has no better use.
    pub(crate) fn is_text(&self) -> bool {
        match &*self.media_type() {
            "text/html" | "application/xhtml+xml" | "text/plain" | "text/rfc822-headers" => true,
            "message/delivery-status" | "message/global-delivery-status" | "message/disposition-notification" => true,
            "text/calendar" | "text/rtf" | "text/x-amp-html" | "text/watch-html" => false,
            "text/css" | "text/javascript" if !self.is_message_top() => false,
            other => other.starts_with("text/") && !self.has_attachment_disposition() && self.file_name().is_none(),
        }
    }

    /// The children of a multipart that its structure puts before a reader, in order.
    pub(crate) fn shown_children(&self, version: Version) -> Vec<Part<'m>> {
        self.outline().shown_children(*self, version)
    }
}
