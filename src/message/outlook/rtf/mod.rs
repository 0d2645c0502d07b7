//! The body that Outlook keeps as RTF: HTML or text that was wrapped in it, or true RTF.

mod compressed;
mod html;
mod picture;
mod reader;
mod tokens;
mod words;

pub(crate) use compressed::{decompress, is_cut_short, is_damaged};
pub(crate) use reader::{Content, Embedded, read, read_with};
