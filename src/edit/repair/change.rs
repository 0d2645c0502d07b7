//! What a repair does, and how it tells of it.

use std::fmt;

use crate::base::diag::PartId;
use crate::base::diag::names::named_enum;
use crate::message::mime::write::Edits;
use crate::message::mime::{Message, Part};

named_enum! {
    /// The kind of a [`Change`].
    pub enum ChangeKind as "change" {
        /// A Content-Location was written.
        Location = "location",
        /// A Content-ID was written.
        ContentId = "content-id",
        /// Links in a document were rewritten.
        Links = "links",
        /// A part was moved, or a multipart/related made or corrected.
        Structure = "structure",
    }
}

/// One thing that a repair did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What kind of thing.
    pub kind: ChangeKind,
    /// The part, numbered as it was when the change was made.
    pub part: PartId,
    /// What was done, for people. Text from the message is quoted and escaped in it.
    pub description: String,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "part {}: {} [{}]", self.part, self.description, self.kind)
    }
}

/// The edits that one pass proposes, with what they mean.
pub(super) struct Proposal<'m> {
    pub(super) edits: Edits<'m>,
    pub(super) changes: Vec<Change>,
    /// Whether such changes only satisfy the standard. No client would show the message otherwise.
    pub(super) is_cosmetic: bool,
}

impl<'m> Proposal<'m> {
    pub(super) fn new(message: &'m Message<'m>) -> Self {
        Self { edits: Edits::new(message), changes: Vec::new(), is_cosmetic: false }
    }

    pub(super) fn note(&mut self, kind: ChangeKind, part: Part<'_>, description: String) {
        self.changes.push(Change { kind, part: part.id(), description });
    }
}
