//! Exit statuses.

pub(crate) const DONE: u8 = 0;
/// `check` found something, or part of a batch failed.
pub(crate) const FOUND: u8 = 1;
pub(crate) const UNUSABLE: u8 = 2;
