//! A message as the index lists it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use crate::archive::entry::{Entry, Person};
use crate::archive::notes::{Level, Note, notes};
use crate::message::mime::Date;
use crate::write::formats::Format;

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const LONGEST_TEXT: usize = 400;

/// `Row` in web/archive.js has the same fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row<'e> {
    /// As the sender wrote it, to the minute.
    pub(super) date: String,
    #[serde(skip)]
    pub(super) day: Option<jiff::civil::Date>,
    /// The author's name, or a saved page's address.
    pub(super) author: &'e str,
    pub(super) title: String,
    pub(super) preview: &'e str,
    /// The URL of its output.
    pub(super) link: Option<String>,
    /// The output is a page of ours, and so can be shown in a frame.
    pub(super) is_page: bool,
    pub(super) attachments: usize,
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
}

impl<'e> Row<'e> {
    /// `copies` are the entries of one message, the original first.
    pub(super) fn new(copies: &'e [Entry]) -> Self {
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
        let clock = entry.message.date.as_ref().and_then(|date| date.parse().ok()).map(Date::clock);
        Self {
            date: clock.map(|clock| clock.strftime("%F %R").to_string()).unwrap_or_default(),
            day: clock.map(|clock| clock.date()),
            author: shortened(author.unwrap_or_default()),
            title: entry
                .message
                .subject
                .as_deref()
                .map_or_else(|| name_of_file(entry), |subject| shortened(subject).into()),
            preview: &entry.message.preview,
            link: link(page.unwrap_or(entry)),
            is_page: page.is_some(),
            attachments: entry.message.attachments.len(),
            places,
            flags: entry.place.flags.iter().map(|flag| &**flag).collect(),
            copies: copies.iter().filter(|copy| copy.recipe.to == entry.recipe.to).count(),
            notes: notes(entry),
            is_discarded: entry.place.is_discarded(),
        }
    }

    pub(super) fn has_problems(&self) -> bool {
        self.notes.iter().any(|note| note.level != Level::Minor)
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT)]
}

fn link(entry: &Entry) -> Option<String> {
    Some(utf8_percent_encode(entry.file()?, IN_PATH).to_string())
}

/// What a message without a title is called.
pub(super) fn name_of_file(entry: &Entry) -> String {
    let path = entry.place.member.as_ref().unwrap_or(&entry.place.source);
    let name = path.rsplit(std::path::is_separator).next().unwrap_or_default();
    match entry.place.number.filter(|_| entry.place.member.is_none()) {
        Some(number) => format!("{name}, message {number}"),
        None => name.into(),
    }
}
