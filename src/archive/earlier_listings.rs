//! The lines of the manifest and the inventory that the last finished run wrote. Most can be copied as they are.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::out_folder::{INDEX_FILES, OutFolder};
use super::span_reader::SpanReader;

/// Tells that the two files are as a run of this release left them, and so agree line by line.
#[derive(Serialize, Deserialize)]
pub(super) struct Seal {
    release: String,
    manifest: Checksum,
    inventory: Checksum,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Checksum {
    len: u64,
    crc32: u32,
}

impl Checksum {
    pub(super) fn add(&mut self, octets: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(octets);
        *self = Self { len: self.len + octets.len() as u64, crc32: hasher.finalize() };
    }
}

impl Seal {
    pub(super) fn new(manifest: Checksum, inventory: Checksum) -> Self {
        Self { release: env!("CARGO_PKG_VERSION").into(), manifest, inventory }
    }

    pub(super) fn path(folder: &OutFolder) -> PathBuf {
        folder.path.join(INDEX_FILES).join("seal.json")
    }
}

pub(super) struct EarlierListings {
    manifest: Lines,
    inventory: Lines,
}

struct Lines {
    file: SpanReader,
    ends: Vec<u64>,
}

impl Lines {
    /// `None` unless the file begins with what `sealed` is of.
    fn open(path: &Path, sealed: Checksum) -> Option<Self> {
        let mut front = BufReader::with_capacity(128 << 10, File::open(path).ok()?.take(sealed.len));
        let (mut found, mut ends) = (Checksum::default(), Vec::new());
        while let piece @ [_, ..] = front.fill_buf().ok()? {
            ends.extend(memchr::memchr_iter(b'\n', piece).map(|place| found.len + place as u64 + 1));
            found.add(piece);
            let len = piece.len();
            front.consume(len);
        }
        (found == sealed).then_some(Self { file: SpanReader::open(path).ok()?, ends })
    }
}

impl EarlierListings {
    pub(super) fn open(folder: &OutFolder, journal: &Path, inventory: &Path) -> Option<Self> {
        let seal: Seal = serde_json::from_slice(&fs::read(Seal::path(folder)).ok()?).ok()?;
        let (manifest, inventory) = (Lines::open(journal, seal.manifest)?, Lines::open(inventory, seal.inventory)?);
        let is_usable = seal.release == env!("CARGO_PKG_VERSION") && inventory.ends.len() == manifest.ends.len() + 1;
        is_usable.then_some(Self { manifest, inventory })
    }

    /// The line at `span` of the journal and its row, unless it has been added since.
    pub(super) fn read(&mut self, span: &Range<u64>) -> io::Result<Option<(&[u8], &[u8])>> {
        let Ok(place) = self.manifest.ends.binary_search(&span.end) else { return Ok(None) };
        let row = self.inventory.ends[place]..self.inventory.ends[place + 1];
        Ok(Some((self.manifest.file.read(span)?, self.inventory.file.read(&row)?)))
    }
}
