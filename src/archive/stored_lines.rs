//! Reads the manifest that earlier runs have left.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path};

use foldhash::HashMap;

use super::entry::{Entry, FORMAT, Key};
use super::fingerprint::Fingerprint;
use super::line::{EntryReader, Line};
use crate::base::diag::Result;
use crate::base::files::staged::{self, in_the_way};
use crate::base::threads;
use crate::source::naming::cannot_read;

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
}

/// One line of the file.
enum Found {
    /// With the key by its source as it was given, if its file is gone.
    Entry(Box<Line>, Option<Key>),
    /// Release 0.1 knew a message in an mbox by its number. This has that and the file.
    OfFirstRelease((Fingerprint, Option<usize>)),
    Blank,
    CutShort,
    Unusable(&'static str),
}

const NO_ENTRY: &str = "is not an entry of an mhtml manifest";

/// The last file that was looked for, and whether it is gone.
#[derive(Default)]
struct LastFile(String, bool);

impl LastFile {
    fn key_if_gone(&mut self, entry: &Entry) -> Option<Key> {
        if self.0 != entry.path {
            *self = Self(entry.path.clone(), !staged::exists(Path::new(&entry.path)));
        }
        self.1.then(|| entry.key_as_given())
    }
}

impl Found {
    fn new(text: &[u8], last_file: &mut LastFile) -> Self {
        match Entry::from_json(text) {
            Ok(entry) if is_ours(&entry) && entry.revision == 0 => {
                Self::OfFirstRelease((Fingerprint::of([&entry.path, &entry.to]), entry.message))
            }
            Ok(entry) if is_ours(&entry) => Self::Entry(Box::new(Line::new(&entry)), last_file.key_if_gone(&entry)),
            Ok(entry) if entry.format > FORMAT => Self::Unusable("is of a newer format"),
            Err(_) if crate::base::codec::without_leading_blanks(text).trim_ascii().is_empty() => Self::Blank,
            Err(error) if error.is_eof() => Self::CutShort,
            _ => Self::Unusable(NO_ENTRY),
        }
    }
}

impl StoredLines {
    /// With `force`, lines that cannot be read are left out.
    pub(super) fn read(path: &Path, file: File, force: bool, thread_count: usize) -> Result<Self> {
        let len = file.metadata().map_err(cannot_read(path))?.len();
        let mut texts = BufReader::with_capacity(128 << 10, file).split(b'\n').peekable();
        let (mut stored, mut by_number, mut number, mut end) = (Self::default(), BTreeMap::new(), 0, 0);
        while texts.peek().is_some() {
            let round =
                texts.by_ref().take(threads::ROUND).collect::<io::Result<Vec<_>>>().map_err(cannot_read(path))?;
            let parse = |texts: &[Vec<u8>]| {
                let mut last_file = LastFile::default();
                Ok(texts.iter().map(|text| Found::new(text, &mut last_file)).collect())
            };
            for (text, found) in round.iter().zip(threads::in_order(thread_count, &round, parse)?) {
                let start = end;
                (number, end) = (number + 1, start + text.len() as u64 + 1);
                let span = start..end.min(len);
                stored.is_untidy |= end > len || !matches!(found, Found::Entry(..) | Found::OfFirstRelease(_));
                let refuse = |problem: &str| {
                    in_the_way(format!("{}: line {number} {problem}; use force to replace it", path.display()))
                };
                match found {
                    Found::Entry(line, key_if_gone) => stored.add(Line { span, ..*line }, key_if_gone),
                    Found::OfFirstRelease(key) => _ = by_number.insert(key, span),
                    Found::CutShort if end < len && !force => return Err(refuse(NO_ENTRY)),
                    Found::Unusable(problem) if !force => return Err(refuse(problem)),
                    _ => {}
                }
            }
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
        let mut last_file = LastFile::default();
        for span in spans {
            let mut entry = reader.read(&span)?;
            let stored_copy = entry.copy;
            if entry.message.is_some() && entry.copy == 0 {
                let seen = copies.entry(entry.key()).or_default();
                entry.copy = std::mem::replace(seen, *seen + 1);
            }
            let line = Line { span, ..Line::new(&entry) };
            if !self.by_key.contains_key(&line.key) {
                self.add(line, last_file.key_if_gone(&entry));
                self.migrated.extend((entry.copy != stored_copy).then_some(entry));
            }
        }
        Ok(())
    }

    fn add(&mut self, mut line: Line, key_if_gone: Option<Key>) {
        self.moved.extend(key_if_gone.map(|as_given| (as_given, line.key)));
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
