//! Base, scope and the rule list: which part each link means.

mod bases;
mod contents;
mod index;
mod link;
mod matcher;
mod page;
mod reader;
mod rules;

pub(crate) use bases::label_base;
pub use contents::Attachment;

pub(crate) use index::{Scope, label_url, named_id};
pub use link::{Link, LinkStatus};
pub use page::Page;
pub(crate) use page::ResolvedDocument;
pub use rules::{MatchLevel, MatchRule};
