//! The action `unwrap-tnef`.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::content::is_active_rtf;
use crate::base::diag::Result;
use crate::message::mime::from_outlook::LOSS_FIELD;
use crate::message::mime::unwrap::outlook_item;
use crate::message::mime::write::{Edits, Entity};
use crate::message::mime::{Budget, Disposition, Message, Part, PartKind, Wrapping};
use crate::page::resolve::Page;
use crate::reading::layout::Scales;

/// What becomes of a `winmail.dat` that has more in it than MIME can say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Remainder {
    /// It stays beside its parts, for Outlook to act on.
    Kept,
    /// It stays compressed, so that no client shows what a protection takes out of its parts.
    Packed,
}

/// Unwraps each `winmail.dat` for which `choose` says what becomes of it.
pub(super) fn edits<'p>(
    page: &'p Page<'p>,
    choose: impl Fn(Part<'_>) -> Option<Remainder>,
    budget: &Budget,
) -> Result<Edits<'p>> {
    let (mut edits, scales) = (Edits::new(page.message()), Scales::new(page));
    for tnef in page.message().parts().filter(|part| part.wrapping() == Some(Wrapping::Tnef)) {
        budget.check_time()?;
        // One that cannot be read stays a file.
        let Some((inner, remainder)) = page.opened(tnef).zip(choose(tnef)) else { continue };
        // Its parts are copied, get their line ends, and are joined.
        budget.take_memory(inner.len().saturating_mul(3))?;
        let mut parts = parts_of(inner);
        let remainder = has_more_than_mime(tnef, inner).then_some(remainder);
        if remainder == Some(Remainder::Kept) && parts.last().is_none_or(|&last| is_unwrapped_already(last, tnef)) {
            continue;
        }
        let mut entities = Vec::new();
        if let Some(text) = text_before(tnef)
            && let Some(&body) = parts.first().filter(|first| first.disposition().is_none())
        {
            let leaves: Vec<_> = body.subtree().map(|index| inner.part_at(index)).collect();
            match leaves.iter().find(|leaf| leaf.media_type() == "text/plain") {
                Some(&own) if !is_alike(typewritten(&own.text()).as_bytes(), typewritten(&text.text()).as_bytes()) => {}
                Some(&own) if own == body => _ = parts.remove(0),
                Some(_) => edits.remove_part(text),
                None if scales.is_all_said_in(&[text], &leaves) && has_every_url(&leaves, text) => {
                    entities.push(with_text_version(parts.remove(0), text));
                    edits.remove_part(text);
                }
                None => {}
            }
        }
        entities.extend(parts.into_iter().map(Entity::content_of));
        let file = |name: &str, media_type: &str, octets: &[u8]| {
            Entity::default().file(name, Some(media_type), Disposition::Attachment, octets)
        };
        match remainder {
            Some(Remainder::Kept) if entities.is_empty() => continue,
            Some(Remainder::Kept) => entities.push(file("winmail.dat", "application/ms-tnef", &tnef.body())),
            Some(Remainder::Packed) => {
                let mut packed = GzEncoder::new(Vec::new(), Compression::best());
                packed.write_all(&tnef.body())?;
                entities.push(file("winmail.dat.gz", "application/gzip", &packed.finish()?));
            }
            None => {}
        }
        edits.replace_part(tnef, entities)?;
    }
    Ok(edits)
}

/// The body unless it is empty, and the files.
fn parts_of<'p>(inner: &'p Message<'p>) -> Vec<Part<'p>> {
    let top = inner.top();
    let mut parts = if top.kind() == PartKind::Mixed { top.children().collect() } else { vec![top] };
    parts.retain(|part| part.disposition().is_some() || part.is_container() || !part.body().trim_ascii().is_empty());
    parts
}

/// Outlook sends the text once as it is, and once more with its formatting in the TNEF.
fn text_before(tnef: Part<'_>) -> Option<Part<'_>> {
    let mut siblings = tnef.parent().filter(|parent| parent.kind() == PartKind::Mixed)?.children();
    let (text, next) = (siblings.next()?, siblings.next()?);
    (next == tnef && text.media_type() == "text/plain" && text.file_name().is_none()).then_some(text)
}

/// Outlook's plain version has these in the place of the typographer's marks.
fn typewritten(text: &str) -> String {
    let marks: [(&[char], &str); 5] =
        [(&['‘', '’'], "'"), (&['“', '”'], "\""), (&['–', '—'], "-"), (&['…'], "..."), (&['\u{a0}'], " ")];
    marks.iter().fold(text.into(), |text, (marks, plain)| text.replace(*marks, plain))
}

/// Whether two texts differ only in white space.
fn is_alike(one: &[u8], other: &[u8]) -> bool {
    let is_ink = |byte: &&u8| !byte.is_ascii_whitespace();
    one.iter().filter(is_ink).eq(other.iter().filter(is_ink))
}

fn has_every_url(formatted: &[Part<'_>], text: Part<'_>) -> bool {
    let html: String = formatted.iter().filter(|part| part.is_text()).map(Part::text).collect();
    let (html, text) = (html.replace("&amp;", "&"), text.text());
    let mut urls =
        text.split(|letter: char| letter.is_whitespace() || "<>".contains(letter)).filter(|word| word.contains("://"));
    // With more than anyone writes, both versions simply stay.
    urls.by_ref().take(200).all(|url| html.contains(url)) && urls.next().is_none()
}

/// Whether `part` stands before `tnef` already, as after an earlier pass through the filter.
fn is_unwrapped_already(part: Part<'_>, tnef: Part<'_>) -> bool {
    let mut siblings = tnef.parent().into_iter().flat_map(|parent| parent.children()).take(100);
    siblings.any(|sibling| {
        sibling.file_name() == part.file_name()
            && sibling.media_type() == part.media_type()
            && is_alike(sibling.raw_body(), part.raw_body())
    })
}

fn with_text_version(body: Part<'_>, text: Part<'_>) -> Entity {
    let mut versions = if body.kind() == PartKind::Alternative { body.children().collect() } else { vec![body] };

    versions.insert(0, text);
    let versions: Vec<Entity> = versions.into_iter().map(Entity::content_of).collect();
    Entity::default().multipart("alternative", &Entity::fingerprint(&versions), &[], versions)
}

/// Whether it is damaged, or is an invitation, a task or the like, which only Outlook can act on.
pub(super) fn has_more_than_mime(tnef: Part<'_>, inner: &Message<'_>) -> bool {
    let classes =
        ["IPM.Schedule", "IPM.Microsoft Schedule", "IPM.Appointment", "IPM.Task", "IPM.Contact", "IPM.Sharing"];
    inner.top().raw_field(LOSS_FIELD).is_some()
        || outlook_item(tnef).is_ok_and(|item| classes.into_iter().any(|class| item.is_a(class)))
}

/// Whether Outlook may show something of a `winmail.dat` that we have not seen: what follows damage, or an object or a
/// linked picture in its RTF.
pub(super) fn may_hide_content(inner: &Message<'_>) -> bool {
    inner.top().raw_field(LOSS_FIELD).is_some()
        || inner.parts().any(|part| part.media_type() == "text/rtf" && is_active_rtf(&part.body()))
}
