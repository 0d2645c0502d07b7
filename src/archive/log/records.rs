//! The lines of the log. A later record about the same thing takes the place of an earlier one.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::archive::entry::{Description, Output, Piece, Place, Recipe, TextRef, source_name};
use crate::archive::fingerprint::{Fingerprint, lasting_hash};
use crate::archive::selection::Selection;

pub(in crate::archive) const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::archive) enum Record {
    /// The first line.
    Format(u32),
    Run(Run),
    Message(MessageRecord),
    Sighting(SightingRecord),
    Output(OutputRecord),
    Failure(FailureRecord),
    /// The failure with this key is over.
    Cleared(u64),
    /// The digests and fingerprints of messages that are to be gone, and never to be taken in again.
    Removal(Vec<Fingerprint>),
    /// The first halves of the digests of messages that a selection has left out.
    Withheld(Vec<u64>),
    /// A file of many messages has been written anew, and has this content now.
    Rewritten(Piece),
}

impl Record {
    pub(in crate::archive) fn all_withheld(digests: impl IntoIterator<Item = u64>) -> Vec<Self> {
        let sorted = Vec::from_iter(BTreeSet::from_iter(digests));
        sorted.chunks(1000).map(|some| Self::Withheld(some.into())).collect()
    }
}

/// How a run was asked to convert, so that a repair can do the same.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::archive) struct Run {
    pub(in crate::archive) recipe: Recipe,
    pub(in crate::archive) selection: Selection,
    /// It also selected by people or words, which `selection` lacks.
    #[serde(default)]
    pub(in crate::archive) is_private: bool,
    pub(in crate::archive) keeps_originals: bool,
    /// Each input as it was typed, with the folder that its mail went under.
    pub(in crate::archive) inputs: Vec<(String, String)>,
    #[serde(default)]
    pub(in crate::archive) reach: Reach,
    /// Its selection is beside those of earlier runs, and not in their place.
    #[serde(default)]
    pub(in crate::archive) adds: bool,
}

impl Run {
    /// Whether it may have left out more than duplicates.
    pub(in crate::archive) fn is_selective(&self) -> bool {
        self.is_private || self.selection.clone().skip_duplicates(false) != Selection::default()
    }

    pub(in crate::archive) fn selects_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|run| run.selection.clone().skip_duplicates(false));
        !self.is_private && !other.is_private && own == others
    }
}

/// The inputs of a run, for which alone its selection holds. They are hashes, since a name may tell what was withheld.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::archive) struct Reach(BTreeSet<u64>);

impl Reach {
    pub(in crate::archive) fn of(inputs: &[PathBuf]) -> Self {
        Self(inputs.iter().map(|input| Self::hash(input)).collect())
    }

    pub(in crate::archive) fn overlaps(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    /// Whether the file at `source` is one of them, or in one.
    pub(in crate::archive) fn has(&self, source: &str) -> bool {
        Path::new(source).ancestors().any(|step| self.0.contains(&Self::hash(step)))
    }

    fn hash(path: &Path) -> u64 {
        lasting_hash(source_name(&PathBuf::from_iter(path.components().filter(|step| *step != Component::CurDir))))
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::archive) struct MessageRecord {
    /// Of its content without the fields in which mail programs keep its state.
    pub(in crate::archive) digest: Fingerprint,
    /// What this release computes for all copies of the mail. A migrated message has none until it is read again.
    pub(in crate::archive) likeness: Option<Fingerprint>,
    pub(in crate::archive) text: TextRef,
    pub(in crate::archive) about: Description,
}

#[derive(Serialize, Deserialize)]
pub(in crate::archive) struct SightingRecord {
    pub(in crate::archive) key: u64,
    pub(in crate::archive) digest: Fingerprint,
    /// The file's path within its input, which holds wherever that input lies.
    pub(in crate::archive) within: String,
    /// The file was an input by itself.
    pub(in crate::archive) is_input: bool,
    pub(in crate::archive) place: Place,
}

#[derive(Serialize, Deserialize)]
pub(in crate::archive) struct OutputRecord {
    pub(in crate::archive) sighting: u64,
    pub(in crate::archive) recipe: Recipe,
    pub(in crate::archive) output: Output,
    /// The digests of the files that its pieces were to replace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(in crate::archive) replaces: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::archive) struct FailureRecord {
    pub(in crate::archive) key: u64,
    pub(in crate::archive) place: Place,
    pub(in crate::archive) recipe: Recipe,
    pub(in crate::archive) error: String,
}

impl FailureRecord {
    pub(in crate::archive) fn key_of(place: &Place, recipe: &Recipe) -> u64 {
        Fingerprint::of([&place.name(), place.member.as_deref().unwrap_or_default(), &recipe.to]).first_half() >> 11
    }
}

/// Where a record stands in the log, with a checksum that tells it from another version of it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::archive) struct RecordRef {
    pub(in crate::archive) start: u64,
    pub(in crate::archive) len: u32,
    pub(in crate::archive) crc32: u32,
}

impl RecordRef {
    pub(in crate::archive) const LEN: usize = 16;

    pub(in crate::archive) fn octets(self) -> [u8; Self::LEN] {
        (u128::from(self.start) << 64 | u128::from(self.len) << 32 | u128::from(self.crc32)).to_le_bytes()
    }

    pub(in crate::archive) fn from_octets(octets: [u8; Self::LEN]) -> Self {
        let all = u128::from_le_bytes(octets);
        Self { start: (all >> 64) as u64, len: (all >> 32) as u32, crc32: all as u32 }
    }

    /// `line` has its line end.
    pub(in crate::archive) fn new(start: u64, line: &[u8]) -> Self {
        Self { start, len: line.len() as u32, crc32: crc32fast::hash(line) }
    }

    pub(in crate::archive) fn span(self) -> Range<u64> {
        self.start..self.start + u64::from(self.len)
    }
}
