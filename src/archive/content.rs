//! A message of a batch, which may not have been read yet.

use super::entry::Entry;
use crate::base::diag::{Result, contain_panic};
use crate::source::item::Failure;
use crate::source::{Item, MboxPosition, RawMessage, Source};

pub(super) enum Content {
    Read(Item),
    /// A file of one message, which the worker reads so that the queue need not wait for it.
    Unread(Box<Source>),
    /// A file of one message, once it has been read.
    Loaded(Item),
    Unreadable(Failure),
}

impl Content {
    pub(super) fn position(&self) -> Option<MboxPosition> {
        match self {
            Self::Read(item) => item.position,
            Self::Unread(_) | Self::Loaded(_) => None,
            Self::Unreadable(failure) => failure.position,
        }
    }

    pub(super) fn folder(&self) -> &[String] {
        match self {
            Self::Read(item) => &item.state.folder,
            Self::Unread(_) | Self::Loaded(_) => &[],
            Self::Unreadable(failure) => &failure.folder,
        }
    }

    pub(super) fn load(self) -> Self {
        let Self::Unread(source) = self else { return self };
        let failure =
            |error| Self::Unreadable(Failure { position: None, member: None, id: None, folder: Vec::new(), error });
        contain_panic(|| source.into_only_item()).map_or_else(failure, Self::Loaded)
    }

    /// The message, if it has been loaded and could be read.
    pub(super) fn item(&self) -> Option<&Item> {
        match self {
            Self::Read(item) | Self::Loaded(item) => Some(item),
            Self::Unread(_) | Self::Unreadable(_) => None,
        }
    }

    /// Gives `entry` what the mailbox knows of a loaded message. `folders` are those of its file.
    pub(super) fn note_state(&self, folders: &[String], entry: &mut Entry) {
        entry.folder = [folders, self.folder()].concat().join("/");
        let mut state = self.item().map(|item| item.state.clone()).unwrap_or_default();
        state.put_under(folders);
        entry.flags = state.flags.iter().map(ToString::to_string).collect();
        (entry.labels, entry.date) = (state.labels, state.arrival_date.map(|date| date.to_string()));
    }

    pub(super) fn into_bytes(self) -> Result<RawMessage> {
        match self {
            Self::Read(item) | Self::Loaded(item) => Ok(item.bytes),
            Self::Unread(source) => Ok(source.into_only_item()?.bytes),
            Self::Unreadable(failure) => Err(failure.error),
        }
    }
}
