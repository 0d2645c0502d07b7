//! Markup in a form that costs ammonia little, whatever the sender wrote.
//!
//! Ammonia holds a tree of all that it is given, takes time with the square of its depth, and copies unclosed formatting
//! into block after block. So the markup is cut into pieces, kept shallow, and given an end tag for whatever
//! [`OpenElements`] takes to be closed, which keeps the real tree close to that model.

use crate::base::diag::Result;
use crate::message::mime::{Budget, COST_OF_PARSING};
use crate::page::scan::elements::{is_formatting, is_void};
use crate::page::scan::{Hints, OpenElements};

const PIECE: usize = 128 << 10;
/// A longer start tag is not left to the parser to copy.
const LONGEST_REOPENED_TAG: usize = 200;
/// However short its tag, a copy takes as much memory as one this long.
const SHORTEST_REOPENED_TAG: usize = 32;
/// How many bytes of start tags may be copied within one piece.
const MOST_REOPENED: usize = 4 * PIECE;

const COST_OF_AN_ELEMENT: usize = 32;
/// In a piece that has found no place to end, an element costs the memory that it takes, several times over.
const COST_IN_A_LONG_PIECE: usize = 2048;

pub(super) struct BoundedMarkup<'b> {
    /// The piece that is being written.
    pub(super) html: String,
    earlier_pieces: Vec<String>,
    open: OpenElements<'static>,
    max_depth: usize,
    longest_formatting: usize,
    reopened_in_piece: usize,
    budget: &'b Budget,
}

fn end_tags_into(html: &mut String) -> impl FnMut(&str) {
    |name| {
        html.push_str("</");
        html.push_str(name);
        html.push('>');
    }
}

impl<'b> BoundedMarkup<'b> {
    pub(super) fn new(max_depth: usize, budget: &'b Budget) -> Self {
        let (html, earlier_pieces, open) = Default::default();
        Self {
            html,
            earlier_pieces,
            open,
            max_depth,
            longest_formatting: SHORTEST_REOPENED_TAG,
            reopened_in_piece: 0,
            budget,
        }
    }

    pub(super) fn into_pieces(mut self) -> Vec<String> {
        self.earlier_pieces.push(self.html);
        self.earlier_pieces
    }

    /// Writes the end tags that a start tag implies, and the tag up to its attributes. Returns where it begins.
    pub(super) fn begin_tag(&mut self, name: &'static str, is_self_closed: bool) -> Result<usize> {
        // The attributes are still to come, and a `<font>` has no other use.
        let hints = Hints { styles_font: true, ..Hints::default() };
        let namespace = self.open.start(name, hints, &mut end_tags_into(&mut self.html));
        self.pay_for_tag()?;
        if !is_self_closed && !is_void(name) {
            // Closing many at once leaves room for a whole table or list.
            if self.open.depth() >= self.max_depth {
                self.open.flatten_to(self.max_depth - self.max_depth.div_ceil(4), &mut end_tags_into(&mut self.html));
            }
            self.open.push(name.into(), namespace, hints);
        }
        let start = self.html.len();
        self.html.push('<');
        self.html.push_str(name);
        Ok(start)
    }

    /// Ends the start tag that began at `start`.
    pub(super) fn finish_tag(&mut self, name: &str, is_self_closed: bool, start: usize) {
        // Inside SVG, even a void element is open unless it closes itself.
        self.html.push_str(if is_void(name) { " />" } else { ">" });
        if is_self_closed && !is_void(name) {
            end_tags_into(&mut self.html)(name);
        }
        if is_formatting(name) {
            match self.html.len() - start {
                len @ ..=LONGEST_REOPENED_TAG => self.longest_formatting = self.longest_formatting.max(len),
                _ => self.open.forbid_reopening(),
            }
        }
        self.cut_if_due(name);
    }

    /// Writes an end tag, with those that it implies, unless it closes nothing.
    pub(super) fn end_tag(&mut self, name: &str) -> Result<()> {
        self.open.end(name, &mut end_tags_into(&mut self.html));
        self.pay_for_tag()
    }

    /// Ends every element, and writes markup of ours that the model need not know of.
    pub(super) fn end_all_before(&mut self, ours: &str) {
        self.open.flatten_to(0, &mut end_tags_into(&mut self.html));
        self.open.end_reopened(&mut end_tags_into(&mut self.html));
        self.html.push_str(ours);
    }

    /// Any tag may make the parser go through the open elements, and copy the formatting that is left to reopen.
    fn pay_for_tag(&mut self) -> Result<()> {
        if self.reopened_in_piece > MOST_REOPENED {
            self.open.forbid_reopening();
            self.open.end_reopened(&mut end_tags_into(&mut self.html));
        }
        let reopened = self.open.to_reopen().len() * self.longest_formatting;
        self.reopened_in_piece += reopened;
        let element = if self.html.len() > 8 * PIECE { COST_IN_A_LONG_PIECE } else { COST_OF_AN_ELEMENT };
        self.budget.spend_work(element + self.open.depth() + reopened * COST_OF_PARSING)
    }

    fn cut_if_due(&mut self, last_tag: &str) {
        // A line end right after `<pre>` does not count, and formatting that is reopened after a cut lacks its attributes.
        let is_due = self.html.len() > PIECE
            && last_tag != "pre"
            && self.open.keeps_text_in_place()
            && (self.html.len() > 2 * PIECE || !self.open.is_formatted());
        if is_due {
            self.earlier_pieces.push(self.html.clone());
            self.html.clear();
            if self.reopened_in_piece <= MOST_REOPENED {
                self.reopened_in_piece = 0;
            }
        }
    }
}
