//! The manifest and the inventory. A line whose records have not changed is copied from the last run's file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::inventory;
use super::manifest::ManifestLine;
use super::relations::Relations;
use crate::archive::destination;
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::{Home, INVENTORY, MANIFEST};
use crate::archive::log::RecordReader;
use crate::archive::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::files::staged::{Staged, cannot_write};
use crate::base::json_lines::write_line;

/// In the store. It has the size and time of both files, and then for each line its stamp and its two lengths.
const SEAL: &str = "listings";
const NAMES: [&str; 2] = [MANIFEST, INVENTORY];
const MARK_LEN: usize = 16;

/// What tells a file from any later version of it.
fn mark(path: &Path) -> [u8; MARK_LEN] {
    let found = fs::metadata(path).ok();
    let since = found.as_ref().and_then(|found| found.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok());
    (u128::from(found.map_or(0, |found| found.len())) << 64 | u128::from(since.unwrap_or_default().as_nanos() as u64))
        .to_le_bytes()
}

/// A WARC file holds its manifest itself.
fn paths(home: &Home) -> [Option<PathBuf>; 2] {
    NAMES.map(|name| (name != MANIFEST || !destination::is_one_warc(home)).then(|| home.path_of(name)))
}

/// Whether the manifest is as the log's last command left it.
pub(in crate::archive) fn is_manifest_ours(home: &Home) -> bool {
    let mut noted = [0; MARK_LEN];
    let is_sealed = File::open(home.store.join(SEAL)).and_then(|mut seal| seal.read_exact(&mut noted)).is_ok();
    is_sealed && home.has_log() && (destination::is_one_warc(home) || noted == mark(&home.path_of(MANIFEST)))
}

/// Those of the two that do not say what the log says.
pub(in crate::archive) fn stale_listings(home: &Home, relations: &Relations<'_>) -> Result<Vec<PathBuf>> {
    let (mut records, mut digests) = (RecordReader::new(&home.store), [blake3::Hasher::new(), blake3::Hasher::new()]);
    digests[1].update(inventory::HEADER.as_bytes());
    for place in 0..relations.lines.len() {
        digests
            .iter_mut()
            .zip(lines_of(relations, place, &mut records)?)
            .for_each(|(digest, line)| _ = digest.update(&line));
    }
    let differs = |path: &Path, wanted: &blake3::Hasher| {
        let mut found = blake3::Hasher::new();
        File::open(path).and_then(|mut file| io::copy(&mut file, &mut found)).is_err()
            || found.finalize() != wanted.finalize()
    };
    Ok(paths(home)
        .into_iter()
        .zip(digests)
        .filter_map(|(path, digest)| path.filter(|path| differs(path, &digest)))
        .collect())
}

fn lines_of(relations: &Relations<'_>, place: usize, records: &mut RecordReader) -> Result<[Vec<u8>; 2]> {
    let (entry, mut text) = (relations.entry(place, records)?, Vec::with_capacity(1024));
    let line = ManifestLine::new(&entry);
    write_line(&mut text, &line)?;
    Ok([text, inventory::row(&entry, &line).into_bytes()])
}

/// What the seal has for each line.
#[derive(Clone, Copy)]
struct SealedLine {
    stamp: u64,
    /// In the manifest and in the inventory.
    lens: [u32; 2],
}

impl SealedLine {
    fn from_octets(octets: &[u8; 16]) -> Self {
        let all = u128::from_le_bytes(*octets);
        Self { stamp: (all >> 64) as u64, lens: [(all >> 32) as u32, all as u32] }
    }

    fn octets(self) -> [u8; 16] {
        (u128::from(self.stamp) << 64 | u128::from(self.lens[0]) << 32 | u128::from(self.lens[1])).to_le_bytes()
    }
}

/// The lines of the last run's files, if nobody has touched those.
fn earlier_lines(home: &Home) -> Option<Vec<SealedLine>> {
    let marks = paths(home).map(|path| path.as_deref().map(mark).unwrap_or_default());
    let seal = fs::read(home.store.join(SEAL)).ok()?;
    Some(seal.strip_prefix(&marks.concat()[..])?.as_chunks().0.iter().map(SealedLine::from_octets).collect())
}

/// One of the two files while it is written.
struct Listing {
    staged: Staged,
    out: BufWriter<File>,
    earlier: Option<File>,
    /// Where each line of that begins, and the last ends.
    starts: Vec<u64>,
}

impl Listing {
    fn new(folder: &OutFolder, path: Option<&Path>, header: &str, lens: impl Iterator<Item = u32>) -> io::Result<Self> {
        let (staged, file) = Staged::file(&folder.staging)?;
        let (mut out, mut starts) = (BufWriter::with_capacity(256 << 10, file), vec![header.len() as u64]);
        lens.for_each(|len| starts.push(starts[starts.len() - 1] + u64::from(len)));
        let earlier = path.filter(|_| starts.len() > 1).map(File::open).transpose()?;
        out.write_all(header.as_bytes()).map(|()| Self { staged, out, earlier, starts })
    }

    /// The system copies from file to file without showing us the bytes.
    fn copy_earlier(&mut self, lines: &Range<usize>) -> io::Result<()> {
        let Some(mut earlier) = self.earlier.as_ref().filter(|_| !lines.is_empty()) else { return Ok(()) };
        earlier.seek(SeekFrom::Start(self.starts[lines.start]))?;
        io::copy(&mut earlier.take(self.starts[lines.end] - self.starts[lines.start]), &mut self.out).map(drop)
    }

    fn finish(self) -> io::Result<Staged> {
        self.out.into_inner().map(|_| self.staged).map_err(io::IntoInnerError::into_error)
    }
}

pub(super) fn write(folder: &OutFolder, relations: &Relations<'_>) -> Result<()> {
    let home = &folder.home;
    let stamps = Vec::from_iter((0..relations.lines.len()).map(|place| stamp(relations, place)));
    let earlier = match earlier_lines(home) {
        Some(earlier) if earlier.iter().map(|line| line.stamp).eq(stamps.iter().copied()) => return Ok(()),
        other => other.unwrap_or_default(),
    };
    let mut by_stamp = Vec::from_iter(0..earlier.len() as u32);
    by_stamp.sort_unstable_by_key(|&line| earlier[line as usize].stamp);
    let failed = |cause: io::Error| cannot_write(&home.out)(cause);
    let open = |file: usize, header: &str| {
        Listing::new(folder, paths(home)[file].as_deref(), header, earlier.iter().map(|line| line.lens[file]))
    };
    let mut listings = [open(0, "").map_err(failed)?, open(1, inventory::HEADER).map_err(failed)?];
    let (mut sealed, mut records) = (Vec::with_capacity(stamps.len()), RecordReader::new(&home.store));
    // The earlier lines that are still to be copied.
    let mut run = 0..0;
    for (place, &stamp) in stamps.iter().enumerate() {
        if earlier.get(run.end).is_none_or(|next| next.stamp != stamp) {
            listings.iter_mut().try_for_each(|listing| listing.copy_earlier(&run)).map_err(failed)?;
            let Ok(found) = by_stamp.binary_search_by_key(&stamp, |&line| earlier[line as usize].stamp) else {
                let lines = lines_of(relations, place, &mut records)?;
                listings.iter_mut().zip(&lines).try_for_each(|(to, line)| to.out.write_all(line)).map_err(failed)?;
                sealed.push(SealedLine { stamp, lens: lines.map(|line| line.len() as u32) }.octets());
                run.start = run.end;
                continue;
            };
            run = by_stamp[found] as usize..by_stamp[found] as usize;
        }
        sealed.push(earlier[run.end].octets());
        run.end += 1;
    }
    let mut marks = Vec::new();
    for (mut listing, path) in listings.into_iter().zip(paths(home)) {
        let staged = listing.copy_earlier(&run).and_then(|()| listing.finish()).map_err(failed)?;
        path.iter().try_for_each(|path| folder.publish(staged.path(), path))?;
        marks.extend(path.as_deref().map(mark).unwrap_or_default());
    }
    folder
        .write(&home.store.join(SEAL), |out| out.write_all(&marks).and_then(|()| out.write_all(sealed.as_flattened())))
}

/// A digest of all that a line is made from.
fn stamp(relations: &Relations<'_>, place: usize) -> u64 {
    let (line, mut facts) = (relations.lines[place], Vec::with_capacity(128));
    facts.extend(line.records().iter().flat_map(|record| [record.len, record.crc32]).flat_map(u32::to_le_bytes));
    facts.extend(line.key().to_le_bytes().iter().chain(relations.first_of_conversation(place).as_ref()));
    facts.extend(relations.duplicate_of(place).unwrap_or_default().bytes().chain(env!("CARGO_PKG_VERSION").bytes()));
    facts.push(inventory::HEADER.len() as u8);
    Fingerprint::of([facts]).first_half()
}
