//! Which documents the actions change, and that every client finds the same ones.

use super::charsets;
use crate::message::mime::write::Edits;
use crate::message::mime::{ContentField, Part, PartKind, PartSet};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::Syntax;

/// The documents but for those that carry encrypted text, which any change could spoil, and those that
/// [`settle_types`] sets aside.
pub(super) fn open_documents<'p>(page: &'p Page<'p>) -> impl Iterator<Item = &'p ResolvedDocument<'p>> {
    let is_armour = |resolved: &ResolvedDocument<'_>| {
        let text = resolved.document.text();
        text.contains("-----BEGIN PGP MESSAGE-----") && resolved.document.sites.is_empty() && !has_active_markup(text)
    };
    page.own_documents().iter().filter(move |resolved| !is_armour(resolved) && !charsets::is_unreadable(resolved))
}

/// Whether there is more than the few bare elements that mailers wrap armour in. A sender must not get past the
/// sanitizer by quoting the armour's first line.
fn has_active_markup(html: &str) -> bool {
    html.split('<').skip(1).any(|tag| {
        let name = tag.trim_start_matches('/').split('>').next().unwrap_or_default().trim_end_matches(['/', ' ']);
        !["html", "head", "body", "div", "p", "pre", "br", "span"].iter().any(|bare| name.eq_ignore_ascii_case(bare))
    })
}

/// Makes each header say what we took its part for, so that no client takes for a page what we did not.
pub(super) fn settle_types(page: &Page<'_>, edits: &mut Edits<'_>) {
    for resolved in page.own_documents().iter().filter(|resolved| charsets::is_unreadable(resolved)) {
        charsets::set_aside(resolved, edits);
    }
    for part in page.message().parts() {
        for field in [ContentField::Type, ContentField::TransferEncoding] {
            edits.remove_contradictions(part, field);
        }
        if part.kind() == PartKind::Leaf && Syntax::of(&part.media_type()).is_some() && page.document(part).is_none() {
            edits.set_content_type(part, Some(&part.detected_media_type()), &[]);
        }
    }
}

/// The attachments that no client shows as the body. Such a file, as a form with ciphertext, would be ruined.
pub(super) fn attached_files(page: &Page<'_>) -> PartSet {
    let is_file = |part: &Part<'_>| {
        part.has_attachment_disposition() && part.parent().is_some_and(|parent| parent.kind() == PartKind::Mixed)
    };
    page.attached_parts().into_iter().filter(is_file).collect()
}
