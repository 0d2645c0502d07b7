//! The candidates of a [`srcset` attribute](https://html.spec.whatwg.org/multipage/images.html#parsing-a-srcset-attribute).

use std::ops::Range;

pub(crate) struct Candidate<'t> {
    pub(crate) url: Range<usize>,
    /// Such as `2x` or `800w`.
    pub(crate) descriptor: &'t str,
}

/// A URL runs to the next white space, so it may hold commas.
pub(crate) fn candidates(srcset: &str) -> impl Iterator<Item = Candidate<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + srcset[at..].find(|character: char| character != ',' && !character.is_ascii_whitespace())?;
        let word = srcset[start..].split_ascii_whitespace().next()?;
        let url = start..start + word.trim_end_matches(',').len();
        let descriptor = srcset[url.end..].split(',').next().unwrap_or_default();
        at = url.end + descriptor.len();
        Some(Candidate { url, descriptor: descriptor.trim_ascii() })
    })
}
