//! A message of a batch, which may not have been read yet.

use super::entry::Entry;
use crate::diag::Result;
use crate::source::item::Failure;
use crate::source::{Item, MboxPosition, RawMessage, Source};

pub(super) enum Content {
    Read(Item),
    /// A file of one message, which the worker reads so that the queue need not wait for it.
    Unread(Box<Source>),
    Unreadable(Failure),
}

impl Content {
    pub(super) fn position(&self) -> Option<MboxPosition> {
        match self {
            Self::Read(item) => item.position,
            Self::Unread(_) => None,
            Self::Unreadable(failure) => failure.position,
        }
    }

    pub(super) fn folder(&self) -> &[String] {
        match self {
            Self::Read(item) => &item.state.folder,
            Self::Unread(_) => &[],
            Self::Unreadable(failure) => &failure.folder,
        }
    }

    /// The message, once `entry` has what its mailbox knows of it.
    pub(super) fn read(self, folders: &[String], entry: &mut Entry) -> Result<RawMessage> {
        entry.folder = [folders, self.folder()].concat().join("/");
        let Item { bytes, mut state, .. } = match self {
            Self::Read(item) => item,
            Self::Unread(source) => source.into_only_item()?,
            Self::Unreadable(failure) => return Err(failure.error),
        };
        state.put_under(folders);
        entry.flags = state.flags.iter().map(ToString::to_string).collect();
        (entry.labels, entry.date) = (state.labels, state.arrival_date.map(|date| date.to_string()));
        Ok(bytes)
    }
}
