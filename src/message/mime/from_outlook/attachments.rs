//! An item's attachments as parts.

use super::body::Body;
use crate::base::uri::label;
use crate::message::mime::ContentField;
use crate::message::mime::write::{Disposition, Entity, field};
use crate::message::outlook::{Attachment, Item, tag};

pub(super) enum Content {
    /// The HTML links to it.
    Inline(Entity),
    Attached(Entity),
    /// Why there is no part, in words.
    Lost(String),
}

pub(super) fn entity(attachment: &Attachment, body: &Body, to_mime: fn(&Item) -> Vec<u8>) -> Content {
    let text = |tag: u16| attachment.properties.text(tag).map(str::trim);
    let name = [tag::ATTACH_LONG_FILENAME, tag::ATTACH_FILENAME, tag::DISPLAY_NAME]
        .into_iter()
        .find_map(text)
        .unwrap_or_default();
    if let Some(item) = &attachment.item {
        let name = text(tag::DISPLAY_NAME).or(item.properties.text(tag::SUBJECT)).unwrap_or("message");
        return Content::Attached(message(&format!("{name}.eml"), to_mime(item)));
    }
    let Some(octets) = attachment.properties.binary(tag::ATTACH_DATA) else {
        return Content::Lost(match text(tag::ATTACH_LONG_PATHNAME).or(text(tag::ATTACH_PATHNAME)) {
            Some(path) => format!("the attachment \"{name}\" is only a reference to {path}"),
            None => format!("the attachment \"{name}\" has no content"),
        });
    };
    let id = text(tag::ATTACH_CONTENT_ID).map(|id| id.trim_matches(['<', '>']));
    let id = id.filter(|id| id.len() < 900 && !id.contains(char::is_control));
    let location = text(tag::ATTACH_CONTENT_LOCATION);
    let mut entity = Entity::default();
    if let Some(id) = id {
        // The link is escaped alike when it is matched.
        entity = entity.field(ContentField::Id.name(), &format!("<{}>", crate::base::uri::from_octets(id.as_bytes())));
    }
    if let Some(location) = location {
        entity = entity.field(ContentField::Location.name(), &label::to_field(location.as_bytes(), None, "\r\n"));
    }
    let media_type = text(tag::ATTACH_MIME_TAG).map(str::to_ascii_lowercase);
    if id.into_iter().chain(location).any(|label| body.mentions(label)) {
        Content::Inline(entity.file(name, media_type.as_deref(), Disposition::Inline, octets))
    } else {
        Content::Attached(entity.file(name, media_type.as_deref(), Disposition::Attachment, octets))
    }
}

fn message(name: &str, mime: Vec<u8>) -> Entity {
    let disposition = field::disposition(Disposition::Attachment, name);
    Entity::default().field(ContentField::Disposition.name(), &disposition).message(mime)
}
