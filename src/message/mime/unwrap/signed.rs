//! What stands inside an S/MIME signature ([RFC 8551, 3.5.2](https://www.rfc-editor.org/rfc/rfc8551#section-3.5.2)).

use crate::base::codec::cms;
use crate::base::diag::{Error, Result};
use crate::message::mime::Part;
use crate::message::mime::opening::Opening;
use crate::message::mime::write::{Disposition, Entity};

pub(super) fn to_mime(part: Part<'_>, body: &[u8]) -> Result<Vec<u8>> {
    let content = cms::signed_content(body).ok_or(Error::NotAMessage { seems: "damaged or unknown S/MIME data" })?;
    if Opening::read(&content).require_header(&content).is_ok() {
        return Ok(content);
    }
    // A signed document, such as contract.pdf.p7m, is no MIME; and plain text needs no header.
    let name = part.file_name().filter(|name| !name.eq_ignore_ascii_case("smime.p7m"));
    let entity = match name.as_ref().and_then(|name| name.rsplit_once('.')) {
        Some((name, _)) => Entity::default().file(name, None, Disposition::Attachment, &content),
        None if content.contains(&0) => Entity::default().file("", None, Disposition::Attachment, &content),
        None => Entity::default().content_type("text/plain", &[]).binary(&content),
    };
    Ok(Entity::default().mixed(vec![entity]).into_bytes())
}
