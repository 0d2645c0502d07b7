//! What stays in memory of a manifest's entry. The rest is read from the file when it is needed.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{Entry, Key, Version};
use super::fingerprint::{Fingerprint, quick_hash};
use super::span_reader::SpanReader;
use crate::base::diag::Result;
use crate::message::conversation::Clues;
use crate::source::naming::cannot_read;
use crate::write::formats::Format;

/// An input file, by the name that it was given under and by its real path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FileName {
    pub(super) source: String,
    pub(super) path: String,
}

pub(super) struct Line {
    /// Where the entry stands in the file.
    pub(super) span: Range<u64>,
    pub(super) key: Key,
    pub(super) version: Version,
    pub(super) file: Arc<FileName>,
    pub(super) message: Option<usize>,
    pub(super) output: Option<Box<str>>,
    /// Where the message stands in an output that is an mbox.
    pub(super) output_span: Option<Box<[u64; 2]>>,
    pub(super) format: Option<Format>,
    pub(super) fingerprint: Fingerprint,
    pub(super) clues: Clues,
    pub(super) is_discarded: bool,
    pub(super) lacks_parts: bool,
    /// A hash of the conversation and the original that the entry names.
    pub(super) relations: u64,
    /// Only if it has been converted, and is the first of its content in a mailbox.
    pub(super) stamp: Option<u64>,
    /// This run has met its message.
    pub(super) is_met: bool,
}

impl Line {
    pub(super) fn new(entry: &Entry) -> Self {
        Self {
            span: 0..0,
            key: entry.key(),
            version: entry.version(),
            file: Arc::new(FileName { source: entry.source.clone(), path: entry.path.clone() }),
            message: entry.message,
            output: entry.output.as_deref().map(Box::from),
            output_span: entry.span.map(Box::new),
            format: entry.to.parse().ok(),
            fingerprint: entry.message_fingerprint(),
            clues: Clues::new(
                entry.message_id.as_deref(),
                entry.references.iter(),
                entry.subject.as_deref(),
                entry.date.as_ref().and_then(|date| date.parse().ok()),
            ),
            is_discarded: entry.is_discarded(),
            lacks_parts: !entry.missing.is_empty(),
            stamp: entry.stamp().filter(|_| entry.error.is_none() && entry.copy == 0),
            relations: quick_hash((&entry.conversation, &entry.duplicate_of)),
            is_met: false,
        }
    }

    /// The message's own output if `by_output` and it has one, and else its source.
    pub(super) fn name(&self, by_output: bool) -> String {
        match (&self.output, self.message) {
            (Some(output), _) if by_output && self.output_span.is_none() => output.to_string(),
            (_, Some(number)) => format!("{}, message {number}", self.file.source),
            (_, None) => self.file.source.clone(),
        }
    }

    /// The mbox that the message has been written to, and its start and end there.
    pub(super) fn place_in_mbox(&self) -> Option<(&str, [u64; 2])> {
        self.output.as_deref().zip(self.output_span.as_deref().copied())
    }

    /// The messages of a mailbox need only one copy of its name.
    pub(super) fn share_file_name(&mut self, neighbour: Option<&Self>) {
        if let Some(neighbour) = neighbour.filter(|neighbour| neighbour.file == self.file) {
            self.file = Arc::clone(&neighbour.file);
        }
    }
}

/// Reads whole entries again. Each thread has its own.
pub(super) struct EntryReader {
    path: PathBuf,
    file: SpanReader,
}

impl EntryReader {
    pub(super) fn open(manifest: &Path) -> Result<Self> {
        Ok(Self { path: manifest.into(), file: SpanReader::open(manifest).map_err(cannot_read(manifest))? })
    }

    pub(super) fn read(&mut self, span: &Range<u64>) -> Result<Entry> {
        self.file.read(span).and_then(|line| Ok(Entry::from_json(line)?)).map_err(cannot_read(&self.path))
    }
}
