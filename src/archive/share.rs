//! One machine's part of the input files.

use std::num::NonZeroUsize;
use std::path::Path;

use super::entry::source_name;
use super::fingerprint::Fingerprint;
use crate::base::diag::{Error, Result};
use crate::source::walk::Listing;

#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) number: usize,
    pub(super) count: NonZeroUsize,
}

impl Share {
    /// A file's share follows from its path alone, so that it stays when others come or go.
    pub(super) fn keep_own(self, listing: &mut Listing) -> Result<()> {
        let Self { number, count } = self;
        if number >= count.get() {
            return Err(Error::invalid("share", format!("{count} shares are numbered from 0, so none is {number}")));
        }
        let is_own =
            |path: &Path| Fingerprint::of([source_name(path)]).first_half() % count.get() as u64 == number as u64;
        listing.files.retain(|file| is_own(&file.path));
        listing.skipped.retain(|(path, _)| is_own(path));
        Ok(())
    }
}
