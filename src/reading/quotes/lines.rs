//! Which lines are history. The rules are the same for plain text and for HTML.

use std::ops::Range;

use super::phrases::{self, Field};
use crate::reading::plain::is_blank;

/// No attribution or field is longer, in bytes.
const LONGEST_PHRASE: usize = 400;
/// In lines, for one that only looks like a signature.
const LONGEST_SIGNATURE: usize = 10;

/// A line that is not empty.
pub(super) struct Line {
    /// The line's front, trimmed and in lower case.
    words: String,
    pub(super) mark: Mark,
    /// An empty line or the edge of a paragraph is before it.
    pub(super) is_set_apart: bool,
    pub(super) signature: Signature,
    lead: Option<Lead>,
}

/// What the sender's program says of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signature {
    No,
    /// All that is new from here on is a signature.
    Begins,
    /// What follows the signature may be the writer's again.
    Within,
}

/// What stands in front of a line, and may mark a quotation in the place of `>`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lead {
    Bar,
    /// As in `AB> `.
    Initials,
    Sign(char),
    Indent,
}

impl Lead {
    fn of(line: &str) -> Option<Self> {
        let words = line.trim_matches(is_blank);
        let has_initials = |(initials, _): (&str, &str)| {
            (1..=12).contains(&initials.len()) && initials.chars().all(char::is_alphabetic)
        };
        match words.chars().next()? {
            // A row of a table has a bar at each end.
            '|' | '│' | '┃' | '▌' | '»' | '›' if words.chars().count() == 1 || !words.ends_with(['|', '│']) => {
                Some(Self::Bar)
            }
            sign @ (':' | '}' | ']' | ')' | '#' | '%' | '+' | '=' | '!' | '~') => Some(Self::Sign(sign)),
            _ if words[..words.floor_char_boundary(14)].split_once('>').is_some_and(has_initials) => {
                Some(Self::Initials)
            }
            _ => (line.starts_with('\t') || line.starts_with("  ")).then_some(Self::Indent),
        }
    }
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
        let (lead, text) = (Lead::of(text), text.trim_matches(is_blank));
        let front = if mark == Mark::Quoted { "" } else { &text[..text.floor_char_boundary(LONGEST_PHRASE)] };
        let mut words = front.to_lowercase();
        if !words.is_ascii() {
            let is_of_direction = |sign: char| matches!(sign, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}');
            words = words.replace(is_of_direction, "").replace('\u{a0}', " ");
        }
        Self { words, mark, is_set_apart, signature: Signature::No, lead }
    }
}

/// Runs of lines.
#[derive(Default)]
pub(super) struct Runs {
    /// All that is quoted, with the attributions. Empty if nothing else is there, as in a bare forward.
    pub(super) quoted: Vec<Range<usize>>,
    /// The one among them that a reader can do without. Those that are answered one by one are needed.
    pub(super) foldable: Option<Range<usize>>,
    /// The signatures in what is new. Empty if nothing but a greeting would be left.
    pub(super) signatures: Vec<Range<usize>>,
}

/// `is_reply` is what the mail's header says.
pub(super) fn classify(lines: &mut [Line], is_reply: bool) -> Runs {
    learn_marks(lines);
    let runs = history(lines, is_reply);
    let signatures = between(&runs.quoted, lines.len()).filter_map(|new| {
        let start = new.start + start_of_signature(&lines[new.clone()])?;
        Some(start..(start..new.end).find(|&place| phrases::begins_postscript(&lines[place].words)).unwrap_or(new.end))
    });
    let signatures = Vec::from_iter(signatures.filter(|run| !run.is_empty()));
    let has_words = match lines.len() - runs.quoted.iter().chain(&signatures).map(Range::len).sum::<usize>() {
        0 => false,
        // People greet, and then type into their signature.
        1 => !phrases::is_greeting(&lines[0].words),
        _ => true,
    };
    if has_words { Runs { signatures, ..runs } } else { runs }
}

/// What `ranges` leave of `0..len`.
pub(super) fn between(ranges: &[Range<usize>], len: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    starts.zip(ranges.iter().map(|range| range.start).chain([len])).map(|(start, end)| start..end)
}

/// What leads the lines below an attribution marks a quotation. Only a lead that has no other use also marks later ones.
fn learn_marks(lines: &mut [Line]) {
    let mut learned = None;
    for place in 1..lines.len() {
        let Some(lead) = lines[place].lead.filter(|_| lines[place].mark == Mark::None) else { continue };
        let above = &lines[place - 1];
        // A line that `>` marks has no words, and its lead is none that was learned.
        let goes_on = above.mark == Mark::Quoted && above.lead == Some(lead) && !above.words.is_empty();
        let is_quoted = learned == Some(lead)
            || (goes_on && !lines[place].is_set_apart)
            || attribution_before(lines, place, 0).is_some_and(|start| {
                matches!(lead, Lead::Bar | Lead::Initials)
                    || (above.lead != Some(lead) && lines[start..place].iter().any(|line| line.words.contains('@')))
            });
        let is_after_gap = || (place.saturating_sub(3)..place).any(|end| attribution_before(lines, end, 0).is_some());
        if is_quoted || (matches!(lead, Lead::Bar | Lead::Initials) && is_after_gap()) {
            lines[place].mark = Mark::Quoted;
            learned = Some(lead).filter(|lead| matches!(lead, Lead::Bar | Lead::Initials)).or(learned);
        }
    }
}

fn start_of_signature(new: &[Line]) -> Option<usize> {
    let is_footer = |rest: &[Line]| rest.iter().any(|line| line.words.contains("mailing list"));
    // Without its space the line may also be in a table, or only part two thoughts.
    let is_about_sender = |rest: &[Line]| {
        rest.iter().all(|line| !line.words.ends_with('?'))
            && rest.first().is_none_or(|line| phrases::may_be_name(&line.words))
    };
    let start_of_marked = new.iter().rposition(|line| line.signature != Signature::Within).map_or(0, |last| last + 1);
    (0..new.len()).find(|&place| {
        let (line, rest) = (&new[place], &new[place + 1..]);
        line.signature == Signature::Begins
            || place >= start_of_marked
            || (rest.is_empty() && phrases::names_known_device(&line.words) && place > 0)
            || (rest.len() <= LONGEST_SIGNATURE
                && phrases::begins_signature(&line.words)
                && ((line.words == "--" && is_about_sender(rest)) || is_footer(rest)))
    })
}

fn history(lines: &[Line], is_reply: bool) -> Runs {
    let (mut quoted, mut is_attributed, mut place): (Vec<Range<usize>>, _, _) = (Vec::new(), false, 0);
    while place < lines.len() {
        let floor = quoted.last().map_or(0, |run| run.end);
        let Some((run, has_attribution)) = run_at(lines, place, floor) else {
            place += 1;
            continue;
        };
        place = run.end;
        // In a first mail, what the writer introduces with a colon is a command or the like.
        if !is_reply && !has_attribution && run.start > 0 && lines[run.start - 1].words.ends_with(':') {
            continue;
        }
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
    Runs { quoted, foldable, signatures: Vec::new() }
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
    let is_marked = end_of_header > place && lines.get(end_of_header).is_some_and(|next| next.mark == Mark::Quoted);
    let is_next_unmarked = lines.get(place + 1).is_some_and(|next| next.mark == Mark::None);
    let start = if end_of_header > place || line.mark == Mark::StartOfHistory {
        let is_announced = after_separator > place || line.mark == Mark::StartOfHistory || is_marked;
        if !is_announced && is_pasted(lines, place..end_of_header) {
            return None;
        }
        place - usize::from(place > floor && phrases::is_rule(&lines[place - 1].words))
    } else {
        // Some programs do not mark what they quote. A sentence can look like this too, so it takes an address and a date.
        let may_have_address = || lines[place.saturating_sub(2)..=place].iter().any(|line| line.words.contains('@'));
        let start = (is_next_unmarked && may_have_address()).then(|| attribution_before(lines, place + 1, floor))??;
        let has_address = lines[start..=place].iter().any(|line| line.words.contains('@'));
        let is_attribution =
            has_address && phrases::begins_attribution(&lines[start].words) && phrases::ends_attribution(&line.words);
        if is_attribution && has_own_quotation(lines, place + 1) {
            return Some((start..place + 1, true));
        }
        is_attribution.then_some(start)?
    };
    // Where the original is marked, answers may stand in it.
    Some((start..if is_marked { end_of_quotation(end_of_header) } else { lines.len() }, true))
}

/// Whether marked lines follow soon that no other attribution introduces, as when `[snip]` or an answer stands first.
fn has_own_quotation(lines: &[Line], start: usize) -> bool {
    let mut soon = (start..lines.len()).take(20).take_while(|&place| header_len(&lines[place..], false) == 0);
    soon.find(|&place| lines[place].mark == Mark::Quoted)
        .is_some_and(|place| attribution_before(lines, place, start).is_none())
}

/// Whether the writer has put a header into the text, as one does to ask about another mail.
fn is_pasted(lines: &[Line], header: Range<usize>) -> bool {
    let above = header.start.checked_sub(1).map(|place| &lines[place]).filter(|line| line.mark == Mark::None);
    let is_introduced = above.is_some_and(|line| {
        (line.words.ends_with([':', '：']) && !phrases::ends_attribution(&line.words))
            || (!lines[header.start].is_set_apart && phrases::field(&line.words).is_some())
    });
    let is_ruled = above.is_some_and(|line| phrases::is_rule(&line.words));
    let around = &lines[header.start.saturating_sub(1)..lines.len().min(header.end + 1)];
    is_introduced || (!is_ruled && around.iter().any(|line| phrases::is_of_source(&line.words)))
}

/// Where the attribution starts that ends before `end`. It may be wrapped.
fn attribution_before(lines: &[Line], end: usize, floor: usize) -> Option<usize> {
    let last = end.checked_sub(1).filter(|&last| last >= floor && lines[last].mark != Mark::Quoted)?;
    let joined = || (floor..=last).rev().take(3).take_while(|&first| first == last || !lines[first + 1].is_set_apart);
    let opening = || joined().find(|&first| phrases::begins_attribution(&lines[first].words));
    if phrases::ends_attribution(&lines[last].words) {
        return Some(opening().unwrap_or(last));
    }
    // People set their own words for "wrote".
    let first = lines[last].words.ends_with([':', '：']).then(|| opening().unwrap_or(last))?;
    let words = Vec::from_iter(lines[first..end].iter().map(|line| &*line.words));
    phrases::names_origin(&words.join(" ")).then_some(first)
}

/// How many of the first lines are a header such as Outlook writes. A ticket has From, To and Date too, but no address
/// and no Sent, and a contact form no To.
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
            || has(Field::Sent) && (follows_separator || has(Field::Other))
            || has(Field::Date) && (follows_separator || has_address && has(Field::Other)));
    if is_header { len } else { 0 }
}
