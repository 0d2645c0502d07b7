use std::ops::Range;

use super::MatchRule;
use crate::base::uri::Base;
use crate::message::mime::Part;
use crate::page::scan::Document;

/// The part that a link reaches, by its index in the link's own message, and the rule that says so.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) part: u32,
    pub(super) rule: MatchRule,
}

impl Match {
    pub(super) fn new(part: Part<'_>, rule: MatchRule) -> Self {
        Self { part: part.index() as u32, rule }
    }
}

/// A document with the part that each of its links reaches.
pub(crate) struct ResolvedDocument<'m> {
    pub(crate) part: Part<'m>,
    pub(crate) document: Document<'m>,
    /// The base at the level of matching.
    pub(crate) base: Base,
    pub(crate) strict_base: Base,
    /// One for each of the document's sites.
    pub(super) targets: Vec<Option<Match>>,
    /// The pages in its `srcdoc` attributes, by offset.
    pub(super) inline_frames: Vec<(usize, ResolvedDocument<'m>)>,
}

impl ResolvedDocument<'_> {
    /// The page in the `srcdoc` that begins within `range`, its end included.
    pub(crate) fn inline_frame(&self, range: &Range<usize>) -> Option<&Self> {
        let first = self.inline_frames.partition_point(|(offset, _)| *offset < range.start);
        let (offset, frame) = self.inline_frames.get(first)?;
        (*offset <= range.end).then_some(frame)
    }
}
