//! A text with uuencoded files in it, as a multipart of texts and files.

use crate::base::codec::{uuencode, words};
use crate::message::mime::write::{Disposition, Entity};
use crate::message::mime::{ContentField, Part, media};

pub(super) fn to_mime(part: Part<'_>, body: &[u8]) -> Entity {
    let content_type = part.field(ContentField::Type).unwrap_or(b"text/plain");
    // Each piece of text repeats the field, so it must be short.
    let content_type =
        String::from_utf8_lossy(&words::unfold(&content_type[..content_type.len().min(120)])).into_owned();
    let text = |octets: &[u8]| {
        let is_blank = octets.trim_ascii().is_empty();
        (!is_blank).then(|| Entity::default().field(ContentField::Type.name(), &content_type).binary(octets))
    };
    let (mut parts, mut copied) = (Vec::new(), 0);
    for block in uuencode::blocks(body) {
        parts.extend(text(&body[copied..block.start]));
        copied = block.end;
        let encoded = &body[block];
        let name = words::to_text(uuencode::file_name(encoded).unwrap_or_default(), part.charset_label().as_deref());
        let octets = uuencode::decode(encoded).0;
        let is_picture = media::sniff(&octets).is_some_and(|found| found.starts_with("image/"));
        let disposition = if is_picture { Disposition::Inline } else { Disposition::Attachment };
        parts.push(Entity::default().file(&name, None, disposition, &octets));
    }
    parts.extend(text(&body[copied..]));
    Entity::default().mixed(parts)
}
