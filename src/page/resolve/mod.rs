//! Base, scope and the rule list: which part each link means.

mod ahead;
mod bases;
mod document;
mod index;
mod link;
mod matcher;
mod page;
mod reach;
mod reader;
mod rules;

pub(crate) use document::ResolvedDocument;
pub(crate) use index::{Scope, label_url, named_id};
pub use link::{Link, LinkStatus};
pub use page::Page;
pub(crate) use reach::Route;
pub use rules::{MatchLevel, MatchRule};
