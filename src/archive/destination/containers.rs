//! Messages one after the other, in an mbox for each folder, one mbox for all, one WARC file or one file of JSON lines.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::names::Names;
use super::put::{Destination, Put, Wish};
use super::{shifted, wacz, warc_reader};
use crate::archive::compact;
use crate::archive::entry::{Output, Piece, UNKNOWN};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::log::{RecordRef, State};
use crate::archive::out_folder::OutFolder;
use crate::archive::pieces::{Condition, NewFile, Product};
use crate::archive::store::{Store, write_at};
use crate::base::diag::Result;
use crate::base::files::guard::InputGuard;
use crate::base::files::staged::{self, cannot_write, in_the_way};
use crate::base::files::sync;
use crate::message::mime::Date;
use crate::write::warc::WarcWriter;

pub(super) struct Containers {
    /// A WARC file ends in the manifest, which goes when a message is added.
    has_trailer: bool,
    /// Where the last message of each file ends.
    ends: BTreeMap<String, u64>,
    is_trailer_off: bool,
    names: Names,
}

/// A message of a file, by the log.
struct Held {
    span: Range<u64>,
    record: RecordRef,
    digest: Fingerprint,
}

/// For each file, its messages in order.
fn spans(state: &State) -> BTreeMap<String, Vec<Held>> {
    let mut spans: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for output in state.outputs.iter().filter(|output| output.start.is_some()) {
        if !spans.contains_key(&*output.path) {
            spans.insert(output.path.to_string(), Vec::new());
        }
        let (record, digest) = (output.record, state.message_of(state.sighting_of(output)).digest);
        let held = output.span().map(|span| Held { span, record, digest });
        spans.get_mut(&*output.path).into_iter().zip(held).for_each(|(own, held)| own.push(held));
    }
    spans.values_mut().for_each(|own| own.sort_by_key(|held| held.span.start));
    spans
}

impl Containers {
    pub(super) fn new(has_trailer: bool) -> Self {
        Self { has_trailer, ends: BTreeMap::new(), is_trailer_off: false, names: Names::default() }
    }

    fn note_ends(&mut self, state: &State) {
        let end = |path: &str, own: &[Held]| {
            let dead = state.dead_spans.get(path).into_iter().flatten().map(|span| span.end);
            dead.chain(own.last().map(|held| held.span.end))
                .max()
                .unwrap_or(warc_reader::start_of_records(Path::new(path)))
        };
        self.ends = spans(state).into_iter().map(|(path, own)| (path.clone(), end(&path, &own))).collect();
    }

    /// Whether nothing but what we wrote follows `end`.
    fn is_our_end(&self, path: &Path, end: u64, len: u64) -> bool {
        len == end || (self.has_trailer && len > end && warc_reader::is_trailer(path, end))
    }

    /// Whether it is our WARC file, with nothing left but what stands around the messages.
    fn has_lost_all_messages(&self, store: &Store, path: &Path) -> bool {
        let start = warc_reader::start_of_records(path);
        let is_bare = |found: fs::Metadata| found.is_file() && self.is_our_end(path, start, found.len().max(start));
        self.has_trailer
            && !store.state.runs.is_empty()
            && store.home().has_log()
            && fs::metadata(path).is_ok_and(is_bare)
    }

    /// Looks at a file that may have been changed, and marks what it is to lose.
    fn mend(&self, store: &mut Store, name: &str, own: &[Held], force: bool) -> Result<()> {
        let (root, end) = (store.home().root.clone(), self.ends[name]);
        let (path, len) = (root.join(name), fs::metadata(root.join(name)).map_or(0, |found| found.len()));
        let piece = |held: &Held| Ok((store.records.output(held.record)?.output.main, held.digest));
        let pieces = own.iter().map(piece).collect::<Result<Vec<_>>>()?;
        let whole = own.iter().zip(&pieces).filter(|(_, (piece, _))| piece.condition(&root) == Condition::Whole);
        let whole = Vec::from_iter(whole.map(|(held, _)| held.span.clone()));
        if whole.len() == own.len() && self.is_our_end(&path, end, len) {
            return Ok(());
        }
        let opening = shifted::opening(&path).filter(|_| len > 0);
        let found =
            opening.map(|opening| shifted::find(&path, opening, &pieces)).transpose().map_err(cannot_write(&path))?;
        // A power failure takes only the end.
        let is_cut = len < end
            && found.as_ref().is_none_or(|found| found.len() <= whole.len())
            && own.iter().filter(|held| held.span.end <= len).count() == whole.len()
            && is_front_of_a_message(&path, whole.last());
        if is_cut {
            let rest = own.get(whole.len()).map_or(len, |held| len.min(held.span.start))..UNKNOWN;
            store.state.dead_spans.entry(name.into()).or_default().push(rest);
            return Ok(());
        }
        if !force {
            return Err(in_the_way(format!(
                "{} has been changed since we wrote it; move it, or use force",
                path.display()
            )));
        }
        let kept = match found {
            Some(found) => {
                let lost = pieces.into_iter().map(|(piece, _)| Piece { start: Some(UNKNOWN), ..piece }).enumerate();
                let spans =
                    Vec::from_iter(found.iter().filter_map(|(_, piece)| piece.span()).map(|[start, end]| start..end));
                store.state.shifted.extend(lost.chain(found).map(|(place, piece)| (own[place].record.start, piece)));
                store.state.dead_spans.remove(name);
                spans
            }
            None => whole,
        };
        let dead = Vec::from_iter(compact::gaps(warc_reader::start_of_records(&path), kept.iter()));
        // Pieces of a WARC file would be no WARC file.
        set_aside(store, &path, if opening.is_some() { &dead } else { ALL })?;
        store.state.dead_spans.entry(name.into()).or_default().extend(dead);
        Ok(())
    }
}

/// Whether what follows the last `whole` message is less than a message. A mail program that deletes one leaves whole ones.
fn is_front_of_a_message(path: &Path, whole: Option<&Range<u64>>) -> bool {
    let Ok(mut file) = File::open(path) else { return true };
    file.seek(SeekFrom::Start(whole.map_or(0, |span| span.end))).is_ok()
        && match shifted::opening(path) {
            Some([]) => !std::io::BufReader::new(file).bytes().any(|octet| matches!(octet, Ok(b'\n'))),
            Some(_) => crate::source::mbox::Mbox::new(file).nth(1).is_none(),
            None => true,
        }
}

const ALL: &[Range<u64>] = std::slice::from_ref(&(0..UNKNOWN));

/// The names for what is set aside from a file, in the order in which they are given.
pub(in crate::archive) fn names_aside(path: &Path) -> impl Iterator<Item = PathBuf> {
    let ending = |number: usize| if number == 1 { "changed".into() } else { format!("changed-{number}") };
    (1..=100).map(move |number| path.with_added_extension(ending(number)))
}

/// Keeps a copy of the `spans` of a file, which may hold mail that is not ours.
fn set_aside(store: &mut Store, path: &Path, spans: &[Range<u64>]) -> Result<()> {
    let Some(aside) = names_aside(path).find(|name| !staged::exists(name)) else {
        return Err(staged::refuse_existing(path));
    };
    let file = File::open(path).map_err(cannot_write(path))?;
    let (copy, ()) =
        NewFile::write(&store.folder.staging, |out| Ok(compact::copy_spans(&file, spans.iter().cloned(), out)?))?;
    if copy.size == 0 {
        return Ok(());
    }
    sync::files(&[copy.staged.path()]).map_err(cannot_write(&aside))?;
    store.folder.publish(&copy.staged.keep(), &aside).map(|()| store.set_aside.push(aside))
}

impl Destination for Containers {
    fn recover(&mut self, store: &mut Store, guard: &InputGuard, force: bool) -> Result<()> {
        self.note_ends(&store.state);
        for (name, own) in spans(&store.state) {
            let path = store.home().root.join(&name);
            store.folder.refuse_links(&path)?;
            let found = fs::metadata(&path).ok();
            let has_other_end = !self.is_our_end(&path, self.ends[&name], found.as_ref().map_or(0, fs::Metadata::len));
            let is_touched = found.and_then(|found| found.modified().ok()).is_none_or(|time| time > store.last_written);
            if has_other_end || is_touched || force {
                guard.allow(&path, true)?;
                self.mend(store, &name, &own, force)?;
            }
        }
        compact::if_due(store)?;
        self.note_ends(&store.state);
        Ok(())
    }

    fn put(&mut self, store: &mut Store, wish: &Wish<'_>, Product { main, url, .. }: Product) -> Result<Put> {
        let root = store.home().root.clone();
        if let Some(earlier) = wish.earlier {
            match earlier.main.condition(&root) {
                Condition::Whole if earlier.main.sha256 == main.sha256 => {
                    return Ok(Put::Stored(earlier.clone(), Vec::new()));
                }
                Condition::Changed if !wish.replaces_edited => return Ok(Put::Edited(earlier.main.path.clone())),
                _ => {}
            }
        }
        let mut of_folder =
            || format!("{}.mbox", self.names.mirror(wish.folders).strip_suffix('/').unwrap_or("messages"));
        let name = wish
            .earlier
            .map(|earlier| earlier.main.path.clone())
            .or(store.home().single.clone())
            .unwrap_or_else(&mut of_folder);
        let path = root.join(&name);
        let is_ours = self.ends.contains_key(&name) || self.has_lost_all_messages(store, &path);
        wish.guard.allow(&path, is_ours)?;
        store.folder.refuse_links(&path)?;
        if !is_ours && fs::metadata(&path).is_ok_and(|found| found.len() > 0 || !found.is_file()) {
            if !wish.force {
                return Err(staged::refuse_existing(&path));
            }
            set_aside(store, &path, ALL)?;
            store.folder.remove(&path)?;
        }
        let end = self.ends.entry(name.clone()).or_insert(warc_reader::start_of_records(&path));
        if self.has_trailer && !std::mem::replace(&mut self.is_trailer_off, true) && staged::exists(&path) {
            write_at(&store.folder, &path, *end, &[][..])
                .and_then(|file| file.sync_data())
                .map_err(cannot_write(&path))?;
        }
        let piece = main.at(name, Some(*end));
        *end += piece.size;
        store.put(main, piece.clone());
        Ok(Put::Stored(Output { main: piece, url, ..Output::default() }, Vec::new()))
    }

    fn finish(&mut self, folder: &OutFolder, state: &State, manifest: &dyn Fn() -> Result<Vec<u8>>) -> Result<()> {
        let Some(name) = folder.home.single.as_ref().filter(|_| self.has_trailer) else { return Ok(()) };
        self.note_ends(state);
        let (path, start) = (&folder.home.out, warc_reader::start_of_records(&folder.home.out));
        let end = self.ends.get(name).copied().unwrap_or(start);
        let len = fs::metadata(path).map_or(0, |found| found.len()).max(start);
        if !self.is_our_end(path, end, len) {
            return Err(staged::refuse_existing(path));
        }
        let latest = state.messages.iter().filter_map(|message| message.clues.timestamp).max().unwrap_or(0);
        let mut writer =
            WarcWriter::new(Vec::new()).gzip(warc_reader::is_gzipped(path)).fallback_date(Date::from_timestamp(latest));
        writer.write_metadata("application/jsonl", &manifest()?)?;
        let (mut trailer, mut found) = (writer.into_inner(), Vec::new());
        let mut head = Vec::new();
        if warc_reader::is_wacz(path) {
            let wrapping = wacz::Wrapping::of(path, end, &trailer).map_err(cannot_write(path))?;
            head = if wrapping.is_in(path) { head } else { wrapping.head };
            trailer.extend(wrapping.tail);
        }
        let _ = File::open(path)
            .and_then(|mut file| file.seek(SeekFrom::Start(end)).and_then(|_| file.read_to_end(&mut found)));
        if found != trailer || !head.is_empty() {
            let mut file = write_at(folder, path, end, &trailer[..]).map_err(cannot_write(path))?;
            file.rewind()
                .and_then(|()| file.write_all(&head))
                .and_then(|()| file.sync_data())
                .map_err(cannot_write(path))?;
        }
        Ok(())
    }
}
