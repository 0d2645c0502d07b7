//! The messages in the files of a batch, one at a time and in order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::entry::source_name;
use super::job::Content;
use super::options::{Batch, Progress};
use crate::diag::Result;
use crate::formats::name_ends_with;
use crate::source::walk::{Listing, SourceFile};
use crate::source::{MboxPosition, Source};

pub(super) struct Inputs {
    pub(super) paths: Vec<PathBuf>,
    /// The only input, if reading it has begun.
    pub(super) opened: Option<Source>,
}

#[derive(Clone)]
pub(super) struct InputFile {
    pub(super) path: PathBuf,
    pub(super) real_path: PathBuf,
    /// The folders that its outputs go under, as the input names them.
    pub(super) folders: PathBuf,
}

pub(super) struct Found {
    pub(super) file: InputFile,
    pub(super) position: Option<MboxPosition>,
    pub(super) content: Content,
}

struct OpenMbox {
    file: InputFile,
    source: Source,
    number: usize,
    /// The bytes of the file that have not been counted as progress.
    bytes_left: u64,
}

pub(super) struct Reader<'b> {
    batch: &'b Batch<'b>,
    files: std::vec::IntoIter<SourceFile>,
    opened: Option<Source>,
    mbox: Option<OpenMbox>,
    earlier_mailboxes: HashSet<&'b str>,
    /// The real paths of the files so far.
    pub(super) seen: HashSet<PathBuf>,
    pub(super) skipped: Vec<PathBuf>,
}

impl<'b> Reader<'b> {
    pub(super) fn new(
        batch: &'b Batch<'b>,
        listing: Listing,
        opened: Option<Source>,
        earlier_mailboxes: HashSet<&'b str>,
    ) -> Self {
        let (files, skipped) = (listing.files.into_iter(), listing.skipped);
        Self { batch, files, opened, mbox: None, earlier_mailboxes, seen: HashSet::new(), skipped }
    }

    fn next_in_mbox(&mut self) -> Option<Found> {
        let mut mbox = self.mbox.take()?;
        let Some(item) = mbox.source.next() else {
            (self.batch.progress)(Progress::Advanced { bytes: mbox.bytes_left });
            return None;
        };
        mbox.number += 1;
        let (position, content) = match item {
            Ok(item) => {
                let bytes = mbox.bytes_left.min(item.bytes.len() as u64);
                mbox.bytes_left -= bytes;
                (self.batch.progress)(Progress::Advanced { bytes });
                (item.position, Content::Read(item))
            }
            Err(error) => (Some(MboxPosition { number: mbox.number, offset: 0 }), Content::Unreadable(error)),
        };
        Some(Found { file: self.mbox.insert(mbox).file.clone(), position, content })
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

    /// The message in a file; or none, if it is an mbox, which is opened, or no message.
    fn open(&mut self, file: SourceFile, real_path: PathBuf) -> Option<Found> {
        let content = match self.open_source(&file, &real_path) {
            Ok(source) if source.is_mailbox() => {
                let folders = file.folders.join(super::names::stem(&file.path));
                let input = InputFile { path: file.path, real_path, folders };
                self.mbox = Some(OpenMbox { file: input, source, number: 0, bytes_left: file.len });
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
        Some(Found { file: InputFile { path: file.path, real_path, folders: file.folders }, position: None, content })
    }
}

impl Iterator for Reader<'_> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            if let Some(found) = self.next_in_mbox() {
                return Some(found);
            }
            let file = self.files.next()?;
            // Inputs may overlap, and links may lead to one file twice.
            let real_path = file.path.canonicalize().unwrap_or_else(|_| file.path.clone());
            if self.seen.insert(real_path.clone())
                && let Some(found) = self.open(file, real_path)
            {
                return Some(found);
            }
        }
    }
}
