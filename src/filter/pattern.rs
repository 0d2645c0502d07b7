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

/// Patterns of addresses, which may be written as in a header or in a table of Postfix.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "List<Pattern>")]
pub(super) struct Addresses(pub(super) List<Pattern>);

impl From<List<Pattern>> for Addresses {
    fn from(written: List<Pattern>) -> Self {
        let mut patterns = written.0.clone();
        for text in written.0.iter().flat_map(|pattern| pattern.0.split([',', ';'])).map(str::trim) {
            let in_brackets = text.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
            if in_brackets == Some("") {
                patterns.push(Pattern(String::new()));
            }
            patterns.extend(in_brackets.unwrap_or(text).split_whitespace().map(|one| {
                Pattern(match one.split_once('@') {
                    Some(("", _)) => format!("*{one}"),
                    Some((_, "")) => format!("{one}*"),
                    None if one.starts_with('.') => format!("*@*{one}"),
                    None if one.contains('.') => format!("*@{one}"),
                    _ => one.into(),
                })
            }));
        }
        Self(List(patterns))
    }
}

/// Patterns of extensions or media types. One string may list several.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "List<Pattern>")]
pub(super) struct Kinds(pub(super) List<Pattern>);

impl From<List<Pattern>> for Kinds {
    fn from(written: List<Pattern>) -> Self {
        let words = written.0.iter().flat_map(|pattern| pattern.0.split([',', ';', '|', ' ']));
        Self(List(words.filter(|word| !word.is_empty()).map(|word| Pattern(word.into())).collect()))
    }
}

/// The keys `from`, `to` and `direction` of a rule or an override. All that are given must fit.
pub(super) struct Condition<'c> {
    pub(super) from: Option<&'c Addresses>,
    pub(super) to: Option<&'c Addresses>,
    pub(super) direction: Option<Named<Direction>>,
}

impl Condition<'_> {
    pub(super) fn fits(&self, envelope: &Envelope, recipient: Option<&str>) -> bool {
        let fits = |patterns: Option<&Addresses>, address: Option<&str>| {
            patterns.is_none_or(|patterns| address.is_some_and(|address| patterns.0.matches(address)))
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
