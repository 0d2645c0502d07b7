//! Several archives into one. Each is emptied only once all its mail is durable in the other.

use std::fs;
use std::path::{Path, PathBuf};

use super::examine::Described;
use super::found::Location;
use super::recorder::{Converted, Recorder};
use crate::archive::entry::{Output, Piece};
use crate::archive::home::{Home, INDEX, INDEX_FILES, INVENTORY, MANIFEST, SKIPPED};
use crate::archive::log::{Line, Record};
use crate::archive::options::{Batch, Summary};
use crate::archive::pieces::{NewFile, Product};
use crate::archive::store::Store;
use crate::archive::views::skipped;
use crate::archive::{destination, session};
use crate::base::diag::{Error, Result};
use crate::base::files::guard::InputGuard;
use crate::base::files::readers::Readers;
use crate::base::files::staged::{self, Staged};
use crate::source::naming::cannot_read;
use crate::write::formats::Format;

pub(in crate::archive) fn merge(batch: &Batch<'_>, archives: &[PathBuf]) -> Result<Summary> {
    let home = batch.home();
    if home.single.is_some() {
        return Err(Error::invalid("archive", format!("{} is one file, and only folders merge", batch.out.display())));
    }
    let readers = archives
        .iter()
        .map(|archive| Readers::of_input(&archive.join(MANIFEST), &home.out))
        .fold(Readers::Anyone, Readers::and);
    let (mut store, mut summary, mut emptied) = (session::open(&home, readers, batch)?, Summary::default(), Vec::new());
    for archive in archives {
        let other = Home::new(archive, false);
        if !other.exists() {
            return Err(cannot_read(&archive.join(MANIFEST))(std::io::ErrorKind::NotFound.into()));
        }
        let mut other = session::open(&other, Readers::Anyone, batch)?;
        if other.state.outputs.iter().any(|output| output.start.is_some()) {
            return Err(Error::invalid("archive", format!("{} has mbox files, which do not merge", archive.display())));
        }
        let is_taken_whole = take(batch, &mut store, &mut other, &mut summary)?;
        skipped::record(&store.folder, &skipped::read(&archive.join(SKIPPED), batch.force)?, &|_| false, batch.force)?;
        emptied.extend(is_taken_whole.then_some(other));
    }
    session::close(store)?;
    emptied.into_iter().try_for_each(remove_emptied).map(|()| summary)
}

/// Returns whether nothing of `other` was refused.
fn take(batch: &Batch<'_>, store: &mut Store, other: &mut Store, summary: &mut Summary) -> Result<bool> {
    let mut removed = Vec::from_iter(other.state.removed.difference(&store.state.removed).copied());
    removed.sort_unstable();
    let runs =
        Vec::from_iter(other.state.runs.iter().filter(|run| !store.state.runs.contains(run)).cloned().map(Record::Run));
    let withheld = Record::all_withheld(other.state.withheld.difference(&store.state.withheld).copied());
    runs.into_iter()
        .chain(withheld)
        .chain((!removed.is_empty()).then_some(Record::Removal(removed)))
        .try_for_each(|record| store.append(record))?;
    let (guard, mut is_whole, lines) = (InputGuard::default(), true, other.state.lines());
    let extension_of = |line: &Line<'_>| {
        line.output().filter(|output| output.format != Some(Format::Folder)).map(|output| extension(&output.path))
    };
    let mut kinds = Vec::from_iter(lines.iter().map(|line| (line.format().map(Format::name), extension_of(line))));
    kinds.sort_unstable();
    kinds.dedup();
    for (format, extension) in kinds {
        let mut destination = destination::of(store, batch.format, extension)?;
        let mut recorder = Recorder::new(batch, store, &mut *destination, &guard, true);
        for &line in
            lines.iter().filter(|line| (line.format().map(Format::name), extension_of(line)) == (format, extension))
        {
            let entry = other.records.entry(line)?;
            let (Some(output), Some(name)) = (&entry.output, entry.output_name()) else {
                recorder.record_failure(entry.place, entry.recipe, entry.error.unwrap_or_default())?;
                continue;
            };
            let [message, sighting, _] = line.records();
            let (message, sighting) = (other.records.message(message)?, other.records.sighting(sighting)?);
            let mut folders = Vec::from_iter(name.split('/').map(String::from));
            let name = folders.pop().unwrap_or_default();
            let stem = extension.and_then(|extension| name.strip_suffix(extension)).unwrap_or(&name).into();
            let location = Location {
                place: sighting.place,
                within: sighting.within,
                is_input: sighting.is_input,
                folders,
                stem,
                ..Location::default()
            };
            let text = other.records.text(message.text).unwrap_or_default().into();
            let (failed, product) =
                (recorder.summary.failed, link(output, &other.folder.home.root, &recorder.store.folder.staging)?);
            let (sighting, described) = (
                recorder.claim(message.digest, &location),
                Described { about: message.about, likeness: message.likeness, text, has_files: true },
            );
            recorder.record(Converted {
                location,
                digest: message.digest,
                sighting,
                described,
                product,
                recipe: entry.recipe,
            })?;
            is_whole &= recorder.summary.failed == failed && recorder.summary.edited.is_empty();
            if recorder.store.is_batch_full() {
                recorder.store.commit()?;
            }
        }
        recorder.store.commit()?;
        let own = recorder.summary;
        (summary.converted, summary.failed, summary.incomplete) =
            (summary.converted + own.converted, summary.failed + own.failed, summary.incomplete + own.incomplete);
        summary.edited.extend(own.edited);
    }
    Ok(is_whole)
}

fn extension(path: &str) -> &'static str {
    ["html", "warc.gz", "warc", "eml", "txt", "md", "pdf", "json"]
        .into_iter()
        .find(|extension| path.ends_with(extension))
        .unwrap_or_default()
}

/// Stages the files of `output` as they are now, without copying them where the file system allows.
fn link(output: &Output, root: &Path, staging: &Path) -> Result<Product> {
    let folder_len = output.main.path.rfind('/').map_or(0, |slash| slash + 1);
    let stage = |piece: &Piece| {
        let ((staged, _), path) = (Staged::file(staging)?, root.join(&piece.path));
        let is_file = fs::symlink_metadata(&path).map_err(cannot_read(&path))?.is_file();
        let linked = || fs::remove_file(staged.path()).and_then(|()| fs::hard_link(&path, staged.path()));
        if !is_file || linked().is_err() {
            fs::copy(&path, staged.path()).map_err(cannot_read(&path))?;
        }
        NewFile::of(staged, piece.path.get(folder_len..).unwrap_or_default().into())
    };
    let (files, original) =
        (output.files.iter().map(stage).collect::<Result<_>>()?, output.original.as_ref().map(stage).transpose()?);
    Ok(Product { main: stage(&output.main)?, files, companions: Vec::new(), original, url: output.url.clone() })
}

/// Whatever is not ours stays, with the folders that it is in. The log goes first, so that what a cut leaves is no archive
/// that lacks its files.
fn remove_emptied(mut other: Store) -> Result<()> {
    let (home, mut pieces) = (other.home().clone(), Vec::new());
    for output in &other.state.outputs {
        pieces.extend(other.records.output(output.record)?.output.pieces().map(|piece| home.root.join(&piece.path)));
    }
    [MANIFEST, INDEX, INDEX_FILES, INVENTORY, SKIPPED].iter().for_each(|name| staged::remove(&home.path_of(name)));
    other.forget_all()?;
    pieces.iter().try_for_each(|path| other.folder.remove(path))?;
    drop(other);
    staged::remove(&home.store);
    let _ = fs::remove_dir(&home.root);
    Ok(())
}
