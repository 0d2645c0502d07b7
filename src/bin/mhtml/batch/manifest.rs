//! manifest.jsonl. While a batch runs it is a journal, in which the last line for a message counts.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use mhtml::Link;
use serde::{Deserialize, Serialize};

use crate::input::cannot_read;
use crate::json::{self, DefectRecord};
use crate::output::{self, Staged, cannot_write};
use crate::terminal::Failure;

pub const FILE: &str = "manifest.jsonl";
pub const FORMAT: u32 = 1;

/// docs/archives.md describes the fields.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub format: u32,
    pub source: String,
    pub path: String,
    pub message: Option<usize>,
    pub offset: u64,
    pub sha256: Option<String>,
    pub to: String,
    pub options: Vec<String>,
    pub output: Option<String>,
    pub url: Option<String>,
    pub subject: Option<String>,
    pub from: Option<String>,
    pub source_url: Option<String>,
    pub date: Option<String>,
    pub missing: Vec<MissingLink>,
    pub unused: Vec<String>,
    pub defects: Vec<DefectRecord>,
    pub error: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MissingLink {
    pub from: String,
    pub text: String,
    pub kind: String,
    pub status: String,
}

impl From<Link<'_>> for MissingLink {
    fn from(link: Link<'_>) -> Self {
        Self {
            from: link.source().id().to_string(),
            text: link.text().into(),
            kind: link.kind().to_string(),
            status: link.status().to_string(),
        }
    }
}

/// A path as text. Octets that are not UTF-8 become `\xNN`.
pub fn source_name(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// An output's origin: a file by its real path, the message in it, and the format.
type Key = (String, Option<usize>, String);

impl Entry {
    fn key(&self) -> Key {
        // A mail client moves a Maildir's message from new to cur, and adds flags to its name.
        let path = match self.path.rsplit_once("/cur/").filter(|(_, name)| !name.contains('/')) {
            Some((maildir, name)) => format!("{maildir}/new/{}", name.split(':').next().unwrap_or(name)),
            None => self.path.clone(),
        };
        (path, self.message, self.to.clone())
    }
}

pub struct Manifest {
    path: PathBuf,
    staging: PathBuf,
    earlier: BTreeMap<Key, Entry>,
    /// For the earlier entries whose file is no longer where it was: the key of each, by its source as it was given.
    moved: HashMap<Key, Key>,
    journal: Mutex<(Option<File>, BTreeMap<Key, Entry>)>,
}

impl Manifest {
    pub fn open(folder: &Path, staging: &Path, force: bool) -> Result<Self, Failure> {
        let (earlier, moved, journal) = Default::default();
        let mut manifest = Self { path: folder.join(FILE), staging: staging.into(), earlier, moved, journal };
        let index = folder.join(super::index::FILE);
        match File::open(&manifest.path) {
            Ok(file) => manifest.read(file, force)?,
            Err(_) if output::exists(&index) && !force => return Err(output::refuse_existing(&index)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(cannot_read(&manifest.path)(cause)),
        }
        let mut is_gone = HashMap::new();
        for (key, entry) in &manifest.earlier {
            if *is_gone.entry(&entry.path).or_insert_with(|| !output::exists(Path::new(&entry.path))) {
                manifest.moved.insert((entry.source.clone(), entry.message, entry.to.clone()), key.clone());
            }
        }
        // Written afresh, since a killed run may have left half a line.
        let file = manifest.replace(manifest.earlier.values())?;
        manifest.journal = Mutex::new((Some(file), BTreeMap::new()));
        Ok(manifest)
    }

    fn read(&mut self, file: File, force: bool) -> Result<(), Failure> {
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
                return Err(Failure::new(format!(
                    "{}: line {number} {problem}; use --force to replace it",
                    self.path.display()
                )));
            }
        }
        Ok(())
    }

    /// What an earlier run made of the message that `entry` is for.
    pub fn earlier(&self, entry: &Entry) -> Option<&Entry> {
        let moved = || self.earlier.get(self.moved.get(&(entry.source.clone(), entry.message, entry.to.clone()))?);
        self.earlier.get(&entry.key()).or_else(moved)
    }

    pub fn earlier_outputs(&self) -> impl Iterator<Item = &str> {
        self.earlier.values().filter_map(|entry| entry.output.as_deref())
    }

    /// Notes an entry that the file has already.
    pub fn keep(&self, entry: Entry) {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner).1.insert(entry.key(), entry);
    }

    pub fn record(&self, entry: Entry) -> Result<(), Failure> {
        let mut line = Vec::with_capacity(512);
        json::write_line(&mut line, &entry).map_err(cannot_write(&self.path))?;
        let mut journal = self.journal.lock().unwrap_or_else(PoisonError::into_inner);
        // After half a line, nothing more may be appended.
        let mut file = journal.0.take().ok_or_else(|| Failure::new(format!("cannot write {}", self.path.display())))?;
        file.write_all(&line).map_err(cannot_write(&self.path))?;
        journal.0 = Some(file);
        drop(journal);
        self.keep(entry);
        Ok(())
    }

    /// Writes one line for each message, by source, and returns them. Those of earlier runs stay.
    pub fn finish(mut self) -> Result<Vec<Entry>, Failure> {
        let mut new = std::mem::take(self.journal.get_mut().unwrap_or_else(PoisonError::into_inner)).1;
        let mut all = std::mem::take(&mut self.earlier);
        // An entry whose source has moved has handed its output on.
        let outputs: std::collections::HashSet<_> = new.values().filter_map(|entry| entry.output.as_ref()).collect();
        all.retain(|_, entry| entry.output.as_ref().is_none_or(|output| !outputs.contains(output)));
        all.append(&mut new);
        let mut entries: Vec<Entry> = all.into_values().collect();
        entries.sort_by(|a, b| (&a.source, &a.path, a.message).cmp(&(&b.source, &b.path, b.message)));
        self.replace(entries.iter()).map(|_| entries)
    }

    fn replace<'e>(&self, mut entries: impl Iterator<Item = &'e Entry>) -> Result<File, Failure> {
        let (staged, file) = Staged::file(&self.staging).map_err(cannot_write(&self.path))?;
        let mut out = BufWriter::with_capacity(128 << 10, &file);
        entries
            .try_for_each(|entry| json::write_line(&mut out, entry))
            .and_then(|()| out.flush())
            .map_err(cannot_write(&self.path))?;
        drop(out);
        staged.publish_file(&self.path, true).map(|()| file)
    }
}
