//! History in HTML.

use std::ops::Range;

use super::lines::{Line, Mark, classify};
use super::plain::{between, join};
use crate::page::scan::Document;
use crate::page::scan::elements::is_block;
use crate::page::scan::style::{declared, hides};
use crate::page::scan::tree::{Node, Tree};
use crate::reading::plain::{from_html, is_blank};

/// Ids and classes of elements that hold history, and of those that stand before it. They are in lower case.
const HOLDERS: [&str; 7] = [
    "yahoo_quoted",
    "protonmail_quote",
    "zmail_extra",
    "olk_src_body_section",
    "isreplycontent",
    "quoted-content",
    "tutanota_quote",
];
const STARTS: [&str; 5] = [
    "divrplyfwdmsg",
    "outlookmessageheader",
    "moz-forward-container",
    "mail-editor-reference-message-container",
    "_mailoriginal",
];

pub(crate) struct History {
    /// In the document's text.
    quoted: Vec<Range<usize>>,
    /// Where the history that a reader can do without starts and ends.
    pub(crate) foldable: Option<[Cut; 2]>,
}

/// A place in a document.
pub(crate) struct Cut {
    pub(crate) offset: usize,
    /// The start tags of the elements that are open there, outermost first.
    pub(crate) open: Vec<Range<usize>>,
}

impl Cut {
    fn new(root: Node<'_>, offset: usize) -> Self {
        let holder = |parent: &Node<'_>| -> bool {
            parent.span().start < offset
                && parent.descendants().next_back().is_some_and(|last| last.span().end > offset)
        };
        let open = std::iter::successors(Some(root), |parent| parent.children().find(holder)).skip(1);
        Self { offset, open: open.map(Node::span).collect() }
    }
}

impl History {
    /// The page's text without the history, if it has any.
    pub(crate) fn new_text(&self, document: &Document<'_>) -> Option<String> {
        let pieces = between(&self.quoted, document.text().len()).map(|range| from_html(document, range, true));
        (!self.quoted.is_empty()).then(|| join(pieces))
    }
}

pub(crate) fn in_html(document: &Document<'_>) -> History {
    let tree = Tree::new(document, document.whole());
    let mut reader = Reader { source: document.text(), ..Reader::default() };
    reader.children(tree.root(), Mark::None, false);
    reader.end_line(true);
    reader.starts.push(document.text().len());
    let runs = classify(&reader.lines);
    let in_text = |run: &Range<usize>| reader.starts[run.start]..reader.starts[run.end];
    let cuts = |range: Range<usize>| [range.start, range.end].map(|offset| Cut::new(tree.root(), offset));
    History {
        quoted: runs.quoted.iter().map(in_text).collect(),
        foldable: runs.foldable.as_ref().map(in_text).map(cuts),
    }
}

#[derive(Default)]
struct Reader<'t> {
    source: &'t str,
    lines: Vec<Line>,
    /// Where the markup of each begins.
    starts: Vec<usize>,
    /// The line in hand.
    text: String,
    mark: Option<Mark>,
    is_set_apart: bool,
    /// The start of a rule, or of the outermost open element, that has come since the last text.
    next_start: Option<usize>,
    is_history_next: bool,
}

impl Reader<'_> {
    fn children(&mut self, parent: Node<'_>, mark: Mark, keeps_lines: bool) {
        for node in parent.children() {
            match node.name() {
                "#text" => self.text(node, mark, keeps_lines),
                "#raw" | "#comment" | "script" | "style" | "title" | "template" => {}
                "br" => self.end_line(self.mark.is_none()),
                "img" => self.add("\u{fffc}", node.span().start, mark),
                "hr" => {
                    self.end_line(true);
                    self.next_start.get_or_insert(node.span().start);
                }
                _ if hides(node.attribute("style")) => {}
                _ => self.element(node, mark, keeps_lines),
            }
        }
    }

    fn element(&mut self, node: Node<'_>, outer: Mark, keeps_lines: bool) {
        let names =
            [node.attribute("id"), node.attribute("class"), node.attribute("name")].join(" ").to_ascii_lowercase();
        let mark = if HOLDERS.iter().any(|name| names.contains(name)) {
            Mark::Quoted
        } else {
            mark_of_blockquote(node, &names)
        };
        let is_line = is_block(node.name()) || matches!(node.name(), "table" | "tr") || mark != Mark::None;
        if is_line {
            self.end_line(false);
        }
        self.is_history_next |= STARTS.iter().any(|name| names.contains(name));
        let (start, is_first) = (node.span().start, self.next_start.is_none() && node.children().next().is_some());
        if is_first {
            self.next_start = Some(start);
        }
        let keeps_lines = keeps_lines
            || node.name() == "pre"
            || declared(node.attribute("style"), "white-space").is_some_and(|value| value.starts_with("pre"));
        self.children(node, outer.max(mark), keeps_lines);
        self.next_start =
            self.next_start.filter(|&next| next != start || node.descendants().any(|inner| inner.name() == "hr"));
        if is_line {
            self.end_line(false);
        }
    }

    fn text(&mut self, node: Node<'_>, mark: Mark, keeps_lines: bool) {
        if !keeps_lines {
            return self.add(&node.text(), node.span().start, mark);
        }
        let mut start = node.span().start;
        for line in self.source[node.span()].split_inclusive('\n') {
            self.add(&htmlize::unescape(line), start, mark);
            if line.ends_with('\n') {
                self.end_line(self.mark.is_none());
            }
            start += line.len();
        }
    }

    fn add(&mut self, text: &str, start: usize, mark: Mark) {
        let has_words = !text.trim_matches(is_blank).is_empty();
        if has_words {
            let start = self.next_start.take().unwrap_or(start);
            if self.mark.is_none() {
                self.starts.push(start);
                self.mark = Some(mark);
            }
        }
        for (place, word) in text.split(is_blank).enumerate().take(200) {
            let needs_space = place > 0 && !self.text.is_empty() && !self.text.ends_with(' ');
            self.text.extend([if needs_space { " " } else { "" }, word]);
        }
    }

    fn end_line(&mut self, sets_apart: bool) {
        if let Some(mark) = self.mark.take() {
            let is_quoted = self.text.starts_with('>');
            let starts_history = std::mem::take(&mut self.is_history_next);
            let mark = if is_quoted {
                Mark::Quoted
            } else if starts_history {
                mark.max(Mark::StartOfHistory)
            } else {
                mark
            };
            self.lines.push(Line::new(&std::mem::take(&mut self.text), mark, std::mem::take(&mut self.is_set_apart)));
        }
        self.is_set_apart |= sets_apart;
    }
}

/// A plain one may only indent, or set off a few words in a newsletter.
fn mark_of_blockquote(node: Node<'_>, names: &str) -> Mark {
    let is_cited = || {
        node.attribute("type").eq_ignore_ascii_case("cite")
            || ["gmail_quote", "replbq", "iosymail"].iter().any(|name| names.contains(name))
    };
    match node.name() {
        "blockquote" if is_cited() => Mark::Quoted,
        "blockquote" => Mark::Indented,
        _ => Mark::None,
    }
}
