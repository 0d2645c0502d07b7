//! A message as headings, paragraphs, lists and tables with nothing of their look, and that as plain text or Markdown.

mod builder;
mod from_html;
pub(crate) mod hidden;
mod markdown;
mod message;
mod model;
mod plain;
mod tables;

pub(crate) use markdown::write as write_markdown;
pub(crate) use message::outline;
pub(crate) use model::Outline;
pub(crate) use plain::write as write_text;
