//! The body of a message as plain text.

use foldhash::HashSet;

use crate::page::resolve::Page;
use crate::reading::layout::{self, Block, Layout, Panels};
use crate::reading::outline::{Detail, text_of_pages};
use crate::reading::{plain, quotes};

/// In bytes. A longer plain version is the sender's own, whatever it says.
const LONGEST_STUB: usize = 600;

impl Page<'_> {
    /// The sender's plain-text version of the body, or else the text of the HTML as a browser shows it. It is not escaped.
    pub fn text(&self) -> String {
        BodyText::new(self).text
    }

    /// [`text`](Self::text) without the earlier mail that it quotes. A forward with no word of its own is kept whole.
    pub fn new_text(&self) -> String {
        BodyText::new(self).without_history(self)
    }

    /// Up to 200 characters of [`new_text`](Self::new_text) on one line, for a list of messages.
    pub fn preview(&self) -> String {
        preview(&self.new_text())
    }
}

pub(crate) struct BodyText {
    pub(crate) text: String,
    is_from_html: bool,
}

impl BodyText {
    pub(crate) fn new(page: &Page<'_>) -> Self {
        let is_html = |blocks: &[Block<'_>]| blocks.iter().all(|block| block.page().is_some());
        let blocks = layout::text_version(page);
        let own = Self { text: join(page, &blocks), is_from_html: is_html(&blocks) };
        let is_empty = own.text.trim().is_empty();
        if !is_empty && (own.is_from_html || own.text.len() > LONGEST_STUB || page.documents().is_empty()) {
            return own;
        }
        let shown = Layout::new(page, Panels::default()).blocks;
        let text = join(page, &shown);
        if is_empty || is_stub(&own.text, &text) {
            Self { text, is_from_html: shown.iter().any(|block| block.page().is_some()) }
        } else {
            own
        }
    }

    /// HTML may mark history that its plain version does not.
    pub(crate) fn without_history(&self, page: &Page<'_>) -> String {
        if !page.message().is_mail() && page.source_url().is_some() {
            return self.text.clone();
        }
        let in_html = || quotes::new_text_of_html(page, page.html_document(page.root()?)?);
        let new = if self.is_from_html { in_html() } else { quotes::new_text(&self.text).or_else(in_html) };
        new.unwrap_or_else(|| self.text.clone())
    }
}

/// Whether a short plain version only points to the HTML, whose text is `shown`.
fn is_stub(plain: &str, shown: &str) -> bool {
    let (plain, shown) = (plain.to_lowercase(), shown.to_lowercase());
    let words = |text: &'_ str| -> HashSet<String> {
        let runs = text.split_whitespace().filter(|run| !run.contains("://"));
        runs.flat_map(|run| run.split(|letter: char| !letter.is_alphanumeric()))
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect()
    };
    let (own, others) = (words(&plain), words(&shown));
    let names_html = ["html", "browser", "mime"].iter().any(|word| own.contains(*word)) && own.len() > 3;
    let missing = others.difference(&own).count();
    missing * 2 > others.len() && (names_html || missing > 3 * own.len() + 20)
}

fn join<'p>(page: &'p Page<'p>, blocks: &[Block<'p>]) -> String {
    let blocks = Vec::from_iter(layout::own_blocks(blocks).map(|(_, block)| block));
    let texts = blocks.chunk_by(|one, other| one.page().is_some() && other.page().is_some()).filter_map(|alike| {
        match alike[0] {
            Block::Html(_) => {
                Some(text_of_pages(page, &Vec::from_iter(alike.iter().filter_map(|block| block.page())), Detail::Body))
            }
            Block::Notice(text) => Some(text.clone()),
            Block::Invitation(rows) => Some(rows.iter().map(|(label, text)| format!("{label}: {text}\n")).collect()),
            Block::Text(part) => Some(plain::read(*part)),
            _ => None,
        }
    });
    texts.collect::<Vec<_>>().join("\n")
}

pub(crate) fn preview(text: &str) -> String {
    let is_rule = |word: &str| {
        word == "|" || (word.chars().count() > 2 && word.chars().all(|sign| "-_=*~#+.·—–─═<>/\\|:".contains(sign)))
    };
    let is_invisible = |letter: char| matches!(letter, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{2800}');
    let words = text.lines().flat_map(|line| plain::unquote(line).1.split(plain::is_blank));
    let words = words.filter(|word| {
        !word.starts_with("<http") && !word.starts_with("[cid:") && !is_rule(word) && !word.chars().all(is_invisible)
    });
    let preview: String =
        words.flat_map(|word| word.chars().chain([' '])).filter(|letter| *letter != '\u{ad}').take(200).collect();
    preview.trim_end().to_owned()
}
