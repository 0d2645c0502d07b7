//! What only the reader of a mail's plain version gets to see.

use foldhash::HashSet;

use super::blocks::{Block, Layout};
use super::substance::words;
use crate::message::mime::{Part, PartKind, PartSet};
use crate::page::resolve::Page;
use crate::reading::plain;

/// The lines of the plain versions that `layout` passes over, as far as they have a word that `shown` lacks.
pub(crate) fn only_in_plain_versions(page: &Page<'_>, layout: &Layout<'_>, shown: &str) -> String {
    let is_version = |part: &Part<'_>| {
        part.parent().is_some_and(|outer| outer.kind() == PartKind::Alternative) && part.media_type() == "text/plain"
    };
    let mut versions =
        Vec::from_iter(page.messages().into_iter().flat_map(|message| message.parts()).filter(is_version));
    if versions.is_empty() {
        return String::new();
    }
    let texts = layout.blocks.iter().filter_map(|block| if let Block::Text(part) = block { Some(*part) } else { None });
    let read: PartSet = texts.chain(layout.attachments.iter().copied()).collect();
    versions.retain(|part| !read.contains(*part));
    let (shown, mut lines) = (shown.to_lowercase(), String::new());
    let said: HashSet<&str> = words(&shown).collect();
    for text in versions.into_iter().map(plain::read) {
        let lowered = text.to_lowercase();
        let pairs = text.lines().zip(lowered.lines());
        lines.extend(
            pairs.filter(|(_, line)| words(line).any(|word| !said.contains(word))).flat_map(|(line, _)| [line, "\n"]),
        );
    }
    lines
}
