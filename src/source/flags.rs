//! What mail programs note of a message.

use crate::base::diag::names::named_enum;

named_enum! {
    /// What a mail program has marked a message as, or what its folder makes it.
    #[derive(PartialOrd, Ord)]
    pub enum Flag as "flag" {
        /// It is deleted, or in the trash.
        Deleted = "deleted",
        /// It was taken for spam.
        Junk = "junk",
        /// It has not been sent.
        Draft = "draft",
    }
}

named_enum! {
    /// What its reader has done with a message.
    #[derive(PartialOrd, Ord)]
    pub enum Mark as "mark" {
        /// It has been read.
        Seen = "seen",
        /// It has been answered.
        Replied = "replied",
        /// It has been passed on.
        Forwarded = "forwarded",
        /// It has a flag or a star.
        Flagged = "flagged",
    }
}

impl Mark {
    /// In the name of a file in a Maildir.
    pub(crate) fn letter(self) -> char {
        ['S', 'R', 'P', 'F'][self as usize]
    }
}
