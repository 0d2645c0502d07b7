//! The only code that knows the archives of releases 0.1 and 0.2, whose manifest was their only record.
//!
//! A migration only adds to the log, and the old manifest stays until the views are written. So one that is cut is taken up
//! again by the next command. In the same way a manifest restores what a damaged log has lost.

mod fingerprint;
mod manifest;
mod texts;

pub(super) use fingerprint::earlier_fingerprint;
pub(super) use manifest::take_in;
