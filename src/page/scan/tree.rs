//! A page's elements as a tree, for those who need to know what is inside what. It holds offsets, and copies no text.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::IndexSet;

use super::elements::{is_formatting, is_table_part, is_void};
use super::facts::belongs_in_head;
use super::open_elements::Namespace;
use super::tokens::{Attribute, Tag, Token};
use super::{Document, Hints, OpenElements};
use crate::base::codec::find_near;
use crate::base::diag::Result;
use crate::message::mime::Budget;

/// Deeper elements become siblings, so that the tree can be walked by recursion.
pub(crate) const DEEPEST: usize = 200;

/// The kinds of node that every tree has, by their numbers.
const FIRST_KINDS: [&str; 4] = ["#text", "#raw", "#comment", "#document"];
const TEXT: u32 = 0;
const RAW: u32 = 1;
const COMMENT: u32 = 2;
const DOCUMENT: u32 = 3;
/// The places of the elements that every tree has.
const HTML: usize = 1;
const HEAD: usize = 2;

/// The nodes in the order of the text. Each is followed by what it holds.
pub(crate) struct Tree<'t> {
    text: &'t str,
    entries: Vec<Entry>,
    kinds: Vec<Kind>,
    names: IndexSet<Cow<'t, str>, foldhash::fast::RandomState>,
    attributes: Vec<[Range<u32>; 2]>,
    body: usize,
}

/// A page has hundreds of thousands of these, so it is small.
pub(crate) struct Entry {
    /// Of an element its start tag, and of a comment what is between its marks. An implied element's is empty.
    span: Range<u32>,
    parent: u32,
    /// The place after the last entry that it holds.
    end: u32,
    kind: u32,
}

/// A name with its attributes.
struct Kind {
    name: u32,
    attributes: Range<u32>,
    /// The [`bit_of`] each of their names, since most that are asked for are not there.
    bits: u32,
}

fn bit_of(name: &str) -> u32 {
    1 << ((usize::from(name.as_bytes().first().unwrap_or(&0).to_ascii_lowercase()) + 3 * name.len()) % 32)
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    place: usize,
}

fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'t> Tree<'t> {
    pub(crate) fn new(document: &'t Document<'t>, range: Range<usize>, budget: &Budget) -> Result<Self> {
        let text = document.text();
        if range.end > u32::MAX as usize / 4 {
            return Err(budget.too_much_work());
        }
        let (entries, kinds, names, attributes) = Default::default();
        let tree = Self { text, entries, kinds, names, attributes, body: 0 };
        let mut builder =
            Builder { tree, bare_kinds: Vec::new(), model: OpenElements::default(), open: Vec::new(), at: range.start };
        builder.begin();
        let mut tokens = document.tokens_in(range);
        while let Some((token, span)) = tokens.next() {
            builder.make_room(budget)?;
            builder.at = span.start;
            match token {
                Token::Start(tag) => builder.start(tag, span, tokens.attributes()),
                Token::End(name) => builder.end(&name),
                Token::Text => builder.text(span),
                Token::RawText => builder.add(RAW, span),
                Token::Comment(inner) => builder.add(COMMENT, inner),
                Token::Doctype | Token::Unfinished => {}
            }
        }
        Ok(builder.finish())
    }

    /// The element `html`.
    pub(crate) fn root(&self) -> Node<'_> {
        self.node(HTML)
    }

    pub(crate) fn body(&self) -> Node<'_> {
        self.node(self.body)
    }

    pub(crate) fn node(&self, place: usize) -> Node<'_> {
        Node { tree: self, place }
    }

    pub(crate) fn has_element(&self, name: &str) -> bool {
        self.names.contains(name)
    }
}

struct Builder<'t> {
    tree: Tree<'t>,
    /// For each name, the kind that it has without attributes.
    bare_kinds: Vec<u32>,
    model: OpenElements<'t>,
    /// The place of each element that the model has open.
    open: Vec<usize>,
    /// Where the token in hand starts.
    at: usize,
}

impl<'t> Builder<'t> {
    fn begin(&mut self) {
        FIRST_KINDS.iter().for_each(|&name| _ = self.kind(name.into(), &[]));
        for (kind, parent) in [(DOCUMENT, 0), (self.kind("html".into(), &[]), 0), (self.kind("head".into(), &[]), HTML)]
        {
            self.push(kind, self.at..self.at, parent);
        }
    }

    /// Grows by a quarter, since doubling would leave a large table with much that it never uses.
    fn make_room(&mut self, budget: &Budget) -> Result<()> {
        let entries = &mut self.tree.entries;
        if entries.len() + 8 > entries.capacity() {
            let more = 256 + entries.len() / 4;
            let for_attributes = 2 * size_of::<[Range<u32>; 2]>() * self.tree.attributes.len() / entries.len();
            budget.spend_work(more)?;
            budget.take_memory(more * (size_of::<Entry>() + for_attributes * 2))?;
            entries.reserve_exact(more);
        }
        Ok(())
    }

    fn kind(&mut self, name: Cow<'t, str>, attributes: &[Attribute<'_>]) -> u32 {
        let Tree { kinds, names, attributes: all, .. } = &mut self.tree;
        let (name, is_new) = names.insert_full(name);
        if is_new {
            self.bare_kinds.push(kinds.len() as u32);
            kinds.push(Kind { name: name as u32, attributes: 0..0, bits: 0 });
        }
        if attributes.is_empty() {
            return self.bare_kinds[name];
        }
        let first = all.len();
        all.extend(
            attributes
                .iter()
                .map(|one| [narrow(one.span.start..one.span.start + one.name.len()), narrow(one.value.clone())]),
        );
        let bits = attributes.iter().fold(0, |bits, one| bits | bit_of(&one.name));
        kinds.push(Kind { name: name as u32, attributes: narrow(first..all.len()), bits });
        kinds.len() as u32 - 1
    }

    fn push(&mut self, kind: u32, span: Range<usize>, parent: usize) {
        let end = self.tree.entries.len() as u32 + 1;
        self.tree.entries.push(Entry { span: narrow(span), parent: parent as u32, end, kind });
    }

    fn add(&mut self, kind: u32, span: Range<usize>) {
        let outermost = if self.tree.body == 0 { HEAD } else { self.tree.body };
        self.push(kind, span, self.open[..self.open.len().min(DEEPEST)].last().copied().unwrap_or(outermost));
    }

    fn innermost(&self) -> &str {
        self.open.last().map_or("", |&place| self.tree.node(place).name())
    }

    fn begin_body(&mut self) {
        if self.tree.body == 0 {
            // Head elements that are still open, such as a `<noscript>`, end here.
            self.model.flatten_to(0, &mut |_| {});
            self.close_to(0);
            self.tree.body = self.tree.entries.len();
            self.tree.entries[HEAD].end = self.tree.body as u32;
            let kind = self.kind("body".into(), &[]);
            self.push(kind, self.at..self.at, HTML);
        }
    }

    /// Whether what comes now ends the head. A template's content does not.
    fn is_in_open_head(&self) -> bool {
        self.tree.body == 0 && !self.open.iter().take(4).any(|&place| self.tree.node(place).name() == "template")
    }

    fn close_to(&mut self, depth: usize) {
        let end = self.tree.entries.len() as u32;
        for level in (depth..self.open.len()).take_while(|&level| level < DEEPEST) {
            self.tree.entries[self.open[level]].end = end;
        }
        self.open.truncate(depth);
    }

    fn text(&mut self, span: Range<usize>) {
        if self.is_in_open_head() && !self.tree.text[span.clone()].trim_ascii().is_empty() {
            self.begin_body();
        }
        self.add(TEXT, span);
    }

    fn start(&mut self, tag: Tag<'t>, span: Range<usize>, attributes: &[Attribute<'_>]) {
        if !belongs_in_head(&tag.name) && self.is_in_open_head() {
            self.begin_body();
        }
        if matches!(&*tag.name, "html" | "head" | "body") {
            let place = match &*tag.name {
                "html" => HTML,
                "body" if self.tree.body > 0 => self.tree.body,
                _ => return,
            };
            if self.tree.node(place).attribute_spans().is_empty() {
                self.tree.entries[place].kind = self.kind(tag.name, attributes);
            }
            return;
        }
        if let ("option" | "optgroup", "option") | ("rb" | "rt" | "rp", "rb" | "rt" | "rp") =
            (&*tag.name, self.innermost())
        {
            self.model.flatten_to(self.open.len() - 1, &mut |_| {});
        }
        let hints = Hints { styles_font: true, ..Hints::default() };
        let namespace = self.model.start(&tag.name, hints, &mut |_| {});
        self.close_to(self.model.depth());
        for (implied, parents, children) in
            [("tbody", &["table"][..], &["tr", "td", "th"][..]), ("tr", &["tbody", "thead", "tfoot"], &["td", "th"])]
        {
            if children.contains(&&*tag.name) && parents.contains(&self.innermost()) {
                self.open(implied.into(), namespace, span.start..span.start, &[]);
            }
        }
        if tag.is_self_closed || is_void(&tag.name) {
            let kind = self.kind(tag.name, attributes);
            self.add(kind, span);
        } else {
            self.open(tag.name, namespace, span, attributes);
        }
    }

    fn open(&mut self, name: Cow<'t, str>, namespace: Namespace, span: Range<usize>, attributes: &[Attribute<'_>]) {
        self.model.push(name.clone(), namespace, Hints { styles_font: true, ..Hints::default() });
        // Outside a table, browsers ignore the tags of its parts.
        if self.model.depth() > self.open.len() || !is_table_part(&name) {
            let (place, kind) = (self.tree.entries.len(), self.kind(name, attributes));
            self.add(kind, span);
            self.open.resize(self.model.depth(), place);
        }
    }

    fn end(&mut self, name: &str) {
        if name == "head" && self.is_in_open_head() {
            self.model.flatten_to(0, &mut |_| {});
        }
        let (is_innermost, depth) = (self.innermost() == name, self.open.len());
        self.model.end(name, &mut |_| {});
        if is_formatting(name) && !is_innermost && self.model.depth() + 1 == depth {
            self.end_around_block(name);
        }
        self.close_to(self.model.depth());
        // These end tags make an element of their own.
        if let Some(name) = ["br", "p"].into_iter().find(|own| *own == name && self.open.len() == depth) {
            let kind = self.kind(name.into(), &[]);
            self.add(kind, self.at..self.at);
        }
    }

    /// A formatting element ends inside a block that goes on. It keeps only what stands before that block.
    fn end_around_block(&mut self, name: &str) {
        let level = self.open.iter().rposition(|&place| self.tree.node(place).name() == name);
        if let Some(level) = level.filter(|&level| level + 1 < self.open.len() && self.open.len() <= DEEPEST) {
            let place = self.open.remove(level);
            self.tree.entries[place].end = self.open[level] as u32;
            self.tree.entries[self.open[level]].parent = self.tree.entries[place].parent;
        }
    }

    fn finish(mut self) -> Tree<'t> {
        self.begin_body();
        self.close_to(0);
        let end = self.tree.entries.len() as u32;
        [0, HTML, self.tree.body].into_iter().for_each(|place| self.tree.entries[place].end = end);
        self.tree
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl<'t> Node<'t> {
    /// Its address tells it from every other node.
    pub(crate) fn entry(self) -> &'t Entry {
        &self.tree.entries[self.place]
    }

    pub(crate) fn place(self) -> usize {
        self.place
    }

    fn kind(self) -> &'t Kind {
        &self.tree.kinds[self.entry().kind as usize]
    }

    /// An element's name in lower case, or `#text`, `#raw` or `#comment`.
    pub(crate) fn name(self) -> &'t str {
        &self.tree.names[self.kind().name as usize]
    }

    pub(crate) fn is_element(self) -> bool {
        self.entry().kind > DOCUMENT
    }

    pub(crate) fn span(self) -> Range<usize> {
        wide(&self.entry().span)
    }

    /// From its start to the end of the last node in it.
    pub(crate) fn extent(self) -> Range<usize> {
        self.span().start..self.descendants().next_back().unwrap_or(self).span().end
    }

    fn attribute_spans(self) -> &'t [[Range<u32>; 2]] {
        &self.tree.attributes[wide(&self.kind().attributes)]
    }

    pub(crate) fn attribute_count(self) -> usize {
        self.attribute_spans().len()
    }

    /// Where the value stands of the first attribute of that name.
    #[inline]
    pub(crate) fn attribute_span(self, name: &str) -> Option<Range<usize>> {
        if self.kind().bits & bit_of(name) == 0 {
            return None;
        }
        let is_it =
            |[own, _]: &&[Range<u32>; 2]| self.tree.text.as_bytes()[wide(own)].eq_ignore_ascii_case(name.as_bytes());
        self.attribute_spans().iter().find(is_it).map(|[_, value]| wide(value))
    }

    /// Empty if it has none of that name.
    #[inline]
    pub(crate) fn attribute(self, name: &str) -> Cow<'t, str> {
        self.attribute_span(name).map_or("".into(), |span| self.value_at(span))
    }

    /// `span` is an [`attribute_span`](Self::attribute_span).
    pub(crate) fn value_at(self, span: Range<usize>) -> Cow<'t, str> {
        let value = &self.tree.text[span];
        if find_near(b'&', value.as_bytes()).is_none() { value.into() } else { htmlize::unescape_attribute(value) }
    }

    #[inline]
    pub(crate) fn has_attribute(self, name: &str) -> bool {
        self.attribute_span(name).is_some()
    }

    /// Whether an attribute that is a list of words, like `class`, has `word` in any case.
    pub(crate) fn has_word(self, name: &str, word: &str) -> bool {
        self.attribute(name).split_ascii_whitespace().any(|found| found.eq_ignore_ascii_case(word))
    }

    /// Of a text, with character references undone where they count.
    pub(crate) fn text(self) -> Cow<'t, str> {
        match self.entry().kind {
            TEXT => htmlize::unescape(&self.tree.text[self.span()]),
            RAW => self.tree.text[self.span()].into(),
            _ => "".into(),
        }
    }

    /// `None` for the root.
    pub(crate) fn parent(self) -> Option<Self> {
        (self.entry().parent > 0).then(|| Self { place: self.entry().parent as usize, ..self })
    }

    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub(crate) fn next_sibling(self) -> Option<Self> {
        (self.entry().end < self.parent()?.entry().end).then(|| Self { place: self.entry().end as usize, ..self })
    }

    /// The node before it in the text, which is its parent, its previous sibling, or lies in that.
    pub(crate) fn previous(self) -> Self {
        Self { place: self.place.saturating_sub(1), ..self }
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let inside = move |place: u32| (place < self.entry().end).then_some(Self { place: place as usize, ..self });
        std::iter::successors(inside(self.place as u32 + 1), move |child| inside(child.entry().end))
    }

    pub(crate) fn child_elements(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().filter(|child| child.is_element())
    }

    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator + Clone {
        (self.place + 1..self.entry().end as usize).map(move |place| Self { place, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::scan::Syntax;

    fn with_tree<T>(html: &str, read: impl FnOnce(&Tree<'_>) -> T) -> T {
        let document = Document::read(html.as_bytes().into(), Syntax::Html, None, None, 9).unwrap();
        let budget = Budget::new(&crate::Message::parse(b"To: a\n\n").unwrap());
        read(&Tree::new(&document, document.whole(), &budget).unwrap())
    }

    fn of(node: Node<'_>) -> String {
        assert!(node.children().all(|child| child.parent() == Some(node)));
        let inside: String = node.children().map(of).collect();
        if node.is_element() { format!("{}({inside})", node.name()) } else { node.text().into_owned() }
    }

    fn shape(html: &str) -> String {
        with_tree(html, |tree| tree.body().children().map(of).collect())
    }

    #[test]
    fn tags_are_implied_and_stray_ones_ignored() {
        assert_eq!(
            shape("<ul><li>1<li>2<br></ul></div><p>&lt;<table><td>3<td>4"),
            "ul(li(1)li(2br()))p(<)table(tbody(tr(td(3)td(4))))"
        );
        assert_eq!(shape("<b><div>1</b>2</div>3<td>4</p>"), "b()div(12)34p()");
        assert_eq!(
            with_tree("<title>t</title>x<body id=a>", |tree| of(tree.root()) + &tree.body().attribute("ID")),
            "html(head(title(t))body(x))a"
        );
    }

    #[test]
    fn depth_is_bounded_and_loses_no_text() {
        let deep = shape(&("<div>".repeat(50_000) + "inside" + &"</div>".repeat(50_000) + "after"));
        assert!(deep.ends_with(&format!("div()inside{}after", ")".repeat(DEEPEST))));
    }
}
