//! An Outlook item as a MIME message, the same on every run.

mod appointment;
mod attachments;
mod body;
mod header;
mod people;
mod summary;

use attachments::Content;
use body::Body;

use crate::base::codec::cms;
use crate::message::mime::header::{fields, header_len};
use crate::message::mime::write::Entity;
use crate::message::outlook::rtf::Embedded;
use crate::message::outlook::{Item, tag};

/// The field in which a converted message says what its source had and it lacks.
pub(crate) const LOSS_FIELD: &str = "X-MHTML-Lost";

pub(crate) fn to_mime(item: &Item) -> Vec<u8> {
    let mut losses = item.losses.clone();
    let content = signed_or_encrypted(item).unwrap_or_else(|| content(item, &mut losses).into_bytes());
    let mut header = header::fields(item);
    for loss in losses {
        header = header.text_field(LOSS_FIELD, &loss);
    }
    header.field("MIME-Version", "1.0").above(content)
}

fn content(item: &Item, losses: &mut Vec<String>) -> Entity {
    let mut embedded = Embedded { places: attachments::places(item), ..Embedded::default() };
    let (body, mut files) = (Body::of(item, &mut embedded, losses), Vec::new());
    let mut inline =
        Vec::from_iter(embedded.metafiles.iter().map(|(name, octets)| attachments::metafile(name, octets)));
    for (number, attachment) in item.attachments.iter().enumerate() {
        match attachments::entity(attachment, number, &body, to_mime) {
            Content::Inline(entity) => inline.push(entity),
            Content::Attached(entity) => files.push(entity),
            Content::Lost(loss) => losses.push(loss),
        }
    }
    let body = body.into_entity(inline);
    let mut parts = vec![body];
    parts.splice(..0, summary::of(item).map(|summary| Entity::default().utf8("text/plain", &summary)));
    parts.extend(files);
    if parts.len() == 1 { parts.remove(0).with_last_line_ended() } else { Entity::default().mixed(parts) }
}

/// Outlook keeps such a message as it came, in its only attachment, and so its signature still holds
/// ([MS-OXOSMIME](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxosmime)).
fn signed_or_encrypted(item: &Item) -> Option<Vec<u8>> {
    let [only] = &item.attachments[..] else { return None };
    let octets = only.properties.binary(tag::ATTACH_DATA)?;
    // A note with words of its own only carries another mail.
    let has_words = || {
        item.properties.text(tag::BODY).is_some()
            || item.html().is_some()
            || item.properties.binary(tag::RTF_COMPRESSED).is_some()
    };
    let is_signed_itself =
        item.properties.text(tag::MESSAGE_CLASS).is_some_and(|class| class.to_ascii_uppercase().contains("SMIME"));
    if attachments::is_signed_mail(only) && (is_signed_itself || !has_words()) {
        let (header, body) = octets.split_at(header_len(octets));
        let own = fields(header).filter(|field| crate::base::codec::starts_with_ignore_case(field.name, "Content-"));
        let own: Vec<u8> = own.flat_map(|field| &header[field.span]).copied().collect();
        return (!own.is_empty()).then(|| [&own, body].concat());
    }
    if !item.is_a("IPM.Note.SMIME") {
        return None;
    }
    let kind = if cms::is_encrypted(octets) {
        "enveloped-data"
    } else {
        cms::signed_content(octets).map(|_| "signed-data")?
    };
    let entity =
        Entity::default().content_type("application/pkcs7-mime", &[("smime-type", kind), ("name", "smime.p7m")]);
    Some(entity.binary(octets).into_bytes())
}
