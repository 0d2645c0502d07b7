//! A message of an input, which may not have been read yet.

use std::path::PathBuf;

use crate::archive::entry::{Description, Place};
use crate::base::diag::{Error, contain_panic};
use crate::message::mime::Date;
use crate::source::{Item, RawMessage, Source};

/// Where a message is, as far as that is known without its content.
#[derive(Clone, Default)]
pub(super) struct Location {
    pub(super) place: Place,
    /// The file's path within its input.
    pub(super) within: String,
    /// The file is an input by itself.
    pub(super) is_input: bool,
    /// It is an original that the archive in hand keeps, and so is never new to it.
    pub(super) is_own_original: bool,
    pub(super) path: PathBuf,
    /// Those that its output goes under, as a mail program would show them.
    pub(super) folders: Vec<String>,
    /// What its output would be called.
    pub(super) stem: String,
    pub(super) arrival: Option<Date>,
    /// What it says, once it has been read for a run that lists what it leaves out.
    pub(super) about: Option<Box<Description>>,
}

pub(super) enum Content {
    Read(RawMessage),
    /// A file of one message, which a worker reads so that the others need not wait for it.
    Unread(Box<Source>),
    Unreadable(Error),
}

pub(super) struct Found {
    pub(super) location: Location,
    pub(super) content: Content,
    /// About how many bytes it has.
    pub(super) len: usize,
}

impl Location {
    /// Takes in what the mailbox knows of `item`, which is in the file that this is of.
    pub(super) fn with_item(mut self, item: Item) -> (Self, RawMessage) {
        let Item { position, member, mut state, bytes, id, stem, .. } = item;
        state.put_under(&self.folders);
        self.stem = stem.or(position.map(|position| format!("{:06}", position.number))).unwrap_or(self.stem);
        self.place = Place {
            number: position.map(|position| position.number),
            offset: position.map_or(0, |position| position.offset),
            member,
            id,
            folder: state.folder.join("/"),
            labels: state.labels,
            flags: state.flags.iter().map(ToString::to_string).collect(),
            marks: state.marks.iter().map(ToString::to_string).collect(),
            ..self.place
        };
        (Self { folders: state.folder, arrival: state.arrival_date, ..self }, bytes)
    }
}

impl Found {
    pub(super) fn load(self) -> (Location, Result<RawMessage, Error>) {
        match self.content {
            Content::Read(bytes) => (self.location, Ok(bytes)),
            Content::Unreadable(error) => (self.location, Err(error)),
            Content::Unread(source) => match contain_panic(|| source.into_only_item()) {
                Ok(item) => {
                    let (location, bytes) = self.location.with_item(item);
                    (location, Ok(bytes))
                }
                Err(error) => (self.location, Err(error)),
            },
        }
    }
}
