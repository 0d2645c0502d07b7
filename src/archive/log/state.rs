//! What stays in memory of the log. The rest of a record is read again when it is needed.

use std::ops::Range;
use std::path::{Component, Path};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::records::{FORMAT, Record, RecordRef, Run};
use crate::archive::entry::{Piece, Place, UNKNOWN};
use crate::archive::fingerprint::{Fingerprint, quick_hash};
use crate::archive::identity::Addressing;
use crate::message::conversation::{Clues, Fields};
use crate::write::formats::Format;

/// Each list is in the order of the log, and the others name its members by their places.
#[derive(Default)]
pub(in crate::archive) struct State {
    pub(in crate::archive) messages: Vec<StoredMessage>,
    pub(in crate::archive) sightings: Vec<StoredSighting>,
    pub(in crate::archive) outputs: Vec<StoredOutput>,
    pub(in crate::archive) failures: Vec<StoredFailure>,
    by_digest: HashMap<Fingerprint, u32>,
    by_key: HashMap<u64, u32>,
    failures_by_key: HashMap<u64, usize>,
    /// Where a migrated message has another fingerprint than its likeness, the first for the second.
    pub(in crate::archive) fingerprints: HashMap<Fingerprint, Fingerprint>,
    pub(in crate::archive) removed: HashSet<Fingerprint>,
    pub(in crate::archive) runs: Vec<Run>,
    pub(in crate::archive) rewritten: Vec<Piece>,
    /// For each mbox or WARC file, the spans whose messages have been written again further on.
    pub(in crate::archive) dead_spans: HashMap<String, Vec<Range<u64>>>,
    /// Of the records that later ones have replaced.
    pub(in crate::archive) dead_bytes: u64,
    pub(in crate::archive) format: Option<u32>,
}

pub(in crate::archive) struct StoredMessage {
    pub(in crate::archive) record: RecordRef,
    pub(in crate::archive) digest: Fingerprint,
    pub(in crate::archive) fingerprint: Fingerprint,
    pub(in crate::archive) clues: Clues,
    pub(in crate::archive) addressing: Addressing,
    /// A hash of its record but for where its text is.
    pub(in crate::archive) version: u32,
    pub(in crate::archive) is_migrated: bool,
    pub(in crate::archive) lacks_parts: bool,
}

pub(in crate::archive) struct StoredSighting {
    pub(in crate::archive) record: RecordRef,
    pub(in crate::archive) key: u64,
    pub(in crate::archive) source: Arc<str>,
    /// A hash of its path within its input.
    pub(in crate::archive) within: u64,
    /// A hash of what a later run may find otherwise.
    pub(in crate::archive) marks: u64,
    pub(in crate::archive) message: u32,
    /// In its mailbox, or 0.
    pub(in crate::archive) number: u32,
    last_output: Option<u32>,
    pub(in crate::archive) is_input: bool,
    pub(in crate::archive) is_discarded: bool,
}

pub(in crate::archive) struct StoredOutput {
    pub(in crate::archive) record: RecordRef,
    pub(in crate::archive) path: Box<str>,
    pub(in crate::archive) start: Option<u64>,
    pub(in crate::archive) size: u64,
    /// A hash of its recipe.
    pub(in crate::archive) recipe: u64,
    pub(in crate::archive) sighting: u32,
    /// Of the same sighting, in another format.
    previous: Option<u32>,
    pub(in crate::archive) format: Option<Format>,
    pub(in crate::archive) has_files: bool,
    pub(in crate::archive) has_original: bool,
}

pub(in crate::archive) struct StoredFailure {
    pub(in crate::archive) record: RecordRef,
    pub(in crate::archive) key: u64,
    pub(in crate::archive) source: String,
    pub(in crate::archive) number: u32,
    pub(in crate::archive) format: Option<Format>,
    pub(in crate::archive) is_cleared: bool,
}

/// A record as the state needs it. Making one is most of the work, and any thread can do that.
pub(in crate::archive) enum Change {
    Message(StoredMessage, Option<Fingerprint>),
    Sighting(StoredSighting, Fingerprint),
    Output(StoredOutput, u64),
    Failure(StoredFailure),
    Other(Box<Record>),
}

fn is_inside(piece: &Piece) -> bool {
    !piece.path.is_empty()
        && Path::new(&piece.path).components().all(|step| matches!(step, Component::Normal(_)))
        && piece.size.max(piece.start.unwrap_or(0)) <= UNKNOWN
}

impl Place {
    pub(in crate::archive) fn marks(&self) -> u64 {
        quick_hash((&self.source, &self.member, self.number, self.offset, &self.labels, &self.flags))
    }
}

impl Change {
    /// `None` if the record would lead us out of the archive.
    pub(in crate::archive) fn new(record: Record, at: RecordRef) -> Option<Self> {
        Some(match record {
            Record::Message(message) => {
                let about = &message.about;
                let date = about.date.as_ref().and_then(|date| date.parse().ok());
                let mut version = crc32fast::Hasher::new_with_initial(message.text.crc32);
                let names = about.attachments.iter().map(|file| &file.name);
                about
                    .subject
                    .iter()
                    .chain(&about.from)
                    .chain(&about.recipients)
                    .chain(names)
                    .for_each(|text| version.update(text.as_bytes()));
                let stored = StoredMessage {
                    record: at,
                    digest: message.digest,
                    fingerprint: about.fingerprint.unwrap_or(message.digest),
                    clues: Clues::new(Fields {
                        id: about.message_id.as_deref(),
                        references: about.references.iter().map(String::as_str).collect(),
                        people: about.people().map(|person| person.address).collect(),
                        subject: about.subject.as_deref(),
                        date,
                    }),
                    addressing: Addressing::of(about),
                    version: version.finalize(),
                    is_migrated: message.likeness.is_none(),
                    lacks_parts: !about.missing.is_empty(),
                };
                Self::Message(stored, message.likeness)
            }
            Record::Sighting(sighting) => {
                let place = &sighting.place;
                let stored = StoredSighting {
                    record: at,
                    key: sighting.key,
                    source: (*place.source).into(),
                    within: quick_hash(&sighting.within),
                    marks: place.marks(),
                    message: 0,
                    number: place.number.unwrap_or(0) as u32,
                    last_output: None,
                    is_input: sighting.is_input,
                    is_discarded: place.is_discarded(),
                };
                Self::Sighting(stored, sighting.digest)
            }
            Record::Output(record) if record.output.pieces().all(is_inside) => {
                let stored = StoredOutput {
                    record: at,
                    path: record.output.main.path.into(),
                    start: record.output.main.start,
                    size: record.output.main.size,
                    recipe: quick_hash(&record.recipe),
                    sighting: 0,
                    previous: None,
                    format: record.recipe.to.parse().ok(),
                    has_files: !record.output.files.is_empty(),
                    has_original: record.output.original.is_some(),
                };
                Self::Output(stored, record.sighting)
            }
            Record::Output(_) => return None,
            Record::Rewritten(piece) if !is_inside(&piece) => return None,
            Record::Failure(failure) => Self::Failure(StoredFailure {
                record: at,
                key: failure.key,
                number: failure.place.number.unwrap_or(0) as u32,
                source: failure.place.source,
                format: failure.recipe.to.parse().ok(),
                is_cleared: false,
            }),
            other => Self::Other(other.into()),
        })
    }
}

impl StoredOutput {
    pub(in crate::archive) fn span(&self) -> Option<Range<u64>> {
        self.start.filter(|start| *start != UNKNOWN).map(|start| start..start + self.size)
    }
}

impl State {
    pub(in crate::archive) fn is_of_a_later_format(&self) -> bool {
        self.format.is_some_and(|format| format > FORMAT)
    }

    /// Returns `None` if the record names what the log lacks.
    pub(in crate::archive) fn apply(&mut self, change: Change) -> Option<()> {
        match change {
            Change::Message(message, likeness) => {
                self.fingerprints.extend(
                    likeness
                        .filter(|likeness| *likeness != message.fingerprint)
                        .map(|likeness| (likeness, message.fingerprint)),
                );
                let place = *self.by_digest.entry(message.digest).or_insert(self.messages.len() as u32);
                self.dead_bytes +=
                    put(&mut self.messages, place as usize, message).map_or(0, |old| u64::from(old.record.len));
            }
            Change::Sighting(mut sighting, digest) => {
                sighting.message = *self.by_digest.get(&digest)?;
                let place = *self.by_key.entry(sighting.key).or_insert(self.sightings.len() as u32) as usize;
                sighting.last_output = self.sightings.get(place).and_then(|old| old.last_output);
                // The messages of a mailbox need only one copy of its name.
                if let Some(neighbour) =
                    self.sightings.get(place.wrapping_sub(1)).filter(|neighbour| neighbour.source == sighting.source)
                {
                    sighting.source = neighbour.source.clone();
                }
                self.dead_bytes += put(&mut self.sightings, place, sighting).map_or(0, |old| u64::from(old.record.len));
            }
            Change::Output(output, key) => {
                self.apply_output(StoredOutput { sighting: *self.by_key.get(&key)?, ..output })
            }
            Change::Failure(failure) => {
                let place = *self.failures_by_key.entry(failure.key).or_insert(self.failures.len());
                self.dead_bytes += put(&mut self.failures, place, failure).map_or(0, |old| u64::from(old.record.len));
            }
            Change::Other(record) => match *record {
                Record::Format(format) => self.format = Some(format),
                Record::Run(run) => {
                    self.runs.retain(|earlier| *earlier != run);
                    self.runs.push(run);
                }
                Record::Cleared(key) => self.failures[*self.failures_by_key.get(&key)?].is_cleared = true,
                Record::Removal(digests) => self.removed.extend(digests),
                Record::Rewritten(piece) => self.rewritten.push(piece),
                _ => {}
            },
        }
        Some(())
    }

    fn apply_output(&mut self, mut output: StoredOutput) {
        let (sighting, span) = (output.sighting, output.span());
        let place = self.outputs_of(sighting).find(|&place| self.outputs[place as usize].format == output.format);
        output.previous = match place {
            Some(place) => self.outputs[place as usize].previous,
            None => self.sightings[sighting as usize].last_output.replace(self.outputs.len() as u32),
        };
        let place = place.map_or(self.outputs.len(), |place| place as usize);
        if let Some(old) = put(&mut self.outputs, place, output) {
            self.dead_bytes += u64::from(old.record.len);
            old.span()
                .filter(|dead| Some(dead) != span.as_ref())
                .into_iter()
                .for_each(|dead| self.dead_spans.entry(old.path.to_string()).or_default().push(dead));
        }
    }

    /// Frees what only a change needs. No record may be applied after this.
    pub(in crate::archive) fn drop_lookups(&mut self) {
        (self.by_digest, self.by_key) = Default::default();
    }

    pub(in crate::archive) fn message(&self, digest: Fingerprint) -> Option<&StoredMessage> {
        self.by_digest.get(&digest).map(|&place| &self.messages[place as usize])
    }

    pub(in crate::archive) fn sighting_with(&self, key: u64) -> Option<u32> {
        self.by_key.get(&key).copied()
    }

    pub(in crate::archive) fn failure(&self, key: u64) -> Option<&StoredFailure> {
        self.failures_by_key.get(&key).map(|&place| &self.failures[place]).filter(|failure| !failure.is_cleared)
    }

    fn outputs_of(&self, sighting: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.sightings[sighting as usize].last_output, |&place| {
            self.outputs[place as usize].previous
        })
    }

    pub(in crate::archive) fn output_of(&self, sighting: u32, format: Format) -> Option<&StoredOutput> {
        self.outputs_of(sighting)
            .map(|place| &self.outputs[place as usize])
            .find(|output| output.format == Some(format))
    }

    pub(in crate::archive) fn sighting_of(&self, output: &StoredOutput) -> &StoredSighting {
        &self.sightings[output.sighting as usize]
    }

    pub(in crate::archive) fn message_of(&self, sighting: &StoredSighting) -> &StoredMessage {
        &self.messages[sighting.message as usize]
    }

    pub(in crate::archive) fn is_removed(&self, message: &StoredMessage) -> bool {
        self.removed.contains(&message.digest) || self.removed.contains(&message.fingerprint)
    }

    /// The lines of the manifest, by their sources.
    pub(in crate::archive) fn lines(&self) -> Vec<Line<'_>> {
        let outputs = self.outputs.iter().map(|output| Line::Output(self, output));
        let failures = self.failures.iter().filter(|failure| !failure.is_cleared).map(Line::Failure);
        let mut lines = Vec::from_iter(
            outputs.filter(|line| line.message().is_none_or(|message| !self.is_removed(message))).chain(failures),
        );
        lines.sort_by_key(|line| (line.source(), line.number(), line.key(), line.format().map(Format::name)));
        lines
    }
}

/// Puts `new` at `place` or at the end, and returns what was there.
fn put<T>(list: &mut Vec<T>, place: usize, new: T) -> Option<T> {
    if let Some(old) = list.get_mut(place) {
        return Some(std::mem::replace(old, new));
    }
    // Doubling would leave a large archive with much that it never uses.
    list.reserve_exact(if list.len() == list.capacity() { 64 + list.len() / 4 } else { 0 });
    list.push(new);
    None
}

/// A line of the manifest, before its records have been read.
#[derive(Clone, Copy)]
pub(in crate::archive) enum Line<'s> {
    Output(&'s State, &'s StoredOutput),
    Failure(&'s StoredFailure),
}

impl<'s> Line<'s> {
    pub(in crate::archive) fn output(self) -> Option<&'s StoredOutput> {
        if let Self::Output(_, output) = self { Some(output) } else { None }
    }

    pub(in crate::archive) fn sighting(self) -> Option<&'s StoredSighting> {
        if let Self::Output(state, output) = self { Some(state.sighting_of(output)) } else { None }
    }

    pub(in crate::archive) fn message(self) -> Option<&'s StoredMessage> {
        if let Self::Output(state, output) = self { Some(state.message_of(state.sighting_of(output))) } else { None }
    }

    fn place(self) -> (&'s str, u32, u64) {
        match self {
            Self::Output(state, output) => {
                let sighting = state.sighting_of(output);
                (&sighting.source, sighting.number, sighting.key)
            }
            Self::Failure(failure) => (&failure.source, failure.number, failure.key),
        }
    }

    pub(in crate::archive) fn source(self) -> &'s str {
        self.place().0
    }

    pub(in crate::archive) fn number(self) -> u32 {
        self.place().1
    }

    pub(in crate::archive) fn key(self) -> u64 {
        self.place().2
    }

    pub(in crate::archive) fn format(self) -> Option<Format> {
        match self {
            Self::Output(_, output) => output.format,
            Self::Failure(failure) => failure.format,
        }
    }

    /// A failure is nobody's duplicate.
    pub(in crate::archive) fn fingerprint(self) -> Fingerprint {
        self.message().map_or_else(|| Fingerprint::of([self.key().to_le_bytes()]), |message| message.fingerprint)
    }

    pub(in crate::archive) fn is_discarded(self) -> bool {
        self.sighting().is_some_and(|sighting| sighting.is_discarded)
    }

    /// Its records: of the message, the sighting and the output, or of the failure.
    pub(in crate::archive) fn records(self) -> [RecordRef; 3] {
        match self {
            Self::Output(state, output) => {
                [state.message_of(state.sighting_of(output)).record, state.sighting_of(output).record, output.record]
            }
            Self::Failure(failure) => [failure.record; 3],
        }
    }
}
