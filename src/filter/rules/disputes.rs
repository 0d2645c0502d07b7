//! Parts that mail programs read in different ways, so that what we have examined is not all that a reader may get.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::files::{MOST_CLAIMS, every_value, is_body, names_of};
use crate::base::codec::{Decoding, charset, find_ignore_case, may_hide_markup, quoted_printable};
use crate::base::diag::{Error, Result};
use crate::message::mime::{Budget, ContentField, Part, PartKind, TransferEncoding, parameters, transfer_encoding};
use crate::page::scan::Syntax;
use crate::page::scan::tokens::{Token, Tokenizer};

/// What the rules ask for. The actions settle some disputes by themselves, and those matter only to the rules.
#[derive(Clone, Copy)]
pub(super) struct Asked {
    pub(super) files: bool,
    pub(super) markup: bool,
}

pub(super) fn refuse(part: Part<'_>, asked: Asked, budget: &Budget) -> Result<()> {
    let is_page = part.kind() == PartKind::Leaf && Syntax::of(&part.media_type()).is_some_and(|own| own != Syntax::Css);
    let cause = match in_header(part, is_page, asked) {
        None if is_page => in_page(part, asked, budget)?,
        cause => cause,
    };
    let error = |cause: &str| format!("mail programs read part {} in different ways: {cause}", part.id());
    cause.map_or(Ok(()), |cause| Err(Error::invalid("message", error(cause))))
}

fn in_header(part: Part<'_>, is_page: bool, asked: Asked) -> Option<&'static str> {
    let is_multipart = part.kind().is_multipart() || part.kind() == PartKind::Unsplit;
    let is_asked = asked.files || asked.markup;
    // A later field counts only if nothing takes it out.
    let types = || every_value(part, ContentField::Type).take(if is_asked { usize::MAX } else { 1 });
    let values = |name: &'static str| types().flat_map(move |field| parameters::every_text(field, name));
    if is_asked && (names_of(part).nth(MOST_CLAIMS).is_some() || types().nth(MOST_CLAIMS).is_some()) {
        return Some("it has dozens of names or types");
    }
    if is_multipart && are_several(values("boundary")) {
        return Some("it has two boundaries");
    }
    let is_plain = |label: &String| !is_wide(label) && !may_hide_markup(label.as_bytes());
    if is_page
        && are_several(values("charset").map(|label| label.to_lowercase()))
        && !values("charset").all(|label| is_plain(&label))
    {
        return Some("it has two charsets");
    }
    let encodings = || every_value(part, ContentField::TransferEncoding).filter_map(transfer_encoding);
    let has_encoded_parts = |encoding: TransferEncoding| match encoding {
        TransferEncoding::Identity => false,
        TransferEncoding::QuotedPrintable => {
            find_ignore_case(&quoted_printable::decode(part.raw_body()).0, "Content-Type:").is_some()
        }
        TransferEncoding::Base64 | TransferEncoding::Uuencode => true,
    };
    if part.kind() == PartKind::Unsplit && encodings().take(2).any(has_encoded_parts) {
        return Some("it is a multipart with a transfer encoding");
    }
    let holds_what_is_asked = if is_page { asked.markup } else { is_asked && !is_body(part) };
    if holds_what_is_asked && are_several(encodings()) {
        return Some("it has two transfer encodings");
    }
    let hides_more = |other: String| {
        let has_parts = (other.starts_with("multipart/") && !is_multipart) || other.starts_with("message/");
        other != part.media_type() && (has_parts || (asked.markup && Syntax::of(&other).is_some()))
    };
    let mut later = types().skip(1).map(|field| String::from_utf8_lossy(parameters::main_value(field)).to_lowercase());
    later.any(hides_more).then_some("it has two types")
}

fn are_several<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values.next().is_some_and(|first| values.any(|later| later != first))
}

fn is_wide(label: &str) -> bool {
    matches!(Decoding::named(label.as_bytes()), Some(Decoding::Web(own)) if charset::is_utf16(own))
}

/// Whether a client that believes the label, or gives up on the base64, finds markup that we do not.
fn in_page(part: Part<'_>, asked: Asked, budget: &Budget) -> Result<Option<&'static str>> {
    let label = part.charset_label();
    let (labelled, may_shift) =
        (label.as_deref().and_then(Decoding::named), label.as_deref().is_some_and(may_hide_markup));
    if asked.markup && may_shift && labelled.is_none() {
        return Ok(Some("we do not know its charset"));
    }
    let _scope = budget.memory_scope();
    budget.take_memory(part.raw_body().len())?;
    let body = part.body();
    let may_be_raw = part.transfer_encoding() == TransferEncoding::Base64 && part.raw_body().contains(&b'<');
    let may_be_wide = body.contains(&0) || body.starts_with(b"\xff\xfe") || body.starts_with(b"\xfe\xff");
    if !(may_be_raw || may_be_wide || (asked.markup && may_shift)) {
        return Ok(None);
    }
    budget.take_memory(part.raw_body().len().saturating_mul(8))?;
    budget.spend_work(part.raw_body().len().saturating_mul(3))?;
    let ours = active_tags(&part.decode_text(&body));
    let has_more = |other: &str| !active_tags(other).is_subset(&ours);
    let as_labelled = match labelled {
        Some(Decoding::Web(own)) => own.decode_without_bom_handling(&body).0,
        Some(legacy) => legacy.decode(&body),
        None => String::from_utf8_lossy(&body),
    };
    Ok(if has_more(&as_labelled) {
        Some("its charset is not what its label says")
    } else {
        (may_be_raw && has_more(&String::from_utf8_lossy(part.raw_body())))
            .then_some("it is markup, but labelled as base64")
    })
}

/// The start tags that may load, run, ask or lead anywhere, with only their ASCII.
fn active_tags(html: &str) -> BTreeSet<String> {
    const ELEMENTS: [&str; 6] = ["script", "style", "form", "input", "meta", "object"];
    const ATTRIBUTES: [&str; 6] = ["src", "href", "style", "background", "poster", "data"];
    let (mut tokens, mut tags) = (Tokenizer::new(html, 0..html.len(), Syntax::Html), BTreeSet::new());
    while let Some((token, span)) = tokens.next() {
        let Token::Start(tag) = token else { continue };
        let is_active = |name: &Cow<'_, str>| {
            name.is_ascii() && (name.starts_with("on") || ATTRIBUTES.iter().any(|known| name.contains(known)))
        };
        if ELEMENTS.contains(&&*tag.name)
            || tokens.attributes().iter().any(|one| !one.value.is_empty() && is_active(&one.name))
        {
            tags.insert(html[span].chars().filter(char::is_ascii_graphic).collect());
        }
    }
    tags
}
