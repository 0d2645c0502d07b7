//! What a message itself says, for the archive to keep.

use super::documents::{SCAN, is_mainly_pictures};
use super::entry::{AttachedFile, BEFORE_THE_PLAIN_VERSION, Description, MissingLink, Place};
use super::fingerprint::Fingerprint;
use super::identity;
use crate::message::conversation::is_reply;
use crate::message::mime::{Address, Date, Headers, Message, Part};
use crate::page::resolve::Page;
use crate::reading::layout::{Attachment, Block, Layout, Panels, only_in_plain_versions};
use crate::reading::outline::{Detail, text_of_pages, title_in_text};
use crate::reading::{body_text, plain, quotes};

const PREVIEW_CHARACTERS: usize = 100;

/// The people, the ids and the date. `arrival` is when its mailbox says that it came.
pub(super) fn describe_header(
    message: &Message<'_>,
    headers: &Headers,
    place: &Place,
    arrival: Option<Date>,
) -> Description {
    // What lies in an mbox is mail, even if its header looks like a saved page's.
    let is_mail = (place.number.is_some() && place.id.is_none()) || message.is_mail();
    let listed = |addresses: &[Address]| addresses.iter().map(ToString::to_string).collect();
    let mut authors = headers.from.iter().filter(|_| is_mail).map(ToString::to_string);
    let answered = headers.in_reply_to.iter().filter(|id| !headers.references.contains(id));
    let date = headers.date.or_else(|| message.arrival_date()).or(arrival);
    Description {
        subject: headers.subject.clone().filter(|_| is_mail),
        from: authors.next(),
        also_from: authors.collect(),
        recipients: listed(&headers.to),
        cc: listed(&headers.cc),
        bcc: listed(&headers.bcc),
        reply_to: listed(&headers.reply_to),
        message_id: headers.message_id.clone(),
        references: headers.references.iter().chain(answered).cloned().collect(),
        date: date.map(|date| date.to_string()),
        date_is_arrival: headers.date.is_none() && date.is_some(),
        ..Description::default()
    }
}

/// Adds what the body tells to `description`. Returns the message's text, and a digest that all copies of it share.
pub(super) fn describe_body(
    description: &mut Description,
    message: &Message<'_>,
    headers: &Headers,
    page: Option<&Page<'_>>,
    words_of_html: Option<String>,
) -> (String, Fingerprint) {
    let defects = message.defects().into_iter().chain(page.into_iter().flat_map(Page::defects_of_markup));
    description.defects = defects.map(Into::into).collect();
    let Some(page) = page else { return (String::new(), identity::without_state_and_line_ends(message.top())) };
    let layout = Layout::new(page, Panels::default());
    let text = whole_text(page, &layout, words_of_html);
    description.subject = description.subject.take().or_else(|| page.title()).or_else(|| title_in_text(page));
    description.source_url = page.source_url();
    description.missing = page.lacking_links().into_iter().map(MissingLink::from).collect();
    description.unused = page.unused_parts().iter().map(|part| part.id().to_string()).collect();
    description.attachments = attachments(message, &layout.files());
    let is_large_picture = |part: &Part<'_>| part.media_type().starts_with("image/") && part.size() as u64 >= SCAN;
    let pictures = message.parts().filter(is_large_picture).count();
    let has_more_than_files = pictures > layout.files().into_iter().filter(is_large_picture).count();
    description.body_is_pictures = has_more_than_files && is_mainly_pictures(&text, 1);
    let front = &text[..text.floor_char_boundary(2000)];
    let may_quote = description.source_url.is_none() || message.is_mail();
    let new = may_quote.then(|| quotes::shorten_text(front, is_reply(message)).new).flatten();
    description.preview =
        body_text::preview(new.as_deref().unwrap_or(front)).chars().take(PREVIEW_CHARACTERS).collect();
    let content = || [identity::without_layout(&text, true), identity::shape_of_tables(page)].concat();
    let likeness = identity::across_containers(page, headers, &layout.attachments, content);
    (with_plain_versions(text, page, &layout, description), likeness)
}

fn with_plain_versions(mut text: String, page: &Page<'_>, layout: &Layout<'_>, about: &mut Description) -> String {
    if text.contains(BEFORE_THE_PLAIN_VERSION) {
        text = text.replace(BEFORE_THE_PLAIN_VERSION, " ");
    }
    let plain = only_in_plain_versions(page, layout, &text);
    about.plain_version = (!plain.is_empty()).then(|| Fingerprint::of([identity::without_layout(&plain, true)]));
    text.extend((!plain.is_empty()).then_some(BEFORE_THE_PLAIN_VERSION));
    text + &plain
}

fn attachments(message: &Message<'_>, parts: &[Part<'_>]) -> Vec<AttachedFile> {
    let unfinished = message.unfinished_part();
    let record = |&part: &Part<'_>| AttachedFile {
        name: Attachment::name_of(part),
        size: part.size(),
        cut_short: part.ends_inside_an_octet() || unfinished == Some(part),
        is_signature: part.is_signature(),
        members: Vec::new(),
        unsearched: None,
    };
    parts.iter().map(record).collect()
}

/// All that a reader can read, attached messages included, without our own words. `words_of_html` spares reading those again.
pub(super) fn whole_text<'p>(page: &'p Page<'p>, layout: &Layout<'p>, mut words_of_html: Option<String>) -> String {
    let mut texts = Vec::new();
    let pages = Vec::from_iter(layout.blocks.iter().filter_map(Block::page));
    for block in &layout.blocks {
        match block {
            Block::Header(top) => {
                texts.extend(["Subject", "From", "To", "Cc"].iter().filter_map(|name| top.header(name)))
            }
            Block::Invitation(rows) => texts.extend(rows.iter().map(|(_, text)| text.clone())),
            Block::Text(part) => texts.push(plain::read(*part)),
            Block::Html(first) if first.part == pages[0].part => {
                texts.push(words_of_html.take().unwrap_or_else(|| text_of_pages(page, &pages, Detail::Words)))
            }
            _ => {}
        }
    }
    texts.join("\n")
}
