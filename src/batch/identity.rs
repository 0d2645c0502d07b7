//! What makes a message in an mbox the same message, after its mail program has been at it.

use crate::convert::sha256_in_hex;
use crate::mime::header::{Field, fields, header_len};

/// Mail programs write into these whether a message is read, flagged or deleted, and how long it is.
fn is_bookkeeping(field: &Field<'_>) -> bool {
    const NAMES: [&str; 12] = [
        "Status",
        "X-Status",
        "X-Mozilla-Status",
        "X-Mozilla-Status2",
        "X-Mozilla-Keys",
        "X-Keywords",
        "X-UID",
        "X-IMAP",
        "X-IMAPbase",
        "X-Gmail-Labels",
        "Content-Length",
        "Lines",
    ];
    NAMES.iter().any(|name| field.is(name))
}

/// The digest of `message` without those fields, if it has any.
pub(super) fn content_sha256(message: &[u8]) -> Option<String> {
    let (mut pieces, mut copied) = (Vec::new(), 0);
    for field in fields(&message[..header_len(message)]).filter(is_bookkeeping) {
        pieces.push(&message[copied..field.span.start]);
        copied = field.span.end;
    }
    pieces.push(&message[copied..]);
    (copied > 0).then(|| sha256_in_hex(&pieces))
}
