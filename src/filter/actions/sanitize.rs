//! The action `sanitize`.

use std::sync::{Mutex, PoisonError};

use super::charsets;
use super::content::{open_documents, settle_types};
use crate::base::codec::replace;
use crate::base::diag::Result;
use crate::base::uri;
use crate::edit::repair::{ContentIds, is_legal_id};
use crate::filter::plan::Plan;
use crate::filter::treatment::{Remote, Treatment};
use crate::message::mime::write::Edits;
use crate::message::mime::{Budget, Part, PartKind, PartSet};
use crate::page::resolve::Page;
use crate::write::safe_view::Renderer;

pub(super) fn edits<'p>(page: &'p Page<'p>, plan: &Plan<'_>, budget: &Budget) -> Result<Edits<'p>> {
    let mut edits = Edits::new(page.message());
    settle_types(page, &mut edits);
    // A part's location or name is the sender's text, and as a URL it could lead anywhere.
    let ids = Mutex::new(ContentIds::new(page.message(), is_legal_id));
    let lock_ids = || ids.lock().unwrap_or_else(PoisonError::into_inner);
    let renderer = Renderer::new().part_url(|part| uri::cid_url(lock_ids().choose(part))).remote_url(|url| {
        // The actions before this one have dealt with the others, unless they failed.
        let remote = Remote { url, is_picture: true, is_tracker: false, is_ambiguous: false };
        (plan.treatment(&remote) == Treatment::Keep).then(|| url.to_owned())
    });
    let files = attached_files(page);
    let line_end = if page.message().line_end() == "\n" { "\n" } else { "\r\n" };
    // Clients read raw octets in a subject or a file name by the label of the body, so that label must stay.
    let has_raw_header = page.message().parts().any(|part| !part.raw_header().is_ascii());
    for resolved in
        open_documents(page).filter(|resolved| resolved.document.syntax.is_page() && !files.contains(resolved.part))
    {
        let document = &resolved.document;
        let html = if document.is_charset_guessed || (has_raw_header && charsets::is_in_plain_older_charset(resolved)) {
            edits.set_content_type(resolved.part, Some("text/html"), &[]);
            let known_charset = (!document.is_charset_guessed).then(|| document.charset.name());
            let head = known_charset.map(|name| format!("<meta charset=\"{name}\">")).unwrap_or_default();
            let html = renderer.sanitize_part(page, resolved.part, &head, budget)?;
            charsets::in_own_octets(&String::from_utf8_lossy(&html), document)
        } else {
            edits.set_content_type(resolved.part, Some("text/html"), &[("charset", Some("utf-8"))]);
            renderer.sanitize_part(page, resolved.part, "<meta charset=\"utf-8\">", budget)?
        };
        edits.set_body(resolved.part, &replace(&html, b"\n", line_end.as_bytes()));
    }
    lock_ids().write(&mut edits);
    Ok(edits)
}

/// The attachments that no client shows as the body. Such a file, as a form with ciphertext, would be ruined.
fn attached_files(page: &Page<'_>) -> PartSet {
    let is_file = |part: &Part<'_>| {
        part.has_attachment_disposition() && part.parent().is_some_and(|parent| parent.kind() == PartKind::Mixed)
    };
    page.attached_parts().into_iter().filter(is_file).collect()
}
