//! The manifest and the inventory. A line whose records have not changed is copied from the last run's file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use super::inventory;
use super::manifest::ManifestLine;
use super::relations::Relations;
use crate::archive::destination;
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::{Home, INVENTORY, MANIFEST};
use crate::archive::log::RecordReader;
use crate::archive::log::span_reader::SpanReader;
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
    let is_sealed =
        File::open(home.store.join(SEAL)).and_then(|mut seal| io::Read::read_exact(&mut seal, &mut noted)).is_ok();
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

/// The last run's files, if nobody has touched them, with the spans of each stamp's lines.
struct Earlier {
    files: [Option<SpanReader>; 2],
    lines: HashMap<u64, [(u64, u32); 2]>,
}

impl Earlier {
    fn open(home: &Home, seal: &[u8]) -> Option<Self> {
        let marks = paths(home).map(|path| path.as_deref().map(mark).unwrap_or_default());
        let (mut starts, rows) = ([0, inventory::HEADER.len() as u64], seal.strip_prefix(&marks.concat()[..])?);
        let mut lines = HashMap::default();
        for row in rows.as_chunks().0.iter().map(|row| u128::from_le_bytes(*row)) {
            let lens = [(row >> 32) as u32, row as u32];
            lines.insert((row >> 64) as u64, [(starts[0], lens[0]), (starts[1], lens[1])]);
            starts = [0, 1].map(|file| starts[file] + u64::from(lens[file]));
        }
        Some(Self { files: paths(home).map(|path| SpanReader::open(&path?).ok()), lines })
    }

    fn read(&mut self, stamp: u64) -> Option<[&[u8]; 2]> {
        let (spans, [manifest, inventory]) =
            (self.lines.get(&stamp)?.map(|(start, len)| start..start + u64::from(len)), &mut self.files);
        Some([
            manifest.as_mut().map_or(Ok(&[][..]), |file| file.read(&spans[0])).ok()?,
            inventory.as_mut()?.read(&spans[1]).ok()?,
        ])
    }
}

pub(super) fn write(folder: &OutFolder, relations: &Relations<'_>) -> Result<()> {
    let (home, seal_path) = (&folder.home, folder.home.store.join(SEAL));
    let stamps = Vec::from_iter((0..relations.lines.len()).map(|place| stamp(relations, place)));
    let seal = fs::read(&seal_path).unwrap_or_default();
    let mut earlier = Earlier::open(home, &seal);
    let noted = seal.as_chunks().0.iter().skip(2).map(|row| (u128::from_le_bytes(*row) >> 64) as u64);
    if earlier.is_some() && noted.eq(stamps.iter().copied()) {
        return Ok(());
    }
    drop(seal);
    let stage = || {
        Staged::file(&folder.staging)
            .map(|(staged, file)| (staged, BufWriter::with_capacity(256 << 10, file)))
            .map_err(cannot_write(&home.out))
    };
    let (mut files, mut rows, mut records) = ([stage()?, stage()?], Vec::new(), RecordReader::new(&home.store));
    files[1].1.write_all(inventory::HEADER.as_bytes()).map_err(cannot_write(&home.out))?;
    for (place, &stamp) in stamps.iter().enumerate() {
        let made;
        let lines = match earlier.as_mut().and_then(|earlier| earlier.read(stamp)) {
            Some(lines) => lines,
            None => {
                made = lines_of(relations, place, &mut records)?;
                [&made[0][..], &made[1]]
            }
        };
        files
            .iter_mut()
            .zip(lines)
            .try_for_each(|((_, out), line)| out.write_all(line))
            .map_err(cannot_write(&home.out))?;
        rows.extend((u128::from(stamp) << 64 | (lines[0].len() as u128) << 32 | lines[1].len() as u128).to_le_bytes());
    }
    drop(earlier);
    let mut marks = Vec::new();
    for ((staged, mut out), path) in files.into_iter().zip(paths(home)) {
        out.flush().map_err(cannot_write(&home.out))?;
        drop(out);
        path.iter().try_for_each(|path| folder.publish(staged.path(), path))?;
        marks.extend(path.as_deref().map(mark).unwrap_or_default());
    }
    let (staged, mut out) = stage()?;
    out.write_all(&marks)
        .and_then(|()| out.write_all(&rows))
        .and_then(|()| out.flush())
        .map_err(cannot_write(&seal_path))?;
    drop(out);
    folder.publish(staged.path(), &seal_path)
}

/// A digest of all that a line is made from.
fn stamp(relations: &Relations<'_>, place: usize) -> u64 {
    let (line, mut facts) = (relations.lines[place], Vec::with_capacity(128));
    facts.extend(line.records().iter().flat_map(|record| [record.len, record.crc32]).flat_map(u32::to_le_bytes));
    facts.extend(line.key().to_le_bytes().iter().chain(relations.first_of_conversation(place).as_ref()));
    facts.extend(relations.duplicate_of(place).unwrap_or_default().bytes().chain(env!("CARGO_PKG_VERSION").bytes()));
    Fingerprint::of([facts]).first_half()
}
