//! The parts that make up the body of a message, in order.

use super::substance::{ENOUGH_LETTERS, Scales};
use crate::message::mime::structure::Version;
use crate::message::mime::{Part, PartKind, Wrapping, media};
use crate::page::resolve::Page;

/// No mailer writes more parts into one multipart/alternative, and weighing nested ones goes through them again.
const MOST_PARTS_TO_WEIGH: usize = 64;

pub(super) struct Body<'p> {
    /// The texts, pictures and attached messages that a reader sees.
    pub(super) shown: Vec<Part<'p>>,
    /// The texts that only say the same again.
    pub(super) repeats: Vec<Part<'p>>,
}

/// The body of the message that `top` heads.
pub(super) fn of<'p>(page: &'p Page<'p>, top: Part<'p>, prefers_text: bool) -> Body<'p> {
    let scales = Scales::new(page);
    let has_words =
        |alternative: Part<'p>| scales.weigh(&parts_of_version(page, alternative, Version::Text)).letters > 0;
    let mut shown = walk(page, top, |multipart| match multipart.kind() {
        PartKind::Alternative
            if prefers_text && (multipart.subtree().len() > MOST_PARTS_TO_WEIGH || has_words(multipart)) =>
        {
            multipart.shown_children(Version::Text)
        }
        PartKind::Alternative if multipart.subtree().len() <= MOST_PARTS_TO_WEIGH => versions(page, &scales, multipart),
        _ => multipart.shown_children(Version::Html),
    });
    let repeats = repeats_of_tnef(page, &scales, top, &shown);
    shown.retain(|part| !repeats.contains(part));
    Body { shown, repeats }
}

/// The parts that are shown, by the structure alone.
pub(crate) fn parts_of_version<'p>(page: &'p Page<'p>, top: Part<'p>, version: Version) -> Vec<Part<'p>> {
    walk(page, top, |multipart| multipart.shown_children(version))
}

fn walk<'p>(page: &'p Page<'p>, top: Part<'p>, choose: impl Fn(Part<'p>) -> Vec<Part<'p>>) -> Vec<Part<'p>> {
    let (mut shown, mut pending) = (Vec::new(), vec![top]);
    while let Some(part) = pending.pop() {
        if part.kind().is_multipart() {
            shown.extend(part.text_before_parts().map(|_| part));
            pending.extend(choose(part).into_iter().rev());
        } else if let Some(content) = unwrapped(page, part) {
            pending.push(content);
        } else if holds_message(part) || part.is_text() || is_picture(part) {
            shown.push(part);
        }
    }
    shown
}

/// The version that its writer prefers. If another has far more to say, that one, and the first too if it adds anything.
fn versions<'p>(page: &'p Page<'p>, scales: &Scales<'p>, alternative: Part<'p>) -> Vec<Part<'p>> {
    let chosen = alternative.shown_children(Version::Html);
    // Internet Explorer lists a page's frames as its alternatives.
    let (&[preferred], 2..) = (&chosen[..], alternative.children().filter(|child| !is_frame(*child, &chosen)).count())
    else {
        return chosen;
    };
    let parts_of = |version: Part<'p>| parts_of_version(page, version, Version::Html);
    let own = scales.weigh(&parts_of(preferred));
    if own.letters >= ENOUGH_LETTERS / 4 || (own.letters > 0 && own.has_more_than_text) {
        return chosen;
    }
    let weighed = alternative.children().map(|version| (scales.weigh(&parts_of(version)).letters, version));
    match weighed.max_by_key(|(letters, _)| *letters) {
        Some((letters, fuller)) if letters > 3 * own.letters && (own.letters == 0 || letters >= own.letters + 20) => {
            if own.has_more_than_text {
                vec![preferred, fuller]
            } else if scales.is_all_said_in(&parts_of(preferred), &parts_of(fuller)) {
                vec![fuller]
            } else {
                vec![fuller, preferred]
            }
        }
        _ => chosen,
    }
}

fn is_frame(version: Part<'_>, chosen: &[Part<'_>]) -> bool {
    !chosen.contains(&version) && version.location_octets().is_some()
}

/// Outlook sends the text once as it is, and once with its formatting in `winmail.dat`.
fn repeats_of_tnef<'p>(page: &'p Page<'p>, scales: &Scales<'p>, top: Part<'p>, shown: &[Part<'p>]) -> Vec<Part<'p>> {
    let tnef = top.children().find(|part| part.wrapping() == Some(Wrapping::Tnef)).and_then(|part| page.opened(part));
    let Some(tnef) = tnef else { return Vec::new() };
    let (inside, outside): (Vec<_>, Vec<_>) =
        shown.iter().filter(|part| part.is_text()).partition(|part| std::ptr::eq(part.message(), tnef));
    let is_repeat = |parts: &[Part<'p>], others: &[Part<'p>]| {
        !scales.weigh(parts).has_more_than_text && scales.is_all_said_in(parts, others)
    };
    let has_inner_words = scales.weigh(&inside).letters > 0;
    match &outside[..] {
        [_] if has_inner_words && is_repeat(&outside, &inside) => outside,
        _ if inside.len() == 1 && is_repeat(&inside, &outside) => inside,
        _ => Vec::new(),
    }
}

/// What stands in the place of a wrapping.
pub(super) fn unwrapped<'p>(page: &'p Page<'p>, part: Part<'_>) -> Option<Part<'p>> {
    part.wrapping().filter(|wrapping| wrapping.is_transparent())?;
    page.opened(part).map(|message| message.top())
}

pub(super) fn is_picture(part: Part<'_>) -> bool {
    media::is_web_picture(&part.detected_media_type()) || part.needs_drawing()
}

pub(super) fn holds_message(part: Part<'_>) -> bool {
    part.kind() == PartKind::Message || part.wrapping().is_some_and(|wrapping| !wrapping.is_transparent())
}
