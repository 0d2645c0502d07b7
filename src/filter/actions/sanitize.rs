//! The action `sanitize`.

use std::sync::{Mutex, PoisonError};

use super::content::{attached_files, open_documents, settle_types, take_out_other_versions};
use super::remote::{is_on_a_file_server, may_load_unseen};
use super::{charsets, hazards};
use crate::base::codec::replace;
use crate::base::diag::Result;
use crate::base::uri;
use crate::edit::repair::{ContentIds, is_legal_id};
use crate::filter::plan::Plan;
use crate::filter::treatment::{Remote, Treatment};
use crate::message::mime::write::Edits;
use crate::message::mime::{Budget, Part, PartSet};
use crate::page::resolve::{Link, LinkStatus, Page, ResolvedDocument, Route};
use crate::page::scan::{LinkKind, Syntax};
use crate::write::safe_view::{HYPERLINK_SCHEMES, Renderer};

/// A page that `is_signed` stays as it is if it has nothing to remove.
pub(super) fn edits<'p>(
    page: &'p Page<'p>,
    plan: &Plan<'_>,
    is_signed: impl Fn(Part<'_>) -> bool,
    budget: &Budget,
) -> Result<Edits<'p>> {
    let mut edits = Edits::new(page.message());
    settle_types(page, &mut edits);
    take_out_other_versions(page, &mut edits);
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
        if is_signed(resolved.part) && !has_anything_to_remove(page, resolved, budget)? {
            continue;
        }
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
        let html = replace(&{ html }, b"\n", line_end.as_bytes());
        edits.set_body(resolved.part, &html);
    }
    lock_ids().write(&mut edits);
    Ok(edits)
}

/// Whether the safe view would take out of a page, or of its stylesheets, anything that acts.
fn has_anything_to_remove<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>, budget: &Budget) -> Result<bool> {
    let _scope = budget.memory_scope();
    if resolved.document.syntax != Syntax::Html
        || charsets::may_read_otherwise(resolved)
        || !hazards::find(resolved, budget)?.is_empty()
    {
        return Ok(true);
    }
    let is_removed = |link: Link<'_>| match link.kind() {
        LinkKind::Hyperlink => {
            let url = uri::without_breaks(uri::trim(link.text()));
            uri::is_absolute(url.as_bytes()) && !uri::has_scheme(&url, &HYPERLINK_SCHEMES) && link.target().is_none()
        }
        LinkKind::Stylesheet if link.status() == LinkStatus::Remote => true,
        _ => uri::is_script(link.text()) || is_on_a_file_server(link) || may_load_unseen(page, link, false),
    };
    let mut seen = PartSet::default();
    let steps = page.reach_from(resolved, Route::Stylesheets);
    for sheet in steps.iter().filter(|step| seen.insert(step.target)).filter_map(|step| page.document(step.target)) {
        budget.spend_work(sheet.document.text().len())?;
        if hazards::has_expression(sheet.document.text()) || sheet.links().any(is_removed) {
            return Ok(true);
        }
    }
    Ok(resolved.links().any(is_removed))
}
