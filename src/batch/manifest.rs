//! manifest.jsonl. While a batch runs it is a journal, in which the last line for a message counts.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::entry::{Entry, FORMAT, Key};
use super::out_folder::{INDEX, MANIFEST, OutFolder};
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
}

pub(super) struct Manifest {
    path: PathBuf,
    staging: PathBuf,
    earlier: BTreeMap<Key, Entry>,
    /// For the earlier entries whose file is no longer where it was: the key of each, by its source as it was given.
    moved: HashMap<Key, Key>,
    journal: Mutex<Journal>,
}

impl Manifest {
    pub(super) fn open(folder: &OutFolder, force: bool) -> Result<Self> {
        let (earlier, moved, journal) = Default::default();
        let mut manifest =
            Self { path: folder.path.join(MANIFEST), staging: folder.staging.clone(), earlier, moved, journal };
        let index = folder.path.join(INDEX);
        match File::open(&manifest.path) {
            Ok(file) => manifest.read(file, force)?,
            Err(_) if staged::exists(&index) && !force => return Err(staged::refuse_existing(&index)),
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
        manifest.journal = Mutex::new(Journal { file: Some(file), entries: BTreeMap::new() });
        Ok(manifest)
    }

    fn read(&mut self, file: File, force: bool) -> Result<()> {
        let is_inside = |output: &String| {
            !output.is_empty() && Path::new(output).components().all(|step| matches!(step, Component::Normal(_)))
        };
        let mut lines = BufReader::new(file).split(b'\n').zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let line = line.map_err(cannot_read(&self.path))?;
            let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii();
            let problem = match serde_json::from_slice::<Entry>(line) {
                Ok(entry) if entry.format == FORMAT && entry.output.iter().all(is_inside) => {
                    self.earlier.insert(entry.key(), entry);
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
        Ok(())
    }

    /// What an earlier run made of the message that `entry` is for.
    pub(super) fn earlier(&self, entry: &Entry) -> Option<&Entry> {
        let moved = || self.earlier.get(self.moved.get(&entry.key_as_given())?);
        self.earlier.get(&entry.key()).or_else(moved)
    }

    pub(super) fn earlier_outputs(&self) -> impl Iterator<Item = &str> {
        self.earlier.values().filter_map(|entry| entry.output.as_deref())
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

    /// Writes one line for each message, by source, and returns them. Those of earlier runs stay.
    pub(super) fn finish(mut self) -> Result<Vec<Entry>> {
        let mut new = std::mem::take(self.journal.get_mut().unwrap_or_else(PoisonError::into_inner)).entries;
        let mut all = std::mem::take(&mut self.earlier);
        // An entry whose source has moved has handed its output on.
        let outputs: std::collections::HashSet<_> = new.values().filter_map(|entry| entry.output.as_ref()).collect();
        all.retain(|_, entry| entry.output.as_ref().is_none_or(|output| !outputs.contains(output)));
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
