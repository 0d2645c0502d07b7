//! manifest.jsonl. While a batch runs it is a journal, in which the last line for a message counts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::entry::{Entry, FORMAT, Key};
use super::out_folder::{INDEX, MANIFEST, OutFolder};
use crate::codec::without_leading_blanks;
use crate::diag::Result;
use crate::json::lines::write_line;
use crate::source::naming::cannot_read;
use crate::staged::{self, Staged, cannot_write, in_the_way};

/// What this run has done.
#[derive(Default)]
struct Journal {
    /// `None` once a write has failed, since after half a line nothing more may be appended.
    file: Option<File>,
    entries: BTreeMap<Key, Entry>,
    /// The earlier entries whose messages have been met again.
    claimed: HashSet<Key>,
}

pub(super) struct Manifest {
    pub(super) path: PathBuf,
    staging: PathBuf,
    earlier: BTreeMap<Key, Entry>,
    /// For the earlier entries whose file is no longer where it was: the key of each, by its source as it was given.
    moved: HashMap<Key, Key>,
    journal: Mutex<Journal>,
}

impl Manifest {
    pub(super) fn open(folder: &OutFolder, path: PathBuf, force: bool) -> Result<Self> {
        let (earlier, moved, journal) = Default::default();
        let mut manifest = Self { path, staging: folder.staging.clone(), earlier, moved, journal };
        let index = folder.path.join(INDEX);
        match File::open(&manifest.path) {
            Ok(file) => manifest.read(file, force)?,
            Err(_) if manifest.path.ends_with(MANIFEST) && staged::exists(&index) && !force => {
                return Err(staged::refuse_existing(&index));
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(cannot_read(&manifest.path)(cause)),
        }
        let mut is_gone = HashMap::new();
        for (key, entry) in &manifest.earlier {
            if *is_gone.entry(&entry.path).or_insert_with(|| !staged::exists(Path::new(&entry.path))) {
                manifest.moved.insert(entry.key_as_given(), key.clone());
            }
        }
        // Written afresh, since a killed run may have left half a line.
        let file = manifest.replace(manifest.earlier.values())?;
        manifest.journal = Mutex::new(Journal { file: Some(file), ..Journal::default() });
        Ok(manifest)
    }

    fn read(&mut self, file: File, force: bool) -> Result<()> {
        let mut entries = Vec::new();
        let mut lines = BufReader::new(file).split(b'\n').zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let line = line.map_err(cannot_read(&self.path))?;
            let line = without_leading_blanks(&line).trim_ascii_end();
            let problem = match serde_json::from_slice::<Entry>(line) {
                Ok(entry)
                    if entry.format == FORMAT
                        && entry.output.iter().chain(&entry.files).all(|path| is_inside(path)) =>
                {
                    entries.push(entry);
                    continue;
                }
                Ok(entry) if entry.format > FORMAT => "is of a newer format",
                Err(error) if line.is_empty() || (error.is_eof() && lines.peek().is_none()) => continue,
                _ => "is not an entry of an mhtml manifest",
            };
            if !force {
                return Err(in_the_way(format!(
                    "{}: line {number} {problem}; use --force to replace it",
                    self.path.display()
                )));
            }
        }
        let (by_number, by_content): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.revision == 0);
        self.earlier =
            with_copies_counted(by_number).into_iter().chain(by_content).map(|entry| (entry.key(), entry)).collect();
        Ok(())
    }

    /// What an earlier run made of the message that `entry` is for. No other message gets it, and this run must record
    /// or keep an entry in its place.
    pub(super) fn claim_earlier(&self, entry: &Entry) -> Option<Entry> {
        if self.earlier.is_empty() {
            return None;
        }
        // Release 0.1 knew only the digest of the whole message.
        let whole = Entry { content_sha256: None, ..entry.clone() };
        let keys = [entry, &whole]
            .into_iter()
            .flat_map(|entry| [Some(entry.key()), self.moved.get(&entry.key_as_given()).cloned()]);
        let mut journal = self.journal.lock().unwrap_or_else(PoisonError::into_inner);
        keys.flatten().find_map(|key| self.earlier.get(&key).filter(|_| journal.claimed.insert(key)).cloned())
    }

    /// The real paths of the files that earlier runs took for mailboxes.
    pub(super) fn earlier_mailboxes(&self) -> HashSet<&str> {
        self.earlier.values().filter(|entry| entry.message.is_some()).map(|entry| &*entry.path).collect()
    }

    /// The outputs that are one message's alone.
    pub(super) fn earlier_outputs(&self) -> impl Iterator<Item = &str> {
        self.earlier.values().filter(|entry| entry.span.is_none()).filter_map(|entry| entry.output.as_deref())
    }

    /// The others, each with a message's place in it.
    pub(super) fn earlier_spans(&self) -> impl Iterator<Item = (&str, [u64; 2])> {
        self.earlier.values().filter_map(|entry| entry.output.as_deref().zip(entry.span))
    }

    pub(super) fn forget_spans(&mut self, is_gone: impl Fn(&str, [u64; 2]) -> bool) -> Result<()> {
        self.earlier.retain(|_, entry| {
            !entry.output.as_deref().zip(entry.span).is_some_and(|(output, span)| is_gone(output, span))
        });
        let file = self.replace(self.earlier.values())?;
        self.journal.get_mut().unwrap_or_else(PoisonError::into_inner).file = Some(file);
        Ok(())
    }

    /// Notes an entry that the file has already.
    pub(super) fn keep(&self, entry: Entry) {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner).entries.insert(entry.key(), entry);
    }

    pub(super) fn record(&self, entry: Entry) -> Result<()> {
        let mut line = Vec::with_capacity(512);
        write_line(&mut line, &entry).map_err(cannot_write(&self.path))?;
        let mut journal = self.journal.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file =
            journal.file.take().ok_or_else(|| cannot_write(&self.path)(io::Error::other("an earlier write failed")))?;
        file.write_all(&line).map_err(cannot_write(&self.path))?;
        journal.file = Some(file);
        drop(journal);
        self.keep(entry);
        Ok(())
    }

    /// Writes one line for each message, by source, and returns them. Those of earlier runs stay, but for failures in
    /// the files and folders that this run has `visited`, which it would have met again if they were still there.
    pub(super) fn finish(mut self, visited: &HashSet<String>, force: bool) -> Result<Vec<Entry>> {
        let Journal { entries: mut new, claimed, .. } =
            std::mem::take(self.journal.get_mut().unwrap_or_else(PoisonError::into_inner));
        let mut all = std::mem::take(&mut self.earlier);
        // A killed run leaves both the old and the new line of an entry whose key has changed.
        // An mbox is made anew if its first message is.
        let is_made_anew = |entry: &&Entry| entry.span.is_none_or(|[start, _]| start == 0 && force);
        let outputs: HashSet<_> = new.values().filter(is_made_anew).filter_map(|entry| entry.output.as_ref()).collect();
        all.retain(|key, entry| match &entry.output {
            _ if claimed.contains(key) => false,
            Some(output) => !outputs.contains(output),
            None => !visited.contains(&entry.path),
        });
        all.append(&mut new);
        let mut entries: Vec<Entry> = all.into_values().collect();
        entries.sort_by(|a, b| (&a.source, &a.path, a.message).cmp(&(&b.source, &b.path, b.message)));
        self.replace(entries.iter()).map(|_| entries)
    }

    fn replace<'e>(&self, mut entries: impl Iterator<Item = &'e Entry>) -> Result<File> {
        let (staged, file) = Staged::file(&self.staging).map_err(cannot_write(&self.path))?;
        let mut out = BufWriter::with_capacity(128 << 10, &file);
        entries
            .try_for_each(|entry| write_line(&mut out, entry))
            .and_then(|()| out.flush())
            .map_err(cannot_write(&self.path))?;
        drop(out);
        staged.publish_file(&self.path, true).map(|()| file)
    }
}

fn is_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|step| matches!(step, Component::Normal(_)))
}

/// Release 0.1 knew a message in an mbox by its number, and the last line for a number counts.
fn with_copies_counted(entries: Vec<Entry>) -> Vec<Entry> {
    let by_number: BTreeMap<_, _> =
        entries.into_iter().map(|entry| ((entry.path.clone(), entry.to.clone(), entry.message), entry)).collect();
    let mut copies: HashMap<Key, usize> = HashMap::new();
    let count = |mut entry: Entry| {
        if entry.message.is_some() && entry.copy == 0 {
            let seen = copies.entry(entry.key()).or_default();
            entry.copy = std::mem::replace(seen, *seen + 1);
        }
        entry
    };
    by_number.into_values().map(count).collect()
}
