//! Fits a mail that was made for a wide window to a phone and to paper, with no script.
//!
//! One column is given the room that there is, and its text flows. Columns side by side are scaled down together, as
//! phone mail programs do. CSS cannot measure, so the widths are estimated from the markup.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::base::codec::find_ignore_case;
use crate::message::mime::Budget;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::tree::{Node, Tree};

/// All in pixels. The narrowest phone, and the margins of a page on it.
const PHONE: u32 = 320;
const MARGINS: u32 = 16;
/// Scaled from more than this, text is too small, so its declared widths go first.
const WIDEST_SCALED: u32 = 820;
const LETTER: u32 = 9;
const BROKEN_PICTURE: u32 = 16;
/// A cell that is no wider, and has no word, only keeps a distance or holds a bullet.
const GUTTER: u32 = 60;
/// In characters. What is longer is a URL or a rule, and may be broken.
const LONGEST_WORD: usize = 26;
/// In bytes of markup.
const LARGEST_PAGE: usize = 2 << 20;
/// The widths of windows for which a scale is worked out. A window gets that of the next narrower one.
const WINDOWS: [u32; 13] = [320, 360, 375, 390, 412, 430, 480, 540, 600, 660, 700, 740, 780];

/// What an element needs. `inset` is the width that stands beside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Break,
    Room { inset: u32 },
    Scale { width: u32, inset: u32, is_loosened: bool },
}

impl Need {
    fn name(self) -> String {
        match self {
            Self::Break => "break".into(),
            Self::Room { inset } => format!("room-{inset}"),
            Self::Scale { width, inset, is_loosened } => {
                format!("{}-{width}-{inset}", if is_loosened { "loose" } else { "scale" })
            }
        }
    }

    fn rule(self) -> String {
        match self {
            Self::Break => "overflow-wrap:anywhere!important;text-wrap-mode:wrap!important".into(),
            Self::Room { inset } => format!(
                "--mhtml-room:calc(100vw - {inset}px);max-width:var(--mhtml-room)!important;min-width:0!important;box-sizing:border-box"
            ),
            Self::Scale { width, inset, is_loosened } => {
                let loose = "&,:is(table,col,td,th,div,p){width:auto!important;min-width:0!important;text-wrap-mode:wrap!important}";
                let loose = if is_loosened { loose } else { "" };
                format!("--mhtml-room:{width}px;zoom:min(1,(var(--mhtml-window) - {inset})/{width});{loose}")
            }
        }
    }
}

/// The needs of a page's elements, by where their start tags begin.
#[derive(Default)]
pub(crate) struct Fit {
    needs: BTreeMap<usize, Need>,
    /// The mail has its own rules for narrow windows, which know better what to do with its columns.
    is_responsive: bool,
}

impl Fit {
    pub(crate) fn new(page: &Page<'_>, resolved: &ResolvedDocument<'_>) -> Self {
        let (document, mut fit) = (&resolved.document, Self::default());
        let text = document.text();
        if !page.message().is_mail() || text.len() > LARGEST_PAGE {
            return fit;
        }
        if let Ok(tree) = Tree::new(document, document.whole(), &Budget::for_one_pass(page.message())) {
            fit.is_responsive =
                ["(max-width", "(max-device-width"].iter().any(|query| find_ignore_case(text, query).is_some());
            fit.mark_long_words(tree.body());
            let inset = MARGINS + sides(tree.body());
            tree.body().child_elements().for_each(|child| fit.mark(child, inset));
        }
        fit
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.needs.is_empty()
    }

    /// The attribute for the tag that begins at `start`, with a space before it.
    pub(crate) fn attribute_at(&self, start: usize) -> Option<String> {
        self.needs.get(&start).map(|need| format!(" data-mhtml-fit=\"{}\"", need.name()))
    }

    /// The CSS that gives the attributes their meaning.
    pub(crate) fn rules(&self) -> String {
        let (needs, mut rules) = (BTreeSet::from_iter(self.needs.values().copied()), String::new());
        if needs.iter().any(|need| matches!(need, Need::Scale { .. })) {
            for window in WINDOWS {
                let from = if window == PHONE { 0 } else { window };
                let _ = write!(rules, "@media(min-width:{from}px){{:root{{--mhtml-window:{window}}}}}");
            }
        }
        for need in needs {
            let _ = write!(rules, "[data-mhtml-fit={}]{{{}}}", need.name(), need.rule());
        }
        if rules.is_empty() { rules } else { format!("@media print,(max-width:800px){{{rules}}}") }
    }

    fn note(&mut self, element: Node<'_>, need: Need) {
        // An element that the markup only implies has no tag.
        if !element.span().is_empty() {
            self.needs.insert(element.span().start, need);
        }
    }

    fn mark_long_words(&mut self, body: Node<'_>) {
        let is_long = |word: &str| word.len() > LONGEST_WORD;
        for text in body.descendants().filter(|node| node.name() == "#text" && node.span().len() > LONGEST_WORD) {
            if let Some(outer) = text.parent().filter(|_| text.text().split_ascii_whitespace().any(is_long)) {
                self.note(outer, Need::Break);
            }
        }
    }

    fn mark(&mut self, element: Node<'_>, inset: u32) {
        let inset = inset.next_multiple_of(4).min(PHONE / 2);
        if element.name() == "table" && !self.is_responsive && has_columns(element) {
            let declared = least_width(element, true);
            let is_loosened = declared > WIDEST_SCALED;
            let width = if is_loosened { least_width(element, false).max(WIDEST_SCALED * 3 / 4) } else { declared };
            if width + inset > PHONE {
                self.note(element, Need::Scale { width: width.next_multiple_of(10), inset, is_loosened });
            }
            // A browser ends a table at another that stands in none of its cells.
            let frame =
                element.child_elements().chain(rows(element)).filter(|part| matches!(part.name(), "tbody" | "tr"));
            let strays =
                [element].into_iter().chain(frame).flat_map(Node::child_elements).filter(|one| one.name() == "table");
            return strays.for_each(|stray| self.mark(stray, inset));
        }
        let is_too_wide = |width: u32| width + inset > PHONE;
        if declared_width(element).map_or(element.name() == "img" && inset > MARGINS, is_too_wide) {
            self.note(element, Need::Room { inset });
        }
        let gutters = match element.name() {
            "tr" => element
                .child_elements()
                .filter(|cell| is_gutter(*cell))
                .take(8)
                .map(|cell| least_width(cell, true))
                .sum(),
            _ => 0,
        };
        let inset = inset + sides(element) + gutters;
        element.child_elements().for_each(|child| self.mark(child, inset));
    }
}

/// `None` for a percentage and the like.
fn pixels(value: &str) -> Option<u32> {
    let value = Some(value.trim()).filter(|value| !value.is_empty())?;
    let value = value.strip_suffix("!important").map_or(value, str::trim_end);
    let (number, unit) =
        value.split_at(value.find(|sign: char| !sign.is_ascii_digit() && sign != '.').unwrap_or(value.len()));
    let units = [("", 1.0), ("px", 1.0), ("pt", 1.34), ("in", 96.0), ("cm", 37.8), ("em", 16.0)];
    let (_, size) = units.into_iter().find(|(name, _)| unit.eq_ignore_ascii_case(name))?;
    Some((number.parse::<f32>().ok()? * size).min(10_000.0) as u32)
}

fn declarations(style: &str) -> impl Iterator<Item = (&str, &str)> {
    style.split(';').filter_map(|one| one.split_once(':')).map(|(name, value)| (name.trim(), value))
}

fn declared_width(element: Node<'_>) -> Option<u32> {
    let style = element.attribute("style");
    let (mut width, mut least) = (None, None);
    for (name, value) in declarations(&style) {
        if name.eq_ignore_ascii_case("width") {
            width = Some(value);
        } else if name.eq_ignore_ascii_case("min-width") {
            least = Some(value);
        }
    }
    width.map_or_else(|| pixels(&element.attribute("width")), pixels).max(least.and_then(pixels))
}

/// The margins, borders and paddings at its left and its right together.
fn sides(element: Node<'_>) -> u32 {
    let number = |name: &str, default: u32| pixels(&element.attribute(name)).unwrap_or(default);
    let own = match element.name() {
        "table" => 2 * (number("cellpadding", 1) + number("cellspacing", 2) + number("border", 0)),
        "img" => 2 * (number("hspace", 0) + number("border", 0)),
        "blockquote" if !element.has_attribute("style") => 80,
        "ul" | "ol" | "dd" => 40,
        _ => 0,
    };
    let style = element.attribute("style");
    let declared = declarations(&style).map(|(name, value)| {
        let nth = |place: usize| value.split_ascii_whitespace().nth(place).map(|one| pixels(one).unwrap_or(0));
        let right = || nth(1).or(nth(0)).unwrap_or(0);
        match &*name.to_ascii_lowercase() {
            "padding" | "margin" => right() + nth(3).unwrap_or_else(right),
            "padding-left" | "padding-right" | "margin-left" | "margin-right" => nth(0).unwrap_or(0),
            "border" => 2 * value.split_ascii_whitespace().find_map(pixels).unwrap_or(0),
            _ => 0,
        }
    });
    own + declared.take(16).sum::<u32>()
}

fn rows(table: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let inside = table.child_elements().flat_map(|child| [child].into_iter().chain(child.child_elements()));
    inside.filter(|row| row.name() == "tr")
}

fn is_gutter(cell: Node<'_>) -> bool {
    let is_content = |node: Node<'_>| match node.name() {
        "#text" => node.text().trim().chars().nth(2).is_some(),
        _ => declared_width(node).is_some_and(|width| width > GUTTER),
    };
    cell.descendants().len() < 20 && ![cell].into_iter().chain(cell.descendants()).any(is_content)
}

fn has_columns(table: Node<'_>) -> bool {
    rows(table).any(|row| {
        let columns = row.child_elements().filter(|cell| !is_gutter(*cell));
        columns.count() > 1 || row.child_elements().nth(4).is_some()
    })
}

/// How narrow it can get. With `is_as_declared` its boxes keep the widths that they ask for, and lines that are not to wrap do not.
fn least_width(node: Node<'_>, is_as_declared: bool) -> u32 {
    let letters = |text: &str| text.chars().count().min(1000) as u32 * LETTER;
    let of = |inner: Node<'_>| least_width(inner, is_as_declared);
    let content = match node.name() {
        "#text" => {
            let text = node.text();
            let longest = text.split_ascii_whitespace().map(str::len).filter(|len| *len <= LONGEST_WORD).max();
            return longest.unwrap_or(0) as u32 * LETTER;
        }
        "img" if declared_width(node).is_none() => BROKEN_PICTURE,
        "table" => table_width(node, is_as_declared),
        "td" | "th" if is_as_declared && node.has_attribute("nowrap") && declared_width(node).is_none() => {
            let texts = node.descendants().filter(|inner| inner.name() == "#text");
            let line = texts.map(|text| letters(text.text().trim())).max();
            let pictures = node.descendants().filter(|inner| inner.name() == "img").map(of).take(8).sum();
            line.max(Some(pictures)).max(node.children().map(of).max()).unwrap_or(0)
        }
        _ => {
            // In the quirks of old browsers, pictures that touch in a cell stay in one line.
            let (mut widest, mut run) = (0, 0);
            for child in node.children() {
                let (width, is_picture) = (
                    of(child),
                    child.name() == "img" || child.children().any(|inner| inner.name() == "img") && child.name() == "a",
                );
                run = if is_picture { WIDEST_SCALED.min(run + width) } else { 0 };
                widest = widest.max(width).max(run);
            }
            widest
        }
    };
    let declared = declared_width(node).filter(|_| is_as_declared || node.name() == "img").unwrap_or(0);
    if node.name() == "table" { declared.max(content) } else { declared.max(content) + sides(node) }
}

/// Each column is as wide as its widest cell, and the table also holds its widest row.
fn table_width(table: Node<'_>, is_as_declared: bool) -> u32 {
    let spacing = pixels(&table.attribute("cellspacing")).unwrap_or(2);
    let (mut columns, mut widest_row, around) = (Vec::<u32>::new(), 0, sides(table) - spacing);
    let has_row_spans = rows(table).flat_map(Node::child_elements).any(|cell| cell.has_attribute("rowspan"));
    for row in rows(table) {
        let (mut column, mut sum) = (0, 0_u32);
        for cell in row.child_elements().take(200) {
            let (width, span) =
                (least_width(cell, is_as_declared) + around, pixels(&cell.attribute("colspan")).unwrap_or(1));
            if span <= 1 && !has_row_spans {
                columns.resize(columns.len().max(column + 1), 0);
                columns[column] = columns[column].max(width);
            }
            (column, sum) = (column + span.clamp(1, 10) as usize, sum.saturating_add(width));
        }
        widest_row = widest_row.max(sum);
    }
    (widest_row.max(columns.into_iter().fold(0, u32::saturating_add)) + spacing).min(20_000)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::mime::Message;

    fn needs(html: &str) -> String {
        let mail = format!("From: a@example.org\nContent-Type: text/html\n\n{html}");
        let message = Message::parse(mail.as_bytes()).unwrap();
        let page = message.resolve().unwrap();
        let fit = Fit::new(&page, page.document(page.root().unwrap()).unwrap());
        Vec::from_iter(fit.needs.values().map(|need| need.name())).join(" ")
    }

    #[test]
    fn absurd_widths_do_not_add_up_past_any_bound() {
        let pictures = "<img width=9999 hspace=9999 border=9999>".repeat(40_000);
        let deep = "<div style='padding:9999px;margin:9999px'>".repeat(150);
        assert!(needs(&format!("<table><tr><td>menu<td>{deep}{pictures}</table>")).starts_with("loose-20000"));
    }

    #[test]
    fn one_column_flows_and_two_are_scaled() {
        assert_eq!(needs("<p>Hello<table><tr><td>one<td>two</table>"), "");
        assert_eq!(needs("<table width=600 cellpadding=10><tr><td><img width=580></table>"), "room-16 room-40");
        assert_eq!(needs("<table width=600><tr><td>menu<td>text</table>"), "scale-600-16");
        assert_eq!(
            needs(&format!("<table width=2000><tr><td>menu<td>{}</table>", "x".repeat(99))),
            "loose-620-16 break"
        );
    }
}
