//! Writes a saved page again where Chromium would show it blank or garbled. Fields and bodies stay as far as they can.

use super::change::{ChangeKind, Proposal};
use crate::base::codec::{base64, with_crlf};
use crate::base::uri::{self, label};
use crate::message::mime::header::Field;
use crate::message::mime::write::Entity;
use crate::message::mime::{ContentField, Part, TransferEncoding, media};
use crate::page::chromium;
use crate::page::resolve::{Page, label_url};

/// The parts that a flat multipart/related has, in the order of the input.
fn leaves<'p>(page: &'p Page<'p>) -> impl Iterator<Item = Part<'p>> {
    let message = page.message();
    message.parts().filter(|part| !part.kind().is_multipart() && part.message_top() == message.top())
}

pub(super) fn flatten<'p>(page: &'p Page<'p>) -> Proposal<'p> {
    let (message, mut proposal) = (page.message(), Proposal::new(page.message()));
    let is_saved_page = |root: &Part<'_>| !message.is_mail() && page.html_document(*root).is_some();
    let Some(root) = page.root().filter(|root| is_saved_page(root) && !chromium::opens(message)) else {
        return proposal;
    };
    let parts = Vec::from_iter([root].into_iter().chain(leaves(page).filter(|&part| part != root)).map(entity));
    let top = Entity::with_fields_of(message.top(), |field| !field.describes_content());
    let rebuilt = top.multipart("related", &Entity::fingerprint(&parts), &[("type", &root.media_type())], parts);
    proposal.edits.splices.replace(0..message.len(), rebuilt.into_bytes());
    // So each signature over a part counts as broken.
    leaves(page).for_each(|part| proposal.edits.splices.replace(part.span(), ""));
    let description =
        "written again as Chrome and Edge need it: one multipart/related, with CRLF line ends and clean bodies";
    proposal.note(ChangeKind::Structure, message.top(), description.into());
    proposal
}

fn entity(part: Part<'_>) -> Entity {
    let is_clean = match part.transfer_encoding() {
        TransferEncoding::Base64 => base64::find_damage(part.raw_body()).is_none(),
        // Other octets than text would change with their line ends.
        TransferEncoding::QuotedPrintable => part.is_text() || part.media_type() == "text/css",
        _ => false,
    } && part.message().line_end() != "\r\r\n";
    // A label that is relative to a multipart's would lose its base with it.
    let is_relative = part.location_octets().is_some_and(|label| !uri::is_absolute(&label));
    let absolute =
        label_url(part, &part.label_base()).filter(|url| is_relative && !uri::has_scheme(url, &["thismessage:"]));
    let is_kept = |field: &Field<'_>| {
        let is_replaced = (!is_clean && field.is(ContentField::TransferEncoding.name()))
            || (absolute.is_some() && field.is(ContentField::Location.name()));
        !is_replaced && (part.parent().is_some() || field.describes_content())
    };
    let mut entity = Entity::with_fields_of(part, is_kept);
    if let Some(url) = &absolute {
        entity = entity.field(ContentField::Location.name(), &label::to_field(url.as_bytes(), None, "\r\n"));
    }
    if is_clean {
        return entity.with_body_of(part);
    }
    let body = part.body();
    let is_text = (part.media_type().starts_with("text/") || media::is_html(&part.media_type())) && !body.contains(&0);
    if is_text { entity.text(&with_crlf(&body)) } else { entity.binary(&body) }
}
