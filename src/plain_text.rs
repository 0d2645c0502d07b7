//! The body of a message as plain text.

use crate::layout::{self, Block, Layout, Panels};
use crate::resolve::Page;
use crate::text::{self, from_html};

impl Page<'_> {
    /// The sender's plain-text version of the body, or else the text of the HTML. It is not escaped.
    pub fn text(&self) -> String {
        plain_version(self)
    }

    /// Up to 200 characters of [`text`](Self::text) on one line, without quotations, for a list of messages.
    pub fn preview(&self) -> String {
        preview(&self.text())
    }
}

fn plain_version(page: &Page<'_>) -> String {
    let text = join(&layout::text_version(page));
    if text.trim().is_empty() { join(&Layout::new(page, Panels::default()).blocks) } else { text }
}

fn join(blocks: &[Block<'_>]) -> String {
    let texts = layout::own_blocks(blocks).filter_map(|(_, block)| match block {
        Block::Html(resolved) => Some(from_html(&resolved.document, resolved.document.whole(), true)),
        Block::Notice(text) => Some(text.clone()),
        Block::Invitation(rows) => Some(rows.iter().map(|(label, text)| format!("{label}: {text}\n")).collect()),
        Block::Text(part) => Some(text::read(*part)),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

pub(crate) fn preview(text: &str) -> String {
    let words = text.lines().filter(|line| !line.starts_with('>')).flat_map(str::split_whitespace);
    let words = words.filter(|word| !word.starts_with("<http") && !word.starts_with("[cid:"));
    let preview: String = words.flat_map(|word| word.chars().chain([' '])).take(200).collect();
    preview.trim_end().to_owned()
}
