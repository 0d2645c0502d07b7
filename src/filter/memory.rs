//! An upper estimate of the memory that examining a message takes, made before any of it is taken.

use super::supervisor::{NoRoom, Supervisor};
use crate::message::mime::unwrap::outlook_item;
use crate::message::mime::{Message, Part, PartKind, Wrapping};
use crate::message::outlook::{Item, rtf, tag};
use crate::page::scan::Syntax;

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

/// Each of Outlook's properties may take a dozen octets, and many more as a structure.
const COPIES_OF_AN_OUTLOOK_ITEM: usize = 32;

/// RTF becomes longer as HTML, and that again in quoted-printable.
const COPIES_OF_RTF: usize = 64;

/// Without reading the message, for a policy that neither changes it nor opens Outlook's formats. A part takes four bytes.
#[cfg(feature = "milter")]
pub(super) fn at_the_very_most(len: usize) -> usize {
    len.saturating_mul(FOR_A_PART / 4)
}

pub(super) fn make_room(message: &Message<'_>, makes_copies: bool, supervisor: &dyn Supervisor) -> Result<(), NoRoom> {
    let mut opening = Opening { supervisor, kept: 0, most_at_once: 0 };
    opening.open_all(message)?;
    // An action opens them again.
    let again = if makes_copies { opening.most_at_once } else { 0 };
    supervisor.make_room(for_examining(message, makes_copies).saturating_add(again))
}

/// Opens the wrappings one by one, which must be done before the rest can be told.
struct Opening<'s> {
    supervisor: &'s dyn Supervisor,
    kept: usize,
    most_at_once: usize,
}

impl Opening<'_> {
    fn open_all(&mut self, message: &Message<'_>) -> Result<(), NoRoom> {
        for part in message.parts().filter(Part::is_wrapping) {
            let len = part.raw_body().len();
            if matches!(part.wrapping(), Some(Wrapping::Tnef | Wrapping::Outlook)) {
                let for_item = len.saturating_mul(COPIES_OF_AN_OUTLOOK_ITEM);
                self.reserve(for_item)?;
                let rtf = outlook_item(part).map_or(0, |item| rtf_len(&item));
                self.reserve(for_item.saturating_add(rtf.saturating_mul(COPIES_OF_RTF)))?;
            } else {
                self.reserve(len.saturating_mul(3))?;
            }
            if let Ok(inner) = part.open_message() {
                self.kept += inner.len();
                self.open_all(inner)?;
            }
        }
        Ok(())
    }

    fn reserve(&mut self, bytes: usize) -> Result<(), NoRoom> {
        self.most_at_once = self.most_at_once.max(bytes);
        self.supervisor.make_room(self.kept.saturating_add(bytes))
    }
}

fn rtf_len(item: &Item) -> usize {
    let own = item.properties.binary(tag::RTF_COMPRESSED).and_then(rtf::decompress).map_or(0, |rtf| rtf.len());
    own + item.attachments.iter().filter_map(|attachment| attachment.item.as_ref()).map(rtf_len).sum::<usize>()
}

fn for_examining(message: &Message<'_>, makes_copies: bool) -> usize {
    let mut bytes = if makes_copies { message.len().saturating_mul(COPIES_WITH_ACTIONS) } else { 0 };
    let (mut marks, mut repeatable) = (0_usize, 0_usize);
    for part in message.parts() {
        bytes = bytes.saturating_add(FOR_A_PART + part.label_len() * COPIES_OF_A_DOCUMENT);
        repeatable += part.label_len();
        if part.is_wrapping() {
            let inside = part.open_message().map_or(0, |inner| 2 * inner.len() + for_examining(inner, makes_copies));
            bytes = bytes.saturating_add(inside);
        } else if may_be_document(part) {
            for piece in part.body_pieces() {
                marks += count_marks(&piece);
                repeatable += piece.len();
            }
        }
    }
    // Each mark may be a link that repeats any other text of the message.
    let repeats = (marks.saturating_mul(repeatable) / 8).min(MOST_FOR_REPEATS);
    let documents = repeatable.saturating_mul(COPIES_OF_A_DOCUMENT).saturating_add(marks.saturating_mul(FOR_A_MARK));
    bytes.saturating_add(documents).saturating_add(repeats)
}

fn count_marks(text: &[u8]) -> usize {
    // Counted in single bytes and without branches, many are compared at once.
    let is_mark = |byte: &u8| b"<=(,\"'".iter().fold(0, |found, mark| found | u8::from(mark == byte));
    text.chunks(128).map(|chunk| usize::from(chunk.iter().map(is_mark).sum::<u8>())).sum()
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
