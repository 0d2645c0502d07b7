//! The messages in the files of a run, one at a time and in order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::found::{Content, Found, Location};
use crate::archive::entry::{Place, source_name};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::options::{Batch, Progress};
use crate::archive::share::Share;
use crate::archive::views::skipped::Skipped;
use crate::base::diag::Result;
use crate::source::naming::is_standard;
use crate::source::walk::{Listing, SourceFile};
use crate::source::{Source, folders, item};
use crate::write::formats::name_ends_with;

pub(in crate::archive) struct Inputs {
    pub(in crate::archive) paths: Vec<PathBuf>,
    /// The only input, if reading it has begun.
    pub(in crate::archive) opened: Option<Source>,
}

struct OpenMailbox {
    file: Location,
    source: Source,
    /// The bytes of the file that have not been counted as progress.
    bytes_left: u64,
    /// Whose messages are taken, if several shares read this mailbox.
    share: Option<Share>,
}

pub(super) struct Reader<'b> {
    batch: &'b Batch<'b>,
    files: std::vec::IntoIter<SourceFile>,
    opened: Option<Source>,
    mailbox: Option<OpenMailbox>,
    /// The real paths of the files so far, if one may come twice.
    seen: Option<HashSet<Fingerprint>>,
    pub(super) skipped: Vec<Skipped>,
}

/// A mail client moves a Maildir's message from `new` to `cur`, and adds flags to its name.
pub(super) fn lasting_path(path: &str) -> String {
    let path = format!("/{}", path.replace('\\', "/"));
    match path.rsplit_once("/cur/").filter(|(_, name)| !name.contains('/')) {
        Some((maildir, name)) => {
            format!("{maildir}/new/{}", name.split([':', ';', '!']).next().unwrap_or(name))[1..].into()
        }
        None => path[1..].into(),
    }
}

impl<'b> Reader<'b> {
    pub(super) fn new(batch: &'b Batch<'b>, listing: Listing, opened: Option<Source>) -> Self {
        let skipped = listing.skipped.iter().map(|(path, seems)| Skipped::new(path, None, seems)).collect();
        Self {
            batch,
            files: listing.files.into_iter(),
            opened,
            mailbox: None,
            seen: listing.may_repeat.then(HashSet::new),
            skipped,
        }
    }

    fn next_in_mailbox(&mut self) -> Option<Found> {
        let OpenMailbox { file, source, bytes_left, share } = self.mailbox.as_mut()?;
        while let Some(found) = source.next_found() {
            match found {
                item::Found::Message(item) => {
                    let (location, bytes) = file.clone().with_item(item);
                    let counted = (*bytes_left).min(bytes.len() as u64);
                    *bytes_left -= counted;
                    (self.batch.progress)(Progress::Advanced { bytes: counted });
                    if share.is_none_or(|share| share.has_message(&bytes)) {
                        return Some(Found { location, len: bytes.len(), content: Content::Read(bytes) });
                    }
                }
                _ if share.is_some_and(|share| !share.has_file(&file.path)) => {}
                item::Found::Failure(item::Failure { position, member, id, folder, error }) => {
                    let (number, offset) =
                        (position.map(|position| position.number), position.map_or(0, |position| position.offset));
                    let place = Place {
                        number,
                        offset,
                        member,
                        id,
                        folder: [&file.folders[..], &folder].concat().join("/"),
                        ..file.place.clone()
                    };
                    return Some(Found {
                        location: Location { place, ..file.clone() },
                        content: Content::Unreadable(error),
                        len: 0,
                    });
                }
                item::Found::Other { member, seems } => {
                    self.skipped.push(Skipped::new(&file.path, Some(member), seems))
                }
            }
        }
        (self.batch.progress)(Progress::Advanced { bytes: *bytes_left });
        self.mailbox = None;
        None
    }

    fn open_source(&mut self, path: &Path) -> Result<Source> {
        let source = self.opened.take().map_or_else(|| Source::open(path), Ok)?;
        let source = self.batch.mapper.into_iter().fold(source, Source::mapper).limits(self.batch.limits);
        // Thunderbird saves one mail with a `From ` line on top.
        if name_ends_with(path, ".eml") { source.unbox_lone_message() } else { Ok(source) }
    }

    /// The message in a file; or none, if it is a mailbox, which is opened, or no message.
    fn open(&mut self, file: SourceFile) -> Option<Found> {
        let source = self.open_source(&file.path);
        let other_content = match &source {
            _ if file.is_named => None,
            _ if folders::apple_messages_beside(&file.path).is_some_and(|folder| folder.is_dir()) => {
                Some(folders::APPLE_ATTACHMENT)
            }
            source => source.as_ref().ok().and_then(Source::other_content),
        };
        let (folders, name) = (
            file.mail_folders(source.as_ref().is_ok_and(Source::is_mailbox)),
            file.path.file_name().unwrap_or_default(),
        );
        let location = Location {
            place: Place { source: source_name(&file.path), folder: folders.join("/"), ..Place::default() },
            within: lasting_path(&source_name(&file.within.join(name))),
            is_input: file.is_named,
            stem: if is_standard(&file.path) { "stdin".into() } else { folders::stem(&name.to_string_lossy()).into() },
            path: file.path,
            folders,
            ..Location::default()
        };
        let is_dealt_out =
            other_content.is_none() && source.as_ref().is_ok_and(Source::is_mailbox) && Share::deals_out(file.len);
        let share = self.batch.share.filter(|_| is_dealt_out);
        let content = match (source, other_content) {
            _ if !is_dealt_out && self.batch.share.is_some_and(|share| !share.has_file(&location.path)) => None,
            (_, Some(seems)) => {
                self.skipped.push(Skipped::new(&location.path, None, seems));
                None
            }
            (Ok(source), None) if source.is_mailbox() => {
                self.mailbox = Some(OpenMailbox { file: location, source, bytes_left: file.len, share });
                return None;
            }
            (Ok(source), None) => Some(Content::Unread(Box::new(source))),
            (Err(error), None) => Some(Content::Unreadable(error)),
        };
        (self.batch.progress)(Progress::Advanced { bytes: file.len });
        content.map(|content| Found { location, content, len: file.len.try_into().unwrap_or(usize::MAX) })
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
            let real_path = || file.path.canonicalize().unwrap_or_else(|_| file.path.clone());
            if self.seen.as_mut().is_none_or(|seen| seen.insert(Fingerprint::of([source_name(&real_path())])))
                && let Some(found) = self.open(file)
            {
                return Some(found);
            }
        }
    }
}
