//! The original and its parts, as parts of the new mail.

use super::options::Composer;
use crate::base::codec::with_crlf;
use crate::base::diag::{Error, Result};
use crate::message::mime::write::given::charset_of_file;
use crate::message::mime::write::{Disposition, Edits, Entity, Signatures};
use crate::message::mime::{Message, Part, PartKind, media};
use crate::reading::layout::Attachment;

/// In octets, without the line end ([RFC 5322, 2.1.1](https://www.rfc-editor.org/rfc/rfc5322#section-2.1.1)).
const LONGEST_LINE: usize = 998;
/// In octets. A longer one names no charset or method.
const LONGEST_PARAMETER: usize = 40;

pub(super) fn copy(composer: &Composer, part: Part<'_>, disposition: Disposition) -> Result<Entity> {
    refuse_absent(part)?;
    let (media_type, body, name) = (part.detected_media_type(), part.body(), Attachment::name_of(part));
    if part.kind() == PartKind::Message || media_type == "message/rfc822" {
        return Ok(attached_message(composer, &name, &body));
    }
    let media_type = if media::is_for_a_file(&media_type) { &media_type } else { "application/octet-stream" };
    let is_token =
        |value: &String| value.len() <= LONGEST_PARAMETER && value.bytes().all(|byte| byte.is_ascii_graphic());
    let [charset, method] = ["charset", "method"].map(|name| part.parameter(name).filter(is_token));
    let parameters =
        [("charset", charset.as_deref().or_else(|| charset_of_file(media_type, &body))), ("method", method.as_deref())];
    let parameters = Vec::from_iter(parameters.into_iter().filter_map(|(name, value)| Some((name, value?))));
    Ok(Entity::default().disposition(disposition, &name).content_type(media_type, &parameters).binary(&body))
}

/// The whole original as an attachment. A blind copy stays blind.
pub(super) fn whole(composer: &Composer, original: &Message<'_>) -> Result<Entity> {
    refuse_absent(original.top())?;
    let mut edits = Edits::new(original);
    edits.remove_field(original.top(), "Bcc");
    Ok(attached_message(composer, "forwarded.eml", &edits.apply()))
}

fn refuse_absent(part: Part<'_>) -> Result<()> {
    match part.subtree().map(|index| part.message().part_at(index)).find(Part::is_absent) {
        Some(absent) => {
            Err(Error::invalid("message", format!("part {} is needed, and has not been fetched", absent.id())))
        }
        None => Ok(()),
    }
}

/// A message/rfc822 may not be encoded, so one that mail cannot carry has its own parts encoded, or else goes as a file.
fn attached_message(composer: &Composer, name: &str, octets: &[u8]) -> Entity {
    let can_travel = |octets: &[u8]| {
        let mut lines = octets.split(|&octet| octet == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        lines.all(|line| line.len() <= LONGEST_LINE && !line.contains(&0) && !line.contains(&b'\r'))
            && (!composer.is_text || str::from_utf8(octets).is_ok())
    };
    let encoded = || {
        let message = Message::parse(octets).ok()?;
        let mut edits = Edits::new(&message);
        for part in message.parts().filter(|part| !part.is_container() && !can_travel(part.raw_body())) {
            edits.set_file(part, &part.body());
        }
        let breaks_signature = edits.broken_signatures().has_any_of(Signatures::SMIME | Signatures::PGP);
        Some(edits.apply()).filter(|mended| !breaks_signature && can_travel(mended))
    };
    let entity = Entity::default().disposition(Disposition::Attachment, name);
    match if can_travel(octets) { Some(octets.to_vec()) } else { encoded() } {
        Some(mime) => entity.message(with_crlf(&mime)).with_eight_bits_declared(),
        None => entity.content_type("application/octet-stream", &[]).binary(octets),
    }
}
