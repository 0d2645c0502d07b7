//! Replacements in some octets. What is not replaced stays as it is.

use std::io::{self, Write};
use std::ops::Range;

/// Replacements for ranges of some octets. Where ranges overlap, all that any of them covers is replaced.
#[derive(Clone, Default)]
pub(crate) struct Splices(Vec<(Range<usize>, Vec<u8>)>);

impl Splices {
    pub(crate) fn replace(&mut self, range: Range<usize>, new: impl Into<Vec<u8>>) {
        self.0.push((range, new.into()));
    }

    /// Insertions at one offset come out in the order that they were made.
    pub(crate) fn insert(&mut self, at: usize, new: impl Into<Vec<u8>>) {
        self.replace(at..at, new);
    }

    pub(crate) fn extend(&mut self, others: Self) {
        self.0.extend(others.0);
    }

    /// The bytes that the replacements have together.
    pub(crate) fn new_len(&self) -> usize {
        self.0.iter().map(|splice| splice.1.len()).sum()
    }

    /// About how long octets of `len` bytes become.
    pub(crate) fn len_when_applied_to(&self, len: usize) -> usize {
        len.saturating_sub(self.ranges().map(Range::len).sum()) + self.new_len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn ranges(&self) -> impl Iterator<Item = &Range<usize>> {
        self.0.iter().map(|splice| &splice.0)
    }

    pub(crate) fn retain(&mut self, is_kept: impl Fn(&Range<usize>) -> bool) {
        self.0.retain(|(range, _)| is_kept(range));
    }

    pub(crate) fn into_sorted(mut self) -> Vec<(Range<usize>, Vec<u8>)> {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        self.0
    }

    pub(crate) fn apply(self, source: &[u8]) -> Vec<u8> {
        let mut spliced = Vec::with_capacity(source.len() + self.new_len());
        // Writing to memory cannot fail.
        let _ = self.write(source, &mut spliced);
        spliced
    }

    pub(crate) fn write(self, source: &[u8], out: &mut impl Write) -> io::Result<()> {
        let mut copied = 0;
        for (range, new) in self.into_sorted() {
            out.write_all(&source[copied..range.start.max(copied)])?;
            out.write_all(&new)?;
            copied = range.end.max(copied);
        }
        out.write_all(&source[copied..])
    }
}
