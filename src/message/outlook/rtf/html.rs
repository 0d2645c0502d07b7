//! Formatted text as HTML: paragraphs, emphasis, hyperlinks, pictures and plain tables.

use std::rc::Rc;

use crate::base::codec::escape::html;

/// The element of each kind of emphasis, by its place in [`Style::emphasis`].
const ELEMENTS: [&str; 8] = ["b", "i", "u", "s", "del", "ins", "sup", "sub"];

#[derive(Clone, Copy)]
pub(super) enum Emphasis {
    Bold,
    Italic,
    Underlined,
    Struck,
    Deleted,
    Inserted,
    Raised,
    Lowered,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Style {
    pub(super) emphasis: [bool; ELEMENTS.len()],
    pub(super) link: Option<Rc<str>>,
    pub(super) is_in_table: bool,
    /// Of the paragraph, and of its first line from there, in twentieths of a point. They show how a list is nested.
    pub(super) indent: i32,
    pub(super) first_indent: i32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    #[default]
    Page,
    Table,
    Row,
    Cell,
}

#[derive(Default)]
pub(super) struct HtmlWriter {
    html: String,
    /// The style of the open elements, if a paragraph is open.
    open: Option<Style>,
    depth: Depth,
    /// A hyperlink is written again in each run of its text, so there is an end to how much of that is done.
    link_bytes_left: usize,
}

impl HtmlWriter {
    pub(super) fn new(rtf_len: usize) -> Self {
        Self { link_bytes_left: rtf_len.saturating_mul(8), ..Self::default() }
    }

    pub(super) fn text(&mut self, text: &str, style: &Style) {
        self.begin(style);
        self.html.push_str(&html(text));
    }

    /// `url` needs no escapes.
    pub(super) fn picture(&mut self, url: &str, style: &Style) {
        self.begin(style);
        self.html.extend(["<img style=\"max-width:100%\" src=\"", url, "\">"]);
    }

    pub(super) fn end_paragraph(&mut self, style: &Style) {
        if self.open.is_none() {
            self.begin(&Style { is_in_table: style.is_in_table, ..Style::default() });
            self.html.push_str("<br>");
        }
        self.close_paragraph();
    }

    pub(super) fn end_cell(&mut self) {
        self.close_paragraph();
        self.go_to(Depth::Cell);
        self.go_to(Depth::Row);
    }

    pub(super) fn end_row(&mut self) {
        self.close_paragraph();
        self.go_to(self.depth.min(Depth::Table));
    }

    pub(super) fn finish(mut self) -> String {
        self.close_paragraph();
        self.go_to(Depth::Page);
        let start = "<!DOCTYPE html>\n<html><body><div style=\"font-family:sans-serif;white-space:pre-wrap\">";
        [start, &self.html, "</div></body></html>\n"].concat()
    }

    fn begin(&mut self, style: &Style) {
        if self.open.as_ref() == Some(style) {
            return;
        }
        if !self.close_style() {
            self.go_to(if style.is_in_table { Depth::Cell } else { Depth::Page });
            let indent = (style.indent / 20).clamp(0, 200);
            let first = (style.first_indent / 20).clamp(-indent, 200);
            let margins = format!(" style=\"margin-inline-start:{indent}pt;text-indent:{first}pt;tab-size:2\"");
            self.html.extend(["<div dir=\"auto\"", if indent > 0 { &margins } else { "" }, ">"]);
        }
        if let Some(url) = &style.link {
            self.link_bytes_left = self.link_bytes_left.saturating_sub(url.len());
            self.html.extend(["<a href=\"", &html(if self.link_bytes_left > 0 { url } else { "" }), "\">"]);
        }
        self.html.extend(elements(style).flat_map(|name| ["<", name, ">"]));
        self.open = Some(style.clone());
    }

    /// Returns whether a paragraph is open.
    fn close_style(&mut self) -> bool {
        let Some(style) = self.open.take() else { return false };
        self.html
            .extend(elements(&style).rev().chain(style.link.as_ref().map(|_| "a")).flat_map(|name| ["</", name, ">"]));
        true
    }

    fn close_paragraph(&mut self) {
        if self.close_style() {
            self.html.push_str("</div>");
        }
    }

    fn go_to(&mut self, depth: Depth) {
        let levels =
            [(Depth::Table, "table", " cellpadding=4"), (Depth::Row, "tr", " valign=top"), (Depth::Cell, "td", "")];
        for (_, name, _) in levels.iter().rev().filter(|level| depth < level.0 && level.0 <= self.depth) {
            self.html.extend(["</", name, ">"]);
        }
        for (_, name, attributes) in levels.iter().filter(|level| self.depth < level.0 && level.0 <= depth) {
            self.html.extend(["<", name, attributes, ">"]);
        }
        self.depth = depth;
    }
}

fn elements(style: &Style) -> impl DoubleEndedIterator<Item = &'static str> {
    ELEMENTS.into_iter().zip(style.emphasis).filter_map(|(name, is_on)| is_on.then_some(name))
}
