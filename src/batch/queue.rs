//! Turns files into jobs, one message at a time and in order, so that names do not depend on the number of threads.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::entry::{Entry, FORMAT, REVISION, source_name};
use super::identity;
use super::job::{Content, Job};
use super::manifest::Manifest;
use super::names::{self, Names};
use super::options::{Batch, Progress};
use crate::convert::sha256_in_hex;
use crate::diag::Result;
use crate::formats::name_ends_with;
use crate::source::walk::{Listing, SourceFile};
use crate::source::{MboxPosition, Source};

pub(super) struct Inputs {
    pub(super) paths: Vec<PathBuf>,
    /// The only input, if reading it has begun.
    pub(super) opened: Option<Source>,
}

/// The file in hand.
struct InHand {
    path: PathBuf,
    real_path: PathBuf,
    /// Where its outputs go, under OUT.
    folder: String,
    /// How often each content has stood in it so far.
    copies: HashMap<String, usize>,
}

struct OpenMbox {
    file: InHand,
    source: Source,
    number: usize,
    /// The bytes of the file that have not been counted as progress.
    bytes_left: u64,
}

pub(super) struct Queue<'b> {
    batch: &'b Batch<'b>,
    manifest: &'b Manifest,
    extension: &'static str,
    files: std::vec::IntoIter<SourceFile>,
    opened: Option<Source>,
    mbox: Option<OpenMbox>,
    names: Names,
    earlier_mailboxes: HashSet<&'b str>,
    /// The real paths of the files so far.
    pub(super) seen: HashSet<PathBuf>,
    pub(super) skipped: Vec<PathBuf>,
}

impl<'b> Queue<'b> {
    pub(super) fn new(
        batch: &'b Batch<'b>,
        manifest: &'b Manifest,
        extension: Option<&'static str>,
        listing: Listing,
        opened: Option<Source>,
    ) -> Self {
        Self {
            batch,
            manifest,
            extension: extension.unwrap_or_default(),
            files: listing.files.into_iter(),
            opened,
            mbox: None,
            names: Names::new(manifest.earlier_outputs()),
            earlier_mailboxes: manifest.earlier_mailboxes(),
            seen: HashSet::new(),
            skipped: listing.skipped,
        }
    }

    fn job(&mut self, file: &mut InHand, position: Option<MboxPosition>, content: Content) -> Job {
        let flags = self.batch.converter.flags().map(String::from);
        let mut entry = Entry {
            format: FORMAT,
            source: source_name(&file.path),
            path: source_name(&file.real_path),
            message: position.map(|position| position.number),
            offset: position.map_or(0, |position| position.offset),
            to: self.batch.format.to_string(),
            options: flags.chain([format!("match={}", self.batch.level)]).collect(),
            revision: REVISION,
            ..Entry::default()
        };
        if let (Some(_), Content::Read(bytes)) = (position, &content) {
            entry.sha256 = Some(sha256_in_hex(&[bytes]));
            entry.content_sha256 = identity::content_sha256(bytes);
            let seen = file.copies.entry(entry.content_digest().to_owned()).or_default();
            entry.copy = std::mem::replace(seen, *seen + 1);
        }
        let earlier = self.manifest.claim_earlier(&entry);
        let kept = earlier.as_ref().and_then(|earlier| earlier.output.clone());
        let output = kept.unwrap_or_else(|| {
            let stem = position.map_or_else(|| names::stem(&file.path), |position| format!("{:06}", position.number));
            self.names.claim_output(&file.folder, &stem, self.extension)
        });
        Job { path: file.path.clone(), position, content, output, entry, earlier }
    }

    fn next_in_mbox(&mut self) -> Option<Job> {
        let mut mbox = self.mbox.take()?;
        let Some(item) = mbox.source.next() else {
            (self.batch.progress)(Progress::Advanced { bytes: mbox.bytes_left });
            return None;
        };
        mbox.number += 1;
        let job = match item {
            Ok(item) => {
                let len = mbox.bytes_left.min(item.bytes.len() as u64);
                mbox.bytes_left -= len;
                (self.batch.progress)(Progress::Advanced { bytes: len });
                self.job(&mut mbox.file, item.position, Content::Read(item.bytes))
            }
            Err(error) => self.job(
                &mut mbox.file,
                Some(MboxPosition { number: mbox.number, offset: 0 }),
                Content::Unreadable(error),
            ),
        };
        self.mbox = Some(mbox);
        Some(job)
    }

    fn open_source(&mut self, file: &SourceFile, real_path: &Path) -> Result<Source> {
        let source = match self.opened.take() {
            Some(source) => source,
            None => Source::open(&file.path)?,
        };
        let source = self.batch.mapper.into_iter().fold(source, Source::mapper);
        // Thunderbird saves one mail with a `From ` line on top.
        let is_one_mail =
            name_ends_with(&file.path, ".eml") && !self.earlier_mailboxes.contains(&*source_name(real_path));
        if is_one_mail { source.unbox_lone_message() } else { Ok(source) }
    }

    /// The job for a file; or none, if it is an mbox, which is opened, or no message.
    fn open(&mut self, file: SourceFile, real_path: PathBuf) -> Option<Job> {
        let content = match self.open_source(&file, &real_path) {
            Ok(source) if source.is_mailbox() => {
                let folder = self.names.mirror(&file.folders.join(names::stem(&file.path)));
                let in_hand = InHand { path: file.path, real_path, folder, copies: HashMap::new() };
                self.mbox = Some(OpenMbox { file: in_hand, source, number: 0, bytes_left: file.len });
                return None;
            }
            Ok(source) if !file.is_named && source.is_other() => None,
            Ok(source) => Some(Content::Unread(Box::new(source))),
            Err(error) => Some(Content::Unreadable(error)),
        };
        (self.batch.progress)(Progress::Advanced { bytes: file.len });
        let Some(content) = content else {
            self.skipped.push(file.path);
            return None;
        };
        let folder = self.names.mirror(&file.folders);
        Some(self.job(&mut InHand { path: file.path, real_path, folder, copies: HashMap::new() }, None, content))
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
            let real_path = file.path.canonicalize().unwrap_or_else(|_| file.path.clone());
            if self.seen.insert(real_path.clone())
                && let Some(job) = self.open(file, real_path)
            {
                return Some(job);
            }
        }
    }
}
