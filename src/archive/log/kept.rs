//! What stays in memory of each record. The rest of it is read again when it is needed.

use std::ops::Range;
use std::path::{Component, Path};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::records::{Record, RecordRef};
use crate::archive::entry::{Piece, Place, UNKNOWN};
use crate::archive::fingerprint::{Fingerprint, lasting_hash};
use crate::archive::identity::Addressing;
use crate::archive::notes;
use crate::message::conversation::{Clues, Fields};
use crate::write::formats::Format;

#[derive(Serialize, Deserialize)]
pub(in crate::archive) struct StoredMessage {
    pub(in crate::archive) record: RecordRef,
    pub(in crate::archive) digest: Fingerprint,
    pub(in crate::archive) fingerprint: Fingerprint,
    pub(in crate::archive) clues: Clues,
    pub(in crate::archive) addressing: Addressing,
    /// A hash of its record but for where its text is.
    pub(in crate::archive) version: u32,
    pub(in crate::archive) text_len: u32,
    pub(in crate::archive) has_problems: bool,
    pub(in crate::archive) is_migrated: bool,
    pub(in crate::archive) lacks_parts: bool,
}

#[derive(Serialize, Deserialize)]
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
    pub(super) last_output: Option<u32>,
    pub(in crate::archive) is_input: bool,
    pub(in crate::archive) is_discarded: bool,
}

#[derive(Serialize, Deserialize)]
pub(in crate::archive) struct StoredOutput {
    pub(in crate::archive) record: RecordRef,
    pub(in crate::archive) path: Box<str>,
    pub(in crate::archive) start: Option<u64>,
    pub(in crate::archive) size: u64,
    /// A hash of its recipe.
    pub(in crate::archive) recipe: u64,
    pub(in crate::archive) sighting: u32,
    /// Of the same sighting, in another format.
    pub(super) previous: Option<u32>,
    #[serde(with = "format_by_place")]
    pub(in crate::archive) format: Option<Format>,
    pub(in crate::archive) has_files: bool,
    pub(in crate::archive) has_original: bool,
}

#[derive(Serialize, Deserialize)]
pub(in crate::archive) struct StoredFailure {
    pub(in crate::archive) record: RecordRef,
    pub(in crate::archive) key: u64,
    pub(in crate::archive) source: String,
    pub(in crate::archive) number: u32,
    #[serde(with = "format_by_place")]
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

pub(super) fn stays_inside(path: &str, start: Option<u64>, size: u64) -> bool {
    !path.is_empty()
        && Path::new(path).components().all(|step| matches!(step, Component::Normal(_)))
        && size.max(start.unwrap_or(0)) <= UNKNOWN
}

fn is_inside(piece: &Piece) -> bool {
    stays_inside(&piece.path, piece.start, piece.size)
}

impl Place {
    pub(in crate::archive) fn marks(&self) -> u64 {
        lasting_hash((&self.source, &self.member, self.number, self.offset, &self.labels, &self.flags))
    }
}

impl Change {
    /// `line` is the record as the log has it from `start` on. `None` if it would lead us out of the archive.
    pub(in crate::archive) fn new(record: Record, start: u64, line: &[u8]) -> Option<Self> {
        let at = RecordRef::new(start, line);
        Some(match record {
            Record::Message(message) => {
                let about = &message.about;
                let date = about.date.as_ref().and_then(|date| date.parse().ok());
                let mut version = crc32fast::Hasher::new_with_initial(message.text.crc32);
                version.update(&line[memchr::memmem::find(line, b"\"about\":").unwrap_or(0)..]);
                version.update(&[message.likeness.is_some().into()]);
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
                    text_len: message.text.len,
                    has_problems: notes::has_problems(about),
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
                    within: lasting_hash(&sighting.within),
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
                    recipe: lasting_hash(&record.recipe),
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

mod format_by_place {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::write::formats::Format;

    pub(super) fn serialize<S: Serializer>(format: &Option<Format>, serializer: S) -> Result<S::Ok, S::Error> {
        Format::ALL.iter().position(|known| Some(*known) == *format).serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Format>, D::Error> {
        Ok(Option::<usize>::deserialize(deserializer)?.and_then(|place| Format::ALL.get(place).copied()))
    }
}
