//! Where a saved page's article is, between its menus and its footer.
//!
//! Readability only finds the first and the last of its words. What it would drop between them, such as tables and lists
//! of links, stays.

use std::fmt::Write;
use std::ops::Range;

use dom_smoothie::Readability;

use crate::base::codec::escape;
use crate::base::diag::Result;
use crate::message::mime::{Budget, COST_OF_PARSING};
use crate::page::scan::elements::is_void;
use crate::page::scan::tree::{DEEPEST, Node};
use crate::reading::style::{Style, Styles};

/// In bytes of markup. Readability takes more than linear time, and no article comes near this.
const LARGEST: usize = 4 << 20;
/// Marks each text with the place of its node.
const MARK: &str = "<span data-node=\"";

/// The ranges of the page that its article takes, if it has one.
pub(super) fn find(styles: &Styles<'_>, budget: &Budget) -> Result<Option<Vec<Range<usize>>>> {
    let (tree, mut shown) = (styles.tree(), String::new());
    write_shown(styles, tree.root(), &Style::initial(), 0, &mut shown)?;
    budget.spend_work(shown.len().saturating_mul(COST_OF_PARSING))?;
    let reader =
        Some(shown).filter(|shown| shown.len() < LARGEST).and_then(|shown| Readability::new(shown, None, None).ok());
    let Some(article) = reader.filter(Readability::is_probably_readable).and_then(|mut reader| reader.parse().ok())
    else {
        return Ok(None);
    };
    let places = Vec::from_iter(
        article.content.split(MARK).skip(1).filter_map(|rest| rest.split('"').next()?.parse::<usize>().ok()),
    );
    let Some((&first, &last)) = places.iter().min().zip(places.iter().max()) else { return Ok(None) };
    let (first, last) = (tree.node(first), tree.node(last));
    // Each end reaches as far as it can without taking the other in, so that a picture beside it comes along.
    let outermost = |end: Node<'_>, other: Node<'_>| {
        let apart = end.ancestors().take_while(|outer| !other.ancestors().any(|own| own == *outer));
        apart.last().map_or(end.extent(), Node::extent)
    };
    let range = outermost(first, last).start..outermost(last, first).end;
    let mut before = tree.body().descendants().take_while(|node| node.span().start < range.start);
    let title = before
        .by_ref()
        .filter(|node| node.name() == "h1")
        .last()
        .map(Node::extent)
        .filter(|title| title.end <= range.start);
    let has_title = tree.body().descendants().any(|node| node.name() == "h1" && range.contains(&node.span().start));
    let mut ranges = Vec::from_iter(title.filter(|_| !has_title).into_iter().chain([range.clone()]));
    for landmark in tree.body().descendants().filter(|node| range.contains(&node.span().start) && is_landmark(*node)) {
        if let Some(rest) = ranges.pop_if(|rest| rest.start <= landmark.span().start) {
            ranges.extend([rest.start..landmark.span().start, landmark.extent().end.min(rest.end)..rest.end]);
        }
    }
    Ok(Some(ranges))
}

fn is_landmark(node: Node<'_>) -> bool {
    node.name() == "nav" || ["navigation", "contentinfo", "search"].iter().any(|role| node.has_word("role", role))
}

/// Writes what is shown as plain HTML, with what Readability goes by.
fn write_shown<'t>(
    styles: &Styles<'t>,
    element: Node<'t>,
    parent: &Style,
    depth: usize,
    out: &mut String,
) -> Result<()> {
    let style = styles.of(element, parent)?;
    let is_unread = matches!(
        element.name(),
        "script" | "style" | "template" | "iframe" | "textarea" | "xmp" | "plaintext" | "noframes" | "noembed" | "svg"
    );
    if style.hides_all() || is_unread || depth > DEEPEST || out.len() > LARGEST {
        return Ok(());
    }
    let name = if element.name().chars().all(|letter| letter.is_ascii_alphanumeric()) { element.name() } else { "div" };
    let _ = write!(out, "<{name}");
    for attribute in ["id", "class", "role", "href", "rel", "itemprop"]
        .into_iter()
        .filter(|attribute| element.has_attribute(attribute))
    {
        let _ =
            write!(out, " {attribute}=\"{}\"", escape::html(&element.attribute(attribute)).replace("data-node", ""));
    }
    out.push('>');
    for child in styles.shown_children(element) {
        match child.text() {
            _ if child.is_element() => write_shown(styles, child, &style, depth + 1, out)?,
            text if text.trim().is_empty() || !style.is_visible => out.push(' '),
            text => _ = write!(out, "{MARK}{}\">{}</span>", child.place(), escape::html(&text)),
        }
    }
    let _ = if is_void(name) { Ok(()) } else { write!(out, "</{name}>") };
    Ok(())
}
