//! Addresses, hosts and types with wildcards.

use serde::{Deserialize, Deserializer};

use super::envelope::{Direction, Envelope};
use super::values::{List, Named};

/// Text in lower case, in which `*` stands for any run of characters.
#[derive(Clone, Debug)]
pub(super) struct Pattern(pub(super) String);

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self(text.to_lowercase()))
    }
}

impl Pattern {
    /// `text` is in lower case.
    pub(super) fn matches(&self, text: &str) -> bool {
        let Some((front, last)) = self.0.rsplit_once('*') else { return self.0 == text };
        let mut pieces = front.split('*');
        let middle = text.strip_suffix(last).and_then(|text| text.strip_prefix(pieces.next()?));
        middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
    }
}

impl List<Pattern> {
    pub(super) fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(text))
    }
}

/// The keys `from`, `to` and `direction` of a rule or an override. All that are given must fit.
pub(super) struct Condition<'c> {
    pub(super) from: Option<&'c List<Pattern>>,
    pub(super) to: Option<&'c List<Pattern>>,
    pub(super) direction: Option<Named<Direction>>,
}

impl Condition<'_> {
    pub(super) fn fits(&self, envelope: &Envelope, recipient: Option<&str>) -> bool {
        let fits = |patterns: Option<&List<Pattern>>, address: Option<&str>| {
            patterns.is_none_or(|patterns| address.is_some_and(|address| patterns.matches(address)))
        };
        fits(self.from, envelope.sender.as_deref())
            && fits(self.to, recipient)
            && self.direction.is_none_or(|direction| direction.0 == envelope.direction)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_matches_the_whole_text() {
        let matches = |(pattern, text): (&str, &str)| super::Pattern(pattern.into()).matches(text);
        assert!([("*@a.example", "x@a.example"), ("*", ""), ("", ""), ("a*b*c", "abbc")].into_iter().all(matches));
        let others = [("*@a.example", "x@a.example.net"), ("*.a.example", "ba.example"), ("ab*ba", "aba"), ("", "a")];
        assert!(!others.into_iter().any(matches));
    }
}
