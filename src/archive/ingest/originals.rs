//! An archive as an input: the originals that it keeps, each with the place that its message once had.

use std::io::Read;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::found::{Content, Found, Location};
use crate::archive::entry::{Entry, Piece, Place, source_name};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::{Home, INDEX, INDEX_FILES, INVENTORY, MANIFEST, SKIPPED};
use crate::archive::log::{Line, RecordReader, RecordRef, State};
use crate::archive::snapshot::Snapshot;
use crate::base::codec::sha256;
use crate::base::diag::{Error, Result};
use crate::source::RawMessage;
use crate::source::mbox::Mbox;
use crate::source::naming::cannot_read;
use crate::source::walk::Listing;
use crate::write::formats::Format;

pub(super) struct Originals {
    root: PathBuf,
    records: RecordReader,
    /// For each sighting that has one: the records of its message, of itself and of the output.
    kept: std::vec::IntoIter<[RecordRef; 3]>,
    /// How many have none.
    lacking: usize,
    are_own: bool,
}

/// The inputs that are archives themselves. Their own files are taken out of `listing`, but for an mbox that someone has changed.
pub(super) fn open_archives(inputs: &[PathBuf], listing: &mut Listing) -> Result<Vec<Snapshot>> {
    let homes =
        inputs.iter().filter(|input| input.is_dir()).map(|input| Home::at(&input.components().collect::<PathBuf>()));
    let archives = homes.filter(Home::has_log).map(|home| Snapshot::open(&home)).collect::<Result<Vec<_>>>()?;
    for Snapshot { home, state, .. } in &archives {
        let (mut records, mut own) = (
            RecordReader::new(&home.store),
            HashSet::from_iter([INDEX, INVENTORY, MANIFEST, SKIPPED].map(|name| home.path_of(name))),
        );
        let changed = changed_mailboxes(home, state);
        for output in state.outputs.iter().filter(|output| !changed.contains(&*output.path)) {
            own.extend(records.output(output.record)?.output.pieces().map(|piece| home.root.join(&piece.path)));
        }
        listing.files.retain(|file| {
            !own.contains(&file.path)
                && !file.path.starts_with(&home.store)
                && !file.path.starts_with(home.path_of(INDEX_FILES))
        });
    }
    Ok(archives)
}

/// The mbox files that are longer or shorter than we left them, and the files of a Maildir that have another name. They are read
/// as any other input is.
fn changed_mailboxes<'s>(home: &Home, state: &'s State) -> HashSet<&'s str> {
    let mut lens = HashMap::<&str, u64>::default();
    for output in state.outputs.iter().filter(|output| matches!(output.format, Some(Format::Mbox | Format::Maildir))) {
        let len = lens.entry(&output.path).or_default();
        *len = output.span().map_or(output.size, |span| span.end).max(*len);
    }
    let has_len = |path: &str, len: u64| home.root.join(path).metadata().is_ok_and(|found| found.len() == len);
    lens.into_iter().filter(|(path, len)| !has_len(path, *len)).map(|(path, _)| path).collect()
}

impl Originals {
    /// Without the messages whose digests are `needless`.
    pub(super) fn new(home: &Home, state: &State, needless: &HashSet<Fingerprint>) -> Self {
        let (changed, mut lines) = (changed_mailboxes(home, state), state.lines());
        lines.retain(|line| line.message().is_some_and(|message| !needless.contains(&message.digest)));
        let (mut kept, mut lacking) = (Vec::new(), 0);
        for same in lines.chunk_by(|one, other| one.key() == other.key()).filter(|same| same[0].output().is_some()) {
            let is_elsewhere = |line: &Line<'_>| line.output().is_some_and(|output| changed.contains(&*output.path));
            let is_copy = |format: Option<Format>| format.is_some_and(Format::copies);
            let found = same
                .iter()
                .filter(|line| !is_elsewhere(line))
                .find(|line| line.output().is_some_and(|output| output.has_original || is_copy(output.format)));
            kept.extend(found.map(|line| line.records()));
            lacking += usize::from(found.is_none() && !same.iter().any(is_elsewhere));
        }
        Self {
            root: home.root.clone(),
            records: RecordReader::new(&home.store),
            kept: kept.into_iter(),
            lacking,
            are_own: false,
        }
    }

    /// Those of the archive that the run writes to.
    pub(super) fn own(home: &Home, state: &State) -> Self {
        Self { are_own: true, ..Self::new(home, state, &HashSet::default()) }
    }

    fn read(&mut self, [message, sighting, output]: [RecordRef; 3]) -> Result<Found> {
        let (about, sighting, record) =
            (self.records.message(message)?.about, self.records.sighting(sighting)?, self.records.output(output)?);
        let entry = Entry { recipe: record.recipe, output: Some(record.output.clone()), ..Entry::default() };
        let own_name = entry
            .output_name()
            .filter(|_| record.output.main.start.is_none())
            .and_then(|name| Path::new(name).file_stem());
        let piece = record.output.original.as_ref().unwrap_or(&record.output.main);
        let content = original(piece, &self.root, &sighting.place).map_or_else(Content::Unreadable, Content::Read);
        let location = Location {
            within: sighting.within,
            is_input: sighting.is_input,
            is_own_original: self.are_own,
            path: self.root.join(&piece.path),
            folders: sighting.place.folder.split_terminator('/').map(String::from).collect(),
            stem: own_name.map_or_else(
                || format!("{:06}", sighting.place.number.unwrap_or(1)),
                |name| name.to_string_lossy().into(),
            ),
            arrival: about.date.filter(|_| about.date_is_arrival).and_then(|date| date.parse().ok()),
            place: sighting.place,
            about: None,
        };
        Ok(Found { location, content, len: piece.size as usize })
    }

    fn failure(&self, error: Error) -> Found {
        let place = Place { source: source_name(&self.root), ..Place::default() };
        Found { location: Location { place, ..Location::default() }, content: Content::Unreadable(error), len: 0 }
    }
}

/// The message in `piece`, which was found at `place`.
pub(super) fn original(piece: &Piece, root: &Path, place: &Place) -> Result<RawMessage> {
    let (path, mut octets) = (root.join(&piece.path), Vec::new());
    piece.open(root).and_then(|mut content| content.read_to_end(&mut octets)).map_err(cannot_read(&path))?;
    if sha256::of(&[&octets]) != piece.sha256 {
        return Err(cannot_read(&path)(std::io::Error::other("it has been changed since we wrote it")));
    }
    if piece.start.is_some() {
        octets = Mbox::new(&octets[..])
            .next()
            .transpose()
            .map_err(cannot_read(&path))?
            .map(|entry| entry.bytes)
            .unwrap_or_default();
        // An mbox ends each message in a line end.
        if octets.pop_if(|last| *last == b'\n').is_some() && place.sha256 != Some(sha256::of(&[&octets])) {
            octets.push(b'\n');
        }
    }
    Ok(RawMessage::read(octets))
}

impl Iterator for Originals {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        match (self.kept.next(), self.lacking) {
            (Some(records), _) => Some(self.read(records).unwrap_or_else(|error| self.failure(error))),
            (None, 0) => None,
            (None, count) => {
                self.lacking = 0;
                let reason = format!(
                    "{} keeps no original of {count} of its messages; convert those from their sources",
                    self.root.display()
                );
                Some(self.failure(Error::invalid("input", reason)))
            }
        }
    }
}
