//! The markers of a list's items.

use super::builder::printable;
use super::model::{Marker, NestId};
use crate::base::diag::Result;
use crate::page::scan::tree::Node;
use crate::reading::style::{Display, Family, Numbering, Style, Styles, WordList};

/// Markdown's lists count no further.
const LARGEST_NUMBER: u32 = 999_999_999;

#[derive(Default)]
pub(super) struct List {
    next: i64,
    is_reversed: bool,
    pub(super) last_item: Option<NestId>,
}

impl List {
    pub(super) fn new(list: Node<'_>) -> Self {
        let is_reversed = list.has_attribute("reversed");
        let first = if is_reversed { list.children().filter(|child| child.name() == "li").count() as i64 } else { 1 };
        Self { next: list.attribute("start").trim().parse().unwrap_or(first), is_reversed, last_item: None }
    }

    pub(super) fn next_marker(&mut self, item: Node<'_>, style: &Style) -> Marker {
        let number = item.attribute("value").trim().parse().unwrap_or(self.next);
        self.next = number.saturating_add(if self.is_reversed { -1 } else { 1 });
        let label = match (style.numbering, u32::try_from(number)) {
            _ if style.display != Display::ListItem => return Marker::Bullet,
            (Numbering::Bullet, _) => return Marker::Bullet,
            (Numbering::LowerAlpha, Ok(number @ 1..)) => lettered(number, "abcdefghijklmnopqrstuvwxyz"),
            (Numbering::UpperAlpha, Ok(number @ 1..)) => lettered(number, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
            (Numbering::LowerGreek, Ok(number @ 1..)) => lettered(number, "αβγδεζηθικλμνξοπρστυφχψω"),
            (Numbering::LowerRoman, Ok(number @ 1..4000)) => roman(number).to_lowercase(),
            (Numbering::UpperRoman, Ok(number @ 1..4000)) => roman(number),
            // Markdown counts up from the first item, whatever the others say.
            (_, Ok(number @ ..=LARGEST_NUMBER)) if !self.is_reversed && !item.has_attribute("value") => {
                return Marker::Number(number);
            }
            _ => number.to_string(),
        };
        Marker::Label(format!("{label}.").into())
    }
}

fn lettered(number: u32, alphabet: &str) -> String {
    let base = alphabet.chars().count() as u32;
    let front = if number > base { lettered((number - 1) / base, alphabet) } else { String::new() };
    front.chars().chain(alphabet.chars().nth(((number - 1) % base) as usize)).collect()
}

fn roman(number: u32) -> String {
    let digit = |value: u32, [one, five, ten]: [&str; 3]| match value {
        4 => [one, five].concat(),
        9 => [one, ten].concat(),
        _ => five.repeat(value as usize / 5) + &one.repeat(value as usize % 5),
    };
    "M".repeat(number as usize / 1000)
        + &digit(number / 100 % 10, ["C", "D", "M"])
        + &digit(number / 10 % 10, ["X", "L", "C"])
        + &digit(number % 10, ["I", "V", "X"])
}

/// What the span says with which Word begins the paragraph `item`, if it has one.
pub(super) fn word_marker<'t>(item: Node<'t>, style: &Style, styles: &Styles<'t>) -> Result<Option<Marker>> {
    let mut open = vec![(item, *style)];
    for element in item.descendants().take(24).filter(|node| node.is_element()) {
        open.retain(|(outer, _)| element.ancestors().any(|ancestor| ancestor == *outer));
        let own = styles.of(element, open.last().map_or(style, |(_, outer)| outer))?;
        if own.word_list == WordList::Marker {
            let text: String = element.descendants().take(24).map(Node::text).collect();
            let label = printable(text.trim()).replace(char::is_whitespace, " ");
            let is_sign = matches!(own.family, Family::Symbol | Family::Wingdings)
                || label == "o"
                || !label.contains(char::is_alphanumeric);
            return Ok(Some(match label.strip_suffix('.').and_then(|digits| digits.parse().ok()) {
                _ if is_sign => Marker::Bullet,
                Some(number @ ..=LARGEST_NUMBER) => Marker::Number(number),
                _ if label.len() > 60 || element.descendants().len() > 24 => return Ok(None),
                _ => Marker::Label(label.into()),
            }));
        }
        open.push((element, own));
    }
    Ok(None)
}
