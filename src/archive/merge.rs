//! Several archives into one, on the same file system.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::entry::{Entry, Key};
use super::finishing::Finishing;
use super::line::EntryReader;
use super::manifest::{Manifest, Slot};
use super::names::Names;
use super::options::{Batch, Summary};
use super::out_folder::{INDEX, INDEX_FILES, INVENTORY, MANIFEST, OutFolder, SKIPPED};
use super::relations::Relations;
use super::{index, inventory, skipped};
use crate::base::diag::{Error, Result};
use crate::base::files::staged::{self, cannot_write};
use crate::source::naming::cannot_read;
use crate::write::formats::Format;

pub(super) fn run(batch: &Batch<'_>, archives: &[PathBuf]) -> Result<Summary> {
    if batch.is_one_file() {
        return Err(Error::invalid("archive", format!("{} is one file, and only folders merge", batch.out.display())));
    }
    let folder = OutFolder::open(&batch.out)?;
    if !batch.force {
        inventory::refuse_if_not_ours(&batch.path_of(INVENTORY))?;
    }
    let journal = folder.path.join(MANIFEST);
    let mut manifest = Manifest::open(&folder, journal.clone(), batch)?;
    let names = Names::new(manifest.earlier_lines().iter().filter_map(|line| line.output.as_deref()));
    let mut merger =
        Merger { batch, folder: &folder, manifest, names, seen: HashSet::new(), summary: Summary::default() };
    let mut all_skipped = Vec::new();
    for archive in archives {
        merger.take(archive)?;
        all_skipped.extend(skipped::read(&archive.join(SKIPPED), batch.force)?);
    }
    let (lines, summary) = (merger.manifest.into_lines(&HashSet::new(), false), merger.summary);
    let skipped = skipped::record(&batch.path_of(SKIPPED), &all_skipped, &HashSet::new(), batch.force)?;
    let finishing = Finishing { batch, folder: &folder, journal: &journal, relations: &Relations::new(&lines) };
    finishing.run(Some(&index::Store::open(&folder)?), skipped)?;
    archives.iter().for_each(|archive| remove_emptied(archive));
    Ok(summary)
}

struct Merger<'m> {
    batch: &'m Batch<'m>,
    folder: &'m OutFolder,
    manifest: Manifest,
    names: Names,
    seen: HashSet<Key>,
    summary: Summary,
}

impl Merger<'_> {
    fn take(&mut self, archive: &Path) -> Result<()> {
        let path = archive.join(MANIFEST);
        fs::metadata(&path).map_err(cannot_read(&path))?;
        let other = OutFolder::open(archive)?;
        let lines = Manifest::open(&other, path.clone(), self.batch)?.into_lines(&HashSet::new(), false);
        if lines.iter().any(|line| line.output_span.is_some()) {
            return Err(Error::invalid("archive", format!("{} has mbox files, which do not merge", archive.display())));
        }
        let mut reader = EntryReader::open(&path)?;
        for line in lines {
            if self.seen.insert(line.key) {
                self.take_entry(reader.read(&line.span)?, &other)?;
            }
        }
        index::take_terms(self.folder, &other)
    }

    fn take_entry(&mut self, entry: Entry, other: &OutFolder) -> Result<()> {
        let (mut slot, kept) =
            self.manifest.claim(entry.key()).map_or((Slot::default(), None), |own| (own.slot, own.output));
        self.summary.failed += usize::from(entry.error.is_some());
        self.summary.converted += usize::from(entry.error.is_none());
        self.summary.incomplete += usize::from(entry.error.is_none() && !entry.missing.is_empty());
        let Some(old) = &entry.output else {
            // A failure does not displace what has been converted.
            return if kept.is_some() { Ok(()) } else { self.manifest.record(&mut slot, &entry) };
        };
        let (is_ours, source) = (kept.is_some(), other.path.join(old));
        let output = kept.unwrap_or_else(|| self.claim_name(old, &entry));
        let target = self.folder.path.join(&output);
        if !is_ours && !self.batch.force && staged::exists(&target) {
            return Err(staged::refuse_existing(&target));
        }
        self.manifest.record(&mut slot, &Entry { output: Some(output), ..entry })?;
        if is_ours && !staged::exists(&source) {
            return Ok(());
        }
        other.refuse_links(&source)?;
        self.folder.make_inside(staged::folder_of(&target))?;
        self.folder.refuse_links(&target)?;
        move_output(&source, &target).map_err(cannot_write(&target))
    }

    /// The name that it has, unless another output has that here.
    fn claim_name(&mut self, old: &str, entry: &Entry) -> String {
        let (folder, name) = old.split_at(old.rfind('/').map_or(0, |slash| slash + 1));
        let (stem, extension) = match name.strip_suffix(".warc.gz") {
            _ if entry.to == Format::Folder.name() => (name, ""),
            Some(stem) => (stem, "warc.gz"),
            None => name.rsplit_once('.').unwrap_or((name, "")),
        };
        self.names.claim_output(folder, stem, extension)
    }
}

/// A folder that is there already may have files of the user's, which stay.
fn move_output(source: &Path, target: &Path) -> std::io::Result<()> {
    if !target.is_dir() {
        return fs::rename(source, target);
    }
    for file in fs::read_dir(source)? {
        let file = file?;
        fs::rename(file.path(), target.join(file.file_name()))?;
    }
    Ok(())
}

/// Whatever is not ours stays, with the folders that it is in.
fn remove_emptied(archive: &Path) {
    [INDEX, INDEX_FILES, INVENTORY, SKIPPED, MANIFEST].iter().for_each(|name| staged::remove(&archive.join(name)));
    remove_empty_folders(archive);
}

fn remove_empty_folders(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .for_each(|entry| remove_empty_folders(&entry.path()));
    let _ = fs::remove_dir(folder);
}
