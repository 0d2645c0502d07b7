//! The body that Outlook keeps as RTF: HTML or text that was wrapped in it, or true RTF.

mod compressed;
mod html;
mod reader;
mod tokens;

pub(crate) use compressed::decompress;
pub(crate) use reader::{Content, read};
