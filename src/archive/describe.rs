//! What a message itself says, for its entry in the manifest.

use super::entry::{AttachmentRecord, Entry, MissingLink};
use super::identity;
use crate::message::mime::{Address, Headers, Message, Part};
use crate::page::resolve::Page;
use crate::reading::layout::{Attachment, Block, Layout, Panels};
use crate::reading::outline::{Detail, text_of_pages, title_in_text};
use crate::reading::{body_text, plain, quotes};

const PREVIEW_CHARACTERS: usize = 100;

/// Fills in the recipients, the ids and the date.
pub(super) fn describe_header(entry: &mut Entry, message: &Message<'_>) -> Headers {
    let headers = message.headers();
    let listed = |addresses: &[Address]| addresses.iter().map(ToString::to_string).collect();
    (entry.recipients, entry.cc, entry.bcc) = (listed(&headers.to), listed(&headers.cc), listed(&headers.bcc));
    entry.message_id = headers.message_id.clone();
    entry.references = headers.references.clone();
    entry.references.extend(headers.in_reply_to.first().filter(|id| !headers.references.contains(id)).cloned());
    entry.date = headers.date.or_else(|| message.arrival_date()).map(|date| date.to_string()).or(entry.date.take());
    entry.date_is_arrival = headers.date.is_none() && entry.date.is_some();
    headers
}

/// Fills in `entry`, and returns the message's text.
pub(super) fn describe(entry: &mut Entry, message: &Message<'_>, page: Option<&Page<'_>>) -> String {
    let headers = describe_header(entry, message);
    // What lies in an mbox is mail, even if its header looks like a saved page's.
    let is_mail = (entry.message.is_some() && entry.id.is_none()) || message.is_mail();
    entry.subject =
        headers.subject.clone().filter(|_| is_mail).or_else(|| page?.title()).or_else(|| title_in_text(page?));
    entry.from = headers.from.first().filter(|_| is_mail).map(ToString::to_string);
    entry.defects = message
        .defects()
        .into_iter()
        .chain(page.into_iter().flat_map(Page::defects_of_markup))
        .map(Into::into)
        .collect();
    let Some(page) = page else { return String::new() };

    let layout = Layout::new(page, Panels::default());
    let text = whole_text(page, &layout);
    entry.source_url = page.source_url();
    entry.missing = page.lacking_links().into_iter().map(MissingLink::from).collect();
    entry.unused = page.unused_parts().iter().map(|part| part.id().to_string()).collect();
    entry.attachments = attachments(message, &layout.files());
    let front = &text[..text.floor_char_boundary(2000)];
    entry.preview = body_text::preview(quotes::new_text(front).as_deref().unwrap_or(front))
        .chars()
        .take(PREVIEW_CHARACTERS)
        .collect();
    entry.fingerprint = Some(identity::across_containers(page, &headers, &layout.attachments, &text).to_string());
    text
}

fn attachments(message: &Message<'_>, parts: &[Part<'_>]) -> Vec<AttachmentRecord> {
    let unfinished = message.unfinished_part();
    let record = |&part: &Part<'_>| AttachmentRecord {
        name: Attachment::name_of(part),
        size: part.size(),
        cut_short: part.ends_inside_an_octet() || unfinished == Some(part),
    };
    parts.iter().map(record).collect()
}

/// All that a reader can read, attached messages included, without our own words.
fn whole_text<'p>(page: &'p Page<'p>, layout: &Layout<'p>) -> String {
    let mut texts = Vec::new();
    let pages = Vec::from_iter(layout.blocks.iter().filter_map(Block::page));
    for block in &layout.blocks {
        match block {
            Block::Header(top) => {
                texts.extend(["Subject", "From", "To", "Cc"].iter().filter_map(|name| top.header(name)))
            }
            Block::Invitation(rows) => texts.extend(rows.iter().map(|(_, text)| text.clone())),
            Block::Text(part) => texts.push(plain::read(*part)),
            Block::Html(first) if first.part == pages[0].part => texts.push(text_of_pages(page, &pages, Detail::Words)),
            _ => {}
        }
    }
    texts.join("\n")
}
