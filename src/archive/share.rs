//! One machine's part of the input.

use std::num::NonZeroUsize;
use std::path::Path;

use super::entry::source_name;
use super::fingerprint::Fingerprint;
use crate::base::diag::{Error, Result};
use crate::source::walk::Listing;

/// In bytes. The messages of a mailbox of this size are dealt out one by one.
const LARGE: u64 = 256 << 10;
/// How many of a message's first bytes decide its share.
const TELLING_FRONT: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) number: usize,
    pub(super) count: NonZeroUsize,
}

impl Share {
    /// Leaves the share's own files, and those that may be large mailboxes.
    pub(super) fn keep_own(self, listing: &mut Listing) -> Result<()> {
        let Self { number, count } = self;
        if number >= count.get() {
            return Err(Error::invalid("share", format!("{count} shares are numbered from 0, so none is {number}")));
        }
        listing.files.retain(|file| Self::deals_out(file.len) || self.has_file(&file.path));
        listing.skipped.retain(|(path, _)| self.has_file(path));
        Ok(())
    }

    pub(super) fn deals_out(mailbox_len: u64) -> bool {
        mailbox_len >= LARGE
    }

    /// A file's share follows from its path alone, so that it stays when others come or go.
    pub(super) fn has_file(self, path: &Path) -> bool {
        self.has(Fingerprint::of([source_name(path)]))
    }

    /// A message's share follows from its content, so that equal ones meet in one share and are told apart there.
    pub(super) fn has_message(self, bytes: &[u8]) -> bool {
        self.has(Fingerprint::of([&bytes[..bytes.len().min(TELLING_FRONT)]]))
    }

    fn has(self, fingerprint: Fingerprint) -> bool {
        fingerprint.first_half() % self.count.get() as u64 == self.number as u64
    }
}
