//! Converts many messages into one folder, and can be stopped at any moment and started again.

mod index;
mod job;
mod manifest;
mod names;
mod queue;
mod sources;
mod warc_file;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use job::Outcome;
use manifest::Manifest;
use queue::Queue;

use crate::args::{Convert, Format};
use crate::input::Entries;
use crate::output::cannot_write;
use crate::terminal::{self, Failure, counted};
use crate::{DONE, FOUND, Status};

/// Inside OUT: the lock, and whatever is not finished.
const STAGING_FOLDER: &str = ".mhtml-unfinished";

pub struct Batch<'a> {
    args: &'a Convert,
    folder: &'a Path,
    staging: PathBuf,
    is_gzipped: bool,
    manifest: Manifest,
}

#[derive(Default)]
struct Tally {
    converted: AtomicUsize,
    unchanged: AtomicUsize,
    incomplete: AtomicUsize,
    failed: AtomicUsize,
}

/// `opened` has the messages of the only input, if reading it has begun.
pub fn run(args: &Convert, opened: Option<Entries>) -> Status {
    let out = args
        .destination
        .path()
        .ok_or_else(|| Failure::new("there is more than one message, so give a folder or WARC file with -o"))?;
    if args.format() == Format::Warc && args.names_warc_file() {
        return warc_file::run(args, out, opened);
    }
    if (args.output_ends_with(".html") || args.output_ends_with(".htm")) && !out.is_dir() {
        return Err(Failure::new(format!(
            "there is more than one message, so OUT must be a folder, not {}",
            out.display()
        )));
    }
    convert_into(args, out, true, opened).map(|(status, _)| status)
}

/// Returns the status, and the manifest's entries.
fn convert_into(
    args: &Convert,
    folder: &Path,
    is_gzipped: bool,
    opened: Option<Entries>,
) -> Result<(u8, Vec<manifest::Entry>), Failure> {
    let listing = sources::list(&args.inputs, folder)?;
    let staging = folder.join(STAGING_FOLDER);
    let lock = open_staging(folder, &staging)?;
    let outcome = Manifest::open(folder, &staging, args.destination.force).and_then(|manifest| {
        let batch = Batch { args, folder, staging: staging.clone(), is_gzipped, manifest };
        let status = batch.convert_all(listing, opened)?;
        let entries = batch.manifest.finish()?;
        index::write(folder, &staging, &entries)?;
        Ok((status, entries))
    });
    drop(lock);
    let _ = fs::remove_dir_all(&staging);
    outcome
}

/// Locks the folder against a second run, and clears away what a killed one left.
fn open_staging(folder: &Path, staging: &Path) -> Result<File, Failure> {
    if staging.is_symlink() || staging.join("lock").is_symlink() {
        return Err(Failure::new(format!("cannot write into {}: it is or holds a symbolic link", staging.display())));
    }
    let lock =
        fs::create_dir_all(staging).and_then(|()| File::create(staging.join("lock"))).map_err(cannot_write(folder))?;
    if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
        return Err(Failure::new(format!("{}: another mhtml is writing to this folder", folder.display())));
    }
    let leftovers = fs::read_dir(staging).map_err(cannot_write(folder))?.flatten();
    leftovers.filter(|entry| entry.file_name() != "lock").for_each(|entry| crate::signals::remove(&entry.path()));
    Ok(lock)
}

impl Batch<'_> {
    fn convert_all(&self, listing: sources::Listing, opened: Option<Entries>) -> Status {
        let progress = self.progress_bar(listing.files.iter().map(|file| file.len).sum());
        let queue = Mutex::new(Queue::new(self, listing, opened, progress.clone()));
        let tally = Tally::default();
        let work = || loop {
            let Some(job) = queue.lock().unwrap_or_else(PoisonError::into_inner).next() else { return Ok(()) };
            let outcome = self.run_job(job)?;
            match &outcome {
                Outcome::Converted { .. } => tally.converted.fetch_add(1, Relaxed),
                Outcome::Unchanged { .. } => tally.unchanged.fetch_add(1, Relaxed),
                Outcome::Failed(text) => {
                    progress.suspend(|| terminal::error(text));
                    tally.failed.fetch_add(1, Relaxed)
                }
            };
            if let Outcome::Converted { lacks_parts: true } | Outcome::Unchanged { lacks_parts: true } = outcome {
                tally.incomplete.fetch_add(1, Relaxed);
            }
        };
        let jobs = self.args.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        std::thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let helpers: Vec<_> = (1..jobs)
                .map_while(|_| std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).ok())
                .collect();
            let own: Result<(), Failure> = work();
            helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|_| Err(Failure::new("internal error"))))
                .fold(own, Result::and)
        })?;
        progress.finish_and_clear();
        let skipped = queue.into_inner().unwrap_or_else(PoisonError::into_inner).skipped;
        let [converted, unchanged, incomplete, failed] =
            [tally.converted, tally.unchanged, tally.incomplete, tally.failed].map(AtomicUsize::into_inner);
        for path in skipped.iter().take(if self.args.quiet { 0 } else { 100 }) {
            terminal::tell(format!("{}: skipped, since it is no message", path.display()));
        }
        if !self.args.quiet || failed > 0 {
            terminal::tell(format!(
                "{} converted, {unchanged} unchanged, {failed} failed; {incomplete} with links that find no part; {} skipped",
                counted(converted, "message"),
                counted(skipped.len(), "other file"),
            ));
        }
        Ok(if failed > 0 { FOUND } else { DONE })
    }

    /// It draws only on a terminal.
    fn progress_bar(&self, bytes: u64) -> ProgressBar {
        let template = "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
        match ProgressStyle::with_template(template) {
            Ok(style) if !self.args.quiet => ProgressBar::new(bytes).with_style(style),
            _ => ProgressBar::hidden(),
        }
    }
}
