//! An action must leave a text that every client reads as we did, and must never write down a guess at its charset.

use std::fmt::Write;

use encoding_rs::{ISO_2022_JP, UTF_8};
use foldhash::HashSet;

use crate::base::codec::may_hide_markup;
use crate::message::mime::write::Edits;
use crate::message::mime::{ContentField, Part};
use crate::page::resolve::ResolvedDocument;
use crate::page::scan::Document;

/// Whether a client that follows the part's label may find markup that we did not.
pub(super) fn may_read_otherwise(resolved: &ResolvedDocument<'_>) -> bool {
    let document = &resolved.document;
    let is_read_as_labelled = document.charset == ISO_2022_JP && !document.is_charset_guessed;
    document.legacy_body().is_some()
        || (!is_read_as_labelled && resolved.part.charset_label().is_some_and(|label| may_hide_markup(&label)))
}

/// Whether the document can be written again in its charset, and that is not UTF-8.
pub(super) fn is_in_plain_older_charset(resolved: &ResolvedDocument<'_>) -> bool {
    let charset = resolved.document.charset;
    charset != UTF_8 && charset.is_ascii_compatible() && !may_read_otherwise(resolved)
}

/// Whether the document can be neither checked nor rewritten.
pub(super) fn is_unreadable(resolved: &ResolvedDocument<'_>) -> bool {
    resolved.document.is_charset_guessed && may_read_otherwise(resolved)
}

/// Makes such a document a file, with all its octets, that no client shows by itself.
pub(super) fn set_aside(part: Part<'_>, edits: &mut Edits<'_>) {
    edits.set_content_type(part, Some("application/octet-stream"), &[]);
    edits.set_field(part, ContentField::Disposition.name(), "attachment; filename=unchecked.bin");
}

/// `html`, which was made from `document`, with the sender's characters in the sender's own octets. Any other character
/// becomes a reference, and so do the controls that shift some charsets.
pub(super) fn in_own_octets(html: &str, document: &Document<'_>) -> Vec<u8> {
    let own: HashSet<char> = document.text().chars().filter(|character| !character.is_ascii()).collect();
    let mut text = String::with_capacity(html.len());
    for character in html.chars() {
        if (character.is_ascii() && !matches!(character, '\x0e' | '\x0f' | '\x1b')) || own.contains(&character) {
            text.push(character);
        } else {
            let _ = write!(text, "&#{};", u32::from(character));
        }
    }
    document.charset.encode(&text).0.into_owned()
}
