//! A page's elements as a tree, for those who need to know what is inside what.

use std::borrow::Cow;
use std::ops::Range;

use super::elements::{is_formatting, is_void};
use super::tokens::{Tag, Token, Tokenizer};
use super::{Document, Hints, OpenElements};

/// Deeper elements become siblings, so that the tree can be walked by recursion.
const DEEPEST: usize = 100;

/// The nodes in the order of the text. Each is followed by what it holds.
pub(crate) struct Tree<'t> {
    text: &'t str,
    entries: Vec<Entry<'t>>,
}

struct Entry<'t> {
    /// An element's name, or `#text`, `#raw` or `#comment`.
    name: Cow<'t, str>,
    /// Of an element its start tag, and of a comment what is between its marks.
    span: Range<usize>,
    attributes: Box<[(Cow<'t, str>, Cow<'t, str>)]>,
    /// The place after the last entry that it holds.
    end: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    place: usize,
}

impl<'t> Tree<'t> {
    pub(crate) fn new(document: &'t Document<'t>, range: Range<usize>) -> Self {
        let mut builder = Builder::default();
        builder.add("#root".into(), range.start..range.start);
        let mut tokens = document.tokens_in(range);
        while let Some((token, span)) = tokens.next() {
            match token {
                Token::Start(tag) => builder.start(tag, span, &tokens),
                Token::End(name) => builder.end(&name, span),
                Token::Text => builder.add("#text".into(), span),
                Token::RawText => builder.add("#raw".into(), span),
                Token::Comment(inner) => builder.add("#comment".into(), inner),
                Token::Doctype | Token::Unfinished => {}
            }
        }
        builder.close_to(0);
        builder.entries[0].end = builder.entries.len();
        Self { text: document.text(), entries: builder.entries }
    }

    /// The most bytes that the tree of `text` takes.
    pub(crate) fn memory_for(text: &str) -> usize {
        2 * size_of::<Entry<'_>>() * memchr::memchr2_iter(b'<', b'=', text.as_bytes()).count()
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, place: 0 }
    }
}

#[derive(Default)]
struct Builder<'t> {
    entries: Vec<Entry<'t>>,
    model: OpenElements<'t>,
    /// The place of each element that the model has open.
    open: Vec<usize>,
}

impl<'t> Builder<'t> {
    fn add(&mut self, name: Cow<'t, str>, span: Range<usize>) {
        self.entries.push(Entry { name, span, attributes: Box::default(), end: self.entries.len() + 1 });
    }

    fn close_to(&mut self, depth: usize) {
        let end = self.entries.len();
        for level in (depth..self.open.len()).take_while(|&level| level < DEEPEST) {
            self.entries[self.open[level]].end = end;
        }
        self.open.truncate(depth);
    }

    fn start(&mut self, tag: Tag<'t>, span: Range<usize>, tokens: &Tokenizer<'t>) {
        let hints = Hints { styles_font: true, ..Hints::default() };
        let namespace = self.model.start(&tag.name, hints, &mut |_| {});
        self.close_to(self.model.depth());
        if !tag.is_self_closed && !is_void(&tag.name) {
            self.model.push(tag.name.clone(), namespace, hints);
        }
        let place = self.entries.len();
        self.open.resize(self.model.depth(), place);
        self.add(tag.name, span);
        self.entries[place].attributes =
            tokens.attributes().iter().map(|one| (one.name.clone(), tokens.value(one))).collect();
    }

    fn end(&mut self, name: &str, span: Range<usize>) {
        if name == "br" {
            return self.add("br".into(), span);
        }
        self.model.end(name, &mut |_| {});
        let is_innermost = self.open.last().is_some_and(|&place| self.entries[place].name == name);
        if is_formatting(name) && !is_innermost && self.model.depth() + 1 == self.open.len() {
            // It ends around a block that goes on, and so keeps only what stands before that block.
            let level = self.open.iter().rposition(|&place| self.entries[place].name == name);
            if let Some(level) = level.filter(|&level| level < DEEPEST && level + 1 < self.open.len()) {
                let place = self.open.remove(level);
                self.entries[place].end = self.open[level];
            }
        }
        self.close_to(self.model.depth());
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry<'t> {
        &self.tree.entries[self.place]
    }

    pub(crate) fn name(self) -> &'t str {
        &self.entry().name
    }

    pub(crate) fn span(self) -> Range<usize> {
        self.entry().span.clone()
    }

    /// Empty if it has none of that name.
    pub(crate) fn attribute(self, name: &str) -> &'t str {
        self.entry().attributes.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    pub(crate) fn has_attribute(self, name: &str) -> bool {
        self.entry().attributes.iter().any(|(own, _)| own == name)
    }

    /// Of a text, with character references undone where they count.
    pub(crate) fn text(self) -> Cow<'t, str> {
        match self.name() {
            "#text" => htmlize::unescape(&self.tree.text[self.span()]),
            "#raw" => self.tree.text[self.span()].into(),
            _ => "".into(),
        }
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let inside = move |place: usize| (place < self.entry().end).then_some(Self { place, ..self });
        std::iter::successors(inside(self.place + 1), move |child| inside(child.entry().end))
    }

    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'t>> + Clone {
        (self.place + 1..self.entry().end).map(move |place| Self { place, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::scan::Syntax;

    fn shape(html: &str) -> String {
        fn of(node: Node<'_>) -> String {
            let inside: String = node.children().map(of).collect();
            if node.name().starts_with('#') {
                node.text().into_owned() + &inside
            } else {
                format!("{}({inside})", node.name())
            }
        }
        let document = Document::read(html.as_bytes().into(), Syntax::Html, None, None, 9).unwrap();
        of(Tree::new(&document, document.whole()).root())
    }

    #[test]
    fn end_tags_are_implied_and_stray_ones_ignored() {
        assert_eq!(
            shape("<ul><li>1<li>2<br></ul></div><p>&lt;<table><tr><td>3<td>4"),
            "ul(li(1)li(2br()))p(<)table(tr(td(3)td(4)))"
        );
        assert_eq!(shape("<b><div>1</b>2</div>3"), "b()div(12)3");
    }

    #[test]
    fn depth_is_bounded_and_loses_no_text() {
        let deep = shape(&("<div>".repeat(50_000) + "inside" + &"</div>".repeat(50_000) + "after"));
        assert!(deep.ends_with(&format!("div()inside{}after", ")".repeat(DEEPEST))));
    }
}
