//! What a message lacks, in plain words.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::attachment::Attachment;
use crate::base::diag::wording::counted;
use crate::message::mime::Part;
use crate::page::resolve::{Link, LinkStatus, Page};
use crate::page::scan::LinkKind;

pub(crate) const UNCLOSED_MARKUP: &str = "An unclosed comment or element hides the rest of the text.";

/// A kind of thing that links find no part for. Those that matter most sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lack {
    /// The reader misses nothing of what the page says.
    pub(crate) is_minor: bool,
    pub(crate) is_remote: bool,
    noun: &'static str,
}

impl Lack {
    /// `is_optional` is as [`Link::is_optional`] has it.
    pub(crate) fn new(kind: LinkKind, status: LinkStatus, is_optional: bool) -> Self {
        let (noun, is_minor) = match kind {
            LinkKind::Image if is_optional => ("background or spare picture", true),
            LinkKind::Image => ("picture", false),
            LinkKind::Stylesheet => ("stylesheet", false),
            LinkKind::Frame => ("framed page", false),
            LinkKind::Object => ("embedded object", false),
            LinkKind::Media => ("audio or video file", false),
            LinkKind::Hyperlink | LinkKind::Reference => ("linked file", false),
            LinkKind::Script => ("script", true),
            LinkKind::Font => ("font", true),
            LinkKind::Icon => ("favicon", true),
            LinkKind::Symbol => ("symbol", true),
        };
        Self { is_minor: is_minor || is_optional, is_remote: status == LinkStatus::Remote, noun }
    }

    /// A sentence for each different one of `lacks`.
    pub(crate) fn sentences(lacks: impl Iterator<Item = Self>) -> impl Iterator<Item = (Self, String)> {
        let mut counts: BTreeMap<Self, usize> = BTreeMap::new();
        lacks.for_each(|lack| *counts.entry(lack).or_default() += 1);
        counts.into_iter().map(|(lack, count)| {
            let verb = if count == 1 { "is" } else { "are" };
            let state = if lack.is_remote { "only on the web" } else { "missing" };
            (lack, format!("{} {verb} {state}.", counted(count, lack.noun)))
        })
    }
}

/// Which lacks a page tells of.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Telling {
    #[default]
    Nothing,
    /// What is nowhere to be had.
    Missing,
    /// What is missing, and what is on the web and will not be loaded.
    MissingAndRemote,
}

pub(super) fn notice(page: &Page<'_>, attachments: &[Part<'_>], telling: Telling) -> Option<String> {
    if telling == Telling::Nothing {
        return None;
    }
    let lack_of = |link: Link<'_>, status: LinkStatus| Lack::new(link.kind(), status, link.is_optional());
    // A link's status takes the longest to find.
    let matters = |link: &Link<'_>| {
        link.rule().is_none() && link.kind().is_resource() && !lack_of(*link, LinkStatus::Missing).is_minor
    };
    let mut seen = HashSet::default();
    let lacks =
        page.links().filter(matters).filter(|link| seen.insert(link.text())).filter_map(|link| match link.status() {
            LinkStatus::Missing => Some(lack_of(link, LinkStatus::Missing)),
            LinkStatus::Remote if telling == Telling::MissingAndRemote => Some(lack_of(link, LinkStatus::Remote)),
            _ => None,
        });
    let mut sentences: Vec<String> = Lack::sentences(lacks).map(|(_, sentence)| sentence).collect();
    sentences.extend(page.defects_of_markup().next().map(|_| UNCLOSED_MARKUP.into()));
    sentences.extend(cut_parts(page, attachments));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// A sentence for each attachment that is cut short, and one if the whole message may be.
fn cut_parts(page: &Page<'_>, attachments: &[Part<'_>]) -> Vec<String> {
    let name = |part: Part<'_>| format!("\u{201c}{}\u{201d}", Attachment::name_of(part));
    let cut: Vec<Part<'_>> = attachments.iter().copied().filter(Part::ends_inside_an_octet).collect();
    let mut sentences: Vec<String> =
        cut.iter().map(|&part| format!("The attachment {} is cut short.", name(part))).collect();
    if let Some(last) = page.message().unfinished_part().filter(|last| !cut.contains(last)) {
        let what =
            if attachments.contains(&last) { format!("the attachment {}", name(last)) } else { "its last part".into() };
        sentences.push(format!("The message breaks off, so {what} may be cut short."));
    }
    sentences
}
