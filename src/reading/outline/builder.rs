//! Gathers words into blocks, and collapses white space as a browser does.

use linkify::{LinkFinder, LinkKind};

use super::model::{Block, Container, Content, Span, Style};
use crate::base::uri;
use crate::reading::plain;

/// Deeper lists and quotations are not indented further.
const DEEPEST: usize = 20;

#[derive(Default)]
pub(super) struct Builder {
    blocks: Vec<Block>,
    nest: Vec<Container>,
    items: usize,
    /// The paragraph in hand.
    spans: Vec<Span>,
    /// What is owed before its next word.
    gap: Gap,
    pub(super) style: Style,
    pub(super) heading: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

/// Without what a terminal would act on.
pub(super) fn printable(text: &str) -> String {
    let is_line_end = |letter: char| matches!(letter, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let text = text.replace("\r\n", "\n").replace(is_line_end, "\n");
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "")
}

impl Builder {
    pub(super) fn gap(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    /// A second one in a row leaves an empty line.
    pub(super) fn line_break(&mut self) {
        self.gap(if self.gap == Gap::Line { Gap::Paragraph } else { Gap::Line });
    }

    /// The bytes of the line in hand, as far as its last span tells.
    pub(super) fn line_len(&self) -> usize {
        self.spans.last().and_then(|span| span.text.rsplit('\n').next()).map_or(0, str::len)
    }

    pub(super) fn flow(&mut self, text: &str) {
        for (place, word) in text.split(plain::is_blank).enumerate() {
            self.gap(if place > 0 { Gap::Space } else { Gap::None });
            if !word.trim_matches(['\u{200c}', '\u{ad}']).is_empty() {
                self.add(word);
            }
        }
    }

    /// Adds text with its own spaces.
    pub(super) fn add(&mut self, text: &str) {
        if self.gap == Gap::Paragraph {
            self.end_paragraph();
        }
        let gap = match std::mem::take(&mut self.gap) {
            Gap::None => "",
            Gap::Line if self.heading.is_none() => "\n",
            _ => " ",
        };
        let text = if text.contains(char::is_control) { &printable(text) } else { text };
        match self.spans.last_mut() {
            Some(last) if last.style == self.style => last.text.extend([gap, text]),
            last => {
                last.into_iter().for_each(|last| last.text.push_str(gap));
                self.spans.push(Span { text: text.into(), style: self.style.clone() });
            }
        }
    }

    /// Adds plain text, with its lines, quotations and addresses.
    pub(super) fn add_plain(&mut self, text: &str) {
        let (outer, finder) = (self.nest.len(), LinkFinder::new());
        for (depth, line) in printable(text).lines().map(plain::unquote) {
            if outer + depth != self.nest.len() {
                self.end_paragraph();
                self.nest.resize(outer + depth, Container::Quotation);
            }
            self.gap(if line.trim().is_empty() { Gap::Paragraph } else { Gap::Line });
            for span in finder.spans(line.trim_end()) {
                let is_link = span.kind() == Some(&LinkKind::Url) && uri::is_remote(span.as_str());
                self.style.link = is_link.then(|| span.as_str().into());
                self.add(span.as_str());
            }
        }
        self.end_paragraph();
        self.style.link = None;
        self.nest.truncate(outer);
    }

    pub(super) fn end_paragraph(&mut self) {
        let spans = std::mem::take(&mut self.spans);
        if !spans.is_empty() {
            self.push(match self.heading {
                Some(level) => Content::Heading(level, spans),
                None => Content::Paragraph(spans),
            });
        }
        self.gap = Gap::None;
    }

    pub(super) fn add_block(&mut self, content: Content) {
        self.end_paragraph();
        self.push(content);
    }

    fn push(&mut self, content: Content) {
        self.blocks.push(Block { nest: self.nest[..self.nest.len().min(DEEPEST)].to_vec(), content });
    }

    pub(super) fn item(&mut self, number: Option<u32>) -> Container {
        self.items += 1;
        Container::Item { number: number.map(|number| number.min(999_999_999)), serial: self.items }
    }

    pub(super) fn enter(&mut self, container: Container) {
        self.end_paragraph();
        self.nest.push(container);
    }

    pub(super) fn leave(&mut self) {
        self.end_paragraph();
        self.nest.pop();
    }

    pub(super) fn into_blocks(mut self) -> Vec<Block> {
        self.end_paragraph();
        self.blocks
    }

    /// All its text on one line, for a cell of a table.
    pub(super) fn into_line(self) -> Vec<Span> {
        let mut line: Vec<Span> = Vec::new();
        for block in self.into_blocks() {
            line.last_mut().into_iter().for_each(|last| last.text.push(' '));
            match block.content {
                Content::Heading(_, spans) | Content::Paragraph(spans) => line.extend(spans),
                Content::Preformatted(text) => line.push(Span { text, style: Style::default() }),
                Content::Table(rows) => line.extend(rows.into_iter().flatten().flatten()),
                Content::Rule => {}
            }
        }
        line.iter_mut().for_each(|span| span.text = span.text.replace('\n', " "));
        line
    }
}
