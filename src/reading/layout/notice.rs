//! What we tell the reader of content that we cannot show.

use super::attachment::Attachment;
use crate::message::mime::Part;
use crate::page::resolve::Page;

/// The notice that `part` calls for, if any.
pub(super) fn about(page: &Page<'_>, part: Part<'_>) -> Option<String> {
    if part.is_plain_picture() {
        None
    } else if part.is_left_out() {
        Some(format!(
            "Apple Mail kept the content of \"{}\" apart from this message, and it is missing.",
            Attachment::name_of(part)
        ))
    } else if part.is_encrypted() {
        let method = if part.detected_media_type().contains("pkcs7") { "S/MIME" } else { "PGP" };
        Some(format!(
            "This message is encrypted with {method}. To read it, open it in a mail program that has the recipient's key."
        ))
    } else if part.media_type() == "message/partial" {
        let number = part.piece_number().map_or("one piece".into(), |number| format!("piece {number}"));
        let total = part.parameter("total").and_then(|total| total.trim().parse::<u32>().ok());
        let total = total.map_or("several".into(), |total| total.to_string());
        Some(format!("This is only {number} of a message that was sent in {total} pieces."))
    } else if part.is_wrapping() && page.opened(part).is_none() {
        Some(format!("What part {} wraps cannot be opened, so it is only attached.", part.id()))
    } else {
        let losses = part.losses();
        (!losses.is_empty()).then(|| format!("Not all of the original could be read: {}.", losses.join("; ")))
    }
}
