//! What a source yields.

use super::naming::MboxPosition;
use super::raw_message::RawMessage;
use super::state::State;
use crate::base::diag::Error;

/// One message of a [`Source`](super::Source).
#[derive(Debug)]
#[non_exhaustive]
pub struct Item {
    /// The input and the place in it, for people.
    pub name: String,
    /// Its place, if the input is a mailbox of any kind. The offset is 0 unless the message is in an mbox.
    pub position: Option<MboxPosition>,
    /// The path of its file in a ZIP archive.
    pub member: Option<String>,
    /// Its folder, labels and marks.
    pub state: State,
    /// What to give to [`Message::parse`](crate::Message::parse). Other formats have become MIME.
    pub bytes: RawMessage,
    /// The message's path in a ZIP and its number in a .pst, where it has them.
    pub(crate) id: Option<String>,
    /// The stem of its own file's name in a ZIP archive.
    pub(crate) stem: Option<String>,
}

/// A message that could not be read, or the rest of a mailbox.
pub(crate) struct Failure {
    pub(crate) position: Option<MboxPosition>,
    pub(crate) member: Option<String>,
    pub(crate) id: Option<String>,
    pub(crate) folder: Vec<String>,
    pub(crate) error: Error,
}

pub(crate) enum Found {
    Message(Item),
    Failure(Failure),
    /// A file in a ZIP archive that is no mail.
    Other {
        member: String,
        seems: &'static str,
    },
}
