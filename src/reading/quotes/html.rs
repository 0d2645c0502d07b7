//! History in HTML.

use std::ops::Range;

use super::lines::{Line, Mark, Runs, Signature, classify};
use super::shortened::Shortened;
use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::tree::{Node, Tree};
use crate::reading::outline::text_of_ranges;
use crate::reading::plain::is_blank;
use crate::reading::style::{Display, Style, Styles, WhiteSpace, with_fallback};

/// Ids and classes of elements that hold history, and of those that stand before it. They are in lower case.
const HOLDERS: [&str; 6] =
    ["yahoo_quoted", "zmail_extra", "olk_src_body_section", "isreplycontent", "quoted-content", "tutanota_quote"];
const STARTS: [&str; 5] = [
    "divrplyfwdmsg",
    "outlookmessageheader",
    "moz-forward-container",
    "mail-editor-reference-message-container",
    "_mailoriginal",
];
/// Of elements that hold a signature. Apple's has the whole text in it, and so is not here.
const SIGNATURES: [&str; 5] =
    ["gmail_signature", "moz-signature", "ms-outlook-mobile-signature", "protonmail_signature_block", "signature"];

/// A place in a document.
pub(crate) struct Cut {
    pub(crate) offset: usize,
    /// The start tags of the elements that are open there, outermost first.
    pub(crate) open: Vec<Range<usize>>,
}

impl Cut {
    fn new(body: Node<'_>, offset: usize) -> Self {
        let holds_it = |parent: &Node<'_>| {
            parent.is_element()
                && parent.span().start < offset
                && parent.descendants().len() > 0
                && parent.extent().end > offset
        };
        let open = std::iter::successors(Some(body), |parent| parent.children().find(holds_it)).skip(1);
        Self { offset, open: open.map(Node::span).filter(|tag| !tag.is_empty()).collect() }
    }
}

pub(crate) fn shorten_html<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> Shortened {
    with_styles(page, resolved, |styles, budget| shorten_styled(page, resolved, styles, budget))
}

/// The same for a caller that has the page's styles.
pub(crate) fn shorten_styled<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    styles: &Styles<'_>,
    budget: &Budget,
) -> Result<Shortened> {
    let (runs, starts) = history(resolved, styles)?;
    Shortened::new(&runs, &starts, |kept| text_of_ranges(page, resolved, styles, kept, budget))
}

/// Where the history that a reader can do without starts and ends.
pub(crate) fn foldable_in_html<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> Option<[Cut; 2]> {
    with_styles(page, resolved, |styles, _| {
        let (runs, starts) = history(resolved, styles)?;
        Ok(runs.foldable.map(|run| [run.start, run.end].map(|line| Cut::new(styles.tree().body(), starts[line]))))
    })
}

fn with_styles<'p, T: Default>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    take: impl Fn(&Styles<'_>, &Budget) -> Result<T>,
) -> T {
    with_fallback(page, |cascade, budget| {
        let tree = Tree::new(&resolved.document, resolved.document.whole(), budget)?;
        take(&Styles::new(page, resolved, &tree, cascade, budget)?, budget)
    })
}

/// Also where each line starts in the document's text.
fn history(resolved: &ResolvedDocument<'_>, styles: &Styles<'_>) -> Result<(Runs, Vec<usize>)> {
    let (source, tree) = (resolved.document.text(), styles.tree());
    let mut reader = Reader { source, ..Reader::default() };
    let style = styles.of(tree.body(), &styles.of(tree.root(), &Style::initial())?)?;
    reader.children(styles, tree.body(), &style, Mark::None)?;
    reader.end_line(true);
    reader.starts.push(source.len());
    Ok((classify(&mut reader.lines, true), reader.starts))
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
    is_in_signature: bool,
}

impl Reader<'_> {
    fn children<'t>(&mut self, styles: &Styles<'t>, parent: Node<'t>, style: &Style, mark: Mark) -> Result<()> {
        let shows_text = style.shows_text_of(parent);
        for node in parent.children() {
            match node.name() {
                "#text" if shows_text => self.text(node, mark, style.white_space != WhiteSpace::Collapsed),
                "#text" | "#raw" | "#comment" | "script" | "style" | "title" | "template" => {}
                "br" => self.end_line(self.mark.is_none()),
                "img" => self.add("\u{fffc}", node.span().start, mark),
                "hr" => {
                    self.end_line(true);
                    self.next_start.get_or_insert(node.span().start);
                }
                _ => self.element(styles, node, style, mark)?,
            }
        }
        Ok(())
    }

    fn element<'t>(&mut self, styles: &Styles<'t>, node: Node<'t>, parent: &Style, outer: Mark) -> Result<()> {
        let style = styles.of(node, parent)?;
        if style.hides_all() {
            return Ok(());
        }
        let own = ["id", "class", "name"].into_iter().filter(|name| node.has_attribute(name));
        let names = Vec::from_iter(own.map(|name| node.attribute(name).to_ascii_lowercase())).join(" ");
        let mark = if HOLDERS.iter().any(|name| names.contains(name)) {
            Mark::Quoted
        } else {
            mark_of_blockquote(node, &names)
        };
        let is_signature = !self.is_in_signature && names.split(' ').any(|name| SIGNATURES.contains(&name));
        let is_line = !(style.is_inline() || style.display == Display::Cell) || mark != Mark::None || is_signature;
        if is_line {
            self.end_line(false);
        }
        self.is_in_signature |= is_signature;
        self.is_history_next |= STARTS.iter().any(|name| names.contains(name));
        let (start, is_first) = (node.span().start, self.next_start.is_none() && node.children().next().is_some());
        if is_first {
            self.next_start = Some(start);
        }
        self.children(styles, node, &style, outer.max(mark))?;
        self.next_start =
            self.next_start.filter(|&next| next != start || node.descendants().any(|inner| inner.name() == "hr"));
        if is_line {
            self.end_line(false);
        }
        self.is_in_signature &= !is_signature;
        Ok(())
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
            let mut line = Line::new(&std::mem::take(&mut self.text), mark, std::mem::take(&mut self.is_set_apart));
            line.signature = if self.is_in_signature { Signature::Within } else { Signature::No };
            self.lines.push(line);
        }
        self.is_set_apart |= sets_apart;
    }
}

/// A plain one may only indent, or set off a few words in a newsletter.
fn mark_of_blockquote(node: Node<'_>, names: &str) -> Mark {
    let is_cited = || {
        node.attribute("type").eq_ignore_ascii_case("cite")
            || ["gmail_quote", "protonmail_quote", "replbq", "iosymail"].iter().any(|name| names.contains(name))
    };
    match node.name() {
        "blockquote" if is_cited() => Mark::Quoted,
        "blockquote" => Mark::Indented,
        _ => Mark::None,
    }
}
