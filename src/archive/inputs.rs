//! The messages in the files of a batch, one at a time and in order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::content::Content;
use super::entry::source_name;
use super::fingerprint::Fingerprint;
use super::options::{Batch, Progress};
use super::skipped::Skipped;
use crate::base::diag::Result;
use crate::source::item::{self, Failure};
use crate::source::walk::{Listing, SourceFile};
use crate::source::{Source, folders};
use crate::write::formats::name_ends_with;

pub(super) struct Inputs {
    pub(super) paths: Vec<PathBuf>,
    /// The only input, if reading it has begun.
    pub(super) opened: Option<Source>,
}

#[derive(Clone)]
pub(super) struct InputFile {
    pub(super) path: PathBuf,
    pub(super) real_path: PathBuf,
    /// The folders that its outputs go under, as a mail program would show them.
    pub(super) folders: Vec<String>,
}

pub(super) struct Found {
    pub(super) file: InputFile,
    pub(super) content: Content,
}

struct OpenMailbox {
    file: InputFile,
    source: Source,
    /// The bytes of the file that have not been counted as progress.
    bytes_left: u64,
}

pub(super) struct Reader<'b> {
    batch: &'b Batch<'b>,
    files: std::vec::IntoIter<SourceFile>,
    opened: Option<Source>,
    mailbox: Option<OpenMailbox>,
    earlier_mailboxes: HashSet<String>,
    /// The real paths of the files so far.
    pub(super) seen: HashSet<Fingerprint>,
    pub(super) skipped: Vec<Skipped>,
}

impl<'b> Reader<'b> {
    pub(super) fn new(
        batch: &'b Batch<'b>,
        listing: Listing,
        opened: Option<Source>,
        earlier_mailboxes: HashSet<String>,
    ) -> Self {
        let files = listing.files.into_iter();
        let skipped = listing.skipped.iter().map(|(path, seems)| Skipped::new(path, path, None, seems)).collect();
        Self { batch, files, opened, mailbox: None, earlier_mailboxes, seen: HashSet::new(), skipped }
    }

    fn next_in_mailbox(&mut self) -> Option<Found> {
        let OpenMailbox { file, source, bytes_left } = self.mailbox.as_mut()?;
        while let Some(found) = source.next_found() {
            let content = match found {
                item::Found::Message(item) => {
                    let bytes = (*bytes_left).min(item.bytes.len() as u64);
                    *bytes_left -= bytes;
                    (self.batch.progress)(Progress::Advanced { bytes });
                    Content::Read(item)
                }
                item::Found::Failure(failure) => Content::Unreadable(failure),
                item::Found::Other { member, seems } => {
                    self.skipped.push(Skipped::new(&file.path, &file.real_path, Some(member), seems));
                    continue;
                }
            };
            return Some(Found { file: file.clone(), content });
        }
        (self.batch.progress)(Progress::Advanced { bytes: *bytes_left });
        self.mailbox = None;
        None
    }

    fn open_source(&mut self, file: &SourceFile, real_path: &Path) -> Result<Source> {
        let source = match self.opened.take() {
            Some(source) => source,
            None => Source::open(&file.path)?,
        };
        let source = self.batch.mapper.into_iter().fold(source, Source::mapper).limits(self.batch.limits);
        // Thunderbird saves one mail with a `From ` line on top.
        let is_one_mail =
            name_ends_with(&file.path, ".eml") && !self.earlier_mailboxes.contains(&*source_name(real_path));
        if is_one_mail { source.unbox_lone_message() } else { Ok(source) }
    }

    /// The message in a file; or none, if it is a mailbox, which is opened, or no message.
    fn open(&mut self, file: SourceFile, real_path: PathBuf) -> Option<Found> {
        let source = self.open_source(&file, &real_path);
        let other_content = match &source {
            _ if file.is_named => None,
            _ if folders::apple_messages_beside(&file.path).is_some_and(|folder| folder.is_dir()) => {
                Some(folders::APPLE_ATTACHMENT)
            }
            source => source.as_ref().ok().and_then(Source::other_content),
        };
        let folders = file.mail_folders(source.as_ref().is_ok_and(Source::is_mailbox));
        let input = InputFile { path: file.path.clone(), real_path, folders };
        let content = match (source, other_content) {
            (_, Some(seems)) => {
                self.skipped.push(Skipped::new(&input.path, &input.real_path, None, seems));
                None
            }
            (Ok(source), None) if source.is_mailbox() => {
                self.mailbox = Some(OpenMailbox { file: input, source, bytes_left: file.len });
                return None;
            }
            (Ok(source), None) => Some(Content::Unread(Box::new(source))),
            (Err(error), None) => {
                Some(Content::Unreadable(Failure { position: None, member: None, id: None, folder: Vec::new(), error }))
            }
        };
        (self.batch.progress)(Progress::Advanced { bytes: file.len });
        content.map(|content| Found { file: input, content })
    }
}

impl Iterator for Reader<'_> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            if let Some(found) = self.next_in_mailbox() {
                return Some(found);
            }
            let file = self.files.next()?;
            // Inputs may overlap, and links may lead to one file twice.
            let real_path = file.path.canonicalize().unwrap_or_else(|_| file.path.clone());
            if self.seen.insert(Fingerprint::of([source_name(&real_path)]))
                && let Some(found) = self.open(file, real_path)
            {
                return Some(found);
            }
        }
    }
}
