//! An archive that exists: to read, to verify, and to take mail out of.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::destination::containers::names_aside;
use super::documents::DocumentReader;
use super::entry::{BEFORE_A_FILE, BEFORE_THE_PLAIN_VERSION, Entry};
use super::home::Home;
use super::list::List;
use super::log::{Record, RecordReader};
use super::options::Batch;
use super::snapshot::Snapshot;
use super::verify::{self, Problem};
use super::views::relations::Relations;
use super::{destination, session};
use crate::base::diag::Result;
use crate::base::files::readers::Readers;
use crate::source::naming::cannot_read;

/// What a [`Batch`] has made, in any release: a folder, an mbox or a WARC file. Reading it changes nothing.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let out = folder.path().join("archive");
/// mhtml::batch::Batch::new(&out).run(["samples/mailbox.mbox"])?;
/// let archive = mhtml::batch::Archive::open(&out)?;
/// let first = &archive.entries()?[0];
/// assert_eq!(first.file(), Some("mailbox/000001.html"));
/// assert!(archive.text(first)?.contains("ferry"));
/// assert!(archive.verify(["samples/mailbox.mbox"])?.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Archive {
    snapshot: Snapshot,
    reader: DocumentReader,
}

/// What [`Archive::remove`] has done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removal {
    /// The lines that the manifest has lost. Each copy of a mail has its own.
    pub removed: usize,
    /// The rows of the list that name no message of the archive.
    pub not_found: Vec<String>,
    /// The `.changed` files beside its mailboxes. They are not ours, and may still have the mail.
    pub set_aside: Vec<PathBuf>,
}

fn paths(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Vec<PathBuf> {
    inputs.into_iter().map(Into::into).collect()
}

impl Archive {
    /// Reads its log.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read), also if `path` is no archive.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Snapshot::open(&Home::at(path.as_ref())).map(|snapshot| Self { snapshot, reader: DocumentReader::default() })
    }

    /// What reads attached documents when inputs are verified or converted again.
    #[must_use]
    pub fn document_reader(self, reader: DocumentReader) -> Self {
        Self { reader, ..self }
    }

    /// How many outputs it has.
    pub fn output_count(&self) -> usize {
        self.snapshot.state.outputs.len()
    }

    /// Calls `visit` with each line of the manifest in turn, and holds none.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read), and those of `visit`.
    pub fn for_each(&self, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let (lines, mut records) = (self.snapshot.state.lines(), RecordReader::new(&self.snapshot.home.store));
        let relations = Relations::new(&lines, self.snapshot.home.single.is_none());
        (0..lines.len()).try_for_each(|place| visit(relations.entry(place, &mut records)?))
    }

    /// All lines of the manifest. It fails as [`for_each`](Self::for_each) does.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        self.for_each(|entry| {
            entries.push(entry);
            Ok(())
        })?;
        Ok(entries)
    }

    /// The words of a message and then those of its attachments, as the search has them.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read) if they are damaged.
    pub fn text(&self, entry: &Entry) -> Result<String> {
        let text = RecordReader::new(&self.snapshot.home.store)
            .text(entry.text)
            .map(|text| text.replace([BEFORE_A_FILE, BEFORE_THE_PLAIN_VERSION], "\n"));
        text.ok_or_else(|| {
            cannot_read(&self.snapshot.home.out)(std::io::Error::other(format!(
                "the text of {} is damaged",
                entry.place.name()
            )))
        })
    }

    /// Reads a message's output: its file, or its span of an mbox or a WARC file.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read), also for a message that failed.
    pub fn output(&self, entry: &Entry) -> Result<impl Read + use<>> {
        let opened = entry
            .output
            .as_ref()
            .map_or(Err(std::io::ErrorKind::NotFound.into()), |output| output.main.open(&self.snapshot.home.root));
        opened.map_err(cannot_read(&self.snapshot.home.root.join(entry.file().unwrap_or_default())))
    }

    /// Holds every output to its digest, and looks for the mail of `inputs`, which may be none. An archive with no problem
    /// is whole. What the selections of its runs left out, and what has been removed, is no problem.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read).
    pub fn verify(&self, inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Vec<Problem>> {
        verify::verify(&self.snapshot, &paths(inputs), &self.reader)
    }

    /// Mends what it can from `inputs` and from its own originals, also outputs that were edited. Returns the problems that remain.
    ///
    /// # Errors
    /// Those of [`Batch::run`].
    pub fn repair(self, inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Vec<Problem>> {
        let (out, inputs) = (self.snapshot.home.out.clone(), paths(inputs));
        verify::repair(self.snapshot, &inputs, &self.reader)?;
        Self::open(out)?.document_reader(self.reader).verify(inputs)
    }

    /// Takes out the messages of `list` with all their copies, files and words. Later runs leave them out.
    ///
    /// # Errors
    /// Those of [`Batch::run`].
    pub fn remove(self, list: &List) -> Result<Removal> {
        let home = Home::at(&self.snapshot.home.out);
        drop(self);
        let mut store = session::open(&home, Readers::Anyone, &Batch::for_repair(&home.out))?;
        // Cutting by a span that no longer holds would take other mail, so no file's time is trusted.
        store.last_written = std::time::UNIX_EPOCH;
        destination::of_containers(&home).recover(&mut store, &Default::default(), false)?;
        let (mut is_found, mut doomed, mut failures) =
            (vec![false; list.rows.len()], foldhash::HashSet::default(), Vec::new());
        let lines = store.state.lines();
        for &line in &lines {
            for row in list.rows_of(&store.records.entry(line)?) {
                is_found[row] = true;
                doomed.extend(line.message().map(|message| message.fingerprint));
                failures.extend(line.message().is_none().then(|| line.key()));
            }
        }
        let (state, before) = (&store.state, lines.len());
        let files = state.outputs.iter().filter(|output| output.start.is_some()).map(|output| &*output.path);
        let beside =
            BTreeSet::from_iter(files).into_iter().flat_map(|path| Vec::from_iter(names_aside(&home.root.join(path))));
        let set_aside = beside.filter(|path| path.exists()).collect();
        let digests =
            state.messages.iter().filter(|message| doomed.contains(&message.fingerprint)).map(|message| message.digest);
        let likenesses = state
            .fingerprints
            .iter()
            .filter(|(_, fingerprint)| doomed.contains(fingerprint))
            .map(|(likeness, _)| *likeness);
        let removal = Vec::from_iter(digests.chain(likenesses).chain(doomed.iter().copied()));
        let records =
            failures.into_iter().map(Record::Cleared).chain((!removal.is_empty()).then_some(Record::Removal(removal)));
        records.into_iter().try_for_each(|record| store.append(record))?;
        let not_found =
            list.rows.iter().zip(is_found).filter(|(_, is_found)| !is_found).map(|(row, _)| row.clone()).collect();
        let removed = before - store.state.lines().len();
        session::close(store).map(|()| Removal { removed, not_found, set_aside })
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Archive").field(&self.snapshot.home.out).finish()
    }
}
