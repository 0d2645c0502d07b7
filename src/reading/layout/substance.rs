//! How much a part has to say, so that a version of the body with little cannot hide one with much.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use crate::message::mime::Part;
use crate::page::resolve::Page;
use crate::page::scan::LinkKind;
use crate::reading::plain;

/// Nobody takes a text with this many letters for a stand-in, so counting stops here.
pub(super) const ENOUGH_LETTERS: usize = 400;

#[derive(Clone, Copy, Default)]
pub(super) struct Substance {
    /// Letters and digits, up to `ENOUGH_LETTERS` for each part.
    pub(super) letters: usize,
    /// A picture, a frame or an attached message.
    pub(super) has_more_than_text: bool,
}

/// Weighs each part once, however many alternatives it is in.
pub(crate) struct Scales<'p> {
    page: &'p Page<'p>,
    known: RefCell<HashMap<usize, Substance>>,
}

impl<'p> Scales<'p> {
    pub(crate) fn new(page: &'p Page<'p>) -> Self {
        Self { page, known: RefCell::default() }
    }

    pub(super) fn weigh(&self, parts: &[Part<'p>]) -> Substance {
        let mut sum = Substance::default();
        for &part in parts {
            let own = *self.known.borrow_mut().entry(part.key()).or_insert_with(|| self.weigh_one(part));
            sum.letters += own.letters;
            sum.has_more_than_text |= own.has_more_than_text;
        }
        sum
    }

    fn weigh_one(&self, part: Part<'p>) -> Substance {
        let count = |text: &str| words(text).flat_map(str::chars).take(ENOUGH_LETTERS).count();
        let Some(resolved) = self.page.html_document(part) else {
            let letters = if part.is_text() { plain::with_text(part, count) } else { 0 };
            return Substance { letters, has_more_than_text: !part.is_text() };
        };
        let document = &resolved.document;
        let count_in_front = |len: usize| count(&document.unstyled_text(0..document.text().floor_char_boundary(len)));
        // Most pages have said enough long before their end.
        let letters = match count_in_front(2048) {
            few if few < ENOUGH_LETTERS && document.text().len() > 2048 => count_in_front(usize::MAX),
            letters => letters,
        };
        let is_drawn =
            |kind: LinkKind| matches!(kind, LinkKind::Image | LinkKind::Frame | LinkKind::Object | LinkKind::Media);
        Substance { letters, has_more_than_text: resolved.links().any(|link| is_drawn(link.kind())) }
    }

    /// Whether every word of `parts` is also in `others`.
    pub(crate) fn is_all_said_in(&self, parts: &[Part<'p>], others: &[Part<'p>]) -> bool {
        let (text, other_text) = (self.text_of(parts), self.text_of(others));
        let said: HashSet<&str> = words(&other_text).collect();
        words(&text).all(|word| said.contains(word))
    }

    fn text_of(&self, parts: &[Part<'p>]) -> String {
        let text_of_one = |&part: &Part<'p>| match self.page.html_document(part) {
            Some(resolved) => resolved.document.unstyled_text(resolved.document.whole()),
            None => plain::read(part),
        };
        parts.iter().filter(|part| part.is_text()).map(text_of_one).collect::<Vec<_>>().join("\n")
    }
}

/// Without the addresses that a plain-text version spells out.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_address = |run: &&str| {
        run.bytes().any(|byte| matches!(byte, b':' | b'<'))
            && ["://", "cid:", "mailto:", "<<"].iter().any(|mark| run.contains(mark))
    };
    let runs = text.split_whitespace().filter(move |run| !is_address(run));
    runs.flat_map(|run| run.split(|character: char| !character.is_alphanumeric())).filter(|word| !word.is_empty())
}
