//! A rough model of the [stack of open elements](https://html.spec.whatwg.org/multipage/parsing.html#the-stack-of-open-elements).
//!
//! The tokenizer asks it whether a tag is HTML, a conversion what a page leaves open, and the safe view how deep a page
//! is. It builds no tree. Each method tells `ended` of the elements that it takes to be closed, innermost first.

use std::borrow::Cow;

use super::elements::{bounds_scope, is_block, is_formatting, is_heading, is_table_part, leaves_foreign_content};

/// Browsers reopen `<b>` and the like in each block that follows, so only so many may be left to them.
const MOST_TO_REOPEN: usize = 12;
/// How far down the stack a tag looks, so that depth does not cost quadratic time.
const FURTHEST_REACH: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Namespace {
    Html,
    Svg,
    MathMl,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Inline,
    Formatting,
    Block,
    TablePart,
    ScopeBound,
    Foreign(Namespace),
    /// A foreign element in which start tags are HTML again: an
    /// [HTML integration point](https://html.spec.whatwg.org/multipage/parsing.html#html-integration-point).
    HtmlPoint,
    /// The same in MathML's text, but for `<mglyph>` and `<malignmark>`.
    TextPoint,
}

struct Element<'t> {
    name: Cow<'t, str>,
    kind: Kind,
    /// How many entries of `to_reopen` belong outside the cell that this is, or is in.
    reopen_floor: usize,
}

impl Element<'_> {
    fn is_html(&self) -> bool {
        !matches!(self.kind, Kind::Foreign(_) | Kind::HtmlPoint | Kind::TextPoint)
    }

    fn is(&self, names: &[&str]) -> bool {
        self.is_html() && names.contains(&&*self.name)
    }

    fn is_annotation(&self) -> bool {
        self.kind == Kind::Foreign(Namespace::MathMl) && self.name == "annotation-xml"
    }

    /// The namespace that this element gives to a start tag in it, unless HTML's rules hold for that tag.
    fn foreign_namespace_for(&self, name: &str) -> Option<Namespace> {
        match self.kind {
            Kind::Foreign(_) if name == "svg" && self.is_annotation() => None,
            Kind::Foreign(namespace) => Some(namespace),
            Kind::TextPoint if matches!(name, "mglyph" | "malignmark") => Some(Namespace::MathMl),
            _ => None,
        }
    }

    /// Formatting from outside is not reopened in it.
    fn is_cell(&self) -> bool {
        self.kind == Kind::ScopeBound || (self.kind == Kind::TablePart && self.is(&["td", "th", "caption"]))
    }

    fn bounds_scope(&self) -> bool {
        matches!(self.kind, Kind::TablePart | Kind::ScopeBound | Kind::HtmlPoint | Kind::TextPoint)
            || self.is_annotation()
    }

    fn bounds_table_scope(&self) -> bool {
        self.is(&["table", "template"])
    }

    fn bounds_inline(&self) -> bool {
        self.kind == Kind::Block || self.bounds_scope()
    }
}

/// The few attributes that change how a start tag is parsed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hints {
    /// `color`, `face` or `size`, with which a `<font>` is HTML's.
    pub(crate) styles_font: bool,
    /// An `encoding` with which an `<annotation-xml>` holds HTML.
    pub(crate) encodes_html: bool,
}

#[derive(Default)]
pub(crate) struct OpenElements<'t> {
    stack: Vec<Element<'t>>,
    /// Formatting elements that the end of a block has closed, and that browsers will open again.
    to_reopen: Vec<Cow<'t, str>>,
    forbids_reopening: bool,
}

impl<'t> OpenElements<'t> {
    pub(crate) fn depth(&self) -> usize {
        self.stack.len()
    }

    /// The names of the formatting elements that browsers would open again here.
    pub(crate) fn to_reopen(&self) -> &[Cow<'t, str>] {
        &self.to_reopen[self.reopen_floor()..]
    }

    fn reopen_floor(&self) -> usize {
        self.stack.last().map_or(0, |element| element.reopen_floor.min(self.to_reopen.len()))
    }

    /// From now on formatting ends with its block.
    pub(crate) fn forbid_reopening(&mut self) {
        self.forbids_reopening = true;
    }

    /// Ends the formatting that browsers would open again here.
    pub(crate) fn end_reopened(&mut self, ended: &mut impl FnMut(&str)) {
        self.to_reopen.drain(self.reopen_floor()..).rev().for_each(|name| ended(&name));
    }

    /// Closes the innermost elements until only `depth` are open.
    pub(crate) fn flatten_to(&mut self, depth: usize, ended: &mut impl FnMut(&str)) {
        self.stack.drain(depth.min(self.stack.len())..).rev().for_each(|element| ended(&element.name));
    }

    /// Whether text here stays where it stands, and is not moved out of a table.
    pub(crate) fn keeps_text_in_place(&self) -> bool {
        self.stack.last().is_none_or(|element| element.kind != Kind::TablePart || element.is_cell())
    }

    pub(crate) fn is_formatted(&self) -> bool {
        !self.to_reopen.is_empty() || self.stack.iter().any(|element| element.kind == Kind::Formatting)
    }

    /// What would reach past the end of the page, innermost first.
    pub(crate) fn unclosed(&self) -> impl Iterator<Item = &str> {
        let open = self.stack.iter().rev().map(|element| &*element.name);
        open.chain(self.to_reopen.iter().map(|name| &**name))
    }

    /// Whether an element that the model has been told of is called `name`.
    pub(super) fn has(&self, name: &str) -> bool {
        self.find(|open| open.name == name, |_| false).is_some()
    }

    /// Whether the innermost element is of SVG or MathML.
    pub(super) fn is_in_foreign_element(&self) -> bool {
        self.stack.last().is_some_and(|element| !element.is_html())
    }

    /// Closes what a start tag implies, and returns its element's namespace. [`push`](Self::push) opens the element.
    pub(crate) fn start(&mut self, name: &str, hints: Hints, ended: &mut impl FnMut(&str)) -> Namespace {
        if let Some(namespace) = self.stack.last().and_then(|element| element.foreign_namespace_for(name)) {
            if !(leaves_foreign_content(name) || (name == "font" && hints.styles_font)) {
                return namespace;
            }
            self.leave_foreign_content(ended);
        }
        if let Some(place) = self.closed_by_start(name) {
            self.close_from(place, ended);
        }
        if is_table_part(name) || name == "col" {
            self.close_strays_in_table(name, ended);
        }
        match name {
            "svg" => Namespace::Svg,
            "math" => Namespace::MathMl,
            _ => Namespace::Html,
        }
    }

    pub(crate) fn push(&mut self, name: Cow<'t, str>, namespace: Namespace, hints: Hints) {
        let kind = match (namespace, &*name) {
            // Their end tags close nothing.
            (Namespace::Html, "html" | "head" | "body") => return,
            (Namespace::Html, name) if is_formatting(name) => Kind::Formatting,
            (Namespace::Html, "table") => Kind::TablePart,
            (Namespace::Html, name) if is_table_part(name) => match self.find(Element::bounds_table_scope, |_| false) {
                Some(_) => Kind::TablePart,
                // Outside a table the tag is ignored.
                None => return,
            },
            (Namespace::Html, name) if is_block(name) => Kind::Block,
            (Namespace::Html, name) if bounds_scope(name) => Kind::ScopeBound,
            (Namespace::Html, _) => Kind::Inline,
            (Namespace::Svg, "foreignobject" | "desc" | "title") => Kind::HtmlPoint,
            (Namespace::MathMl, "annotation-xml") if hints.encodes_html => Kind::HtmlPoint,
            (Namespace::MathMl, "mi" | "mo" | "mn" | "ms" | "mtext") => Kind::TextPoint,
            _ => Kind::Foreign(namespace),
        };
        let mut element = Element { name, kind, reopen_floor: self.reopen_floor() };
        if element.is_cell() {
            element.reopen_floor = self.to_reopen.len();
        }
        self.stack.push(element);
    }

    /// Closes what an end tag does, its own element last.
    pub(crate) fn end(&mut self, name: &str, ended: &mut impl FnMut(&str)) {
        // The usual case, in which nothing else closes.
        if let Some(element) = self.stack.pop_if(|element| element.name == name && !element.is_cell()) {
            return ended(&element.name);
        }
        if matches!(name, "p" | "br") {
            self.leave_foreign_content(ended);
        }
        if let Some(place) = self.find(|open| !open.is_html() && open.name == name, Element::is_html) {
            return self.close_from(place, ended);
        }
        let is_wanted = |open: &Element<'_>| {
            open.is(&[name]) || (is_heading(name) && open.kind == Kind::Block && is_heading(&open.name))
        };
        let found = match name {
            "template" => self.find(is_wanted, |_| false),
            _ if is_table_part(name) => self.find(is_wanted, Element::bounds_table_scope),
            _ => self.find(is_wanted, Element::bounds_scope),
        };
        let Some(place) = found else { return self.end_unopened(name, ended) };
        let holds_block = self.stack[place..].iter().any(|open| open.kind == Kind::Block);
        match self.stack[place].kind {
            // Around a block, browsers end a formatting element, and ignore the end of any other.
            Kind::Formatting if holds_block && self.stack.len() - place < 8 => {
                self.leave_foreign_content(ended);
                ended(&self.stack.remove(place).name);
            }
            Kind::Formatting | Kind::Inline if holds_block => {}
            _ => self.close_from(place, ended),
        }
    }

    fn end_unopened(&mut self, name: &str, ended: &mut impl FnMut(&str)) {
        // These make an element of their own.
        if matches!(name, "p" | "br") {
            return ended(name);
        }
        if let Some(place) = self.to_reopen().iter().rposition(|open| open == name) {
            let reopened = self.to_reopen.remove(self.reopen_floor() + place);
            // It was reopened around any SVG or MathML that has begun since.
            self.leave_foreign_content(ended);
            ended(&reopened);
        }
    }

    /// The place of the innermost element that is wanted, if no barrier stands inside it.
    fn find(
        &self,
        is_wanted: impl Fn(&Element<'t>) -> bool,
        is_barrier: impl Fn(&Element<'t>) -> bool,
    ) -> Option<usize> {
        let mut within_reach = self.stack.iter().enumerate().rev().take(FURTHEST_REACH);
        let (place, element) = within_reach.find(|(_, element)| is_wanted(element) || is_barrier(element))?;
        is_wanted(element).then_some(place)
    }

    fn closed_by_start(&self, name: &str) -> Option<usize> {
        let in_table = |names: &[&str]| self.find(|open| open.is(names), Element::bounds_table_scope);
        let bounds_list = |open: &Element<'_>| open.bounds_inline() && !open.is(&["div", "p", "address"]);
        let sibling = match name {
            "td" | "th" => in_table(&["td", "th"]),
            "tr" => in_table(&["tr"]).or_else(|| in_table(&["td", "th"])),
            "tbody" | "thead" | "tfoot" => in_table(&["tbody", "thead", "tfoot"]),
            "li" => self.find(|open| open.is(&["li"]), bounds_list),
            "dd" | "dt" => self.find(|open| open.is(&["dd", "dt"]), bounds_list),
            "a" => self.find(|open| open.is(&["a"]), Element::bounds_inline),
            _ => None,
        };
        if sibling.is_none() && (is_block(name) || matches!(name, "table" | "xmp" | "plaintext")) {
            return self.find(|open| open.is(&["p"]), Element::bounds_inline);
        }
        sibling
    }

    /// What stands in a table but in no cell ends at the table's next part.
    fn close_strays_in_table(&mut self, name: &str, ended: &mut impl FnMut(&str)) {
        let Some(place) = self.find(|open| open.kind == Kind::TablePart, |open| open.is(&["template"])) else { return };
        let is_table_in_cell = name == "table" && self.stack[place].is_cell();
        if !is_table_in_cell {
            self.flatten_to(place + 1, ended);
        }
    }

    fn leave_foreign_content(&mut self, ended: &mut impl FnMut(&str)) {
        while let Some(element) = self.stack.pop_if(|element| matches!(element.kind, Kind::Foreign(_))) {
            ended(&element.name);
        }
    }

    fn close_from(&mut self, place: usize, ended: &mut impl FnMut(&str)) {
        let may_reopen = !self.forbids_reopening
            && !matches!(self.stack[place].kind, Kind::TablePart | Kind::ScopeBound | Kind::Formatting);
        let outer_floor = place.checked_sub(1).map_or(0, |outer| self.stack[outer].reopen_floor);
        for element in self.stack.drain(place..).rev() {
            // What a cell leaves to reopen ends with it.
            if element.is_cell() {
                self.to_reopen.truncate(element.reopen_floor);
            }
            if may_reopen && element.kind == Kind::Formatting && self.to_reopen.len() < outer_floor + MOST_TO_REOPEN {
                self.to_reopen.push(element.name);
            } else {
                ended(&element.name);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(tags: &str, times: usize) -> OpenElements<'_> {
        let mut open = OpenElements::default();
        for tag in std::iter::repeat_n(tags.split(' '), times).flatten() {
            if let Some(name) = tag.strip_prefix('/') {
                open.end(name, &mut |_| {});
            } else {
                let namespace = open.start(tag, Hints::default(), &mut |_| {});
                open.push(tag.into(), namespace, Hints::default());
            }
        }
        open
    }

    #[test]
    fn omitted_end_tags_add_no_depth_but_ignored_ones_do() {
        assert_eq!(after("p font", 100).depth(), 2);
        assert_eq!(after("table tr td b td /table table tr td", 1).depth(), 3);
        assert_eq!(after("li div", 100).depth(), 2);
        assert_eq!(after("span div /span", 100).depth(), 200);
    }

    #[test]
    fn formatting_outlives_its_block_but_not_its_cell() {
        assert_eq!(after("table tr td i /table div p b /p", 1).unclosed().collect::<Vec<_>>(), ["div", "b"]);
    }
}
