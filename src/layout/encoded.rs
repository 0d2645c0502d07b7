//! An attached message in base64 or quoted-printable. RFC 2046 forbids it, and mailers do it.

use crate::diag::{Limits, Result};
use crate::mime::{Message, Part};
use crate::resolve::Page;

/// What `write` makes of the message in `part`, within `most` bytes. One that cannot be shown is still an attachment.
pub(crate) fn show(
    part: Part<'_>,
    most: u64,
    write: impl FnOnce(&Page<'_>, &mut Vec<u8>) -> Result<()>,
) -> Option<String> {
    let (octets, outer) = (part.body(), part.message().limits());
    // Each level is a decoded copy, so only a few are followed, and each may cost only in proportion to its size.
    let output = Some(most.min(16 * octets.len() as u64 + (16 << 10)));
    let limits = Limits { nesting: outer.nesting.min(100).checked_sub(20)?, output, ..*outer };
    let message = Message::parse_with(&octets, limits).ok()?;
    let mut html = Vec::new();
    write(&message.resolve().ok()?, &mut html).ok()?;
    String::from_utf8(html).ok()
}
