//! The body of a message as plain text.

use crate::page::resolve::Page;
use crate::reading::layout::{self, Block, Layout, Panels};
use crate::reading::plain::{self, from_html};
use crate::reading::quotes;

impl Page<'_> {
    /// The sender's plain-text version of the body, or else the text of the HTML. It is not escaped.
    pub fn text(&self) -> String {
        plain_version(self)
    }

    /// [`text`](Self::text) without the earlier mail that it quotes. A forward with no word of its own is kept whole.
    pub fn new_text(&self) -> String {
        new_text(self, &self.text())
    }

    /// Up to 200 characters of [`new_text`](Self::new_text) on one line, for a list of messages.
    pub fn preview(&self) -> String {
        preview(&self.new_text())
    }
}

/// `text` is the page's. HTML may mark history that its plain version does not.
pub(crate) fn new_text(page: &Page<'_>, text: &str) -> String {
    if !page.message().is_mail() && page.source_url().is_some() {
        return text.into();
    }
    let in_html = || {
        let document = &page.html_document(page.root()?)?.document;
        quotes::in_html(document).new_text(document)
    };
    let has_plain_version = || layout::text_version(page).iter().any(|block| block.page().is_none());
    let new = if has_plain_version() { quotes::new_text(text).or_else(in_html) } else { in_html() };
    new.unwrap_or_else(|| text.into())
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
        Block::Text(part) => Some(plain::read(*part)),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

pub(crate) fn preview(text: &str) -> String {
    let words = text.lines().flat_map(|line| plain::unquote(line).1.split_whitespace());
    let words = words.filter(|word| !word.starts_with("<http") && !word.starts_with("[cid:"));
    let preview: String = words.flat_map(|word| word.chars().chain([' '])).take(200).collect();
    preview.trim_end().to_owned()
}
