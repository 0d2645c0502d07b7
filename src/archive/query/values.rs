//! What a word, a phrase or the value of a field asks for. An error is the reason why it is not understood.

use super::bound::Bound;
use super::fact::{self, FILE_NAME, FLAGS, FOLDER, HAS, LABEL, MESSAGE_ID, NOT};
use super::leaf::{Field, Leaf, Node, Step};
use super::tokens::{Kind, each_token, is_in_word};
use crate::reading::folding::fold;

pub(super) const FIELD_NAMES: [&str; 15] = [
    "from", "to", "cc", "bcc", "person", "subject", "filename", "folder", "label", "in", "id", "has", "is", "after",
    "before",
];

/// Whether the last word may go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// It may, unless it ends an address, a figure or a file name.
    AsTyped,
    /// It was in quotation marks.
    Whole,
    /// It had a star.
    Open,
}

/// `field` is one of [`FIELD_NAMES`], or empty.
pub(super) fn value(field: &str, text: &str, ending: Ending) -> Result<Node, String> {
    let in_fields = |fields: &'static [Field]| words(text, fields, ending);
    let bound = || {
        // Both twins read only this one of the many ways to write a moment.
        let bound = Bound::parse(text).filter(|_| !text.contains(':') || is_rfc_3339(text));
        bound.ok_or_else(|| format!("{field}: takes a date such as {}, not \"{text}\"", Bound::EXAMPLES))
    };
    match field {
        "" => in_fields(Field::WORDS),
        "from" => in_fields(&[Field::From]),
        "to" => in_fields(Field::RECIPIENTS),
        "cc" => in_fields(&[Field::Cc]),
        "bcc" => in_fields(&[Field::Bcc]),
        "person" => in_fields(Field::PEOPLE),
        "subject" => in_fields(&[Field::Subject]),
        "filename" => file_name(text, ending),
        _ if ending == Ending::Open => Err(format!("{field}: takes no *")),
        "folder" => Ok(place(text, &[FOLDER])),
        "label" => Ok(place(text, &[LABEL])),
        "in" => Ok(place(text, &[FOLDER, LABEL])),
        "id" => Ok(fact::exactly(MESSAGE_ID, text.trim_matches(['<', '>']))),
        "after" => Ok(bound()?.after()),
        "before" => Ok(bound()?.before()),
        "has" => match &*text.to_ascii_lowercase() {
            "attachment" | "attachments" => Ok(fact::exactly(HAS, "attachment")),
            known @ ("unsearched" | "date") => Ok(fact::exactly(HAS, known)),
            _ => Err(format!("has: takes attachment, unsearched or date, not \"{text}\"")),
        },
        _ => match FLAGS.iter().find(|flag| flag.name().eq_ignore_ascii_case(text)) {
            Some(flag) => Ok(Node::Not(fact::exactly(NOT, flag.name()).into())),
            None => Err(format!("is: takes deleted, junk or draft, not \"{text}\"")),
        },
    }
}

fn is_rfc_3339(text: &str) -> bool {
    let shape = text.replace(|letter: char| letter.is_ascii_digit(), "0");
    shape.strip_prefix("0000-00-00T00:00:00").is_some_and(|zone| matches!(zone, "Z" | "+00:00" | "-00:00"))
}

pub(super) fn place(name: &str, kinds: &[&str]) -> Node {
    let under = |kind: &&str| fact::within(Step::starting_with(format!("{kind}{}", fact::path(name))));
    Node::Any(kinds.iter().map(under).collect())
}

fn file_name(text: &str, ending: Ending) -> Result<Node, String> {
    let name = fold(text);
    let name = name.strip_prefix("*.").or(name.strip_prefix('.')).unwrap_or(&name);
    let has_extension =
        text.rsplit_once('.').is_some_and(|(_, end)| end.contains(|sign: char| sign.is_ascii_alphabetic()));
    match has_extension && ending != Ending::Open && !name.contains('*') {
        true => Ok(fact::exactly(FILE_NAME, name)),
        false => words(text, &[Field::FileName], ending),
    }
}

pub(super) fn words(text: &str, fields: &'static [Field], ending: Ending) -> Result<Node, String> {
    if text.contains('*') && ending != Ending::Whole {
        return Err(format!("a * can only end a word, and does not in \"{text}\""));
    }
    let folded = fold(text.trim());
    // A letter after `ann@` makes it an address, of which only the beginning is then asked for.
    let lacks_host =
        folded.strip_suffix('@').is_some_and(|user| user.ends_with(|last: char| last.is_ascii_alphanumeric()));
    let (mut tokens, mut holders) = (Vec::new(), Vec::new());
    each_token(&if lacks_host { format!("{folded}x") } else { folded.clone() }, |token| {
        holders.extend(token.holds.map(|position| (position, token.kind)));
        tokens.push((token.position, token.kind, token.term.to_owned()));
    });
    // What a longer term holds need not be looked up, and may go on in the message.
    tokens.retain(|&(position, kind, _)| {
        let is_needed = matches!(kind, Kind::Pair | Kind::Address | Kind::Figure | Kind::Signed);
        is_needed || !holders.iter().any(|holder| holder.0 == position && holder.1 != kind)
    });
    tokens.sort_by_key(|(position, ..)| *position);
    let (last_position, last_kind, mut last) =
        tokens.pop().ok_or(format!("\"{text}\" has no letter or digit to look for"))?;
    let is_plain =
        folded.ends_with(is_in_word) && !folded.contains('.') && !last.bytes().all(|byte| byte.is_ascii_digit());
    let goes_on = match last_kind {
        _ if lacks_host => last.pop().is_some(),
        Kind::Word if ending == Ending::AsTyped => is_plain,
        Kind::Address | Kind::Domain if ending == Ending::AsTyped => {
            !last.rsplit('@').next().unwrap_or_default().contains('.')
        }
        kind => ending == Ending::Open || kind == Kind::LastLetter,
    };
    let step = |offset: u32, term: String, goes_on: bool| Step {
        offset,
        ..if goes_on { Step::starting_with(term) } else { Step::exactly(term) }
    };
    let steps = tokens.into_iter().map(|(position, kind, term)| step(position, term, kind == Kind::LastLetter));
    let steps = steps.chain([step(last_position, last, goes_on)]).collect();
    Ok(Node::Leaf(Leaf { fields, steps, is_name: folded.contains(char::is_whitespace) }))
}
