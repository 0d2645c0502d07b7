//! Which lines are history. The rules are the same for plain text and for HTML.

use std::ops::Range;

use super::phrases::{self, Field};

/// No attribution or field is longer, in bytes.
const LONGEST_PHRASE: usize = 400;

/// A line that is not empty.
pub(super) struct Line {
    /// The line's front, trimmed and in lower case.
    words: String,
    pub(super) mark: Mark,
    /// An empty line or the edge of a paragraph is before it.
    pub(super) is_set_apart: bool,
}

/// What markup says of a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    None,
    /// The line is quoted if an attribution is above it.
    Indented,
    /// The line and all after it are history.
    StartOfHistory,
    Quoted,
}

impl Line {
    pub(super) fn new(text: &str, mark: Mark, is_set_apart: bool) -> Self {
        let text = text.trim_matches(crate::reading::plain::is_blank);
        let words = if mark == Mark::Quoted {
            String::new()
        } else {
            text[..text.floor_char_boundary(LONGEST_PHRASE)].to_lowercase()
        };
        Self { words: if words.contains('\u{a0}') { words.replace('\u{a0}', " ") } else { words }, mark, is_set_apart }
    }
}

/// Runs of lines.
#[derive(Default)]
pub(super) struct Runs {
    /// All that is quoted, with the attributions. Empty if nothing else is there, as in a bare forward.
    pub(super) quoted: Vec<Range<usize>>,
    /// The one among them that a reader can do without. Those that are answered one by one are needed.
    pub(super) foldable: Option<Range<usize>>,
}

pub(super) fn classify(lines: &[Line]) -> Runs {
    let (mut quoted, mut is_attributed, mut place): (Vec<Range<usize>>, _, _) = (Vec::new(), false, 0);
    while place < lines.len() {
        let floor = quoted.last().map_or(0, |run| run.end);
        let Some((run, has_attribution)) = run_at(lines, place, floor) else {
            place += 1;
            continue;
        };
        place = run.end;
        is_attributed |= has_attribution;
        match quoted.last_mut().filter(|last| last.end == run.start) {
            Some(last) => last.end = run.end,
            None => quoted.push(run),
        }
    }
    let says_nothing = |range: Range<usize>| match &lines[range] {
        [] => true,
        [only] if phrases::names_device(&only.words) => true,
        [first, ..] => phrases::begins_signature(&first.words),
    };
    let foldable = match &quoted[..] {
        [only] if says_nothing(0..only.start) && says_nothing(only.end..lines.len()) => return Runs::default(),
        [only] if is_attributed => Some(only.clone()),
        [.., last] if says_nothing(last.end..lines.len()) => Some(last.clone()),
        _ => None,
    };
    Runs { quoted, foldable }
}

/// The history that the line at `place` begins, which may reach back to `floor`, and whether anything says whose it is.
fn run_at(lines: &[Line], place: usize, floor: usize) -> Option<(Range<usize>, bool)> {
    let end_of_quotation =
        |start: usize| start + lines[start..].iter().take_while(|line| line.mark >= lines[start].mark).count();
    let line = &lines[place];
    if matches!(line.mark, Mark::Quoted | Mark::Indented) {
        let is_first = place == floor || lines[place - 1].mark != Mark::Indented;
        let attribution = attribution_before(lines, place, floor).filter(|_| is_first);
        if attribution.is_some() || line.mark == Mark::Quoted {
            return Some((attribution.unwrap_or(place)..end_of_quotation(place), attribution.is_some()));
        }
    }
    let after_separator = place + usize::from(phrases::is_separator(&line.words));
    let end_of_header = after_separator + header_len(&lines[after_separator..], after_separator > place);
    let is_next_unmarked = lines.get(place + 1).is_some_and(|next| next.mark == Mark::None);
    let start = if end_of_header > place || line.mark == Mark::StartOfHistory {
        place - usize::from(place > floor && phrases::is_rule(&lines[place - 1].words))
    } else {
        // Some programs do not mark what they quote. A sentence can look like this too, so it takes an address and a date.
        let start = attribution_before(lines, place + 1, floor).filter(|_| is_next_unmarked)?;
        let has_address = lines[start..=place].iter().any(|line| line.words.contains('@'));
        Some(start).filter(|_| has_address && phrases::begins_attribution(&lines[start].words))?
    };
    // Where the original is marked, answers may stand in it.
    let is_marked = end_of_header > place && lines.get(end_of_header).is_some_and(|next| next.mark == Mark::Quoted);
    Some((start..if is_marked { end_of_quotation(end_of_header) } else { lines.len() }, true))
}

/// Where the attribution starts that ends before `end`. It may be wrapped.
fn attribution_before(lines: &[Line], end: usize, floor: usize) -> Option<usize> {
    let last = end.checked_sub(1).filter(|&last| last >= floor && phrases::ends_attribution(&lines[last].words))?;
    let joined = (floor..=last).rev().take(3).take_while(|&first| first == last || !lines[first + 1].is_set_apart);
    Some(joined.into_iter().find(|&first| phrases::begins_attribution(&lines[first].words)).unwrap_or(last))
}

/// How many of the first lines are a header such as Outlook writes. A ticket has From, To and Date too, but no address,
/// and a contact form no To.
fn header_len(lines: &[Line], follows_separator: bool) -> usize {
    let (mut fields, mut len, mut has_address) = (Vec::new(), 0, false);
    for (place, line) in lines.iter().enumerate().take(30) {
        match phrases::field(&line.words) {
            Some(field) => {
                has_address |= field == Field::From && line.words.contains('@');
                fields.push(field);
                len = place + 1;
            }
            // A long list of recipients is wrapped.
            None if len > 0 && !line.is_set_apart && (place == len || line.words.contains(['@', ';'])) => {}
            None => break,
        }
    }
    let has = |field: Field| fields.contains(&field);
    let is_header = has(Field::From)
        && (has(Field::Subject) && fields.len() > 2
            || has(Field::Date) && (follows_separator || has_address && has(Field::Other)));
    if is_header { len } else { 0 }
}
