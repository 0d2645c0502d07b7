//! Reads the manifest that earlier runs have left.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Component, Path};

use foldhash::HashMap;

use super::entry::{Entry, FORMAT, Key};
use super::fingerprint::Fingerprint;
use super::line::{EntryReader, Line};
use crate::diag::Result;
use crate::source::naming::cannot_read;
use crate::staged::{self, in_the_way};

#[derive(Default)]
pub(super) struct StoredLines {
    /// The last line for each message.
    pub(super) lines: Vec<Line>,
    pub(super) by_key: HashMap<Key, usize>,
    /// For the entries whose file is no longer where it was: the key of each, by its source as it was given.
    pub(super) moved: HashMap<Key, Key>,
    /// The file has something that is no whole entry, such as half a line from a killed run.
    pub(super) is_untidy: bool,
    /// Entries of release 0.1 that need a new line.
    pub(super) migrated: Vec<Entry>,
    /// The last file that was looked for, and whether it is gone.
    last_file: (String, bool),
}

impl StoredLines {
    /// With `force`, lines that cannot be read are left out.
    pub(super) fn read(path: &Path, file: File, force: bool) -> Result<Self> {
        let (mut stored, mut file) = (Self::default(), BufReader::with_capacity(128 << 10, file));
        // Release 0.1 knew a message in an mbox by its number, and the last line for a number counts.
        let mut by_number = BTreeMap::new();
        let (mut text, mut end) = (Vec::new(), 0);
        for number in 1_u64.. {
            text.clear();
            let start = end;
            end += file.read_until(b'\n', &mut text).map_err(cannot_read(path))? as u64;
            if start == end {
                break;
            }
            stored.is_untidy |= !text.ends_with(b"\n");
            let problem = match Entry::from_json(&text) {
                Ok(entry) if is_ours(&entry) && entry.revision == 0 => {
                    by_number.insert((Fingerprint::of([&entry.path, &entry.to]), entry.message), start..end);
                    continue;
                }
                Ok(entry) if is_ours(&entry) => {
                    stored.add(&entry, Line { span: start..end, ..Line::new(&entry) });
                    continue;
                }
                Ok(entry) if entry.format > FORMAT => Some("is of a newer format"),
                Err(_) if text.trim_ascii().is_empty() => None,
                Err(error) if error.is_eof() && file.fill_buf().is_ok_and(<[u8]>::is_empty) => None,
                _ => Some("is not an entry of an mhtml manifest"),
            };
            if let Some(problem) = problem.filter(|_| !force) {
                let path = path.display();
                return Err(in_the_way(format!("{path}: line {number} {problem}; use --force to replace it")));
            }
            stored.is_untidy = true;
        }
        stored.add_first_release(&mut EntryReader::open(path)?, by_number.into_values())?;
        Ok(stored)
    }

    /// Counts the copies of each message in an mbox, by which they are known now. A later release's line outranks these.
    fn add_first_release(
        &mut self,
        reader: &mut EntryReader,
        spans: impl Iterator<Item = std::ops::Range<u64>>,
    ) -> Result<()> {
        let mut copies: HashMap<Key, usize> = HashMap::default();
        for span in spans {
            let mut entry = reader.read(&span)?;
            let stored_copy = entry.copy;
            if entry.message.is_some() && entry.copy == 0 {
                let seen = copies.entry(entry.key()).or_default();
                entry.copy = std::mem::replace(seen, *seen + 1);
            }
            let line = Line { span, ..Line::new(&entry) };
            if !self.by_key.contains_key(&line.key) {
                self.add(&entry, line);
                self.migrated.extend((entry.copy != stored_copy).then_some(entry));
            }
        }
        Ok(())
    }

    fn add(&mut self, entry: &Entry, mut line: Line) {
        if self.last_file.0 != entry.path {
            self.last_file = (entry.path.clone(), !staged::exists(Path::new(&entry.path)));
        }
        if self.last_file.1 {
            self.moved.insert(entry.key_as_given(), line.key);
        }
        line.share_file_name(self.lines.last());
        let place = *self.by_key.entry(line.key).or_insert(self.lines.len());
        match self.lines.get_mut(place) {
            Some(earlier) => *earlier = line,
            None => self.lines.push(line),
        }
    }
}

fn is_ours(entry: &Entry) -> bool {
    let is_inside = |path: &String| {
        !path.is_empty() && Path::new(path).components().all(|step| matches!(step, Component::Normal(_)))
    };
    entry.format == FORMAT && entry.output.iter().chain(&entry.files).all(is_inside)
}
