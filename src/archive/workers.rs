//! One run into one folder, on several threads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::entry::source_name;
use super::fingerprint::Fingerprint;
use super::finishing::Finishing;
use super::index;
use super::inputs::{Inputs, Reader};
use super::inventory;
use super::job::{Outcome, Worker};
use super::line::EntryReader;
use super::mailboxes::Mailboxes;
use super::manifest::Manifest;
use super::names::Names;
use super::options::{Batch, Progress, Summary};
use super::out_folder::{INDEX, INDEX_FILES, INVENTORY, MANIFEST, OutFolder, SKIPPED, STAGING};
use super::queue::Queue;
use super::relations::Relations;
use super::skipped::{self, Skipped};
use crate::base::diag::Result;
use crate::base::files::guard::{InputGuard, both_ways};
use crate::base::files::staged;
use crate::base::threads;
use crate::source::walk;
use crate::write::formats::{Format, Settings};

/// `prepare` is called once the folder is locked, before its manifest is read.
pub(super) fn convert_into(
    batch: &Batch<'_>,
    inputs: Inputs,
    folder: &Path,
    gzip: bool,
    prepare: impl FnOnce(&OutFolder, &InputGuard) -> Result<()>,
) -> Result<Summary> {
    let beside = if batch.is_one_file() { &[MANIFEST, INVENTORY, SKIPPED, "unfinished"][..] } else { &[] };
    let beside: Vec<PathBuf> = beside.iter().map(|name| batch.path_of(name)).collect();
    let mut listing = walk::list(&inputs.paths, &batch.out, &beside)?;
    let guard = std::mem::take(&mut listing.guard);
    if let Some(share) = batch.share {
        share.keep_own(&mut listing)?;
    }
    let writer = Settings { gzip, ..batch.settings.clone() }.writer_for(batch.format)?;
    let manifest_path =
        if batch.single_mbox().is_some() { batch.out.with_added_extension(MANIFEST) } else { folder.join(MANIFEST) };
    allow_listings(batch, &guard, &inputs.paths, folder, &manifest_path)?;
    let folder = OutFolder::open(folder)?;
    if !batch.force {
        inventory::refuse_if_not_ours(&batch.path_of(INVENTORY))?;
    }
    prepare(&folder, &guard)?;
    let mut manifest = Manifest::open(&folder, manifest_path.clone(), batch)?;
    let mailboxes =
        (batch.format == Format::Mbox).then(|| Mailboxes::open(&folder, &mut manifest, batch.force)).transpose()?;
    let terms = (!batch.is_one_file()).then(|| index::Store::open(&folder)).transpose()?;
    (batch.progress)(Progress::Started { bytes: listing.files.iter().map(|file| file.len).sum() });
    // A file that could not be found is recorded under the path that it was given by.
    let paths = listing.files.iter().map(|file| &file.path).chain(&listing.folders).chain(&inputs.paths);
    let mut visited: HashSet<Fingerprint> = paths.map(|path| Fingerprint::of([source_name(path)])).collect();
    let earlier = manifest.earlier_lines();
    let earlier_mailboxes: HashSet<&String> =
        earlier.iter().filter(|line| line.message.is_some()).map(|line| &line.file.path).collect();
    let names =
        Names::new(earlier.iter().filter(|line| line.output_span.is_none()).filter_map(|line| line.output.as_deref()));
    let reader = Reader::new(batch, listing, inputs.opened, earlier_mailboxes.into_iter().cloned().collect());
    let worker = Worker {
        batch,
        folder: &folder,
        manifest: &manifest,
        guard: &guard,
        writer: &*writer,
        mailboxes: mailboxes.as_ref(),
        terms: terms.as_ref(),
    };
    let queue = Queue::new(&worker, names, reader);
    let summary = work_through(&queue, &worker)?;
    let Reader { seen, skipped, .. } = queue.into_reader();
    visited.extend(seen);
    let summary = Summary { skipped: skipped.iter().filter_map(Skipped::worth_telling).collect(), ..summary };
    let lines = manifest.into_lines(&visited, batch.force);
    let skipped = skipped::record(&batch.path_of(SKIPPED), &skipped, &visited, batch.force)?;
    Finishing { batch, folder: &folder, journal: &manifest_path, relations: &Relations::new(&lines) }
        .run(terms.as_ref(), skipped)?;
    mailboxes.into_iter().for_each(Mailboxes::finish);
    Ok(summary)
}

/// Fails if an input stands where the manifest, the inventory or the index goes.
fn allow_listings(
    batch: &Batch<'_>,
    guard: &InputGuard,
    inputs: &[PathBuf],
    folder: &Path,
    manifest: &Path,
) -> Result<()> {
    let is_ours = staged::exists(manifest) || (batch.single_warc().is_some() && staged::exists(&batch.out));
    let index = (!batch.is_one_file()).then(|| folder.join(INDEX));
    let mut files = [manifest.into(), batch.path_of(INVENTORY), batch.path_of(SKIPPED)].into_iter().chain(index);
    files.try_for_each(|path| guard.allow(&path, is_ours))?;
    // A run clears these out.
    let cleared: Vec<PathBuf> =
        [INDEX_FILES, STAGING].iter().flat_map(|name| folder.join(name).canonicalize()).collect();
    let is_doomed =
        |input: &&PathBuf| input.canonicalize().is_ok_and(|real| cleared.iter().any(|one| real.starts_with(one)));
    inputs.iter().find(is_doomed).map_or(Ok(()), |input| Err(both_ways(input)))
}

fn work_through(queue: &Queue<'_>, worker: &Worker<'_>) -> Result<Summary> {
    let summary = Mutex::new(Summary::default());
    let work = || -> Result<()> {
        let mut entries = EntryReader::open(&worker.manifest.path)?;
        for job in std::iter::repeat_with(|| queue.next()).take_while(|jobs| !jobs.is_empty()).flatten() {
            if (worker.batch.should_stop)() {
                return Err(std::io::Error::from(std::io::ErrorKind::Interrupted).into());
            }
            let outcome = match job {
                Ok(job) => worker.run(job, &mut entries)?,
                Err(outcome) => outcome,
            };
            if let Outcome::Failed(reason) = &outcome {
                (worker.batch.progress)(Progress::Failed { reason });
            }
            count(&mut summary.lock().unwrap_or_else(PoisonError::into_inner), &outcome);
        }
        Ok(())
    };
    // An mbox must get its messages in order.
    threads::on_each(if worker.mailboxes.is_some() { 1 } else { worker.batch.thread_count() }, work)?;
    Ok(summary.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn count(summary: &mut Summary, outcome: &Outcome) {
    match outcome {
        Outcome::Converted { .. } => summary.converted += 1,
        Outcome::Unchanged { .. } => summary.unchanged += 1,
        Outcome::Failed(_) => summary.failed += 1,
        Outcome::LeftOut(reason) => *summary.left_out.entry(*reason).or_default() += 1,
    }
    if let Outcome::Converted { lacks_parts: true } | Outcome::Unchanged { lacks_parts: true } = outcome {
        summary.incomplete += 1;
    }
}
