//! What the two writers of HTML share: escaped output, our own markup, plain text and repeated pictures.

pub(crate) mod colors;
mod css_texts;
pub(crate) mod fit;
pub(crate) mod frames;
pub(crate) mod panels;
pub(crate) mod paper;
pub(crate) mod repeats;
pub(crate) mod sheets;
mod sink;
pub(crate) mod style;
pub(crate) mod text;

pub(crate) use sink::{Escape, Sink};
