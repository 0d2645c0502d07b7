//! What is body and what is attachment, which depends on what the body links to.

use foldhash::HashMap;

use super::Page;
use crate::diag::PartId;
use crate::mime::structure::Version;
use crate::mime::{Part, PartKind, media};
use crate::scan::LinkKind;

/// A file that came with a message and that its body does not show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachment {
    /// The part, for [`Message::part`](crate::Message::part) or an IMAP fetch.
    pub part: PartId,
    /// The sender's name for the file, or one made from the id and the type. It is untrusted text.
    pub name: String,
    /// As [`Part::detected_media_type`] gives it.
    pub media_type: String,
    /// The decoded size in bytes.
    pub size: usize,
}

impl Attachment {
    pub(crate) fn new(part: Part<'_>) -> Self {
        let media_type = part.detected_media_type().into_owned();
        Self { part: part.id(), name: Self::name_of(part), media_type, size: part.size() }
    }

    pub(crate) fn name_of(part: Part<'_>) -> String {
        let extension = || media::extension(&part.detected_media_type()).unwrap_or("bin");
        part.file_name().unwrap_or_else(|| format!("part-{}.{}", part.id(), extension()))
    }
}

/// One message as a reader sees it, by part index.
pub(crate) struct Contents {
    /// Texts, pictures and attached messages, in order.
    pub(crate) body: Vec<usize>,
    pub(crate) attachments: Vec<usize>,
}

impl Contents {
    pub(super) const EMPTY: Self = Self { body: Vec::new(), attachments: Vec::new() };

    pub(super) fn of_each_message(page: &Page<'_>) -> HashMap<usize, Self> {
        let message = page.message();
        let tops = message.message_tops();
        let bodies: Vec<_> = tops.map(|top| (top, top.shown_parts(Version::Html))).collect();
        let is_embedded = embedded_parts(page, bodies.iter().flat_map(|(_, body)| body).copied().collect());
        let mut is_placed = is_embedded.clone();
        let mut all: HashMap<usize, Self> = HashMap::default();
        for (top, mut body) in bodies {
            body.retain(|part| !is_embedded[part.index()] || Some(*part) == top.root());
            body.iter().for_each(|part| is_placed[part.index()] = true);
            all.insert(top.index(), Self { body: body.iter().map(Part::index).collect(), attachments: Vec::new() });
        }
        let mut is_mail: HashMap<usize, bool> = HashMap::default();
        let is_other_version = other_versions(page, &is_placed);
        for part in message.parts().filter(|part| !part.kind().is_multipart()) {
            let top = part.message_top();
            let Some(contents) = all.get_mut(&top.index()) else { continue };
            let is_saveable =
                part.is_encoded_message() || (part.kind() == PartKind::Message && part.has_attachment_disposition());
            if is_placed[part.index()] && is_saveable {
                contents.attachments.push(part.index());
            }
            if is_placed[part.index()] || is_other_version[part.index()] {
                continue;
            }
            // A saved page carries much that it no longer uses; that is neither shown nor attached.
            let is_spare =
                part.aggregate().is_some() && !*is_mail.entry(top.index()).or_insert_with(|| top.heads_mail());
            if part.has_attachment_disposition() {
                contents.attachments.push(part.index());
            } else if !is_spare && media::is_web_picture(&part.detected_media_type()) {
                contents.body.push(part.index());
            } else if !is_spare {
                contents.attachments.push(part.index());
            }
        }
        all
    }
}

/// The parts that the bodies load, directly or through frames, imports and linked pages.
fn embedded_parts<'p>(page: &'p Page<'_>, mut pending: Vec<Part<'p>>) -> Vec<bool> {
    let mut is_embedded = vec![false; page.message().parts().len()];
    while let Some(part) = pending.pop() {
        for link in page.document(part).into_iter().flat_map(|resolved| resolved.links()) {
            let Some(target) = link.other_part() else { continue };
            let is_linked_page = || {
                link.kind() == LinkKind::Hyperlink
                    && target.aggregate().is_some()
                    && page.html_document(target).is_some()
            };
            // What no browser draws stays an attachment, even if an <img> or <object> names it.
            let is_drawn = || match (link.kind(), link.site().is_hidden) {
                (LinkKind::Hyperlink | LinkKind::Reference | LinkKind::Media | LinkKind::Script, _) => false,
                (LinkKind::Icon, _) | (_, true) => {
                    !target.has_attachment_disposition() && target.detected_media_type().starts_with("image/")
                }
                (LinkKind::Font, _) => {
                    !target.has_attachment_disposition() && target.detected_media_type().contains("font")
                }
                _ => page.document(target).is_some() || media::is_web_picture(&target.detected_media_type()),
            };
            if !is_embedded[target.index()] && (is_drawn() || is_linked_page()) {
                is_embedded[target.index()] = true;
                pending.push(target);
            }
        }
    }
    is_embedded
}

/// The texts of a multipart/alternative that say again what the shown version says.
fn other_versions(page: &Page<'_>, is_placed: &[bool]) -> Vec<bool> {
    let mut is_other = vec![false; is_placed.len()];
    let mut is_in_alternative = vec![false; is_placed.len()];
    for part in page.message().parts() {
        let Some(parent) = part.parent().filter(|parent| parent.kind().is_multipart()) else { continue };
        is_in_alternative[part.index()] = parent.kind() == PartKind::Alternative || is_in_alternative[parent.index()];
        let is_version = || {
            let is_text = part.is_text()
                || matches!(&*part.media_type(), "text/enriched" | "text/x-amp-html" | "text/watch-html");
            is_text && part.file_name().is_none() && !part.has_attachment_disposition()
        };
        is_other[part.index()] = is_in_alternative[part.index()] && is_version();
    }
    is_other
}

pub(super) fn unused_parts<'m>(page: &Page<'m>) -> Vec<Part<'m>> {
    let message = page.message();
    let mut is_used = vec![false; message.parts().len()];
    page.links().filter_map(|link| link.other_part()).for_each(|target| is_used[target.index()] = true);
    for related in message.parts().filter(|part| part.kind() == PartKind::Related) {
        if let Some(start) = related.start() {
            is_used[start.index()] = true;
        }
    }
    let is_resource = |part: &Part<'_>| part.parent().is_some_and(|parent| parent.kind() == PartKind::Related);
    let leaves = message.parts().filter(|part| !part.is_container());
    leaves.filter(|part| !is_used[part.index()] && is_resource(part) && !part.has_attachment_disposition()).collect()
}
