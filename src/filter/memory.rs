//! An upper estimate of the memory that examining a message takes, made before any of it is taken.

use super::supervisor::{NoRoom, Supervisor};
use crate::mime::{LEVELS_OF_AN_OPENING, Message, Part, PartKind};
use crate::scan::Syntax;

/// Its node, its labels under every key, and its findings.
const FOR_A_PART: usize = 2 << 10;
/// The message before and after an action, the edits between them, and the reply to the mail server.
const COPIES_WITH_ACTIONS: usize = 6;
/// A document is decoded, transcoded, and read again at another level or written anew.
const COPIES_OF_A_DOCUMENT: usize = 12;
/// A link with its match, its finding and its replacement, or an element of the safe view.
const FOR_A_MARK: usize = 256;
/// What the default limit on work lets the safe view make of stylesheets and bases that are used again and again.
const MOST_FOR_REPEATS: usize = 96 << 20;

pub(super) fn make_room(message: &Message<'_>, has_actions: bool, supervisor: &dyn Supervisor) -> Result<(), NoRoom> {
    supervisor.make_room(for_opening(message))?;
    supervisor.make_room(for_examining(message, has_actions))
}

/// For the copies that opening its wrappings makes, which must be done before the rest can be told.
fn for_opening(message: &Message<'_>) -> usize {
    let wrapped: usize = message.parts().filter(Part::is_wrapping).map(|part| part.raw_body().len()).sum();
    wrapped.saturating_mul(message.limits().document_nesting() / LEVELS_OF_AN_OPENING)
}

fn for_examining(message: &Message<'_>, has_actions: bool) -> usize {
    let mut bytes = if has_actions { message.len().saturating_mul(COPIES_WITH_ACTIONS) } else { 0 };
    let (mut marks, mut repeatable) = (0_usize, 0_usize);
    for part in message.parts() {
        bytes = bytes.saturating_add(FOR_A_PART + part.label_len() * COPIES_OF_A_DOCUMENT);
        repeatable += part.label_len();
        if part.is_wrapping() {
            let inside = part.open_message().map_or(0, |inner| 2 * inner.len() + for_examining(inner, has_actions));
            bytes = bytes.saturating_add(inside);
        } else if may_be_document(part) {
            for piece in part.body_pieces() {
                marks += piece.iter().filter(|byte| matches!(byte, b'<' | b'=' | b'(' | b',' | b'"' | b'\'')).count();
                repeatable += piece.len();
            }
        }
    }
    // Each mark may be a link that repeats any other text of the message.
    let repeats = (marks.saturating_mul(repeatable) / 8).min(MOST_FOR_REPEATS);
    let documents = repeatable.saturating_mul(COPIES_OF_A_DOCUMENT).saturating_add(marks.saturating_mul(FOR_A_MARK));
    bytes.saturating_add(documents).saturating_add(repeats)
}

/// Plain text and files of no known type count only if they have a label by which a page could load them.
fn may_be_document(part: Part<'_>) -> bool {
    part.kind() == PartKind::Leaf
        && (Syntax::of(&part.media_type()).is_some() || (part.may_be_any_document() && can_be_loaded(part)))
}

fn can_be_loaded(part: Part<'_>) -> bool {
    part.content_id().is_some() || part.content_location().is_some() || part.file_name().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attachment_counts_far_less_than_markup() {
        let estimate = |fields: &str| {
            let input = format!("{fields}\n\n{}", "<a b=c>".repeat(200_000));
            for_examining(&Message::parse(input.as_bytes()).unwrap(), false)
        };
        assert!(estimate("Content-Type: text/plain\nContent-Disposition: attachment; filename=a") < 1 << 20);
        assert!(estimate("Content-Type: text/html") > 100 << 20);
    }
}
