//! Cuts a folded text into terms. Messages and queries are cut alike.
//!
//! Each word has a position. An address, a figure and a name such as `c++` are terms too, at the position of their first word.

use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// In characters. The rest of a term is cut off.
const LONGEST_WORD: usize = 32;
const LONGEST_COMPOUND: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::archive) enum Kind {
    Word,
    /// Where no spaces part the words, each letter is a word, and its term takes in the next letter.
    Pair,
    /// Such a letter that no other follows.
    LastLetter,
    /// `@` and a host.
    Domain,
    Address,
    Figure,
    /// As `c++` and `c#`.
    Signed,
}

pub(in crate::archive) struct Token<'t> {
    pub(in crate::archive) term: &'t str,
    pub(in crate::archive) position: u32,
    pub(super) kind: Kind,
    /// The positions of the words that it holds whole.
    pub(super) holds: Range<u32>,
}

/// Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean with its joined particles.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

pub(super) fn is_in_word(letter: char) -> bool {
    let is_mark = || GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(letter));
    letter.is_alphanumeric() || (!letter.is_ascii() && is_mark())
}

fn first_letters(text: &str, count: usize) -> &str {
    if text.len() <= count { text } else { text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end]) }
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

struct Words<'t> {
    text: &'t str,
    spans: Vec<Range<usize>>,
}

/// Returns how many words there are. The occurrences of one term come in order.
pub(in crate::archive) fn each_token(text: &str, mut visit: impl FnMut(Token<'_>)) -> u32 {
    let words = Words::new(text);
    let mut end_of_figure = 0;
    for place in 0..words.spans.len() {
        let mut add = |term: &str, position: usize, kind: Kind, holds: Range<usize>| {
            let term = first_letters(term, if kind == Kind::Word { LONGEST_WORD } else { LONGEST_COMPOUND });
            visit(Token { term, position: position as u32, kind, holds: holds.start as u32..holds.end as u32 });
        };
        let (word, after) = (words.word(place), &text[words.spans[place].end..]);
        if word.starts_with(is_unspaced) {
            // A line may be wrapped anywhere.
            match words.is_unspaced(place + 1) && matches!(words.gap_before(place + 1), "" | "\n" | "\r\n") {
                true => add(&[word, words.word(place + 1)].concat(), place, Kind::Pair, place..place + 2),
                false => add(word, place, Kind::LastLetter, 0..0),
            }
            continue;
        }
        add(word, place, Kind::Word, 0..0);
        if words.stands_alone(place) {
            continue;
        }
        if words.gap_before(place).ends_with('@') {
            words.addresses(place, &mut add);
        }
        if after.starts_with("++") || (word.len() == 1 && after.starts_with('#') && words.gap_before(place + 1) != "#")
        {
            let signs = if after.starts_with('#') { "#" } else { "++" };
            add(&[word, signs].concat(), place, Kind::Signed, place..place + 1);
        }
        if place >= end_of_figure && words.continues_figure(place + 1) {
            end_of_figure = words.figures(place, &mut add);
        }
    }
    words.spans.len() as u32
}

type Add<'a> = &'a mut dyn FnMut(&str, usize, Kind, Range<usize>);

impl<'t> Words<'t> {
    fn new(text: &'t str) -> Self {
        let (mut spans, mut start) = (Vec::with_capacity(text.len() / 6), None);
        for (at, letter) in text.char_indices() {
            let is_inside = is_in_word(letter);
            if is_inside && !is_unspaced(letter) {
                start.get_or_insert(at);
                continue;
            }
            spans.extend(start.take().map(|start| start..at));
            spans.extend(is_inside.then(|| at..at + letter.len_utf8()));
        }
        spans.extend(start.map(|start| start..text.len()));
        Self { text, spans }
    }

    /// Empty past the last.
    fn word(&self, place: usize) -> &'t str {
        self.spans.get(place).map_or("", |span| &self.text[span.clone()])
    }

    fn gap_before(&self, place: usize) -> &'t str {
        let start = place.checked_sub(1).map_or(0, |before| self.spans[before].end);
        self.spans.get(place).map_or("", |span| &self.text[start..span.start])
    }

    fn is_unspaced(&self, place: usize) -> bool {
        self.word(place).starts_with(is_unspaced)
    }

    /// Whether the word is no part of a longer term, as most are.
    fn stands_alone(&self, place: usize) -> bool {
        let (bytes, Range { start, end }) = (self.text.as_bytes(), self.spans[place].clone());
        bytes[..start].last() != Some(&b'@') && !matches!(bytes.get(end), Some(b'+' | b'#' | b'.' | b','))
    }

    /// Whether one of `signs` alone stands between the word at `place` and the one before.
    fn is_joined(&self, place: usize, signs: &str) -> bool {
        let gap = self.gap_before(place);
        place > 0 && gap.len() == 1 && signs.contains(gap) && !self.is_unspaced(place) && !self.is_unspaced(place - 1)
    }

    /// `host` is the first word after an `@`.
    fn addresses(&self, host: usize, add: Add<'_>) {
        let last = (host..).find(|&place| !self.is_joined(place + 1, ".-")).unwrap_or(host);
        let end = self.spans[last].end;
        add(&self.text[self.spans[host].start - 1..end], host, Kind::Domain, host..last + 1);
        if self.is_joined(host, "@") {
            let first = (0..host).rfind(|&place| !self.is_joined(place, ".-_+")).unwrap_or(0);
            add(&self.text[self.spans[first].start..end], first, Kind::Address, first..last + 1);
        }
    }

    fn continues_figure(&self, place: usize) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        self.is_joined(place, ".,")
            && self.word(place).starts_with(is_digit)
            && self.word(place - 1).ends_with(is_digit)
    }

    /// Adds the figure that begins in the word at `first`, or the figures if commas make it a list. Returns its last word.
    fn figures(&self, first: usize, add: Add<'_>) -> usize {
        let is_last = |&place: &usize| !is_number(self.word(place)) || !self.continues_figure(place + 1);
        let last = (first + 1..).find(is_last).unwrap_or(first);
        let is_grouped = (first + 1..last)
            .all(|place| self.word(place).len() == 3 && self.gap_before(place) == self.gap_before(first + 1));
        let mut start = first;
        for end in (first..=last).filter(|&place| place == last || (!is_grouped && self.gap_before(place + 1) == ",")) {
            if start < end {
                let is_digit = |letter: char| letter.is_ascii_digit();
                let from = self.spans[start].start + self.word(start).trim_end_matches(is_digit).len();
                let to = self.spans[end].end - self.word(end).trim_start_matches(is_digit).len();
                let holds =
                    start + usize::from(!is_number(self.word(start)))..end + usize::from(is_number(self.word(end)));
                add(&self.text[from..to], start, Kind::Figure, holds);
            }
            start = end + 1;
        }
        last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> String {
        let mut terms = Vec::new();
        each_token(text, |token| terms.push(format!("{}:{}", token.position, token.term)));
        terms.join(" ")
    }

    #[test]
    fn addresses_figures_and_signed_names_are_terms_beside_their_words() {
        assert_eq!(cut("to a.b@c.org."), "0:to 1:a 2:b 3:c 3:@c.org 1:a.b@c.org 4:org");
        assert_eq!(cut("$1,250.50, v2.4x"), "0:1 0:1,250.50 1:250 2:50 3:v2 3:2.4 4:4x");
        assert_eq!(cut("1.5,2.5,7"), "0:1 0:1.5 2:2.5 1:5 2:2 3:5 4:7");
        assert_eq!(cut("c++, c# a#b"), "0:c 0:c++ 1:c 1:c# 2:a 3:b");
    }

    #[test]
    fn unspaced_letters_pair_up_across_a_line_end() {
        assert_eq!(cut("北京\n大。学x"), "0:北京 1:京大 2:大 3:学 4:x");
    }
}
