//! A part's words as plain text.

pub(crate) mod calendar;
mod enriched;
mod flowed;
mod from_html;

pub(crate) use flowed::{read, unquote, with_text};
pub(crate) use from_html::{from_html, is_blank};
