//! History in plain text.

use std::convert::Infallible;
use std::ops::Range;

use super::lines::{Line, Mark, Runs, Signature, classify};
use super::shortened::Shortened;

/// The runs of history, and where each line starts. One more start is the text's end.
fn read(text: &str, is_reply: bool) -> (Runs, Vec<usize>) {
    let (mut lines, mut starts, mut start, mut is_set_apart) = (Vec::new(), Vec::new(), 0, true);
    for line in text.split_inclusive('\n') {
        let is_empty = line.trim_matches(crate::reading::plain::is_blank).is_empty();
        if !is_empty {
            // An mbox may have left its mark before the word From.
            let is_quoted =
                line.trim_start_matches(' ').starts_with('>') && !line.starts_with(">From ") && line.trim() != ">:";
            let is_comparison = !is_reply
                && line.trim_start_matches('>').starts_with(|first: char| first.is_ascii_digit() || first == '=');
            let mut read =
                Line::new(line, if is_quoted && !is_comparison { Mark::Quoted } else { Mark::None }, is_set_apart);
            read.signature =
                if line.trim_end_matches(['\r', '\n']) == "-- " { Signature::Begins } else { Signature::No };
            lines.push(read);
            starts.push(start);
        }
        (start, is_set_apart) = (start + line.len(), is_empty);
    }
    starts.push(text.len());
    (classify(&mut lines, is_reply), starts)
}

/// `is_reply` is what the mail's header says.
pub(crate) fn shorten_text(text: &str, is_reply: bool) -> Shortened {
    let (runs, starts) = read(text, is_reply);
    let text_of = |kept: &[Range<usize>]| Ok::<_, Infallible>(join(kept.iter().map(|range| &text[range.clone()])));
    let Ok(shortened) = Shortened::new(&runs, &starts, text_of);
    shortened
}

/// The history that a reader can do without.
pub(crate) fn foldable_in_text(text: &str) -> Option<Range<usize>> {
    let (runs, starts) = read(text, true);
    runs.foldable.map(|run| starts[run.start]..starts[run.end])
}

fn join(pieces: impl Iterator<Item = impl AsRef<str>>) -> String {
    let trimmed = pieces.map(|piece| piece.as_ref().trim_matches(crate::reading::plain::is_blank).to_owned());
    trimmed.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_text(text: &str) -> Option<String> {
        shorten_text(text, true).new
    }

    #[test]
    fn an_answer_is_new_whatever_marks_the_quotation() {
        for quotation in ["| One?\n|\n| Two?", ": One?\n: Two?", "AB> One?", "\tOne?\n\tTwo?", "# One?", "» One?"] {
            let text = format!("Hi\n\nOn 5 Jan 2026, Ann <a@x> wrote:\n\n{quotation}\n\nYes.");
            assert_eq!(new_text(&text).unwrap(), "Hi\n\nYes.", "{quotation}");
        }
        assert_eq!(new_text("Ann wrote:\n| One?\nYes.\n| Two?\nNo:\n| a | b |").unwrap(), "Yes.\n\nNo:\n| a | b |");
        assert_eq!(new_text("Hi\nOn 5 Jan 2026, a@x wrote:\n[snip]\n> One?\nYes.").unwrap(), "Hi\n\n[snip]\n\nYes.");
        assert_eq!(new_text("Hi\nOn 5 Jan 2026, a@x wrote:\n...\nAB> One?\nYes.").unwrap(), "Hi\n\n...\n\nYes.");
        assert_eq!(new_text("On 5 Jan 2026 at 10:00,\nAnn <a@x> mumbled:\n> One?\nYes.").unwrap(), "Yes.");
        assert_eq!(new_text("I asked Ann <a@x> this:\n> One?").unwrap(), "I asked Ann <a@x> this:");
    }

    #[test]
    fn a_prompt_or_a_comparison_in_a_first_mail_is_no_quotation() {
        for text in ["I ran:\n\n>>> import a\n>>> a.b()", "I ran:\n> npm install\nIt failed.", "We have\n>100 users"] {
            assert_eq!(shorten_text(text, false).new, None, "{text}");
        }
    }

    #[test]
    fn a_pasted_header_is_no_history() {
        for pasted in [
            "It has these lines:\n\nFrom: a@x\nTo: b@x\nSubject: One",
            "It bounced.\n\nTo: b@x\nFrom: a@x\nDate: 5 Jan 2026 10:00:00 +0100\nSubject: One",
            "It bounced.\n\nReceived: from y\nFrom: a@x\nTo: b@x\nSubject: One",
        ] {
            assert_eq!(new_text(&format!("{pasted}\n\nWhy?")), None, "{pasted}");
        }
    }

    #[test]
    fn own_text_lacks_signatures_and_nothing_else() {
        let own = |text: &str| shorten_text(text, true).own;
        assert_eq!(own("Yes.\n-- \nAnn\n\nBo wrote:\n> One?\nAnd more.").unwrap(), "Yes.\n\nAnd more.");
        assert_eq!(own("Yes.\n\nSent from my phone\n\n> One?").unwrap(), "Yes.");
        assert_eq!(own(&format!("Yes.\n{}\nTides mailing list", "_".repeat(40))).unwrap(), "Yes.");
        assert_eq!(own(&format!("The log\n--\n{}", "line\n".repeat(20))), None);
        assert_eq!(own("Thanks\n-- \nAnn\n\nPS: Cancel it.").unwrap(), "Thanks\n\nPS: Cancel it.");
        for text in ["-- \nAnn", "id\n--\n1\n2", "Hi\n--\nIt is down", "Where?\nSent from our warehouse today"] {
            assert_eq!(own(text), None, "{text}");
        }
    }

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
