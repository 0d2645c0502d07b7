//! The damage that was read past, in headers and in bodies.

use std::sync::atomic::Ordering::Relaxed;

use super::header::{Field, fields};
use super::node::Damage;
use super::{Message, Part, TransferEncoding};
use crate::base::codec::words::{self, Reading};
use crate::base::codec::{Decoding, base64, quoted_printable, uuencode};
use crate::base::diag::{Defect, FindingCode};

impl Message<'_> {
    /// The damage that was read past, in the order of the input. This reads any body that has not been read yet.
    /// Damage in a wrapped message has the offset of its wrapping.
    pub fn defects(&self) -> Vec<Defect> {
        let mut damage = self.damage.clone();
        for part in self.parts() {
            damage.extend(body_damage(part));
            if part.is_plain_picture() {
                continue;
            }
            let offset = part.header_span().start;
            damage.extend(header_faults(part).map(|code| Damage { code, node: part.index(), offset }));
        }
        let defect = |Damage { code, node, offset }| Defect { code, part: self.part_at(node).id(), offset };
        let mut defects: Vec<Defect> = damage.into_iter().map(defect).collect();
        for wrapping in self.parts().filter(Part::is_wrapping) {
            let offset = wrapping.body_span().start;
            match wrapping.open_message() {
                Ok(inner) => defects.extend(inner.defects().into_iter().map(|defect| Defect { offset, ..defect })),
                Err(_) => defects.push(Defect { code: FindingCode::UnopenedWrapping, part: wrapping.id(), offset }),
            }
        }
        defects.sort_by_key(|defect| defect.offset);
        defects
    }
}

impl Message<'_> {
    /// The last part, if the input ends in it with no closing delimiter.
    pub(crate) fn unfinished_part(&self) -> Option<Part<'_>> {
        let last = self.parts().next_back()?;
        let is_unclosed =
            |damage: &Damage| damage.code == FindingCode::UnclosedMultipart && damage.node == self.top().index();
        let is_whole_page = || {
            last.raw_body()
                .trim_ascii_end()
                .last_chunk()
                .is_some_and(|end: &[u8; 7]| end.eq_ignore_ascii_case(b"</html>"))
        };
        (self.damage.iter().any(is_unclosed) && !last.raw_body().trim_ascii().is_empty() && !is_whole_page())
            .then_some(last)
    }
}

impl Part<'_> {
    pub(crate) fn ends_inside_an_octet(&self) -> bool {
        body_damage(*self).is_some_and(|damage| damage.code == FindingCode::Base64Truncated)
    }
}

fn header_faults(part: Part<'_>) -> impl Iterator<Item = FindingCode> {
    let faults = [
        (FindingCode::DanglingStart, part.has_dangling_start()),
        (FindingCode::Encrypted, part.is_encrypted()),
        (FindingCode::PartialMessage, part.media_type() == "message/partial"),
        (FindingCode::LostInConversion, !part.losses().is_empty()),
        (FindingCode::UnknownCharset, names_unknown_charset(part)),
    ];
    faults.into_iter().filter_map(|(code, is_there)| is_there.then_some(code))
}

fn names_unknown_charset(part: Part<'_>) -> bool {
    let is_unknown = |label: &[u8]| !label.is_empty() && Decoding::named(label).is_none();
    let has_unknown_word = |field: Field<'_>| {
        ["Subject", "From", "To", "Cc", "Bcc"].iter().any(|name| field.is(name))
            && words::decode(field.value, Reading::Tolerant).iter().filter_map(|run| run.charset).any(is_unknown)
    };
    (part.media_type().starts_with("text/") && part.charset_label().is_some_and(|label| is_unknown(&label)))
        || (part.is_message_top() && fields(part.raw_header()).any(has_unknown_word))
}

fn body_damage(part: Part<'_>) -> Option<Damage> {
    if part.node().is_known_clean.load(Relaxed) {
        return None;
    }
    if part.is_absent() || part.is_left_out() {
        return Some(Damage { code: FindingCode::AbsentBody, node: part.index(), offset: part.body_span().start });
    }
    let found = match part.transfer_encoding() {
        TransferEncoding::Identity => None,
        TransferEncoding::Uuencode => {
            uuencode::decode(part.raw_body()).1.map(|offset| (FindingCode::UuencodeDamaged, offset))
        }
        TransferEncoding::Base64 => base64::find_damage(part.raw_body()),
        TransferEncoding::QuotedPrintable => {
            let bad_escape = quoted_printable::find_bad_escape(part.raw_body());
            bad_escape.map(|offset| (FindingCode::QuotedPrintableBadEscape, offset))
        }
    };
    if found.is_none() {
        part.mark_clean();
    }
    found.map(|(code, offset)| Damage { code, node: part.index(), offset: part.body_span().start + offset })
}
