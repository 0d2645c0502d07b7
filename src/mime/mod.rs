//! A message as a flat list of parts, each a span of the input.

mod body;
mod budget;
mod defects;
mod envelope;
pub(crate) mod header;
mod lookup;
pub(crate) mod media;
mod message;
mod node;
pub(crate) mod opening;
pub(crate) mod parameters;
mod part;
mod pieces;
mod split;
pub(crate) mod structure;
pub(crate) mod write;

pub(crate) use budget::Budget;
pub use envelope::{Address, Date, Headers};
pub use message::Message;
pub(crate) use node::{ContentField, PartKind, TransferEncoding};
pub use part::Part;
