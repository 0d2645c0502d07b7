//! A message as headings, paragraphs, lists and tables, with nothing of their look.

mod builder;
mod from_html;
mod message;
mod model;
mod tables;

pub(crate) use message::outline;
pub(crate) use model::{Content, Outline, Span};
