//! What a signature covers. None is verified.

use std::ops::{BitOr, Range};

use crate::message::mime::{Message, Part, PartKind};

/// A set of kinds of signature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Signatures(u8);

impl Signatures {
    pub(crate) const NONE: Self = Self(0);
    /// DKIM, ARC or DomainKeys, on the message itself.
    pub(crate) const DKIM: Self = Self(1);
    /// DKIM on an attached message, which no mail server verifies.
    pub(crate) const ATTACHED_DKIM: Self = Self(2);
    pub(crate) const SMIME: Self = Self(4);
    pub(crate) const PGP: Self = Self(8);
    pub(crate) const ALL: Self = Self(15);

    pub(crate) fn has_any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Signatures {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

fn domain_signature(part: Part<'_>) -> Signatures {
    let names = ["DKIM-Signature", "ARC-Message-Signature", "DomainKey-Signature"];
    if !part.is_message_top() || names.into_iter().all(|name| part.raw_field(name).is_none()) {
        return Signatures::NONE;
    }
    if part.parent().is_none() { Signatures::DKIM } else { Signatures::ATTACHED_DKIM }
}

pub(super) fn multipart_signature(part: Part<'_>) -> Signatures {
    if part.kind() != PartKind::Signed {
        return Signatures::NONE;
    }
    let protocol = part.parameter("protocol").or_else(|| Some(part.children().last()?.media_type().into()));
    match protocol.unwrap_or_default().to_ascii_lowercase() {
        protocol if protocol.contains("pgp") => Signatures::PGP,
        protocol if protocol.contains("pkcs7") => Signatures::SMIME,
        _ => Signatures::SMIME | Signatures::PGP,
    }
}

/// The spans of the parts that one of `spared` covers, in order and without overlap.
pub(crate) fn spans_under(message: &Message<'_>, spared: Signatures) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for part in message.parts() {
        let in_text = || {
            if part.is_container() || !part.media_type().starts_with("text/") {
                Signatures::NONE
            } else {
                in_body(part)
            }
        };
        let is_inside_last = spans.last().is_some_and(|last| part.span().end <= last.end);
        if !is_inside_last && (domain_signature(part) | multipart_signature(part) | in_text()).has_any_of(spared) {
            spans.push(part.span());
        }
    }
    spans
}

pub(super) fn in_body(part: Part<'_>) -> Signatures {
    let is_clear_signed = memchr::memmem::find(&part.body(), b"-----BEGIN PGP SIGNED MESSAGE-----").is_some();
    if is_clear_signed { Signatures::PGP } else { Signatures::NONE }
}

/// Whether `at` is in one of `spans`, which are as [`spans_under`] gives them.
pub(crate) fn is_within(spans: &[Range<usize>], at: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end < at)).is_some_and(|span| span.start <= at)
}

/// The parts in which one of `edits` begins. One that begins at or before a part moves or wraps it whole.
pub(super) fn edited_parts<'m, 'e>(
    message: &'m Message<'m>,
    edits: impl Iterator<Item = &'e Range<usize>>,
) -> Vec<Part<'m>> {
    let mut starts: Vec<usize> = edits.map(|edit| edit.start).collect();
    starts.sort_unstable();
    let is_edited = |part: &Part<'_>| {
        let first_after = starts.get(starts.partition_point(|&start| start <= part.span().start));
        first_after.is_some_and(|&start| start <= part.span().end)
    };
    message.parts().filter(is_edited).collect()
}

/// The signatures that cover all of `part`.
pub(super) fn over(part: Part<'_>) -> Signatures {
    domain_signature(part) | multipart_signature(part)
}
