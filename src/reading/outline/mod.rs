//! A message as headings, paragraphs, lists and tables. Every text that we take from HTML comes from here.

#[cfg(feature = "article")]
mod article;
mod builder;
mod code;
mod forms;
mod from_html;
mod lists;
mod math;
mod message;
mod model;
mod pages;
mod pictures;
mod plain;
mod raised;
mod tables;

#[cfg(feature = "batch")]
pub(crate) use message::title_in_text;
pub(crate) use message::{of_pages, outline, text_of_markup, text_of_pages, text_of_ranges};
pub(crate) use model::{Block, Kind, Outline, Picture, Role, Source, Span, Target, TargetId};
pub(crate) use pages::Borrower;
pub(crate) use plain::Detail;
