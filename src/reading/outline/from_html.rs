//! The outline of a page.

use std::ops::Range;

use super::builder::{Builder, Gap, printable};
use super::model::{Container, Content, Span};
use super::tables;
use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::{Budget, Part};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::tree::{Node, Tree};
use crate::page::scan::{LinkKind, UrlSyntax, style};
use crate::reading::hidden::Hidden;
use crate::reading::layout::office::Vml;

/// After a cell of a layout with more bytes than this, the next one starts a line.
const SHORT_CELL: usize = 60;

pub(super) fn add<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    range: Range<usize>,
    out: &mut Builder,
    budget: &Budget,
) -> Result<()> {
    let tree = Tree::new(&resolved.document, range);
    let hidden = Hidden::new(page, resolved, tree.root(), budget)?;
    let mut walker = Walker {
        resolved,
        hidden: &hidden,
        out,
        is_in_cell: false,
        next_number: None,
        frames: Vec::new(),
        word_items: Vec::new(),
    };
    walker.children(tree.root());
    let frames = walker.frames;
    out.end_paragraph();
    drop((tree, hidden));
    frames.into_iter().try_for_each(|framed| add(page, framed, framed.document.whole(), out, budget))
}

/// A picture as words. `name` is that of its file.
pub(super) fn picture(description: &str, name: &str) -> String {
    match description.trim() {
        "" if name.is_empty() => "[Picture]".into(),
        "" => format!("[Picture: {name}]"),
        description if name.is_empty() || description.contains(name) => format!("[Picture: {description}]"),
        description => format!("[Picture: {description} ({name})]"),
    }
}

pub(super) fn name_of_picture(part: Part<'_>) -> String {
    part.file_name().or_else(|| Some(last_segment(&part.content_location()?))).unwrap_or_default()
}

fn last_segment(url: &str) -> String {
    let segment = url.split(['?', '#']).next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    let is_name = segment.len() <= 60 && segment.contains('.') && !uri::has_scheme(url, &["cid:", "data:"]);
    if is_name { String::from_utf8_lossy(&uri::unescape(segment.as_bytes())).into() } else { String::new() }
}

struct Walker<'a, 'p> {
    resolved: &'p ResolvedDocument<'p>,
    hidden: &'a Hidden,
    out: &'a mut Builder,
    /// Of a table of data.
    is_in_cell: bool,
    /// In a numbered list.
    next_number: Option<u32>,
    /// The pages in `srcdoc` attributes, which follow this one.
    frames: Vec<&'p ResolvedDocument<'p>>,
    /// The last item on each level of Word's list in hand.
    word_items: Vec<Container>,
}

impl<'p> Walker<'_, 'p> {
    fn children(&mut self, parent: Node<'_>) {
        parent.children().for_each(|child| self.node(child));
    }

    fn node(&mut self, node: Node<'_>) {
        match node.name() {
            "#text" => self.out.flow(&node.text()),
            "#comment" => {
                let end = node.span().end + "-->".len();
                for found in Vml::new(self.resolved)
                    .in_comment(node.span(), self.resolved.document.text().floor_char_boundary(end))
                {
                    self.out.flow(&format!(" {} ", picture("", &name_of_picture(found.part))));
                }
            }
            "#raw" | "script" | "style" | "title" | "select" | "desc" | "defs" | "annotation" => {}
            "template" if !node.has_attribute("shadowmode") && !node.has_attribute("shadowrootmode") => {}
            _ if self.hidden.has(node) || is_word_marker(node) => {}
            "br" => self.out.line_break(),
            "hr" => self.out.add_block(Content::Rule),
            "img" => self.picture(node),
            "iframe" => self.frames.extend(self.resolved.inline_frame(&node.span())),
            "a" | "b" | "strong" | "i" | "em" => self.styled(node),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.heading(node),
            "pre" | "xmp" | "plaintext" | "listing" | "textarea" => self.preformatted(node),
            "blockquote" => self.inside(&[Container::Quotation], node),
            "ul" | "ol" | "menu" => self.list(node),
            "li" => {
                let number = self.next_number.map(|next| node.attribute("value").parse().unwrap_or(next));
                let item = self.out.item(number);
                self.inside(&[item], node);
                self.next_number = number.map(|number| number.saturating_add(1));
            }
            "table" if self.is_in_cell => self.apart(node, Gap::Paragraph),
            "table" => self.table(node),
            "td" | "th" => {
                self.children(node);
                self.out.gap(if self.out.line_len() > SHORT_CELL { Gap::Line } else { Gap::Space });
            }
            "p" if let Some(level) = word_list_level(node) => self.word_item(node, level),
            // Outlook makes a paragraph without margins of each line.
            "p" if node.attribute("class").contains("Mso") => self.line(node),
            "p" | "dl" | "figure" | "section" | "article" | "header" | "footer" | "nav" | "aside" | "address" => {
                self.apart(node, Gap::Paragraph)
            }
            "div" | "tr" | "dt" | "dd" | "center" | "caption" | "figcaption" | "summary" | "form" | "main"
            | "details" | "legend" => self.line(node),
            // Without a mark, these would join what is before them into another number.
            "sup" if self.text_in(node).starts_with(|first: char| first.is_ascii_digit() || "-−+".contains(first)) => {
                self.marked(node, "^", "")
            }
            "s" | "strike" | "del" if !self.text_in(node).trim().is_empty() => self.marked(node, "[struck out: ", "]"),
            "button" | "text" => self.apart(node, Gap::Space),
            _ if keeps_line_ends(node) => self.lines(node),
            _ => self.children(node),
        }
    }

    fn apart(&mut self, node: Node<'_>, gap: Gap) {
        self.out.gap(gap);
        if keeps_line_ends(node) {
            self.lines(node)
        } else {
            self.children(node)
        }
        self.out.gap(gap);
    }

    fn marked(&mut self, node: Node<'_>, before: &str, after: &str) {
        self.out.flow(before);
        self.children(node);
        self.out.flow(after);
    }

    fn line(&mut self, node: Node<'_>) {
        let is_empty_line = node.name() == "p"
            && node.descendants().all(|inner| inner.text().trim().is_empty() && inner.name() != "img");
        self.apart(node, if is_empty_line { Gap::Paragraph } else { Gap::Line });
    }

    fn lines(&mut self, node: Node<'_>) {
        for child in node.children() {
            if child.name() != "#text" {
                self.node(child);
            }
            for (place, line) in child.text().split('\n').enumerate().filter(|_| child.name() == "#text") {
                if place > 0 {
                    self.out.line_break();
                }
                self.out.flow(line);
            }
        }
    }

    fn inside(&mut self, containers: &[Container], node: Node<'_>) {
        containers.iter().for_each(|&container| self.out.enter(container));
        self.children(node);
        containers.iter().for_each(|_| self.out.leave());
    }

    fn styled(&mut self, node: Node<'_>) {
        let outer = self.out.style.clone();
        match node.name() {
            "a" => {
                let url = self
                    .resolved
                    .links_in(&node.span())
                    .find(|link| link.kind() == LinkKind::Hyperlink)
                    .and_then(|link| link.absolute_url().filter(|_| link.target() != Some(link.source())));
                let schemes = ["http:", "https:", "mailto:", "tel:", "ftp:"];
                self.out.style.link =
                    url.filter(|url| uri::has_scheme(url, &schemes)).map(|url| printable(&url).into());
            }
            // Google Docs wraps all that is pasted from it so.
            _ if style::declared(node.attribute("style"), "font-weight").is_some_and(|weight| weight == "normal") => {}
            "b" | "strong" => self.out.style.is_strong = true,
            _ => self.out.style.is_emphasized = true,
        }
        self.children(node);
        self.out.style = outer;
    }

    fn heading(&mut self, node: Node<'_>) {
        self.out.end_paragraph();
        let outer = std::mem::replace(&mut self.out.heading, node.name()[1..].parse().ok());
        self.children(node);
        self.out.end_paragraph();
        self.out.heading = outer;
    }

    fn preformatted(&mut self, node: Node<'_>) {
        let text = printable(&self.text_in(node));
        if !text.trim().is_empty() {
            self.out.add_block(Content::Preformatted(text.trim_start_matches('\n').trim_end().into()));
        }
    }

    fn text_in(&self, node: Node<'_>) -> String {
        let text_of = |child: Node<'_>| match child.name() {
            "#text" | "#raw" => child.text().into_owned(),
            "br" => "\n".into(),
            "script" | "style" => String::new(),
            _ if self.hidden.has(child) => String::new(),
            "img" => picture(child.attribute("alt"), ""),
            "a" if uri::is_remote(child.attribute("href")) => match (self.text_in(child), child.attribute("href")) {
                (text, url) if text.trim() == url => text,
                (text, url) => format!("{text} <{url}>"),
            },
            "div" | "p" | "tr" | "li" => self.text_in(child) + "\n",
            _ => self.text_in(child),
        };
        node.children().map(text_of).collect()
    }

    fn list(&mut self, node: Node<'_>) {
        let first = (node.name() == "ol").then(|| node.attribute("start").parse().unwrap_or(1));
        let outer = std::mem::replace(&mut self.next_number, first);
        self.apart(node, Gap::Paragraph);
        self.next_number = outer;
    }

    /// Word writes an item as a paragraph that begins with its marker.
    fn word_item(&mut self, node: Node<'_>, level: usize) {
        let marker: String = node
            .descendants()
            .filter(|&inner| is_word_marker(inner))
            .take(1)
            .flat_map(Node::descendants)
            .map(Node::text)
            .collect();
        let label = marker.trim().trim_end_matches(['.', ')']);
        let item = self.out.item(label.parse().ok());
        self.word_items.truncate(level.saturating_sub(1));
        self.word_items.push(item);
        let items = self.word_items.clone();
        items.iter().for_each(|&item| self.out.enter(item));
        // A label such as "b)" or "2.1" is cited, and so stays.
        if label.parse::<u32>().is_err() && marker.contains(['.', ')']) {
            self.out.flow(&format!("{marker} "));
        }
        self.children(node);
        items.iter().for_each(|_| self.out.leave());
    }

    fn picture(&mut self, node: Node<'_>) {
        let link = self.resolved.links_in(&node.span()).find(|link| link.site().syntax == UrlSyntax::Attribute);
        let part = link.and_then(|link| link.other_part());
        let description = node.attribute("alt");
        // An empty `alt` marks an ornament, but mail programs give one to the photographs that people send too.
        let is_ornament = node.has_attribute("alt")
            && description.trim().is_empty()
            && part.is_none_or(|part| part.file_name().is_none());
        let name = part.map_or_else(|| last_segment(node.attribute("src")), name_of_picture);
        let is_sized =
            node.has_attribute("width") || node.has_attribute("height") || node.attribute("style").contains("width");
        let is_beacon = part.is_none() && description.is_empty() && !is_sized && node.attribute("src").contains('?');
        if !is_ornament
            && !is_beacon
            && !style::is_pixel(node.attribute("width"), node.attribute("height"), node.attribute("style"))
        {
            let is_named = description.is_empty() || part.is_some_and(|part| part.file_name().is_some());
            self.out.flow(&format!(" {} ", picture(description, if is_named { &name } else { "" })));
        }
    }

    fn table(&mut self, node: Node<'_>) {
        let Some(rows) = tables::data(node, |element| !self.hidden.has(element), |cell| self.cell(cell)) else {
            return self.apart(node, Gap::Paragraph);
        };
        node.children()
            .filter(|child| child.name() == "caption")
            .for_each(|caption| self.apart(caption, Gap::Paragraph));
        self.out.add_block(Content::Table(rows));
    }

    fn cell(&self, node: Node<'_>) -> Vec<Span> {
        let mut out = Builder::default();
        out.style = self.out.style.clone();
        let Self { resolved, hidden, .. } = *self;
        Walker {
            resolved,
            hidden,
            out: &mut out,
            is_in_cell: true,
            next_number: None,
            frames: Vec::new(),
            word_items: Vec::new(),
        }
        .children(node);
        out.into_line()
    }
}

fn keeps_line_ends(node: Node<'_>) -> bool {
    style::declared(node.attribute("style"), "white-space").is_some_and(|value| value.starts_with("pre"))
}

fn word_list_level(node: Node<'_>) -> Option<usize> {
    style::declared(node.attribute("style"), "mso-list")?
        .split_whitespace()
        .find_map(|word| word.strip_prefix("level")?.parse().ok())
        .map(|level: usize| level.min(9))
}

fn is_word_marker(node: Node<'_>) -> bool {
    style::declared(node.attribute("style"), "mso-list").is_some_and(|value| value == "ignore")
}
