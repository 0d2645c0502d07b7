//! What the script needs besides the search index: the rows, which of them each list has, and what lists there are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;
use serde_json::json;

use super::files::Files;
use super::row::Row;
use super::table::{Table, Terms};
use crate::archive::entry::{Entry, Person};
use crate::archive::views::relations::Relations;
use crate::base::diag::Result;
use crate::reading::folding::fold;

const ROWS_IN_PIECE: usize = 250;

#[derive(Serialize)]
struct RowRecord<'r> {
    id: String,
    /// The number of its conversation's first message and how many there are, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<(usize, u32)>,
    #[serde(flatten)]
    row: &'r Row<'r>,
}

/// A row as the catalog needs it.
pub(super) struct CatalogRow {
    json: Box<serde_json::value::RawValue>,
    counted_lists: Vec<String>,
    other_lists: [Option<String>; 2],
    /// Each address once, with a name if it has one.
    people: Vec<(String, String)>,
    is_discarded: bool,
}

#[derive(Clone, Copy, Default)]
struct Conversation {
    /// Of the messages that are not discarded.
    size: u32,
    latest: u32,
    has_several: bool,
}

pub(super) struct Catalog<'r> {
    relations: &'r Relations<'r>,
    /// By the number of the first message.
    conversations: Vec<Conversation>,
    /// The JSON of the rows that are in no piece yet.
    rows: Vec<Box<serde_json::value::RawValue>>,
    lists: Terms,
    /// How many messages each list shows, and how many more it has that are discarded.
    counts: BTreeMap<String, [usize; 2]>,
    /// By address: a name, and how many messages are from or to it.
    people: HashMap<String, (String, usize)>,
}

impl<'r> Catalog<'r> {
    pub(super) fn new(relations: &'r Relations<'r>) -> Self {
        let mut conversations = vec![Conversation::default(); relations.message_count()];
        for number in 0..relations.message_count() {
            let (first, is_shown) =
                (relations.first_in_conversation(number), !relations.original(number).is_discarded());
            let conversation = &mut conversations[first];
            conversation.has_several = first != number;
            conversation.size += u32::from(is_shown);
            if is_shown || conversation.size == 0 {
                conversation.latest = number as u32;
            }
        }
        let (rows, lists, counts, people) = Default::default();
        Self { relations, conversations, rows, lists, counts, people }
    }

    /// This is most of the work, and any thread can do it.
    pub(super) fn prepare(&self, number: usize, row: &Row<'_>, entries: &[Entry]) -> Result<CatalogRow> {
        let first = self.relations.first_in_conversation(number);
        let Conversation { size, latest, has_several } = self.conversations[first];
        let id = self.relations.original(number).fingerprint().short();
        let record = RowRecord { id, conversation: has_several.then_some((first, size)), row };
        let day = row.day.map(|day| format!("day/{day}"));
        Ok(CatalogRow {
            json: serde_json::value::to_raw_value(&record).map_err(std::io::Error::from)?,
            counted_lists: list_names(row, entries, latest as usize == number),
            other_lists: [day, has_several.then(|| format!("conversation/{first}"))],
            people: if row.is_discarded { Vec::new() } else { people(&entries[0]) },
            is_discarded: row.is_discarded,
        })
    }

    /// Messages come in the order of their numbers.
    pub(super) fn add(&mut self, number: usize, row: CatalogRow, files: &mut Files<'_>) -> Result<()> {
        row.other_lists.iter().flatten().chain(&row.counted_lists).for_each(|name| self.lists.add(name, number));
        for name in row.counted_lists {
            self.counts.entry(name).or_default()[usize::from(row.is_discarded)] += 1;
        }
        for (address, name) in row.people {
            let (known_name, count) = self.people.entry(address).or_default();
            *count += 1;
            if known_name.is_empty() {
                *known_name = name;
            }
        }
        self.rows.push(row.json);
        if self.rows.len() == ROWS_IN_PIECE || number + 1 == self.relations.message_count() {
            files.write_piece(&format!("rows/{}.js", number / ROWS_IN_PIECE), &std::mem::take(&mut self.rows))?;
        }
        Ok(())
    }

    pub(super) fn finish(self, segments: &[Table], skipped: usize, files: &mut Files<'_>) -> Result<()> {
        let mut people: Vec<_> = self.people.iter().map(|(address, (name, count))| (address, name, *count)).collect();
        people.sort_unstable_by_key(|&(address, _, count)| (Reverse(count), address));
        files.write_piece("lists/people.js", &people)?;
        let catalog = json!({
            "total": self.relations.message_count(),
            "entries": self.relations.lines.len(),
            "rowsInPiece": ROWS_IN_PIECE,
            "counts": self.counts,
            "lists": self.lists.write("lists/members".into(), files)?,
            "segments": segments,
            "skipped": skipped,
        });
        files.write_piece("lists/catalog.js", &catalog)
    }
}

/// The lists that a message is in, as the index's addresses name them.
fn list_names(row: &Row<'_>, copies: &[Entry], is_latest: bool) -> Vec<String> {
    let kinds = [
        ("all", true),
        ("conversations", is_latest),
        ("attachments", row.attachments > 0),
        ("problems", row.has_problems()),
        ("discarded", row.is_discarded),
    ];
    let mut names: Vec<String> = kinds.iter().filter(|(_, is_in)| *is_in).map(|(name, _)| name.to_string()).collect();
    names.extend(row.day.map(|day| format!("year/{}", day.year())));
    for copy in copies {
        names.extend((!copy.place.folder.is_empty()).then(|| format!("folder/{}", copy.place.folder)));
        names.extend(copy.place.labels.iter().map(|label| format!("label/{label}")));
    }
    names.sort_unstable();
    names.dedup();
    names
}

fn people(entry: &Entry) -> Vec<(String, String)> {
    let named = entry
        .message
        .from
        .iter()
        .chain(&entry.message.recipients)
        .chain(&entry.message.cc)
        .chain(&entry.message.bcc)
        .map(|text| Person::new(text));
    let mut people: Vec<(String, String)> =
        named.map(|Person { name, address }| (fold(address), if name == address { "" } else { name }.into())).collect();
    people.sort_unstable_by(|one, other| (&one.0, &other.1).cmp(&(&other.0, &one.1)));
    people.dedup_by(|one, other| one.0 == other.0);
    people
}
