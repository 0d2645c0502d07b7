//! Exit statuses.

pub const DONE: u8 = 0;
/// `check` found something, or part of a batch failed.
pub const FOUND: u8 = 1;
pub const UNUSABLE: u8 = 2;
