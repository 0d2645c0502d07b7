//! The messages of one span of time: their terms, their rows and their texts, in a folder that is named for its content.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cuts::{self, Source};
use super::files::{Files, PIECE_END, ends_with};
use super::row::Row;
use super::table::Terms;
use crate::archive::entry::Entry;
use crate::archive::log::RecordReader;
use crate::archive::query::terms::each_term;
use crate::archive::query::{Field, Occurrence, fact};
use crate::archive::views::relations::Relations;
use crate::base::diag::Result;
use crate::reading::folding::fold;

pub(super) const ROWS_IN_PIECE: usize = 200;
/// In bytes.
const TEXT_IN_PIECE: usize = 200 << 10;

/// What it takes to find the pieces of a segment. `Segment` in web/archive.js has the same fields.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Segment {
    pub(super) name: String,
    /// Of its messages.
    pub(super) count: usize,
    /// The first term of each piece of terms.
    pub(super) firsts: Vec<String>,
    /// The first message of each piece of texts.
    texts: Vec<usize>,
}

/// A segment with what it adds to the catalog. It is written last, and so shows that the rest has been.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Summary {
    pub(super) segment: Segment,
    /// How many messages each list shows, and how many more it has that are discarded.
    pub(super) counts: BTreeMap<String, [usize; 2]>,
    /// By address: a name, and how many messages are from or to it.
    pub(super) people: BTreeMap<String, (String, usize)>,
}

/// A search loads pieces of every segment, so a large archive has larger ones. Their size changes only when the archive has
/// doubled, since all are then made again.
pub(super) fn spans(relations: &Relations<'_>) -> Vec<Range<usize>> {
    const SMALLEST: u64 = 1 << 20;
    let messages = (0..relations.message_count()).map(|number| relations.original(number));
    let items = messages.map(|line| {
        (line.fingerprint().first_half(), 300 + line.message().map_or(0, |message| u64::from(message.text_len)))
    });
    let total: u64 = items.clone().map(|(_, weight)| weight).sum();
    cuts::runs(items, SMALLEST * (total / (32 * SMALLEST)).next_power_of_two().min(16))
}

impl Segment {
    pub(super) fn piece(&self, kind: &str, place: usize) -> String {
        format!("{}/{kind}-{place}", self.name)
    }

    fn is_whole(&self, files: &Files<'_>) -> bool {
        let kinds =
            [("terms", self.firsts.len()), ("rows", self.count.div_ceil(ROWS_IN_PIECE)), ("texts", self.texts.len())];
        let is_there = |name: String| ends_with(&files.path(&(name + ".js")), PIECE_END);
        kinds.into_iter().all(|(kind, count)| (0..count).all(|place| is_there(self.piece(kind, place))))
    }
}

/// Writes the segment of these messages, unless an earlier run has.
pub(super) fn write(source: &Source<'_>, numbers: Range<usize>, files: &Files<'_>) -> Result<Summary> {
    let name = format!("search/{}", cuts::name_for(&source.stamps[numbers.clone()]));
    let description = format!("{name}/summary.json");
    files.keep(&name);
    let earlier =
        fs::read(files.path(&description)).ok().and_then(|text| serde_json::from_slice::<Summary>(&text).ok());
    if let Some(summary) = earlier.filter(|summary| summary.segment.name == name && summary.segment.is_whole(files)) {
        return Ok(summary);
    }
    let segment = Segment { name, count: numbers.len(), ..Segment::default() };
    let mut builder = Builder { summary: Summary { segment, ..Summary::default() }, ..Builder::default() };
    let (mut records, mut has_all_texts) = (RecordReader::new(source.store), true);
    for (place, number) in numbers.enumerate() {
        let copies = source.relations.entries(number, &mut records)?;
        let text = records.text_of_mail(&copies);
        has_all_texts &= text.is_some();
        builder.add(
            place,
            &Row::new(source.relations.original(number), &copies),
            &copies,
            &text.unwrap_or_default(),
            files,
        )?;
    }
    let Builder { mut summary, terms, .. } = builder;
    let segment = &mut summary.segment;
    segment.firsts = terms.write(|place, lines| files.write_piece(&segment.piece("terms", place), &lines))?;
    // Without its summary it is made again, once a repair has brought the texts back.
    if has_all_texts {
        files.write(&description, &serde_json::to_vec(&summary).map_err(std::io::Error::from)?)?;
    }
    Ok(summary)
}

#[derive(Default)]
struct Builder {
    summary: Summary,
    terms: Terms,
    /// The JSON of what is in no piece yet.
    rows: Vec<Box<serde_json::value::RawValue>>,
    texts: Vec<Box<serde_json::value::RawValue>>,
    text_len: usize,
}

impl Builder {
    /// `place` is the message's in the segment.
    fn add(&mut self, place: usize, row: &Row<'_>, copies: &[Entry], text: &str, files: &Files<'_>) -> Result<()> {
        let message = place as u32;
        each_term(copies, text, &mut |term, field, position| {
            self.terms.add(term, Occurrence { field, message, position })
        });
        let mut add_fact =
            |parts: &[&str]| self.terms.add(&parts.concat(), Occurrence { field: Field::Fact, message, position: 0 });
        add_fact(&[fact::ID, &row.id]);
        for name in list_names(row, copies) {
            add_fact(&[fact::LIST, &name]);
            self.summary.counts.entry(name).or_default()[usize::from(row.is_discarded)] += 1;
        }
        for (address, name) in people(copies) {
            add_fact(&[fact::LIST, "person/", &address]);
            if !row.is_discarded {
                count_person(&mut self.summary.people, address, name, 1);
            }
        }

        let (about, segment) = (&copies[0].message, &mut self.summary.segment);
        let (body, plain, of_files) = about.split(text);
        let of_files = about.attachments.iter().map(|file| &*file.name).zip(of_files);
        let named = [("Plain version", plain)].into_iter().chain(of_files).filter(|(_, text)| !text.is_empty());
        let raw = |value: serde_json::Result<_>| value.map_err(std::io::Error::from);
        segment.texts.extend(self.texts.is_empty().then_some(place));
        self.texts.push(raw(serde_json::value::to_raw_value(&Vec::from_iter([("", body)].into_iter().chain(named))))?);
        self.rows.push(raw(serde_json::value::to_raw_value(row))?);
        self.text_len += text.len();
        let is_last = place + 1 == segment.count;
        if is_last || self.rows.len() == ROWS_IN_PIECE {
            files.write_piece(&segment.piece("rows", place / ROWS_IN_PIECE), &std::mem::take(&mut self.rows))?;
        }
        if is_last || self.text_len > TEXT_IN_PIECE {
            files.write_piece(&segment.piece("texts", segment.texts.len() - 1), &std::mem::take(&mut self.texts))?;
            self.text_len = 0;
        }
        Ok(())
    }
}

/// An address keeps the first name that it came with.
pub(super) fn count_person(
    people: &mut BTreeMap<String, (String, usize)>,
    address: String,
    name: String,
    count: usize,
) {
    let (known_name, sum) = people.entry(address).or_default();
    *sum += count;
    if known_name.is_empty() {
        *known_name = name;
    }
}

/// The lists that a message is in, as the index's addresses name them.
fn list_names(row: &Row<'_>, copies: &[Entry]) -> Vec<String> {
    let kinds = [
        ("all", true),
        ("attachments", row.attachments > 0),
        ("unsearched", copies.iter().any(Entry::is_unsearched)),
        ("problems", row.has_problems),
        ("discarded", row.is_discarded),
    ];
    let mut names: Vec<String> = kinds.iter().filter(|(_, is_in)| *is_in).map(|(name, _)| name.to_string()).collect();
    names.push(format!("year/{}", row.date.get(..4).unwrap_or("undated")));
    for copy in copies {
        names.extend((!copy.place.folder.is_empty()).then(|| format!("folder/{}", copy.place.folder)));
        names.extend(copy.place.labels.iter().map(|label| format!("label/{label}")));
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// Each address once, with a name if it has one.
fn people(copies: &[Entry]) -> Vec<(String, String)> {
    let named = copies.iter().flat_map(|copy| copy.message.people());
    let mut people = Vec::from_iter(
        named.map(|one| (fold(one.address), if one.name == one.address { "" } else { one.name }.to_owned())),
    );
    people.sort_unstable_by(|one, other| (&one.0, &other.1).cmp(&(&other.0, &one.1)));
    people.dedup_by(|one, other| one.0 == other.0);
    people
}
