//! What only the reader of a mail's plain version gets to see.

use foldhash::HashSet;

use super::blocks::{Block, Layout};
use super::substance::words;
use crate::message::mime::{Part, PartKind, PartSet};
use crate::page::resolve::Page;
use crate::reading::plain;

/// Runs of this many words are compared, since the same words in another order say something else.
const LONGEST_RUN: usize = 3;

/// The paragraphs of the plain versions that `layout` passes over, as far as they say something that `shown` does not.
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
    let (shown, mut kept) = (shown.to_lowercase(), String::new());
    let shown = Vec::from_iter(words(&shown));
    let said: HashSet<&[&str]> = (1..=LONGEST_RUN).flat_map(|len| shown.windows(len)).collect();
    for text in versions.into_iter().map(plain::read) {
        let lines = Vec::from_iter(text.lines());
        for paragraph in lines.split(|line| line.trim().is_empty()).map(|lines| lines.join("\n")) {
            let lowered = paragraph.to_lowercase();
            let own = Vec::from_iter(words(&lowered));
            if own.windows(own.len().clamp(1, LONGEST_RUN)).any(|run| !said.contains(run)) {
                kept.extend([&paragraph, "\n"]);
            }
        }
    }
    kept
}
