//! A text without what its writer has not just written.

use std::ops::Range;

use super::lines::{Runs, between};

#[derive(Default)]
pub(crate) struct Shortened {
    /// Without its history, if it has any.
    pub(crate) new: Option<String>,
    /// Without its signature too, if it has one.
    pub(crate) own: Option<String>,
}

impl Shortened {
    /// `starts` has where each line starts in the source, and then its end. `text_of` reads ranges of the source.
    pub(super) fn new<E>(
        runs: &Runs,
        starts: &[usize],
        text_of: impl Fn(&[Range<usize>]) -> Result<String, E>,
    ) -> Result<Self, E> {
        let without = |runs: &[&[Range<usize>]]| {
            let mut cut = Vec::from_iter(runs.concat().into_iter().map(|run| starts[run.start]..starts[run.end]));
            cut.sort_by_key(|range| range.start);
            text_of(&Vec::from_iter(between(&cut, starts[starts.len() - 1])))
        };
        Ok(Self {
            new: (!runs.quoted.is_empty()).then(|| without(&[&runs.quoted])).transpose()?,
            own: (!runs.signatures.is_empty()).then(|| without(&[&runs.quoted, &runs.signatures])).transpose()?,
        })
    }
}
