//! Searches an archive by its index, without reading its log but for the hits.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::catalog::Catalog;
use super::cuts::name_for;
use super::files::{each_text_in_piece, read_piece};
use super::table;
use crate::archive::entry::Entry;
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::{Home, INDEX_FILES, LOG};
use crate::archive::log::{RecordReader, RecordRef};
use crate::archive::out_folder::OutFolder;
use crate::archive::query::{Leaf, Node, Step};
use crate::archive::views::relations::Relations;
use crate::base::diag::Result;
use crate::base::threads;
use crate::source::naming::cannot_read;

/// In the store. After a seal it has, for each message, where its original's records are, and its conversation.
const PLACES: &str = "places";
const SEAL_LEN: usize = 16;
const PLACE_LEN: usize = 3 * RecordRef::LEN + 8;

/// Ties the file to one catalog, and to the log as it ends now.
fn seal(store: &Path, version: &str) -> io::Result<String> {
    let (mut log, mut end) = (File::open(store.join(LOG))?, Vec::new());
    let len = log.metadata()?.len();
    log.seek(SeekFrom::Start(len.saturating_sub(4096)))?;
    log.read_to_end(&mut end).map(|_| name_for((version, len, end)))
}

fn open_places(store: &Path, version: &str, count: usize) -> Option<File> {
    let (mut file, mut found) = (File::open(store.join(PLACES)).ok()?, [0; SEAL_LEN]);
    file.read_exact(&mut found).ok()?;
    let is_whole = file.metadata().ok()?.len() == (SEAL_LEN + count * PLACE_LEN) as u64;
    (is_whole && found == seal(store, version).ok()?.as_bytes()).then_some(file)
}

pub(super) fn write_places(folder: &OutFolder, relations: &Relations<'_>, version: &str) -> Result<()> {
    let store = &folder.home.store;
    if open_places(store, version, relations.message_count()).is_some() {
        return Ok(());
    }
    folder.write(&store.join(PLACES), |out| {
        out.write_all(seal(store, version)?.as_bytes())?;
        (0..relations.message_count()).map(|number| relations.place_of_original(number)).try_for_each(|place| {
            out.write_all(relations.lines[place].records().map(RecordRef::octets).as_flattened())?;
            out.write_all(&relations.first_of_conversation(place).first_half().to_le_bytes())
        })
    })
}

/// The hits of one search.
pub(in crate::archive) struct Lookup {
    /// The oldest first.
    pub(in crate::archive) numbers: Vec<usize>,
    places: File,
    records: RecordReader,
    home: Home,
}

impl Lookup {
    /// `None` if the archive has no index, or one that is damaged or older than its log.
    pub(in crate::archive) fn new(home: &Home, query: &Node, thread_count: usize) -> Option<Self> {
        let root = home.root.join(INDEX_FILES);
        let catalog: Catalog = read_piece(&root, Catalog::NAME).ok().filter(|_| home.single.is_none())?;
        let total =
            catalog.segments.iter().try_fold(0_u32, |sum, segment| sum.checked_add(segment.count.try_into().ok()?))?;
        let places = open_places(&home.store, &catalog.version, total as usize)?;
        let marks = threads::one_by_one(thread_count, &catalog.segments, |segment| {
            let find = |step: &Step, leaf: &Leaf| {
                table::find(&segment.firsts, step, leaf.fields, |place, visit| {
                    each_text_in_piece(&root, &segment.piece("terms", place), step.common_start(), visit)
                })
            };
            let mut of_leaf = |leaf: &Leaf| leaf.marks(segment.count, |step| find(&leaf.steps[step], leaf));
            Ok(query.marks(segment.count, &mut of_leaf)?)
        });
        let numbers = (0..).zip(marks.ok()?.concat()).filter_map(|(number, fits)| fits.then_some(number)).collect();
        Some(Self { numbers, places, records: RecordReader::new(&home.store), home: home.clone() })
    }

    /// That of the message's original.
    pub(in crate::archive) fn entry(&mut self, number: usize) -> Result<Entry> {
        let (mut records, mut conversation) = ([[0; RecordRef::LEN]; 3], [0; 8]);
        self.places
            .seek(SeekFrom::Start((SEAL_LEN + number * PLACE_LEN) as u64))
            .and_then(|_| self.places.read_exact(records.as_flattened_mut()))
            .and_then(|()| self.places.read_exact(&mut conversation))
            .map_err(|cause| cannot_read(&self.home.store.join(PLACES))(cause))?;
        let entry = self.records.entry_at(records.map(RecordRef::from_octets))?;
        let conversation = entry.error.is_none().then(|| Fingerprint::in_cell(u64::from_le_bytes(conversation), 'c'));
        Ok(Entry { conversation, ..entry })
    }
}
