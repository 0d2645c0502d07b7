//! What is body and what is attachment, which depends on what the body links to.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::attachment::Attachment;
use super::body::{self, Body, holds_message, is_picture, unwrapped};
use super::notice;
use crate::base::codec::metafile;
use crate::message::mime::{Message, Part, PartKind, PartSet, Wrapping, media};
use crate::page::resolve::{Link, Page, ResolvedDocument, Route};
use crate::page::scan::LinkKind;

pub(super) struct MessageContents<'p> {
    /// Texts, pictures and attached messages, in order.
    pub(super) body: Vec<Part<'p>>,
    pub(super) attachments: Vec<Part<'p>>,
    pub(super) notices: Vec<String>,
    /// Known once a part has needed it.
    is_mail: Option<bool>,
}

pub(super) struct Contents<'p> {
    /// Of each message, attached ones included, under the part that has its header.
    messages: IndexMap<usize, MessageContents<'p>, foldhash::fast::RandomState>,
    /// For the top of what has been unwrapped, the top of the message that it belongs to.
    owners: HashMap<usize, Part<'p>>,
    /// What a page wants to show and no browser can.
    undrawn: PartSet,
}

impl Page<'_> {
    /// The true attachments: the files that no page shows or needs, followed by those of the attached messages. A photo
    /// that stands in a mail by itself is one, although the body shows it too.
    pub fn attachments(&self) -> Vec<Attachment> {
        self.sent_files().into_iter().map(Attachment::new).collect()
    }

    /// The parts of [`attachments`](Self::attachments).
    pub(crate) fn sent_files(&self) -> Vec<Part<'_>> {
        let contents = Contents::new(self, false);
        [contents.all_attachments(), contents.loose_pictures()].concat()
    }

    pub(crate) fn attached_parts(&self) -> Vec<Part<'_>> {
        Contents::new(self, false).all_attachments()
    }
}

impl<'p> Contents<'p> {
    pub(super) fn new(page: &'p Page<'p>, prefers_text: bool) -> Self {
        let messages = page.messages();
        let mut contents =
            Self { messages: IndexMap::default(), owners: HashMap::default(), undrawn: PartSet::default() };
        for wrapping in messages.iter().filter(|_| messages.len() > 1).flat_map(|message| message.parts()) {
            if let Some(content) = unwrapped(page, wrapping) {
                contents.owners.insert(content.key(), contents.owner(wrapping));
            }
        }
        let tops = messages.iter().flat_map(|message| message.message_tops());
        let tops = tops.filter(|top| !contents.owners.contains_key(&top.key()));
        let bodies: Vec<_> = tops.map(|top| (top, body::of(page, top, prefers_text))).collect();
        let steps = page.reach(bodies.iter().flat_map(|(_, body)| &body.shown).copied(), Route::Shown);
        let pages = bodies.iter().flat_map(|(_, body)| &body.shown).chain(steps.iter().map(|step| &step.target));
        contents.undrawn = undrawn_parts(page, pages.copied());
        let embedded: PartSet = steps.into_iter().map(|step| step.target).collect();

        let mut placed = embedded.clone();
        for (top, Body { shown: mut body, repeats }) in bodies {
            body.retain(|&part| !embedded.contains(part) || Some(part) == top.root());
            for &part in body.iter().chain(&repeats) {
                placed.insert(part);
            }
            contents.messages.insert(
                top.key(),
                MessageContents { body, attachments: Vec::new(), notices: Vec::new(), is_mail: None },
            );
        }
        for message in messages {
            contents.place_the_rest(page, message, &placed);
        }
        contents
    }

    /// The top of the message that a reader takes `part` to be of.
    fn owner(&self, part: Part<'p>) -> Part<'p> {
        let top = part.message_top();
        self.owners.get(&top.key()).copied().unwrap_or(top)
    }

    fn place_the_rest(&mut self, page: &'p Page<'p>, message: &'p Message<'p>, placed: &PartSet) {
        let mut is_in_alternative = vec![false; message.parts().len()];
        for part in message.parts() {
            if let Some(parent) = part.parent().filter(|parent| parent.kind().is_multipart()) {
                is_in_alternative[part.index()] =
                    parent.kind() == PartKind::Alternative || is_in_alternative[parent.index()];
            }
            if let Some(notice) = notice::about(page, part) {
                let owner = self.owner(part);
                self.messages.entry(owner.key()).and_modify(|contents| contents.notices.push(notice));
            }
            // Such a text lives on in what was unwrapped from it.
            let is_taken_apart = || part.wrapping() == Some(Wrapping::Uuencoded) && page.opened(part).is_some();
            let is_left = !placed.contains(part) && !is_taken_apart();
            if part.kind().is_multipart() || !(is_left || is_also_a_file(part) || self.undrawn.contains(part)) {
                continue;
            }
            let owner = self.owner(part);
            let Some(contents) = self.messages.get_mut(&owner.key()) else { continue };
            if !is_left || self.undrawn.contains(part) {
                contents.attachments.push(part);
            } else if !(is_in_alternative[part.index()] && is_version_of_the_body(part)) {
                contents.add_unplaced(part, owner);
            }
        }
    }

    pub(super) fn of(&self, top: Part<'_>) -> Option<&MessageContents<'p>> {
        self.messages.get(&top.key())
    }

    /// The pictures in mail that nothing links to, as phones send photos.
    pub(super) fn loose_pictures(&self) -> Vec<Part<'p>> {
        let is_a_file = |part: &Part<'_>| part.file_name().is_some() || part.aggregate().is_none();
        let pictures = self
            .messages
            .values()
            .flat_map(|contents| &contents.body)
            .filter(|part| is_picture(**part) && !part.needs_drawing());
        pictures.filter(|part| is_a_file(part) && self.owner(**part).heads_mail()).copied().collect()
    }

    pub(super) fn all_attachments(&self) -> Vec<Part<'p>> {
        self.messages.values().flat_map(|contents| &contents.attachments).copied().collect()
    }
}

impl<'p> MessageContents<'p> {
    fn add_unplaced(&mut self, part: Part<'p>, owner: Part<'p>) {
        if part.has_attachment_disposition() {
            return self.attachments.push(part);
        }
        // A saved page carries much that it no longer uses; that is neither shown nor attached.
        let is_file = part.location_octets().is_none() && part.file_name().is_some();
        if part.aggregate().is_some() && !is_file && !*self.is_mail.get_or_insert_with(|| owner.heads_mail()) {
            return;
        }
        if is_picture(part) {
            self.body.push(part);
            self.attachments.extend(part.needs_drawing().then_some(part));
        } else {
            self.attachments.push(part);
        }
    }
}

/// The targets of the frames and pictures in `pages` that are neither a document nor a picture for the web.
fn undrawn_parts<'p>(page: &'p Page<'p>, pages: impl Iterator<Item = Part<'p>>) -> PartSet {
    let mut seen = PartSet::default();
    let links = pages
        .filter_map(|part| page.html_document(part))
        .filter(|resolved| seen.insert(resolved.part))
        .flat_map(ResolvedDocument::links);
    let is_lost = |link: &Link<'_>, target: &Part<'_>| {
        let media_type = target.detected_media_type();
        let is_wanted = match link.kind() {
            LinkKind::Frame | LinkKind::Object => page.document(*target).is_none(),
            LinkKind::Image => media_type.starts_with("image/"),
            _ => false,
        };
        is_wanted && !link.site().is_hidden && !media::is_web_picture(&media_type) && !target.raw_body().is_empty()
    };
    links
        .filter_map(|link| link.other_part().filter(|target| !target.is_plain_picture() && is_lost(&link, target)))
        .collect()
}

/// Whether a part is offered as a file although the body shows it. What we show of a TIFF or a metafile is only a copy; but
/// Word has a picture for browsers beside each metafile of its own.
fn is_also_a_file(part: Part<'_>) -> bool {
    let is_words_own = || metafile::is_metafile(&part.detected_media_type()) && part.file_name().is_none();
    (part.needs_drawing() && !is_words_own())
        || (holds_message(part) && (part.kind() != PartKind::Message || part.has_attachment_disposition()))
}

/// In a multipart/alternative, such a part says again what the shown version says.
fn is_version_of_the_body(part: Part<'_>) -> bool {
    let is_text = part.is_text() || matches!(&*part.media_type(), "text/rtf" | "text/x-amp-html" | "text/watch-html");
    is_text && part.file_name().is_none() && !part.has_attachment_disposition()
}
