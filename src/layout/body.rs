//! The parts that make up the body of a message, in order.

use crate::mime::structure::Version;
use crate::mime::{Part, PartKind, media};
use crate::resolve::Page;

/// The texts, pictures and attached messages that a reader sees of the message that `top` heads.
pub(crate) fn parts_of_version<'p>(page: &'p Page<'p>, top: Part<'p>, version: Version) -> Vec<Part<'p>> {
    let (mut shown, mut pending) = (Vec::new(), vec![top]);
    while let Some(part) = pending.pop() {
        if part.kind().is_multipart() {
            shown.extend(part.text_before_parts().map(|_| part));
            pending.extend(part.shown_children(version).into_iter().rev());
        } else if let Some(content) = unwrapped(page, part) {
            pending.push(content);
        } else if holds_message(part) || part.is_text() || media::is_web_picture(&part.detected_media_type()) {
            shown.push(part);
        }
    }
    shown
}

/// What stands in the place of a wrapping.
pub(super) fn unwrapped<'p>(page: &'p Page<'p>, part: Part<'_>) -> Option<Part<'p>> {
    part.wrapping().filter(|wrapping| wrapping.is_transparent())?;
    page.opened(part).map(|message| message.top())
}

pub(super) fn holds_message(part: Part<'_>) -> bool {
    part.kind() == PartKind::Message || part.is_encoded_message()
}
