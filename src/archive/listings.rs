//! The manifest and the inventory as a finished run leaves them, with what each message has to do with the others.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::earlier_listings::{Checksum, EarlierListings, Seal};
use super::entry::Entry;
use super::fingerprint::quick_hash;
use super::inventory;
use super::line::EntryReader;
use super::notes::{Level, notes};
use super::options::Batch;
use super::out_folder::{INVENTORY, OutFolder};
use super::relations::Relations;
use crate::base::codec::sha256;
use crate::base::diag::Result;
use crate::base::files::staged::{Staged, cannot_write};
use crate::base::json_lines::write_line;
use crate::source::naming::cannot_read;

/// Reads the journal, writes the inventory, and returns the journal's successor for the caller to publish.
pub(super) fn write(
    batch: &Batch<'_>,
    folder: &OutFolder,
    journal: &Path,
    relations: &Relations<'_>,
) -> Result<Staged> {
    let inventory_path = batch.path_of(INVENTORY);
    let mut earlier = EarlierListings::open(folder, journal, &inventory_path);
    let (mut manifest, mut inventory) = (Listing::new(folder, journal)?, Listing::new(folder, &inventory_path)?);
    inventory.add(inventory::HEADER.as_bytes())?;
    let mut reader = EntryReader::open(journal)?;
    for (place, line) in relations.lines.iter().enumerate() {
        let first = relations.original(relations.first_in_conversation(relations.number(place)));
        // The letter keeps a spreadsheet from taking it for a number.
        let conversation = Some(format!("c{}", first.fingerprint.short()));
        let duplicate_of = relations.duplicated_by(place).map(|original| original.name(!batch.is_one_file()));
        let unchanged = earlier.as_mut().filter(|_| quick_hash((&conversation, &duplicate_of)) == line.relations);
        if let Some((text, row)) =
            unchanged.map_or(Ok(None), |earlier| earlier.read(&line.span)).map_err(cannot_read(journal))?
        {
            manifest.add(text)?;
            inventory.add(row)?;
            continue;
        }
        let entry = reader.read(&line.span)?;
        let mut entry = completed(
            folder,
            Entry { conversation: conversation.filter(|_| entry.error.is_none()), duplicate_of, ..entry },
        );
        let mut text = Vec::with_capacity(1024);
        write_line(&mut text, &entry)?;
        manifest.add(&text)?;
        if let Some(name) = batch.single_warc().filter(|_| entry.output.is_some()) {
            (entry.output, entry.output_sha256) = (Some(name.into()), None);
        }
        inventory.add(inventory::row(&entry).as_bytes())?;
    }
    drop(earlier);
    if !batch.is_one_file() {
        let path = Seal::path(folder);
        let mut seal = Listing::new(folder, &path)?;
        seal.add(&serde_json::to_vec(&Seal::new(manifest.checksum, inventory.checksum)).map_err(io::Error::from)?)?;
        seal.finish()?.publish_file(&path, true)?;
    }
    inventory.finish()?.publish_file(&inventory_path, true)?;
    manifest.finish()
}

/// A file that is being written, and will be at `path`.
struct Listing<'p> {
    path: &'p Path,
    out: BufWriter<File>,
    staged: Staged,
    checksum: Checksum,
}

impl<'p> Listing<'p> {
    fn new(folder: &OutFolder, path: &'p Path) -> Result<Self> {
        let (staged, file) = Staged::file(&folder.staging).map_err(cannot_write(path))?;
        Ok(Self { path, out: BufWriter::with_capacity(128 << 10, file), staged, checksum: Checksum::default() })
    }

    fn add(&mut self, line: &[u8]) -> Result<()> {
        self.checksum.add(line);
        self.out.write_all(line).map_err(cannot_write(self.path))
    }

    fn finish(mut self) -> Result<Staged> {
        self.out.flush().map(|()| self.staged).map_err(cannot_write(self.path))
    }
}

fn completed(folder: &OutFolder, mut entry: Entry) -> Entry {
    entry.lacks = notes(&entry).into_iter().filter(|note| note.level != Level::Failed).map(|note| note.text).collect();
    entry.output_sha256 = entry.output_sha256.take().or_else(|| digest_of_output(folder, &entry));
    entry
}

/// Release 0.1 noted none.
fn digest_of_output(folder: &OutFolder, entry: &Entry) -> Option<String> {
    let path = folder.path.join(entry.main_file().filter(|_| entry.span.is_none())?);
    folder.refuse_links(&path).ok().filter(|()| path.is_file()).and_then(|()| sha256::of_file(&path).ok())
}
