//! Tells what is new in a reply from the history that it quotes.

mod html;
mod lines;
mod phrases;
mod plain;
mod shortened;

pub(crate) use html::{Cut, foldable_in_html, shorten_html, shorten_styled};
pub(crate) use plain::{foldable_in_text, shorten_text};
pub(crate) use shortened::Shortened;
