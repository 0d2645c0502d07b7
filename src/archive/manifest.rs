//! manifest.jsonl. While a batch runs it is a journal, in which the last line for a message counts.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::entry::{Entry, Key, Version};
use super::fingerprint::Fingerprint;
use super::line::Line;
use super::options::Batch;
use super::out_folder::{INDEX, INDEX_FILES, MANIFEST, OutFolder};
use super::span_reader::SpanReader;
use super::stored_lines::StoredLines;
use crate::base::diag::Result;
use crate::base::files::staged::{self, Staged, cannot_write};
use crate::base::json_lines::write_line;
use crate::source::naming::cannot_read;
use crate::write::formats::Format;

struct Journal {
    /// `None` once a write has failed, since after half a line nothing more may be appended.
    file: Option<File>,
    len: u64,
    lines: Vec<Line>,
}

pub(super) struct Manifest {
    pub(super) path: PathBuf,
    staging: PathBuf,
    /// The places of the earlier runs' lines.
    earlier: HashMap<Key, usize>,
    by_stamp: HashMap<u64, Key>,
    moved: HashMap<Key, Key>,
    journal: Mutex<Journal>,
}

/// A message's place among the lines, once it has one.
#[derive(Default)]
pub(super) struct Slot(Option<usize>);

/// The line that an earlier run wrote for a message.
pub(super) struct Earlier {
    pub(super) slot: Slot,
    pub(super) span: Range<u64>,
    pub(super) output: Option<String>,
}

/// What an earlier run made of a message that is still in its place in a mailbox.
pub(super) struct Unmoved {
    pub(super) key: Key,
    pub(super) version: Version,
    pub(super) output: String,
    pub(super) lacks_parts: bool,
}

impl Manifest {
    pub(super) fn open(folder: &OutFolder, path: PathBuf, batch: &Batch<'_>) -> Result<Self> {
        let force = batch.force;
        let mut indexes = [INDEX, INDEX_FILES].into_iter().map(|name| folder.path.join(name));
        let stored = match File::open(&path) {
            Ok(file) => StoredLines::read(&path, file, force, batch.thread_count())?,
            Err(_)
                if path.ends_with(MANIFEST)
                    && !force
                    && let Some(index) = indexes.find(|index| staged::exists(index)) =>
            {
                return Err(staged::refuse_existing(&index));
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => StoredLines::default(),
            Err(cause) => return Err(cannot_read(&path)(cause)),
        };
        let StoredLines { lines, by_key: earlier, moved, is_untidy, migrated } = stored;
        // Our writing must not follow a link out of the folder.
        let file = if is_untidy || path.is_symlink() { None } else { File::options().append(true).open(&path).ok() };
        let len = file.as_ref().map(File::metadata).transpose().map_err(cannot_read(&path))?.map(|found| found.len());
        let by_stamp = lines.iter().filter_map(|line| Some((line.stamp?, line.key))).collect();
        let journal = Mutex::new(Journal { file, len: len.unwrap_or(0), lines });
        let mut manifest = Self { path, staging: folder.staging.clone(), earlier, by_stamp, moved, journal };
        if len.is_none() {
            manifest.write_afresh()?;
        }
        for entry in &migrated {
            manifest.append(&mut Slot(manifest.earlier.get(&entry.key()).copied()), entry, false)?;
        }
        Ok(manifest)
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the file with one that has only the lines in memory.
    fn write_afresh(&mut self) -> Result<()> {
        let journal = self.journal.get_mut().unwrap_or_else(PoisonError::into_inner);
        let (staged, file) = Staged::file(&self.staging).map_err(cannot_write(&self.path))?;
        let mut copy = || -> io::Result<u64> {
            let (mut out, mut len) = (BufWriter::with_capacity(128 << 10, &file), 0);
            if !journal.lines.is_empty() {
                let mut old = SpanReader::open(&self.path)?;
                for line in &mut journal.lines {
                    let text = old.read(&line.span)?.trim_ascii_end();
                    out.write_all(text).and_then(|()| out.write_all(b"\n"))?;
                    line.span = len..len + text.len() as u64 + 1;
                    len = line.span.end;
                }
            }
            out.flush().map(|()| len)
        };
        journal.len = copy().map_err(cannot_write(&self.path))?;
        journal.file = Some(file);
        staged.publish_file(&self.path, true)
    }

    /// What an earlier run made of the message that `entry` is for. No other message gets it.
    pub(super) fn claim_earlier(&self, entry: &Entry) -> Option<Earlier> {
        if self.earlier.is_empty() {
            return None;
        }
        let claim_for =
            |entry: &Entry| self.claim(entry.key()).or_else(|| self.claim(*self.moved.get(&entry.key_as_given())?));
        // Release 0.1 knew only the digest of the whole message.
        claim_for(entry).or_else(|| claim_for(&Entry { content_sha256: None, ..entry.clone() }))
    }

    pub(super) fn claim(&self, key: Key) -> Option<Earlier> {
        let place = *self.earlier.get(&key)?;
        let line = &mut self.journal().lines[place];
        let output = line.output.as_deref().map(String::from);
        let is_free = !std::mem::replace(&mut line.is_met, true);
        is_free.then(|| Earlier { slot: Slot(Some(place)), span: line.span.clone(), output })
    }

    pub(super) fn unmoved(&self, stamp: u64) -> Option<Unmoved> {
        let key = *self.by_stamp.get(&stamp)?;
        let line = &self.journal().lines[*self.earlier.get(&key)?];
        Some(Unmoved {
            key,
            version: line.version,
            output: line.output.as_deref()?.into(),
            lacks_parts: line.lacks_parts,
        })
    }

    /// The lines of earlier runs, before this one has begun.
    pub(super) fn earlier_lines(&mut self) -> &[Line] {
        &self.journal.get_mut().unwrap_or_else(PoisonError::into_inner).lines
    }

    /// Of the messages that have an output in `format`.
    pub(super) fn fingerprints(&self, format: Format) -> HashSet<Fingerprint> {
        self.journal().lines.iter().filter(|line| line.format == Some(format)).map(|line| line.fingerprint).collect()
    }

    /// Forgets the messages in mbox files for which `is_gone` holds.
    pub(super) fn forget_spans(&mut self, is_gone: impl Fn(&str, [u64; 2]) -> bool) -> Result<()> {
        let lines = &mut self.journal.get_mut().unwrap_or_else(PoisonError::into_inner).lines;
        lines.retain(|line| !line.place_in_mbox().is_some_and(|(output, span)| is_gone(output, span)));
        self.earlier = lines.iter().map(|line| line.key).zip(0..).collect();
        self.write_afresh()
    }

    pub(super) fn record(&self, slot: &mut Slot, entry: &Entry) -> Result<()> {
        self.append(slot, entry, true)
    }

    fn append(&self, slot: &mut Slot, entry: &Entry, is_met: bool) -> Result<()> {
        let (mut text, mut line) = (Vec::with_capacity(1024), Line { is_met, ..Line::new(entry) });
        write_line(&mut text, entry).map_err(cannot_write(&self.path))?;
        let journal = &mut *self.journal();
        let mut file =
            journal.file.take().ok_or_else(|| cannot_write(&self.path)(io::Error::other("an earlier write failed")))?;
        file.write_all(&text).map_err(cannot_write(&self.path))?;
        line.span = journal.len..journal.len + text.len() as u64;
        (journal.file, journal.len) = (Some(file), line.span.end);
        line.share_file_name(journal.lines.last());
        let place = *slot.0.get_or_insert(journal.lines.len());
        match journal.lines.get_mut(place) {
            Some(earlier) => *earlier = line,
            None => journal.lines.push(line),
        }
        Ok(())
    }

    /// One line for each message, by source. Those of earlier runs stay, but for failures in the files and folders that
    /// this run has `visited`, which it would have met again if they were still there.
    pub(super) fn into_lines(self, visited: &HashSet<Fingerprint>, force: bool) -> Vec<Line> {
        let mut lines = self.journal.into_inner().unwrap_or_else(PoisonError::into_inner).lines;
        // A killed run leaves both the old and the new line of an entry whose key has changed.
        // An mbox is made anew if its first message is.
        let is_made_anew =
            |line: &&Line| line.is_met && line.place_in_mbox().is_none_or(|(_, [start, _])| start == 0 && force);
        let outputs: foldhash::HashSet<&str> =
            lines.iter().filter(is_made_anew).filter_map(|line| line.output.as_deref()).collect();
        let stays = |line: &Line| match &line.output {
            _ if line.is_met => true,
            Some(output) => !outputs.contains(&**output),
            None => !visited.contains(&Fingerprint::of([&line.file.path])),
        };
        let mut staying = lines.iter().map(stays).collect::<Vec<_>>().into_iter();
        lines.retain(|_| staying.next() == Some(true));
        lines.sort_unstable_by(|a, b| (&a.file, a.message, a.key).cmp(&(&b.file, b.message, b.key)));
        lines
    }
}
