//! An item's attachments as parts.

use std::collections::VecDeque;

use super::body::Body;
use crate::base::codec::with_crlf;
use crate::base::uri::label;
use crate::message::mime::write::{Disposition, Entity, field};
use crate::message::mime::{ContentField, media};
use crate::message::outlook::{Attachment, Item, OCCURRENCE, tag};

pub(super) enum Content {
    /// The HTML links to it.
    Inline(Entity),
    Attached(Entity),
    /// Why there is no part, in words.
    Lost(String),
}

/// The id under which an object shows in the text, if it is a picture. `number` is its place among the attachments.
fn id_of_picture(attachment: &Attachment, number: usize) -> Option<String> {
    let media_type = media::sniff(attachment.properties.binary(tag::ATTACH_DATA).filter(|_| attachment.is_object)?)?;
    let is_wrapped_file = attachment.properties.text(tag::OBJECT_EXTENSION).is_none();
    (media_type.starts_with("image/") && !is_wrapped_file).then(|| format!("object{number}@mhtml.invalid"))
}

/// What the places for attachments in an item's formatted text are to show.
pub(super) fn places(item: &Item) -> VecDeque<Option<String>> {
    let position = |one: &Attachment| one.properties.number(tag::RENDERING_POSITION).unwrap_or(0) as u32;
    let mut placed = Vec::from_iter(item.attachments.iter().enumerate().filter(|(_, one)| position(one) != u32::MAX));
    placed.sort_by_key(|(_, one)| position(one));
    placed.into_iter().map(|(number, one)| id_of_picture(one, number)).collect()
}

pub(super) fn metafile(name: &str, octets: &[u8]) -> Entity {
    Entity::default().field(ContentField::Id.name(), &format!("<{name}>")).file(name, None, Disposition::Inline, octets)
}

pub(super) fn entity(attachment: &Attachment, number: usize, body: &Body, to_mime: fn(&Item) -> Vec<u8>) -> Content {
    let text = |tag: u16| attachment.properties.text(tag).map(str::trim);
    let name = [tag::ATTACH_LONG_FILENAME, tag::ATTACH_FILENAME, tag::DISPLAY_NAME].into_iter().find_map(text);
    let name = &match text(tag::OBJECT_EXTENSION).map(|extension| format!(".{extension}")) {
        Some(end) if !name.is_some_and(|name| name.to_lowercase().ends_with(&end)) => {
            name.unwrap_or("object").to_owned() + &end
        }
        _ => name.unwrap_or_default().into(),
    };
    if let Some(item) = &attachment.item {
        // Outlook calls each occurrence "Untitled".
        let own = text(tag::DISPLAY_NAME).filter(|_| !item.is_a(OCCURRENCE));
        let name = own.or(item.properties.text(tag::SUBJECT)).unwrap_or("message");
        return Content::Attached(message(&format!("{name}.eml"), to_mime(item)));
    }
    let Some(octets) = attachment.properties.binary(tag::ATTACH_DATA) else {
        return Content::Lost(match text(tag::ATTACH_LONG_PATHNAME).or(text(tag::ATTACH_PATHNAME)) {
            Some(path) => format!("the attachment \"{name}\" is only a reference to {path}"),
            None => format!("the attachment \"{name}\" has no content"),
        });
    };
    if is_signed_mail(attachment) {
        return Content::Attached(message("signed message.eml", with_crlf(octets)));
    }
    let picture = id_of_picture(attachment, number);
    let id = picture.as_deref().or(text(tag::ATTACH_CONTENT_ID).map(|id| id.trim_matches(['<', '>'])));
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
    let media_type = text(tag::ATTACH_MIME_TAG).filter(|_| !attachment.is_object).map(str::to_ascii_lowercase);
    if id.into_iter().chain(location).any(|label| body.mentions(label)) {
        Content::Inline(entity.file(name, media_type.as_deref(), Disposition::Inline, octets))
    } else {
        let disposition = if picture.is_some() { Disposition::Inline } else { Disposition::Attachment };
        Content::Attached(entity.file(name, media_type.as_deref(), disposition, octets))
    }
}

/// Whether it holds a multipart/signed as it came.
pub(super) fn is_signed_mail(attachment: &Attachment) -> bool {
    attachment.properties.text(tag::ATTACH_MIME_TAG).is_some_and(|found| found.eq_ignore_ascii_case("multipart/signed"))
}

fn message(name: &str, mime: Vec<u8>) -> Entity {
    let disposition = field::disposition(Disposition::Attachment, name);
    Entity::default().field(ContentField::Disposition.name(), &disposition).message(mime)
}
