//! Which documents the actions change, and that every client finds the same ones.

use foldhash::HashMap;

use super::charsets;
use crate::base::codec::find_ignore_case;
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
        charsets::set_aside(resolved.part, edits);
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

/// Takes out the versions of the body that only some clients show, and that we cannot clean: AMP, Apple Watch's HTML, and RTF
/// that loads. One that is not beside an ordinary version becomes a file.
pub(super) fn take_out_other_versions(page: &Page<'_>, edits: &mut Edits<'_>) {
    let is_other = |part: &Part<'_>| match &*part.media_type() {
        "text/x-amp-html" | "text/watch-html" => true,
        "text/rtf" => !part.has_attachment_disposition() && is_active_rtf(&part.body()),
        _ => false,
    };
    let mut has_ordinary = HashMap::default();
    for part in page.message().parts().filter(is_other) {
        let is_ordinary =
            |version: Part<'_>| version.kind() == PartKind::Related || version.media_type() == "text/html";
        let versions = part.parent().filter(|parent| parent.kind() == PartKind::Alternative);
        if versions
            .is_some_and(|all| *has_ordinary.entry(all.index()).or_insert_with(|| all.children().any(is_ordinary)))
        {
            edits.remove_part(part);
        } else {
            charsets::set_aside(part, edits);
        }
    }
}

/// Whether it has an object or a linked picture.
pub(super) fn is_active_rtf(rtf: &[u8]) -> bool {
    ["\\objdata", "INCLUDEPICTURE", "INCLUDETEXT", "DDEAUTO"].iter().any(|word| find_ignore_case(rtf, word).is_some())
}

/// The attachments that no client shows as the body. Such a file, as a form with ciphertext, would be ruined.
pub(super) fn attached_files(page: &Page<'_>) -> PartSet {
    let is_file = |part: &Part<'_>| {
        part.has_attachment_disposition() && part.parent().is_some_and(|parent| parent.kind() == PartKind::Mixed)
    };
    page.attached_parts().into_iter().filter(is_file).collect()
}
