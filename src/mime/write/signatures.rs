//! What a signature covers. None is verified.

use std::ops::Range;

use crate::mime::{Message, Part, PartKind};

fn is_signed(part: &Part<'_>) -> bool {
    let has_domain_signature = || {
        let names = ["DKIM-Signature", "ARC-Message-Signature", "DomainKey-Signature"];
        part.is_message_top() && names.into_iter().any(|name| part.raw_field(name).is_some())
    };
    part.kind() == PartKind::Signed || has_domain_signature()
}

pub(super) fn is_clear_signed(part: Part<'_>) -> bool {
    memchr::memmem::find(&part.body(), b"-----BEGIN PGP SIGNED MESSAGE-----").is_some()
}

/// Whether one of `edits` begins inside a signed part. One that begins at or before it moves or wraps it whole.
pub(super) fn covers_any<'e>(message: &Message<'_>, edits: impl Iterator<Item = &'e Range<usize>>) -> bool {
    let mut starts: Vec<usize> = edits.map(|edit| edit.start).collect();
    starts.sort_unstable();
    message.parts().filter(is_signed).any(|part| {
        let first_after = starts.get(starts.partition_point(|&start| start <= part.span().start));
        first_after.is_some_and(|&start| start <= part.span().end)
    })
}
