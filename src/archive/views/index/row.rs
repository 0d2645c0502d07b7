//! A message as the index lists it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use crate::archive::entry::{Entry, Person};
use crate::archive::log::Line;
use crate::archive::notes::{Note, notes};
use crate::message::mime::Date;
use crate::write::formats::Format;

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const LONGEST_TEXT: usize = 400;
const MOST_FILES: usize = 8;

/// `Row` in web/archive.js has the same fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row<'e> {
    /// Its address in the index, which unlike its number holds when the archive grows.
    pub(super) id: String,
    /// As the sender wrote it, to the minute.
    pub(super) date: String,
    /// The author's name, or a saved page's address.
    pub(super) author: &'e str,
    pub(super) title: String,
    pub(super) preview: &'e str,
    /// The URL of its output.
    pub(super) link: Option<String>,
    /// The output is a page of ours, and so can be shown in a frame.
    pub(super) is_page: bool,
    pub(super) attachments: usize,
    /// The names of the first of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) files: Vec<&'e str>,
    /// Those whose text the search lacks, each with the reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) unsearched: Vec<(&'e str, &'e str)>,
    /// The folders and labels of all its copies.
    pub(super) places: Vec<&'e str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) flags: Vec<&'e str>,
    pub(super) copies: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<Note>,
    /// Every copy is deleted or junk.
    #[serde(skip)]
    pub(super) is_discarded: bool,
    #[serde(skip)]
    pub(super) has_problems: bool,
}

impl<'e> Row<'e> {
    /// `copies` are the entries of one message, and `original` is the line of the first.
    pub(super) fn new(original: Line<'_>, copies: &'e [Entry]) -> Self {
        let entry = &copies[0];
        let is_page = |entry: &&Entry| entry.output.is_some() && entry.format().is_some_and(Format::is_page);
        let page = copies.iter().find(is_page);
        let mut places: Vec<&str> = copies
            .iter()
            .flat_map(|copy| copy.place.labels.iter().chain([&copy.place.folder]))
            .map(|name| &**name)
            .collect();
        places.retain(|name| !name.is_empty());
        places.sort_unstable();
        places.dedup();
        let author =
            entry.message.from.as_deref().map(|from| Person::new(from).name).or(entry.message.source_url.as_deref());
        let unsearched = entry.unsearched_files().map(|(name, reason)| (shortened(name), reason));
        let clock = entry.message.date.as_ref().and_then(|date| date.parse().ok()).map(Date::clock);
        Self {
            id: original.fingerprint().short(),
            date: clock.map(|clock| clock.strftime("%F %R").to_string()).unwrap_or_default(),
            author: shortened(author.unwrap_or_default()),
            title: shortened(&entry.title()).into(),
            preview: &entry.message.preview,
            link: link(page.unwrap_or(entry)),
            is_page: page.is_some(),
            attachments: entry.message.files().count(),
            files: entry.message.files().take(MOST_FILES).map(|file| shortened(&file.name)).collect(),
            unsearched: unsearched.take(MOST_FILES).collect(),
            places,
            flags: entry.place.flags.iter().map(|flag| &**flag).collect(),
            copies: copies.iter().filter(|copy| copy.recipe.to == entry.recipe.to).count(),
            notes: notes(entry),
            is_discarded: original.is_discarded(),
            has_problems: original.has_problems(),
        }
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT)]
}

fn link(entry: &Entry) -> Option<String> {
    Some(utf8_percent_encode(entry.file()?, IN_PATH).to_string())
}
