//! Keeps the depth of elements known before ammonia sees them, since its time grows with the square of the depth.
//!
//! This is a rough model of HTML's tree builder. It writes an end tag for whatever it takes to be closed, so that the
//! real tree is at most a few times as deep as the model's.

use crate::scan::tokens::is_void;

/// Browsers reopen `<b>` and the like in each block that follows, so only so many may be left to them.
const MOST_LEFT_OPEN: usize = 12;

#[derive(Default)]
pub(super) struct Nesting {
    open: Vec<&'static str>,
    left_open: Vec<&'static str>,
    /// Some formatting element has had a start tag too long to be copied again and again.
    has_long_formatting: bool,
    is_last_formatting: bool,
}

fn is_formatting(name: &str) -> bool {
    matches!(
        name,
        "a" | "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small" | "strike" | "strong" | "tt" | "u"
    )
}

fn is_table_part(name: &str) -> bool {
    matches!(name, "table" | "caption" | "colgroup" | "tbody" | "thead" | "tfoot" | "tr" | "td" | "th")
}

fn is_block(name: &str) -> bool {
    matches!(
        name,
        "address"
            | "article"
            | "aside"
            | "blockquote"
            | "center"
            | "dd"
            | "details"
            | "dir"
            | "div"
            | "dl"
            | "dt"
            | "figcaption"
            | "figure"
            | "footer"
            | "header"
            | "hgroup"
            | "hr"
            | "li"
            | "main"
            | "menu"
            | "nav"
            | "ol"
            | "p"
            | "pre"
            | "section"
            | "summary"
            | "ul"
    ) || is_heading(name)
}

fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

impl Nesting {
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    /// Notes the length of the start tag just written.
    pub(super) fn note_tag_len(&mut self, len: usize) {
        self.has_long_formatting |= self.is_last_formatting && len > 200;
    }

    /// The innermost open element that is `wanted`, if no `barrier` stands inside it.
    fn find(&self, wanted: impl Fn(&str) -> bool, barrier: impl Fn(&str) -> bool) -> Option<usize> {
        self.open.iter().rposition(|name| wanted(name) || barrier(name)).filter(|&place| wanted(self.open[place]))
    }

    fn close_from(&mut self, place: usize, out: &mut String) {
        let may_leave_open =
            !self.has_long_formatting && !is_table_part(self.open[place]) && !is_formatting(self.open[place]);
        for name in self.open.drain(place..).rev() {
            if may_leave_open && is_formatting(name) && self.left_open.len() < MOST_LEFT_OPEN {
                self.left_open.push(name);
            } else {
                out.extend(["</", name, ">"]);
            }
        }
    }

    /// Writes the end tags that a start tag implies. The caller writes the start tag.
    pub(super) fn start(&mut self, name: &'static str, is_self_closed: bool, out: &mut String) {
        let is_table = |open: &str| open == "table";
        let is_list_barrier =
            |open: &str| is_table_part(open) || (is_block(open) && !matches!(open, "div" | "p" | "address"));
        let implied = match name {
            "td" | "th" => self.find(|open| matches!(open, "td" | "th"), is_table),
            "tr" => self
                .find(|open| open == "tr", is_table)
                .or_else(|| self.find(|open| matches!(open, "td" | "th"), is_table)),
            "tbody" | "thead" | "tfoot" => self.find(|open| matches!(open, "tbody" | "thead" | "tfoot"), is_table),
            "li" => self.find(|open| open == "li", is_list_barrier),
            "dd" | "dt" => self.find(|open| matches!(open, "dd" | "dt"), is_list_barrier),
            "a" => self.find(|open| open == "a", |open| is_block(open) || is_table_part(open)),
            _ => None,
        };
        let paragraph = || self.find(|open| open == "p", |open| is_block(open) || is_table_part(open));
        if let Some(place) = implied.or_else(|| (is_block(name) || name == "table").then(paragraph).flatten()) {
            self.close_from(place, out);
        }
        // What stands in a table but in no cell ends at the table's next part.
        let innermost = (is_table_part(name) || name == "col")
            .then(|| self.open.iter().rposition(|open| is_table_part(open)))
            .flatten();
        if let Some(place) =
            innermost.filter(|&place| name != "table" || !matches!(self.open[place], "td" | "th" | "caption"))
        {
            self.open.drain(place + 1..).rev().for_each(|open| out.extend(["</", open, ">"]));
        }
        self.is_last_formatting = is_formatting(name);
        if !is_self_closed && !is_void(name) {
            self.open.push(name);
        }
    }

    /// Writes an end tag, with those that it implies, unless it closes nothing.
    pub(super) fn end(&mut self, name: &'static str, out: &mut String) {
        let barrier = |open: &str| if is_table_part(name) { open == "table" } else { is_table_part(open) };
        match self.find(|open| open == name || (is_heading(open) && is_heading(name)), barrier) {
            Some(place)
                if is_block(name) || is_table_part(name) || !self.open[place..].iter().any(|open| is_block(open)) =>
            {
                self.close_from(place, out);
            }
            // Around a block, browsers end a formatting element, and ignore the end of any other.
            Some(place) if is_formatting(name) && self.open.len() - place < 8 => {
                out.extend(["</", self.open.remove(place), ">"]);
            }
            Some(_) => {}
            None if matches!(name, "p" | "br") => out.extend(["</", name, ">"]),
            // From inside a cell, the end tag would not reach it.
            None if !self.open.iter().any(|open| is_table_part(open)) => {
                if let Some(place) = self.left_open.iter().rposition(|open| *open == name) {
                    out.extend(["</", self.left_open.remove(place), ">"]);
                }
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth_after(tags: &[&'static str]) -> usize {
        let (mut nesting, mut out) = (Nesting::default(), String::new());
        for tag in tags.iter().cycle().take(tags.len() * 100) {
            match tag.strip_prefix('/') {
                Some(name) => nesting.end(name, &mut out),
                None => nesting.start(tag, false, &mut out),
            }
        }
        nesting.depth()
    }

    #[test]
    fn omitted_end_tags_add_no_depth_but_ignored_ones_do() {
        assert_eq!(depth_after(&["p", "font"]), 2);
        assert_eq!(depth_after(&["tr", "td", "b", "td"]), 2);
        assert_eq!(depth_after(&["li", "div", "br"]), 2);
        assert_eq!(depth_after(&["span", "div", "/span"]), 200);
    }
}
