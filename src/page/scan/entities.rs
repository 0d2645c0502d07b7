//! Character references undone, with the way back to the escaped text.

use std::borrow::Cow;

pub(super) struct Unescaped<'t> {
    pub(super) text: Cow<'t, str>,
    /// Where each stretch from one `&` to the next ends, in the text and in its source.
    ends: Vec<(usize, usize)>,
}

impl<'t> Unescaped<'t> {
    pub(super) fn new(source: &'t str) -> Self {
        if crate::base::codec::find_near(b'&', source.as_bytes()).is_none() {
            return Self { text: source.into(), ends: Vec::new() };
        }
        let (mut text, mut ends, mut start) = (String::with_capacity(source.len()), Vec::new(), 0);
        for end in memchr::memchr_iter(b'&', source.as_bytes()).chain([source.len()]) {
            text.push_str(&htmlize::unescape_attribute(&source[start..end]));
            ends.push((text.len(), end));
            start = end;
        }
        Self { text: text.into(), ends }
    }

    pub(super) fn has_references(&self) -> bool {
        !self.ends.is_empty()
    }

    /// A stretch is one reference and then plain text, so an offset keeps its distance from the stretch's end.
    pub(super) fn source_offset(&self, offset: usize) -> usize {
        let stretch = self.ends.get(self.ends.partition_point(|&(end, _)| end < offset));
        stretch.map_or(offset, |&(end, source_end)| source_end.saturating_sub(end - offset))
    }
}
