//! An archive that is open for writing. All that changes its log or its outputs goes through here, in the order of
//! docs/store.md: data is synced, then the records that name it, and only then does the data get its name.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use foldhash::HashMap;

use super::entry::{Piece, Place, TextRef};
use super::fingerprint::Fingerprint;
use super::home::{CHECKPOINT, Home, LOG, TEXTS};
use super::log::{Change, FORMAT, Record, RecordReader, RecordRef, SightingRecord, State, checkpoint, replay};
use super::out_folder::OutFolder;
use super::pieces::{Condition, NewFile, is_cut_from};
use crate::base::codec::sha256;
use crate::base::diag::{Error, Result};
use crate::base::files::readers::Readers;
use crate::base::files::staged::{self, cannot_write};
use crate::base::files::sync;
use crate::base::json_lines::write_line;

pub(super) struct Store {
    pub(super) folder: Arc<OutFolder>,
    /// With the records of the batch in hand, which `records` cannot read yet.
    pub(super) state: State,
    pub(super) records: RecordReader,
    pub(super) thread_count: usize,
    /// When the archive was last written to. Nobody has edited a file that is no newer.
    pub(super) last_written: SystemTime,
    /// The copies that this command has made of what is not ours.
    pub(super) set_aside: Vec<PathBuf>,
    /// The lines of the log that could not be read.
    pub(super) damaged_lines: usize,
    /// How much of the log the checkpoint stands for.
    covered: u64,
    log: Appender,
    texts: Appender,
    batch: Batch,
    has_written: bool,
}

/// What the next commit makes durable.
#[derive(Default)]
struct Batch {
    /// Staged files, each with what it is to be.
    pieces: Vec<(PathBuf, Piece)>,
    /// Files that no record names any more.
    obsolete: Vec<String>,
    bytes: u64,
}

/// A file that only grows.
struct Appender {
    path: PathBuf,
    /// Of what has been written and counts. A torn tail may follow.
    len: u64,
    pending: Vec<u8>,
}

impl Appender {
    fn end(&self) -> u64 {
        self.len + self.pending.len() as u64
    }

    fn write_and_sync(&mut self, folder: &OutFolder) -> Result<()> {
        if !self.pending.is_empty() {
            write_at(folder, &self.path, self.len, &self.pending[..])
                .and_then(|file| file.sync_data())
                .map_err(cannot_write(&self.path))?;
            self.len += self.pending.len() as u64;
            // Fresh memory for each batch would cost more than filling it.
            self.pending.clear();
        }
        Ok(())
    }
}

/// Makes `content` the end of the file, from `start` on.
pub(super) fn write_at(folder: &OutFolder, path: &Path, start: u64, mut content: impl io::Read) -> io::Result<File> {
    let is_new = !staged::exists(path);
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    if is_new {
        folder.permit(path)?;
        sync::names_in(staged::folder_of(path));
    }
    file.set_len(start)?;
    file.seek(SeekFrom::Start(start))?;
    // The power may go in the middle of a write.
    if let Err(cut) = step() {
        io::copy(&mut content.take(40), &mut file)?;
        return Err(cut);
    }
    io::copy(&mut content, &mut file).and_then(|_| file.flush()).map(|()| file)
}

impl Store {
    /// Also finishes what a run that was cut had begun.
    pub(super) fn open(home: &Home, readers: Readers, thread_count: usize) -> Result<Self> {
        let folder = Arc::new(OutFolder::open(home, readers)?);
        let appender = |name: &str| Appender { path: home.store.join(name), len: 0, pending: Vec::new() };
        let mut store = Self {
            folder,
            state: State::default(),
            records: RecordReader::new(&home.store),
            thread_count,
            last_written: fs::metadata(home.store.join(LOG))
                .and_then(|log| log.modified())
                .unwrap_or(SystemTime::UNIX_EPOCH),
            set_aside: Vec::new(),
            damaged_lines: 0,
            covered: 0,
            log: appender(LOG),
            texts: appender(TEXTS),
            batch: Batch::default(),
            has_written: false,
        };
        store.load()?;
        Ok(store)
    }

    pub(super) fn home(&self) -> &Home {
        &self.folder.home
    }

    /// Reads the log, and gives their names to the staged files that it names.
    pub(super) fn load(&mut self) -> Result<()> {
        self.state = State::default();
        let replayed = replay(&self.home().store, self.thread_count)?;
        self.covered = replayed.covered;
        (self.state, self.log.len, self.damaged_lines) = (replayed.state, replayed.len, replayed.damaged_lines);
        self.records = RecordReader::new(&self.folder.home.store);
        self.roll_forward()?;
        self.texts.len = fs::metadata(&self.texts.path).map_or(0, |texts| texts.len());
        Ok(())
    }

    /// A staged file is known by its digest, which also shows that it is whole.
    fn roll_forward(&mut self) -> Result<()> {
        let (folder, root) = (self.folder.clone(), self.home().root.clone());
        let leftovers = Vec::from_iter(
            fs::read_dir(&folder.staging).map_err(cannot_write(&folder.staging))?.flatten().map(|file| file.path()),
        );
        let staged: HashMap<String, &PathBuf> =
            leftovers.iter().filter_map(|path| Some((sha256::of_file(path).ok()?.0, path))).collect();
        let mut due =
            Vec::from_iter(self.state.rewritten.iter().filter(|piece| staged.contains_key(&piece.sha256)).cloned());
        for piece in due.drain(..) {
            folder.publish(
                NewFile::copy_of(File::open(staged[&piece.sha256])?, &folder.staging)?.staged.path(),
                &root.join(&piece.path),
            )?;
            sync::files(&[&root.join(&piece.path)])?;
        }
        for at in
            Vec::from_iter(self.state.outputs.iter().take_while(|_| !staged.is_empty()).map(|output| output.record))
        {
            let record = self.records.output(at)?;
            for piece in record
                .output
                .pieces()
                .filter(|piece| staged.contains_key(&piece.sha256) && piece.condition(&root) != Condition::Whole)
            {
                let was_to_go = || {
                    sha256::of_file(&root.join(&piece.path)).map_or(true, |(found, _)| record.replaces.contains(&found))
                };
                due.extend((piece.start.is_some() || was_to_go()).then(|| piece.clone()));
            }
        }
        due.sort_by_key(|piece| piece.start);
        for piece in due {
            if piece.start.is_none_or(|start| is_torn_at(&root.join(&piece.path), start, staged[&piece.sha256])) {
                self.put(NewFile::copy_of(File::open(staged[&piece.sha256])?, &folder.staging)?, piece);
                self.commit()?;
            }
        }
        leftovers.iter().for_each(|path| staged::remove(path));
        folder.has_pending_files.store(false, Relaxed);
        Ok(())
    }

    pub(super) fn append(&mut self, record: Record) -> Result<()> {
        if self.log.end() == 0 && !matches!(record, Record::Format(_)) {
            self.append(Record::Format(FORMAT))?;
        }
        let (start, from) = (self.log.end(), self.log.pending.len());
        write_line(&mut self.log.pending, &record)?;
        let change = Change::new(record, start, &self.log.pending[from..]);
        change.and_then(|change| self.state.apply(change)).ok_or_else(|| {
            self.log.pending.truncate(from);
            Error::invalid("archive", "an entry names a path outside it")
        })
    }

    /// Gives `sighting` a key that follows from its content and its place, and returns that.
    pub(super) fn add_sighting(&mut self, sighting: SightingRecord) -> Result<u64> {
        let Place { source, number, member, .. } = &sighting.place;
        let mut key =
            Fingerprint::of([sighting.digest.as_ref(), format!("{source}\0{number:?}\0{member:?}").as_bytes()])
                .first_half()
                >> 11;
        while self.state.sighting_with(key).is_some() {
            key += 1;
        }
        self.append(Record::Sighting(SightingRecord { key, ..sighting })).map(|()| key)
    }

    /// Whether `records` can read it.
    pub(super) fn is_committed(&self, record: RecordRef) -> bool {
        record.start < self.log.len
    }

    pub(super) fn add_text(&mut self, text: &str) -> TextRef {
        let text = &text.as_bytes()[..text.floor_char_boundary(u32::MAX as usize)];
        let start = self.texts.end();
        self.texts.pending.extend_from_slice(text);
        TextRef { start, len: text.len() as u32, crc32: crc32fast::hash(text) }
    }

    /// Makes `file` the `piece` that a record of this batch names.
    pub(super) fn put(&mut self, file: NewFile, piece: Piece) {
        self.batch.bytes += file.size;
        self.batch.pieces.push((file.staged.keep(), piece));
    }

    /// Removes a file once the records of this batch are durable.
    pub(super) fn discard(&mut self, path: String) {
        self.batch.obsolete.push(path);
    }

    pub(super) fn has_batch(&self) -> bool {
        !self.log.pending.is_empty() || !self.texts.pending.is_empty() || !self.batch.pieces.is_empty()
    }

    /// Work goes on while a batch is synced, but for the last one, which is therefore kept small.
    pub(super) fn is_batch_full(&self) -> bool {
        self.batch.bytes > 20 << 20 || self.log.pending.len() + self.texts.pending.len() > 12 << 20
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        if !self.has_batch() {
            return Ok(());
        }
        let (folder, Batch { pieces, obsolete, .. }) = (&*self.folder, std::mem::take(&mut self.batch));
        let was_pending = folder.has_pending_files.swap(true, Relaxed);
        self.has_written = true;
        self.texts.write_and_sync(folder)?;
        sync::files(&Vec::from_iter(pieces.iter().map(|(staged, _)| &**staged)))
            .map_err(cannot_write(&folder.home.out))?;
        sync::names_in(&folder.staging);
        self.log.write_and_sync(folder)?;
        let (mut containers, mut ready) = (Vec::new(), None::<PathBuf>);
        for (staged, piece) in &pieces {
            let target = folder.home.root.join(&piece.path);
            step()?;
            let Some(start) = piece.start else {
                // The files of a batch mostly follow each other into one folder.
                if ready.as_deref() != target.parent() {
                    folder.make_inside(ready.insert(staged::folder_of(&target).into()))?;
                }
                folder.rename(staged, &target)?;
                continue;
            };
            if containers.last() != Some(&target) {
                folder.make_inside(staged::folder_of(&target)).and_then(|()| folder.refuse_links(&target))?;
            }
            File::open(staged)
                .and_then(|content| write_at(folder, &target, start, content))
                .map_err(cannot_write(&target))?;
            containers.extend((containers.last() != Some(&target)).then_some(target));
        }
        sync::files(&Vec::from_iter(containers.iter().map(|path| &**path))).map_err(cannot_write(&folder.home.out))?;
        pieces.iter().filter(|(_, piece)| piece.start.is_some()).for_each(|(staged, _)| _ = fs::remove_file(staged));
        obsolete.iter().try_for_each(|path| folder.remove(&folder.home.root.join(path)))?;
        folder.has_pending_files.store(was_pending, Relaxed);
        Ok(())
    }

    /// Puts another log in the place of this one. That is the moment at which the `rewritten` files that it names count.
    pub(super) fn replace_log(&mut self, log: NewFile, rewritten: Vec<(NewFile, Piece)>) -> Result<()> {
        let (folder, log) = (self.folder.clone(), log.staged.keep());
        let rewritten = Vec::from_iter(rewritten.into_iter().map(|(file, piece)| (file.staged.keep(), piece)));
        self.has_written = true;
        folder.has_pending_files.store(true, Relaxed);
        sync::files(&Vec::from_iter(rewritten.iter().map(|(staged, _)| &**staged).chain([&*log])))
            .map_err(cannot_write(&folder.home.out))?;
        sync::names_in(&folder.staging);
        self.records = RecordReader::new(&folder.home.store);
        // It has the names of what the new log may be without.
        staged::remove(&folder.home.store.join(CHECKPOINT));
        step()?;
        folder.publish(&log, &self.log.path)?;
        sync::names_in(&folder.home.store);
        for (staged, piece) in &rewritten {
            step()?;
            folder.publish(staged, &folder.home.root.join(&piece.path))?;
        }
        self.load()
    }

    pub(super) fn has_torn_tail(&self) -> bool {
        fs::metadata(&self.log.path).is_ok_and(|log| log.len() > self.log.len)
    }

    /// An archive with no message has a log too.
    pub(super) fn mark_as_archive(&mut self) -> Result<()> {
        if self.log.end() == 0 { self.append(Record::Format(FORMAT)) } else { Ok(()) }
    }

    /// Forgets all but the removals, for an archive that was one file and that the user has deleted.
    pub(super) fn start_afresh(&mut self) -> Result<()> {
        if self.state.removed.is_empty() {
            return self.forget_all();
        }
        let records = [Record::Format(FORMAT), Record::Removal(self.state.removed.iter().copied().collect())];
        let write = |out: &mut dyn Write| Ok(records.iter().try_for_each(|record| write_line(&mut *out, record))?);
        let (log, ()) = NewFile::write(&self.folder.staging, write)?;
        staged::remove(&self.texts.path);
        self.replace_log(log, Vec::new())
    }

    pub(super) fn forget_all(&mut self) -> Result<()> {
        [LOG, TEXTS, CHECKPOINT].iter().for_each(|name| staged::remove(&self.home().store.join(name)));
        self.load()
    }

    /// Commits, and gives up the state to those who only read it.
    pub(super) fn take_final_state(&mut self) -> Result<impl Deref<Target = State> + Sync + use<>> {
        self.commit()?;
        (self.log.pending, self.texts.pending) = Default::default();
        let store = &self.folder.home.store;
        if checkpoint::is_due(self.covered, self.log.len) {
            self.folder
                .write(&store.join(CHECKPOINT), |out| checkpoint::write(store, &self.state, self.log.len, out))?;
        }
        Ok(std::mem::take(&mut self.state).into_final())
    }

    /// Notes that all files are as we left them until now.
    pub(super) fn close(self) {
        if self.has_written {
            let _ =
                File::options().write(true).open(&self.log.path).and_then(|log| log.set_modified(SystemTime::now()));
        }
    }
}

/// Whether a file ends in the middle of `piece`, which was being added at `start`.
fn is_torn_at(path: &Path, start: u64, piece: &Path) -> bool {
    let is_cut = |mut file: File| {
        file.seek(SeekFrom::Start(start))?;
        Ok(file.metadata()?.len() >= start && is_cut_from(file, File::open(piece)?)?)
    };
    File::open(path).and_then(is_cut).unwrap_or(start == 0)
}

#[cfg(test)]
thread_local! {
    /// How many more steps a test lets this thread take.
    pub(super) static STEPS_LEFT: std::cell::Cell<usize> = const { std::cell::Cell::new(usize::MAX) };
}

/// A point at which the power may go. Tests cut a run at each.
pub(super) fn step() -> io::Result<()> {
    #[cfg(test)]
    STEPS_LEFT.set(STEPS_LEFT.get().checked_sub(1).ok_or_else(|| io::Error::other("the power has gone"))?);
    Ok(())
}
