//! The manifest and the inventory as a finished run leaves them, with what each message has to do with the others.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use super::entry::Entry;
use super::line::EntryReader;
use super::notes::{Level, notes};
use super::options::Batch;
use super::out_folder::{INVENTORY, OutFolder};
use super::relations::Relations;
use super::{digest, inventory};
use crate::diag::Result;
use crate::json::lines::write_line;
use crate::staged::{Staged, cannot_write};

/// Reads the journal, writes the inventory, and returns the journal's successor for the caller to publish.
pub(super) fn write(
    batch: &Batch<'_>,
    folder: &OutFolder,
    journal: &Path,
    relations: &Relations<'_>,
) -> Result<Staged> {
    let inventory_path = batch.path_of(INVENTORY);
    let (staged_manifest, mut manifest) = stage(&folder.staging, journal)?;
    let (staged_inventory, mut inventory) = stage(&folder.staging, &inventory_path)?;
    inventory.write_all(inventory::HEADER.as_bytes()).map_err(cannot_write(&inventory_path))?;
    let mut reader = EntryReader::open(journal)?;
    for (place, line) in relations.lines.iter().enumerate() {
        let mut entry = reader.read(&line.span)?;
        let first = relations.original(relations.first_in_conversation(relations.number(place)));
        // The letter keeps a spreadsheet from taking it for a number.
        entry.conversation = entry.error.is_none().then(|| format!("c{}", first.fingerprint.short()));
        entry.duplicate_of = relations.duplicated_by(place).map(|original| original.name(!batch.is_one_file()));
        entry.lacks =
            notes(&entry).into_iter().filter(|note| note.level != Level::Failed).map(|note| note.text).collect();
        entry.output_sha256 = entry.output_sha256.take().or_else(|| digest_of_output(folder, &entry));
        write_line(&mut manifest, &entry).map_err(cannot_write(journal))?;
        if let Some(name) = batch.single_warc().filter(|_| entry.output.is_some()) {
            (entry.output, entry.output_sha256) = (Some(name.into()), None);
        }
        inventory::write_row(&mut inventory, &entry).map_err(cannot_write(&inventory_path))?;
    }
    manifest.flush().map_err(cannot_write(journal))?;
    inventory.flush().map_err(cannot_write(&inventory_path))?;
    staged_inventory.publish_file(&inventory_path, true).map(|()| staged_manifest)
}

fn stage(folder: &Path, path: &Path) -> Result<(Staged, BufWriter<File>)> {
    let (staged, file) = Staged::file(folder).map_err(cannot_write(path))?;
    Ok((staged, BufWriter::with_capacity(128 << 10, file)))
}

/// Release 0.1 noted none.
fn digest_of_output(folder: &OutFolder, entry: &Entry) -> Option<String> {
    let path = folder.path.join(entry.main_file().filter(|_| entry.span.is_none())?);
    folder.refuse_links(&path).ok().filter(|()| path.is_file()).and_then(|()| digest::of_file(&path).ok())
}
