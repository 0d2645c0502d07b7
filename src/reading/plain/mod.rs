//! A part's words as plain text.

pub(crate) mod calendar;
mod enriched;
mod flowed;

pub(crate) use flowed::{read, unquote, with_text};

/// White space, and the invisible characters with which newsletters pad their first line.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{34f}' | '\u{200b}' | '\u{feff}')
}
