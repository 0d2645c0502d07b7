//! One run into one folder, on several threads.

use std::collections::HashSet;
use std::path::Path;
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
use super::out_folder::{INVENTORY, MANIFEST, OutFolder, SKIPPED};
use super::queue::Queue;
use super::relations::Relations;
use super::skipped::{self, Skipped};
use super::threads;
use crate::diag::Result;
use crate::formats::{Format, Settings};
use crate::source::walk;

/// `prepare` is called once the folder is locked, before its manifest is read.
pub(super) fn convert_into(
    batch: &Batch<'_>,
    inputs: Inputs,
    folder: &Path,
    gzip: bool,
    prepare: impl FnOnce(&OutFolder) -> Result<()>,
) -> Result<Summary> {
    let mut listing = walk::list(&inputs.paths, if batch.single_mbox().is_some() { &batch.out } else { folder })?;
    if let Some(share) = batch.share {
        share.keep_own(&mut listing)?;
    }
    let writer = Settings { gzip, ..batch.settings.clone() }.writer_for(batch.format)?;
    let folder = OutFolder::open(folder)?;
    if !batch.force {
        inventory::refuse_if_not_ours(&batch.path_of(INVENTORY))?;
    }
    prepare(&folder)?;
    let manifest_path = if batch.single_mbox().is_some() {
        batch.out.with_added_extension(MANIFEST)
    } else {
        folder.path.join(MANIFEST)
    };
    let mut manifest = Manifest::open(&folder, manifest_path.clone(), batch)?;
    let mailboxes = (batch.format == Format::Mbox)
        .then(|| Mailboxes::open(&folder, &mut manifest, &inputs.paths, batch.force))
        .transpose()?;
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
