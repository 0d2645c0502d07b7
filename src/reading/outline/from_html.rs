//! The one way from HTML to words: a walk through a page as it is shown. The files beside this one have the elements
//! that need more than a few lines.

use std::ops::Range;

use foldhash::HashMap;

use super::builder::{Builder, Gap, printable};
use super::lists::{List, word_marker};
use super::model::{Kind, Marker, NestId, Role, Target};
use super::tables::{Grid, Table};
use super::{code, forms, math, pictures, raised};
use crate::base::codec::symbol_fonts;
use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::Budget;
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::LinkKind;
use crate::page::scan::tree::{DEEPEST, Node};
use crate::reading::layout::Destination;
use crate::reading::layout::office::is_from_onenote;
use crate::reading::style::{Display, Family, Raise, Style, Styles, WhiteSpace, WordList};

/// After a box with more bytes than this, the one beside it starts a line.
const SHORT_CELL: usize = 60;
/// OneNote gives a page's title at least 16 points, and no heading. In pixels.
const ONENOTE_TITLE: f32 = 21.0;

/// Adds what is shown of the ranges `kept` of a page, which are in order. Returns the pages that it frames or links to.
pub(super) fn add<'t, 'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    styles: &Styles<'t>,
    kept: &[Range<usize>],
    out: &mut Builder<'p>,
    budget: &Budget,
) -> Result<Vec<&'p ResolvedDocument<'p>>> {
    let mut anchors = HashMap::default();
    for link in
        resolved.links().filter(|link| link.kind() == LinkKind::Hyperlink && link.target() == Some(link.source()))
    {
        anchors.entry(anchor_name(link)).or_insert_with(|| {
            out.outline.anchors.push(None);
            out.outline.anchors.len() - 1
        });
    }
    let (further, word_items, list) = Default::default();
    let (has_math, is_from_onenote) = (styles.tree().has_element("math"), is_from_onenote(resolved));
    let mut walker = Walker {
        page,
        resolved,
        styles,
        kept,
        last_kept: 0,
        out,
        budget,
        anchors,
        further,
        list,
        word_items,
        is_in_word_item: false,
        raise: Raise::None,
        depth: 0,
        has_math,
        is_mail: page.message().is_mail(),
        is_from_onenote,
    };
    walker.element(styles.tree().root(), &Style::initial())?;
    walker.out.end_block();
    Ok(walker.further)
}

fn anchor_name(link: Link<'_>) -> String {
    String::from_utf8_lossy(&uri::unescape(link.fragment().trim_start_matches('#').as_bytes())).into()
}

struct Walker<'a, 't, 'p> {
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    styles: &'a Styles<'t>,
    kept: &'a [Range<usize>],
    /// The place in `kept` of the last text.
    last_kept: usize,
    out: &'a mut Builder<'p>,
    budget: &'a Budget,
    /// The ids that the page's own links name, each with its place among the outline's anchors.
    anchors: HashMap<String, usize>,
    further: Vec<&'p ResolvedDocument<'p>>,
    list: List,
    /// The last item on each level of Word's list in hand.
    word_items: Vec<NestId>,
    /// The marker of the item in hand has been written.
    is_in_word_item: bool,
    /// Set while text is written in raised or lowered characters.
    raise: Raise,
    depth: usize,
    has_math: bool,
    is_mail: bool,
    is_from_onenote: bool,
}

impl<'t, 'p> Walker<'_, 't, 'p> {
    fn children(&mut self, parent: Node<'t>, style: &Style) -> Result<()> {
        if self.has_math
            && let Some(formula) = math::stood_in_for(parent)
        {
            self.formula(formula, style);
            return Ok(());
        }
        let mut shows_text = None;
        for child in self.styles.shown_children(parent) {
            match child.name() {
                "#comment" if self.is_kept(child) && style.is_visible => {
                    pictures::add_from_comment(self.resolved, child, self.out)
                }
                "#text" | "#raw" if *shows_text.get_or_insert_with(|| style.shows_text_of(parent)) => {
                    self.text(child, style)
                }
                // Too small to be seen, white space still parts words.
                "#text" if style.is_visible && child.text().contains(char::is_whitespace) => self.out.gap(Gap::Space),
                _ if child.is_element() => self.element(child, style)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn is_kept(&self, node: Node<'_>) -> bool {
        let start = node.span().start;
        self.kept.get(self.kept.partition_point(|range| range.end <= start)).is_some_and(|range| range.start <= start)
    }

    fn text(&mut self, node: Node<'t>, style: &Style) {
        let (span, kept) = (node.span(), self.kept);
        let first = kept.partition_point(|range| range.end <= span.start);
        for (place, range) in kept.iter().enumerate().skip(first).take_while(|(_, range)| range.start < span.end) {
            if std::mem::replace(&mut self.last_kept, place) != place {
                self.out.end_block();
            }
            let source = &self.resolved.document.text()[span.start.max(range.start)..span.end.min(range.end)];
            let is_escaped = node.name() == "#text" || node.parent().is_some_and(|parent| parent.name() == "textarea");
            self.words(&if is_escaped { htmlize::unescape(source) } else { code::without_cdata(source).into() }, style);
        }
    }

    fn words(&mut self, text: &str, style: &Style) {
        let drawn = match style.family {
            Family::Symbol => Some(symbol_fonts::from_symbol(text)),
            Family::Wingdings => Some(symbol_fonts::from_wingdings(text)),
            _ if self.raise != Raise::None => Some(raised::characters(text, self.raise)),
            _ => None,
        };
        let (text, look) = (drawn.as_deref().unwrap_or(text), &mut self.out.look);
        (look.is_strong, look.is_emphasized, look.is_struck) = (style.is_bold, style.is_italic, style.is_struck);
        match style.white_space {
            WhiteSpace::Collapsed => self.out.flow(text),
            kept => self.out.lines(text, kept != WhiteSpace::Lines),
        }
    }

    fn element(&mut self, node: Node<'t>, parent: &Style) -> Result<()> {
        if matches!(
            node.name(),
            "style" | "title" | "template" | "noframes" | "noembed" | "desc" | "defs" | "symbol" | "metadata"
        ) {
            return Ok(());
        }
        let style = self.styles.of(node, parent)?;
        if style.hides_all() || (style.word_list == WordList::Marker && self.is_in_word_item) {
            return Ok(());
        }
        // Slots can stack one depth of the tree on another.
        if self.depth > DEEPEST + 10 {
            self.only_text(node, &style);
            return Ok(());
        }
        let (before, after) = self.gaps(node, &style);
        self.out.gap(before);
        self.depth += 1;
        self.content(node, &style, parent)?;
        self.depth -= 1;
        let is_long = style.display == Display::Cell && after == Gap::Space && self.out.is_line_longer_than(SHORT_CELL);
        self.out.gap(if is_long { Gap::Line } else { after });
        Ok(())
    }

    /// Adds all text in `element` without recursion, and so without its styles.
    fn only_text(&mut self, element: Node<'t>, style: &Style) {
        let mut pending = vec![element];
        while let Some(node) = pending.pop() {
            if node.name() == "#text" {
                self.text(node, style);
            }
            let first = pending.len();
            pending.extend(self.styles.shown_children(node));
            pending[first..].reverse();
        }
    }

    fn gaps(&self, node: Node<'t>, style: &Style) -> (Gap, Gap) {
        let is_blank = || {
            node.descendants().len() < 16
                && node.descendants().all(|inner| inner.text().trim().is_empty() && inner.name() != "img")
        };
        let gap = match (style.display, node.name()) {
            (_, "text") => Gap::Space,
            _ if style.is_inline() => {
                let [before, after] = style
                    .is_spaced
                    .map(|is_spaced| if is_spaced || node.name() == "li" { Gap::Word } else { Gap::None });
                return (before, after);
            }
            (Display::Cell, _) if style.is_floated && is_drop_cap(node) => return (Gap::Space, Gap::None),
            // Outlook makes a paragraph without margins of each line.
            (_, "p") if self.is_mail && node.attribute("class").contains("Mso") && !is_blank() => Gap::Line,
            (
                _,
                "p" | "dl" | "figure" | "section" | "article" | "header" | "footer" | "nav" | "aside" | "address"
                | "table" | "caption",
            ) => Gap::Paragraph,
            (Display::Cell, _) => Gap::Space,
            _ => Gap::Line,
        };
        (gap, gap)
    }

    fn content(&mut self, node: Node<'t>, style: &Style, parent: &Style) -> Result<()> {
        let heading = match node.name().as_bytes() {
            &[b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
            b"p" if self.is_from_onenote && style.font_size >= ONENOTE_TITLE => Some(1),
            _ => None,
        };
        let outer_kind = heading.map(|level| self.out.begin(Kind::Heading(level)));
        self.note_anchors(node);
        match node.name() {
            "br" | "hr" | "img" | "image" | "input" | "select" | "progress" | "meter" | "iframe" | "frame"
            | "embed" | "math" | "script" => {
                self.leaf(node, style);
            }
            "object" if self.frame(node) => {}
            "a" => self.link(node, style)?,
            "blockquote" if !style.is_inline() => self.inside(Marker::Quotation, node, style)?,
            "ul" | "ol" | "menu" | "dir" => self.list(node, style)?,
            "li" if !style.is_inline() => self.item(node, style)?,
            _ if let WordList::Item { level } = style.word_list
                && heading.is_none() =>
            {
                self.word_item(node, style, level)?
            }
            "table" if !self.out.is_in_cell() && !self.out.is_in_code() => self.table(node, style)?,
            _ if !self.out.is_in_code() && heading.is_none() && code::is_block(node, style, parent) => {
                self.code_block(node, style)?
            }
            "code" | "kbd" | "samp" | "tt" => self.as_code(node, style)?,
            "rt" => self.marked(node, style, ["(", ")"])?,
            "q" => self.marked(node, style, ["\u{201c}", "\u{201d}"])?,
            _ if style.raise != Raise::None && style.is_inline() && self.raise == Raise::None => {
                self.raised(node, style)?
            }
            _ => self.children(node, style)?,
        }
        outer_kind.into_iter().for_each(|outer| _ = self.out.begin(outer));
        Ok(())
    }

    fn note_anchors(&mut self, node: Node<'t>) {
        for attribute in ["id", "name"].into_iter().filter(|name| !self.anchors.is_empty() && node.has_attribute(name))
        {
            self.anchors.get(&*node.attribute(attribute)).into_iter().for_each(|&anchor| self.out.place_anchor(anchor));
        }
    }

    /// An element whose children are not walked.
    #[inline(never)]
    fn leaf(&mut self, node: Node<'t>, style: &Style) {
        match node.name() {
            _ if !self.is_kept(node) || !style.is_visible => {}
            "br" => self.out.line_break(),
            "hr" => self.out.add_rule(),
            "img" | "image" => pictures::add(self.resolved, node, style, self.out),
            "iframe" | "frame" | "embed" => {
                _ = [style.width, style.height].iter().flatten().all(|size| *size > 3.0) && self.frame(node)
            }
            "math" => self.formula(node, style),
            "script" => {
                if let Some(text) = code::in_script(node) {
                    let kind = self.kind_of_code(node);
                    let outer = self.out.begin(kind);
                    self.out.lines(&text, true);
                    self.out.begin(outer);
                }
            }
            _ => forms::add(node, self.out),
        }
    }

    /// Returns whether the element shows a page, which then follows this one.
    fn frame(&mut self, node: Node<'t>) -> bool {
        let saved = || {
            self.resolved
                .links_in(&node.span())
                .filter(|link| link.kind().is_resource())
                .find_map(|link| self.page.html_document(link.other_part()?))
        };
        let framed = self.resolved.inline_frame(&node.span()).or_else(saved);
        self.further.extend(framed);
        framed.is_some()
    }

    fn formula(&mut self, math: Node<'t>, style: &Style) {
        if self.is_kept(math) && style.is_visible {
            let gap = if math.has_word("display", "block") { Gap::Paragraph } else { Gap::Word };
            self.out.gap(gap);
            self.out.flow(&math::linear(math));
            self.out.gap(gap);
        }
    }

    fn inside(&mut self, marker: Marker, node: Node<'t>, style: &Style) -> Result<()> {
        let outer = self.out.enter(marker);
        self.children(node, style)?;
        self.out.move_to(outer);
        Ok(())
    }

    fn marked(&mut self, node: Node<'t>, style: &Style, [before, after]: [&str; 2]) -> Result<()> {
        let is_shown = self.is_kept(node) && style.is_visible && node.children().next().is_some();
        self.out.add(if is_shown { before } else { "" });
        self.children(node, style)?;
        self.out.add(if is_shown { after } else { "" });
        Ok(())
    }

    fn raised(&mut self, node: Node<'t>, style: &Style) -> Result<()> {
        match raised::writing(node, style.raise) {
            raised::Writing::Plain => self.children(node, style),
            raised::Writing::Apart => {
                self.out.gap(Gap::Word);
                self.children(node, style)
            }
            raised::Writing::Marked(marks) => self.marked(node, style, marks),
            raised::Writing::Characters => {
                self.raise = style.raise;
                let outcome = self.children(node, style);
                self.raise = Raise::None;
                outcome
            }
        }
    }

    fn link(&mut self, node: Node<'t>, style: &Style) -> Result<()> {
        let (outer, link) =
            (self.out.look.link, self.resolved.links_in(&node.span()).find(|link| link.kind() == LinkKind::Hyperlink));
        if let Some(target) = link.map(|link| self.target_of(link)).transpose()?.flatten() {
            self.out.look.link = Some(self.out.target(target));
        }
        if style.raise != Raise::None && self.raise == Raise::None {
            self.raised(node, style)
        } else {
            self.children(node, style)
        }?;
        self.out.look.link = outer;
        // Nothing else shows where a link within the page ends.
        self.out.gap(if node.attribute("href").starts_with('#') { Gap::Word } else { Gap::None });
        Ok(())
    }

    #[inline(never)]
    fn target_of(&mut self, link: Link<'p>) -> Result<Option<Target<'p>>> {
        match Destination::of(self.page, link) {
            Destination::Fragment(_) => {
                return Ok(self.anchors.get(&anchor_name(link)).map(|&anchor| Target::Anchor(anchor)));
            }
            Destination::File(part) if !uri::is_remote(&link.url()) => return Ok(Some(Target::File(part))),
            Destination::Page(linked) => self.further.push(linked),
            _ => {}
        }
        let url = link
            .absolute_url()
            .filter(|url| uri::has_scheme(url, &["http:", "https:", "mailto:", "tel:", "ftp:", "sms:"]));
        let Some(url) = url else { return Ok(None) };
        self.budget.spend_work(url.len().saturating_mul(4))?;
        Ok(Some(Target::Url(printable(&url))))
    }

    fn as_code(&mut self, node: Node<'t>, style: &Style) -> Result<()> {
        let outer = std::mem::replace(&mut self.out.look.role, Role::Code);
        self.children(node, style)?;
        self.out.look.role = outer;
        Ok(())
    }

    fn kind_of_code(&mut self, node: Node<'t>) -> Kind {
        let languages = &mut self.out.outline.languages;
        Kind::Code(code::language(node).map(|language| {
            languages.push(language);
            languages.len() as u32 - 1
        }))
    }

    fn code_block(&mut self, node: Node<'t>, style: &Style) -> Result<()> {
        if self.out.is_in_cell() {
            return self.as_code(node, style);
        }
        let kind = self.kind_of_code(node);
        let is_next_line = kind == Kind::Code(None) && node.name() != "pre" && self.out.resume_code();
        let outer = if is_next_line { Kind::Paragraph } else { self.out.begin(kind) };
        self.children(node, style)?;
        self.out.begin(outer);
        Ok(())
    }

    fn list(&mut self, node: Node<'t>, style: &Style) -> Result<()> {
        // Editors put a list directly into another, and mean it for the item before it.
        let is_in_list = node.parent().is_some_and(|parent| matches!(parent.name(), "ul" | "ol"));
        let (outer_nest, outer_list) = (self.out.nest(), std::mem::replace(&mut self.list, List::new(node)));
        self.out.move_to(outer_list.last_item.filter(|_| is_in_list).unwrap_or(outer_nest));
        self.children(node, style)?;
        self.out.move_to(outer_nest);
        self.list = outer_list;
        Ok(())
    }

    fn item(&mut self, node: Node<'t>, style: &Style) -> Result<()> {
        let outer = self.out.enter(self.list.next_marker(node, style));
        self.list.last_item = Some(self.out.nest());
        self.children(node, style)?;
        self.out.move_to(outer);
        Ok(())
    }

    /// Word writes an item as a paragraph that begins with its marker.
    fn word_item(&mut self, node: Node<'t>, style: &Style, level: u8) -> Result<()> {
        let Some(marker) = word_marker(node, style, self.styles)? else { return self.children(node, style) };
        let outer = self.out.nest();
        self.word_items.truncate(usize::from(level) - 1);
        self.word_items.retain(|&item| {
            self.out.outline.nests_around(item).any(|(id, _)| id == outer) || outer == NestId::default()
        });
        self.out.move_to(self.word_items.last().copied().unwrap_or(outer));
        self.out.enter(marker);
        self.word_items.push(self.out.nest());
        let was_in_item = std::mem::replace(&mut self.is_in_word_item, true);
        self.children(node, style)?;
        self.is_in_word_item = was_in_item;
        self.out.move_to(outer);
        Ok(())
    }

    fn table(&mut self, node: Node<'t>, style: &Style) -> Result<()> {
        if let Some(table) = Table::new(node, self.budget)? {
            let (start, mut grid) = (self.out.begin_table(), Grid::default());
            let is_data =
                self.rows(node, style, &mut grid)? && table.holds_data(&self.out.outline, &self.out.table_since(start));
            self.out.end_table(start, is_data);
            if is_data {
                return self.add_captions(node, style);
            }
        }
        self.children(node, style)
    }

    /// They stand before the table, which is the last block.
    fn add_captions(&mut self, table: Node<'t>, style: &Style) -> Result<()> {
        let place = self.out.outline.blocks.len() - 1;
        table
            .children()
            .filter(|child| child.name() == "caption")
            .try_for_each(|caption| self.element(caption, style))?;
        self.out.end_block();
        self.out.outline.blocks[place..].rotate_left(1);
        Ok(())
    }

    /// Adds the cells in `parent`. Returns false if they make no grid.
    fn rows(&mut self, parent: Node<'t>, style: &Style, grid: &mut Grid) -> Result<bool> {
        for child in parent
            .child_elements()
            .filter(|child| matches!(child.name(), "thead" | "tbody" | "tfoot" | "tr" | "td" | "th"))
        {
            let own = self.styles.of(child, style)?;
            if own.hides_all() {
                continue;
            }
            self.note_anchors(child);
            if !matches!(child.name(), "td" | "th") {
                if !self.rows(child, &own, grid)? {
                    return Ok(false);
                }
                grid.end_row();
                continue;
            }
            let Some(column) = grid.column_of(child) else { return Ok(false) };
            self.depth += 4;
            if code::is_block(child, &own, style) { self.as_code(child, &own) } else { self.children(child, &own) }?;
            self.depth -= 4;
            grid.has_filled_cell |= self.out.end_cell(column, !grid.has_filled_cell);
        }
        Ok(true)
    }
}

/// The large first letter of a paragraph.
fn is_drop_cap(node: Node<'_>) -> bool {
    let is_letter = |text: &str| text.chars().count() == 1 && text.starts_with(char::is_uppercase);
    let goes_on = |next: Node<'_>| next.text().starts_with(char::is_lowercase);
    node.descendants().len() == 1
        && node.children().all(|text| is_letter(&text.text()))
        && node.next_sibling().is_some_and(goes_on)
}
