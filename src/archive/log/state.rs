//! What the log comes to, with each record applied in turn.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::kept::{Change, StoredFailure, StoredMessage, StoredOutput, StoredSighting, stays_inside};
use super::records::{FORMAT, Record, Run};
use crate::archive::entry::Piece;
use crate::archive::fingerprint::Fingerprint;
use crate::write::formats::Format;

/// Each list is in the order of the log, and the others name its members by their places. A checkpoint has the
/// lists apart from the rest.
#[derive(Default, Serialize, Deserialize)]
pub(in crate::archive) struct State {
    #[serde(skip)]
    pub(in crate::archive) messages: Vec<StoredMessage>,
    #[serde(skip)]
    pub(in crate::archive) sightings: Vec<StoredSighting>,
    #[serde(skip)]
    pub(in crate::archive) outputs: Vec<StoredOutput>,
    #[serde(skip)]
    pub(in crate::archive) failures: Vec<StoredFailure>,
    #[serde(skip)]
    by_digest: HashMap<Fingerprint, u32>,
    #[serde(skip)]
    by_key: HashMap<u64, u32>,
    #[serde(skip)]
    failures_by_key: HashMap<u64, usize>,
    /// Where a migrated message has another fingerprint than its likeness, the first for the second.
    pub(in crate::archive) fingerprints: HashMap<Fingerprint, Fingerprint>,
    pub(in crate::archive) removed: HashSet<Fingerprint>,
    pub(in crate::archive) withheld: HashSet<u64>,
    pub(in crate::archive) runs: Vec<Run>,
    pub(in crate::archive) rewritten: Vec<Piece>,
    /// For each mbox or WARC file, the spans whose messages have been written again further on.
    pub(in crate::archive) dead_spans: HashMap<String, Vec<Range<u64>>>,
    /// What has become of the outputs in a file that someone has changed, by the start of their records, until the log is written anew.
    #[serde(skip)]
    pub(in crate::archive) shifted: HashMap<u64, Piece>,
    /// Of the records that later ones have replaced.
    pub(in crate::archive) dead_bytes: u64,
    pub(in crate::archive) format: Option<u32>,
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
                Record::Withheld(digests) => self.withheld.extend(digests),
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

    /// Frees what only a change needs, and so gives a state that can only be read.
    pub(in crate::archive) fn into_final(self) -> impl std::ops::Deref<Target = Self> + Sync {
        std::sync::Arc::new(Self { by_digest: HashMap::default(), by_key: HashMap::default(), ..self })
    }

    /// For lists that have been filled without [`apply`](Self::apply). `None` if they do not fit together.
    pub(super) fn with_lookups(mut self) -> Option<Self> {
        let is_sound = |sighting: &StoredSighting| {
            (sighting.message as usize) < self.messages.len()
                && sighting.last_output.is_none_or(|output| (output as usize) < self.outputs.len())
        };
        let is_placed = |(output, place): (&StoredOutput, u32)| {
            (output.sighting as usize) < self.sightings.len()
                && output.previous.is_none_or(|previous| previous < place)
                && stays_inside(&output.path, output.start, output.size)
        };
        if !self.sightings.iter().all(is_sound) || !self.outputs.iter().zip(0..).all(is_placed) {
            return None;
        }
        self.by_digest = self.messages.iter().map(|message| message.digest).zip(0..).collect();
        self.by_key = self.sightings.iter().map(|sighting| sighting.key).zip(0..).collect();
        self.failures_by_key = self.failures.iter().map(|failure| failure.key).zip(0..).collect();
        Some(self)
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
