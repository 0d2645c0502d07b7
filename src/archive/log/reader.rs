//! Reads records and texts again. Each thread has its own reader.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::line::Line;
use super::records::{MessageRecord, OutputRecord, Record, RecordRef, SightingRecord};
use super::span_reader::SpanReader;
use crate::archive::entry::{BEFORE_THE_PLAIN_VERSION, Entry, TextRef};
use crate::archive::home::{LOG, TEXTS};
use crate::base::diag::{Error, Result};
use crate::source::naming::cannot_read;

pub(in crate::archive) struct RecordReader {
    store: PathBuf,
    /// Each is opened when it is first needed.
    log: Option<SpanReader>,
    texts: Option<SpanReader>,
}

fn opened<'r>(reader: &'r mut Option<SpanReader>, store: &Path, name: &str) -> io::Result<&'r mut SpanReader> {
    Ok(match reader {
        Some(reader) => reader,
        None => reader.insert(SpanReader::open(&store.join(name))?),
    })
}

impl RecordReader {
    pub(in crate::archive) fn new(store: &Path) -> Self {
        Self { store: store.into(), log: None, texts: None }
    }

    fn changed(&self) -> Error {
        cannot_read(&self.store.join(LOG))(io::Error::other("it has changed while it was read"))
    }

    pub(in crate::archive) fn record(&mut self, at: RecordRef) -> Result<Record> {
        let line = opened(&mut self.log, &self.store, LOG).and_then(|log| log.read(&at.span()));
        let text = simdutf8::basic::from_utf8(line.map_err(|cause| cannot_read(&self.store.join(LOG))(cause))?)
            .unwrap_or_default();
        let record = serde_json::from_str(text).ok().filter(|_| crc32fast::hash(text.as_bytes()) == at.crc32);
        record.ok_or_else(|| self.changed())
    }

    pub(in crate::archive) fn message(&mut self, at: RecordRef) -> Result<MessageRecord> {
        if let Record::Message(record) = self.record(at)? { Ok(record) } else { Err(self.changed()) }
    }

    pub(in crate::archive) fn sighting(&mut self, at: RecordRef) -> Result<SightingRecord> {
        if let Record::Sighting(record) = self.record(at)? { Ok(record) } else { Err(self.changed()) }
    }

    pub(in crate::archive) fn output(&mut self, at: RecordRef) -> Result<OutputRecord> {
        if let Record::Output(record) = self.record(at)? { Ok(record) } else { Err(self.changed()) }
    }

    /// Without what it has to do with other lines.
    pub(in crate::archive) fn entry(&mut self, line: Line<'_>) -> Result<Entry> {
        self.entry_at(line.records())
    }

    /// Like [`entry`](Self::entry), by the line's [records](Line::records).
    pub(in crate::archive) fn entry_at(&mut self, [first, sighting, output]: [RecordRef; 3]) -> Result<Entry> {
        match self.record(first)? {
            Record::Message(MessageRecord { about, text, likeness, .. }) => {
                let (place, OutputRecord { recipe, output, .. }) =
                    (self.sighting(sighting)?.place, self.output(output)?);
                Ok(Entry {
                    place,
                    message: about,
                    recipe,
                    output: Some(output),
                    text,
                    is_migrated: likeness.is_none(),
                    ..Entry::default()
                })
            }
            Record::Failure(failure) => Ok(Entry {
                place: failure.place,
                recipe: failure.recipe,
                error: Some(failure.error),
                ..Entry::default()
            }),
            _ => Err(self.changed()),
        }
    }

    /// `None` if it is gone or damaged.
    pub(in crate::archive) fn text(&mut self, at: TextRef) -> Option<&str> {
        if at.len == 0 {
            return Some("");
        }
        let octets = opened(&mut self.texts, &self.store, TEXTS)
            .ok()?
            .read(&(at.start..at.start.checked_add(at.len.into())?))
            .ok()?;
        simdutf8::basic::from_utf8(octets).ok().filter(|_| crc32fast::hash(octets) == at.crc32)
    }

    /// The text of the first of a mail's `copies`, with the plain versions of them all.
    pub(in crate::archive) fn text_of_mail(&mut self, copies: &[Entry]) -> Option<Cow<'_, str>> {
        let (first, mut more) = (&copies[0], String::new());
        let mut seen = BTreeSet::from([None, first.message.plain_version]);
        for copy in copies.iter().filter(|copy| seen.insert(copy.message.plain_version)) {
            more += copy.message.split(self.text(copy.text)?).1;
        }
        let text = self.text(first.text)?;
        if more.is_empty() {
            return Some(text.into());
        }
        let (body, rest) = text.split_at(first.message.split(text).0.len());
        let rest = rest.strip_prefix(BEFORE_THE_PLAIN_VERSION).unwrap_or(rest);
        Some(format!("{body}{BEFORE_THE_PLAIN_VERSION}{more}{rest}").into())
    }
}
