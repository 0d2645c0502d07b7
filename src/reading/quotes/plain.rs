//! History in plain text.

use std::ops::Range;

use super::lines::{Line, Mark, Runs, classify};

/// The runs of history, and where each line starts. One more start is the text's end.
fn read(text: &str) -> (Runs, Vec<usize>) {
    let (mut lines, mut starts, mut start, mut is_set_apart) = (Vec::new(), Vec::new(), 0, true);
    for line in text.split_inclusive('\n') {
        let is_empty = line.trim_matches(crate::reading::plain::is_blank).is_empty();
        if !is_empty {
            // An mbox may have left its mark before the word From.
            let is_quoted =
                line.trim_start_matches(' ').starts_with('>') && !line.starts_with(">From ") && line.trim() != ">:";
            lines.push(Line::new(line, if is_quoted { Mark::Quoted } else { Mark::None }, is_set_apart));
            starts.push(start);
        }
        (start, is_set_apart) = (start + line.len(), is_empty);
    }
    starts.push(text.len());
    (classify(&lines), starts)
}

/// `text` without its history, if it has any.
pub(crate) fn new_text(text: &str) -> Option<String> {
    let (runs, starts) = read(text);
    let quoted: Vec<Range<usize>> = runs.quoted.iter().map(|run| starts[run.start]..starts[run.end]).collect();
    (!quoted.is_empty()).then(|| join(between(&quoted, text.len()).map(|range| &text[range])))
}

/// The history that a reader can do without.
pub(crate) fn foldable_in_text(text: &str) -> Option<Range<usize>> {
    let (runs, starts) = read(text);
    runs.foldable.map(|run| starts[run.start]..starts[run.end])
}

/// What `ranges` leave of `0..len`.
pub(super) fn between(ranges: &[Range<usize>], len: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    starts.zip(ranges.iter().map(|range| range.start).chain([len])).map(|(start, end)| start..end)
}

fn join(pieces: impl Iterator<Item = impl AsRef<str>>) -> String {
    let trimmed = pieces.map(|piece| piece.as_ref().trim_matches(crate::reading::plain::is_blank).to_owned());
    trimmed.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn history_goes_with_what_introduces_it() {
        for history in [
            "On Mon, 5 Jan 2026 at 09:30, Ann Example <\nann@example.org> wrote:\n\n> Old\n>\n> text",
            "Am 05.01.26 um 09:30 schrieb Ann:\n> Old",
            "Le 5 janv. 2026 à 09:30, Ann a écrit\u{a0}:\n> Old",
            "2026年1月5日(月) 9:30 Ann <ann@example.org>:\n> Old",
            "2026/1/5 Ann <ann@example.org>\n> Old",
            "пн, 5 янв. 2026 г. в 09:30, Ann <ann@example.org>:\n> Old",
            "> On 5 Jan 2026, Ann wrote:\n> Old",
            "On Monday, January 5, 2026, 9:30 AM, Ann <ann@example.org> wrote:\nOld",
            "-----Ursprüngliche Nachricht-----\nOld",
            "________________________________\nFrom: Ann\nSent: Monday\nTo: Bo;\nCy\nSubject: Tides\n\nOld\n> older\nOld",
            "*De :* Ann\n*Envoyé :* lundi\n*Objet :* Marées\nOld",
            "Date: Monday\nSubject: Tides\nFrom: ann@example.org\n\nOld",
            "发件人：Ann\n发送时间：2026\n主题：潮\nOld",
            "Begin forwarded message:\n\n> From: Ann",
        ] {
            assert_eq!(
                new_text(&format!("On 100 days\nHello\n\n{history}\n")).as_deref(),
                Some("On 100 days\nHello"),
                "{history}"
            );
        }
    }

    #[test]
    fn answers_between_and_below_quotations_are_new() {
        assert_eq!(new_text("Ann wrote:\n> One?\nYes.\n> Two?\n\nNo.\n> Bye").unwrap(), "Yes.\n\nNo.");
        assert_eq!(new_text("As you wrote:\n> make\nIt fails").unwrap(), "As you wrote:\n\nIt fails");
        assert_eq!(new_text("Sent from Oslo today\nTwo parcels\n> Old").unwrap(), "Sent from Oslo today\nTwo parcels");
        assert_eq!(new_text("-----Original Message-----\nFrom: a@x\nSent: 1\n\n> One?\nYes.").unwrap(), "Yes.");
    }

    #[test]
    fn a_bare_forward_and_ordinary_text_have_no_history() {
        for text in [
            "Sent from my phone\n\n---------- Forwarded message ---------\nFrom: Ann\n\nOld",
            "Your ticket\nFrom: Oslo\nTo: Kiel\nDate: 5 Jan\nSeat 4",
            "On 5 Jan 2026 the court wrote:\nThe claim fails.",
            "Original:\nText\n>From here on",
            "Hi\n--- Original price list ---\nA 10",
            "Form\nFrom: b@x.org\nDate: 5 May\nMessage: Hi",
        ] {
            assert_eq!(new_text(text), None, "{text}");
        }
    }
}
