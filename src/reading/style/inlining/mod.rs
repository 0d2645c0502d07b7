//! Moves a page's rules into `style` attributes, since webmail drops linked stylesheets and some of it `<style>` too.
//! What no attribute can say, such as a media query or `:hover`, stays in one `<style>`.
//!
//! The css-inline crate would bring a second HTML parser and write the page anew, where this changes only start tags.

mod cascade;
mod declaration;
mod selector;
mod sheet;

use std::ops::Range;
use std::rc::Rc;

use cascade::Cascade;
use foldhash::HashSet;
use sheet::{Content, Sheets};

use super::sheets::linked_sheet;
use crate::base::codec::Splices;
use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::Document;
use crate::page::scan::tokens::{Token, is_conditional, without_cdata};
use crate::page::scan::tree::{Node, Tree};

/// The text of a page with its rules inlined. URLs move with their rules, so they must be absolute.
pub(crate) fn inlined<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>, budget: &Budget) -> Result<String> {
    let document = &resolved.document;
    let (tree, mut sheets) = (Tree::new(document, document.whole(), budget)?, Sheets::new(page, budget));
    let taken = read_sheets(page, resolved, &tree, &mut sheets)?;
    let cascade = Cascade::new(&sheets.entries, &tree, super::is_quirky(document), budget)?;
    let for_outlook = words_for_outlook(document, &tree);
    let rules = kept_rules(&sheets, &cascade, &for_outlook, None);
    let styles = cascade.styles(&rules, budget)?;
    let values = String::from_iter(styles.iter().map(|(_, style)| &**style).chain([&*rules])).to_lowercase();
    let in_attributes = tree.root().descendants().flat_map(|node| [node.attribute("style"), node.attribute("face")]);
    let values = values + &String::from_iter(in_attributes).to_lowercase();
    let kept = sheets.imports.concat() + &kept_rules(&sheets, &cascade, &for_outlook, Some(&values));

    let mut splices = Splices::default();
    if !kept.is_empty() {
        // Gmail reads a `<style>` only in the head.
        let at = taken.first().map_or(usize::MAX, |first| first.start).min(tree.body().span().start);
        splices.insert(at, format!("<style>\n{}\n</style>", kept.replace("</", "<\\/")));
    }
    taken.into_iter().for_each(|span| splices.replace(span, ""));
    for (element, style) in styles {
        set_style(document, element, &style, &mut splices);
    }
    Ok(String::from_utf8_lossy(&splices.apply(document.text().as_bytes())).into())
}

/// Returns the spans of the elements that it has read.
fn read_sheets<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    tree: &Tree<'_>,
    sheets: &mut Sheets<'_, 'p>,
) -> Result<Vec<Range<usize>>> {
    let (text, mut taken, mut is_for_some_programs) = (resolved.document.text(), Vec::new(), false);
    for node in tree.root().descendants() {
        match node.name() {
            // `<!--[if !mso]><!-->` and `<!--<![endif]-->` stand around what Outlook must not see.
            "#comment" if text[node.span()].contains("[endif]") => is_for_some_programs = false,
            "#comment" => is_for_some_programs |= text[node.span()].starts_with("[if"),
            "link" => {
                let Some(sheet) = linked_sheet(page, resolved, &node.span()) else { continue };
                if !node.has_attribute("disabled") && !node.has_word("rel", "alternate") {
                    sheets.read(sheet, sheet.document.whole(), &node.attribute("media"))?;
                }
                taken.push(node.span());
            }
            "style" if !is_for_some_programs && !is_to_stay(node) => {
                for css in node.children() {
                    sheets.read(resolved, without_cdata(text, css.span()), &node.attribute("media"))?;
                }
                let end = node.extent().end;
                let end_tag = text[end..].find('>').filter(|_| text[end..].starts_with("</"));
                taken.push(node.span().start..end_tag.map_or(end, |len| end + len + 1));
            }
            _ => {}
        }
    }
    Ok(taken)
}

/// `data-embed` is how authors ask any inliner to leave a `<style>` alone.
fn is_to_stay(style: Node<'_>) -> bool {
    style.has_attribute("data-embed") || style.ancestors().any(|outer| matches!(outer.name(), "svg" | "template"))
}

/// The classes and ids in conditional comments, among other words.
fn words_for_outlook<'d>(document: &'d Document<'_>, tree: &Tree<'_>) -> HashSet<&'d str> {
    let comments = tree.root().descendants().filter(|node| node.name() == "#comment");
    let hidden = comments.map(|comment| &document.text()[comment.span()]).filter(|comment| is_conditional(comment));
    hidden.flat_map(|markup| markup.split(is_between_names)).collect()
}

fn is_between_names(letter: char) -> bool {
    !letter.is_alphanumeric() && !"-_".contains(letter)
}

/// With `values`, the at-rules too: fonts and animations if it names them, and all others.
fn kept_rules(
    sheets: &Sheets<'_, '_>,
    cascade: &Cascade<'_, '_>,
    for_outlook: &HashSet<&str>,
    values: Option<&str>,
) -> String {
    let is_named_for_outlook = |selector: &str| {
        let mut names = selector.split(['.', '#']).skip(1).filter_map(|rest| rest.split(is_between_names).next());
        names.any(|name| !name.is_empty() && for_outlook.contains(name))
    };
    let kept = sheets.entries.iter().enumerate().filter(|(place, entry)| match &entry.content {
        Content::Rule(rule) => cascade.keeps(*place, rule, is_named_for_outlook),
        Content::AtRule { name, .. } => {
            values.is_some_and(|values| name.as_ref().is_none_or(|name| values.contains(name)))
        }
    });
    let (kept, mut blocks) = (Vec::from_iter(kept.map(|(_, entry)| entry)), Vec::new());
    for group in kept.chunk_by(|a, b| a.conditions == b.conditions) {
        let is_one_rule = |a: &&sheet::Entry, b: &&sheet::Entry| matches!((&a.content, &b.content), (Content::Rule(a), Content::Rule(b)) if Rc::ptr_eq(&a.declarations, &b.declarations));
        let rules = String::from_iter(group.chunk_by(is_one_rule).map(|entries| match &entries[0].content {
            Content::AtRule { text, .. } => text.clone(),
            Content::Rule(first) => {
                let selectors = entries.iter().filter_map(|entry| Some(&*entry.rule()?.selector));
                let declarations = first.declarations.iter().map(|one| cascade.in_kept_rule(one).to_string());
                format!("{}{{{}}}", Vec::from_iter(selectors).join(","), Vec::from_iter(declarations).join(";"))
            }
        }));
        blocks.push(group[0].conditions.iter().rfold(rules, |inner, condition| format!("{condition}{{{inner}}}")));
    }
    blocks.join("\n")
}

/// An element whose start tag the page leaves out, such as a `<tbody>`, gets one.
fn set_style(document: &Document<'_>, element: Node<'_>, style: &str, splices: &mut Splices) {
    let style = if style.contains('\'') { style.into() } else { style.replace('"', "'") };
    let attribute = format!("style=\"{}\"", htmlize::escape_attribute(style));
    let (name, is_root) = (element.name(), matches!(element.name(), "html" | "body"));
    let mut tokens = document.tokens_in(if is_root { document.whole() } else { element.span() });
    while let Some((token, span)) = tokens.next() {
        if matches!(token, Token::Start(tag) if tag.name == name) {
            let end = tokens.attributes().last().map_or(span.start + 1 + name.len(), |last| last.span.end);
            return match tokens.attributes().iter().find(|old| old.name == "style") {
                Some(old) => splices.replace(old.span.clone(), attribute),
                None => splices.insert(end, format!(" {attribute}")),
            };
        }
    }
    let after_doctype = document.facts.doctype.as_ref().map_or(0, |doctype| doctype.end);
    if matches!(name, "html" | "body" | "tbody" | "tr") {
        splices.insert(element.span().start.max(after_doctype), format!("<{name} {attribute}>"));
    }
}
