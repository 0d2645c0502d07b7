//! The body that Outlook keeps as RTF: HTML or text that was wrapped in it, or true RTF.

mod compressed;
mod html;
mod reader;
mod tokens;

pub(crate) use compressed::{decompress, is_cut_short};
pub(crate) use reader::{Content, read};
