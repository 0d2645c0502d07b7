//! Tells what is new in a reply from the history that it quotes.

mod html;
mod lines;
mod phrases;
mod plain;

pub(crate) use html::{Cut, foldable_in_html, new_text_of_html};
pub(crate) use plain::{foldable_in_text, new_text};
