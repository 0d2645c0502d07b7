//! Turns files into jobs, one message at a time and in order, so that names do not depend on the number of threads.

use std::collections::HashSet;
use std::path::PathBuf;

use indicatif::ProgressBar;
use mhtml::Message;

use super::Batch;
use super::job::{Content, Job};
use super::names::{self, Names};
use super::sources::{Listing, SourceFile};
use crate::args::Format;
use crate::input::{Entries, MboxPosition, Opened, cannot_read};

struct OpenMbox {
    path: PathBuf,
    folder: String,
    entries: Entries,
    number: usize,
    /// The bytes of the file that the progress bar has not counted.
    bytes_left: u64,
}

pub struct Queue<'b> {
    batch: &'b Batch<'b>,
    files: std::vec::IntoIter<SourceFile>,
    opened: Option<Entries>,
    mbox: Option<OpenMbox>,
    names: Names,
    /// The real path of the file in hand, and of those before it.
    real_path: PathBuf,
    seen: HashSet<PathBuf>,
    progress: ProgressBar,
    pub skipped: Vec<PathBuf>,
}

impl<'b> Queue<'b> {
    pub fn new(batch: &'b Batch<'b>, listing: Listing, opened: Option<Entries>, progress: ProgressBar) -> Self {
        let names = Names::new(batch.manifest.earlier_outputs());
        let (files, skipped) = (listing.files.into_iter(), listing.skipped);
        Self {
            batch,
            files,
            opened,
            mbox: None,
            names,
            real_path: PathBuf::new(),
            seen: HashSet::new(),
            progress,
            skipped,
        }
    }

    fn job(&mut self, path: PathBuf, position: Option<MboxPosition>, folder: &str, content: Content) -> Job {
        let extension = match self.batch.args.format() {
            Format::Html => "html",
            Format::Dir => "",
            Format::Warc if self.batch.is_gzipped => "warc.gz",
            Format::Warc => "warc",
        };
        let entry = self.batch.new_entry(&path, &self.real_path, position);
        let earlier = self.batch.manifest.earlier(&entry).cloned();
        let kept = earlier.as_ref().and_then(|earlier| earlier.output.clone());
        let output = kept.unwrap_or_else(|| {
            let stem = position.map_or_else(|| names::stem(&path), |position| format!("{:06}", position.number));
            self.names.claim_output(folder, &stem, extension)
        });
        Job { path, position, content, output, entry, earlier }
    }

    fn next_in_mbox(&mut self) -> Option<Job> {
        let mut mbox = self.mbox.take()?;
        let Some(entry) = mbox.entries.next() else {
            self.progress.inc(mbox.bytes_left);
            return None;
        };
        mbox.number += 1;
        let (offset, content) = match entry {
            Ok(entry) => {
                let len = mbox.bytes_left.min(entry.bytes.len() as u64);
                mbox.bytes_left -= len;
                self.progress.inc(len);
                (entry.offset, Content::Read(entry.bytes))
            }
            Err(cause) => (0, Content::Unreadable(cannot_read(&mbox.path)(cause))),
        };
        let job =
            self.job(mbox.path.clone(), Some(MboxPosition { number: mbox.number, offset }), &mbox.folder, content);
        self.mbox = Some(mbox);
        Some(job)
    }

    /// The job for a file; or none, if it is an mbox, which is opened, or no message.
    fn open(&mut self, file: SourceFile) -> Option<Job> {
        let entries = match self.opened.take().map_or_else(|| Err(Opened::new(&file.path)), Ok) {
            Ok(entries) => entries,
            Err(Ok(opened)) if opened.is_mbox() => opened.into_entries(),
            Err(opened) => {
                self.progress.inc(file.len);
                let is_other =
                    |opened: &Opened| matches!(Message::parse(&opened.start), Err(mhtml::Error::NotAMessage { .. }));
                if !file.is_named && opened.as_ref().is_ok_and(is_other) {
                    self.skipped.push(file.path);
                    return None;
                }
                let folder = self.names.mirror(&file.folders);
                return Some(self.job(
                    file.path,
                    None,
                    &folder,
                    opened.map_or_else(Content::Unreadable, Content::Opened),
                ));
            }
        };
        let folder = self.names.mirror(&file.folders.join(names::stem(&file.path)));
        self.mbox = Some(OpenMbox { path: file.path, folder, entries, number: 0, bytes_left: file.len });
        None
    }
}

impl Iterator for Queue<'_> {
    type Item = Job;

    fn next(&mut self) -> Option<Job> {
        loop {
            if let Some(job) = self.next_in_mbox() {
                return Some(job);
            }
            let file = self.files.next()?;
            // Inputs may overlap, and links may lead to one file twice.
            self.real_path = file.path.canonicalize().unwrap_or_else(|_| file.path.clone());
            if self.seen.insert(self.real_path.clone())
                && let Some(job) = self.open(file)
            {
                return Some(job);
            }
        }
    }
}
