//! What every output that shows a page has in common.

pub(crate) mod encoded;
pub(crate) mod office;
pub(crate) mod panels;
pub(crate) mod plain;
pub(crate) mod repeats;
mod sink;
pub(crate) mod text;

pub(crate) use sink::{Escape, Sink};
