//! A message as a flat list of parts, whose bodies are spans of the input, owned, or absent.

mod address;
mod body;
mod boundary;
mod budget;
mod builder;
mod date;
mod date_text;
mod defects;
mod envelope;
mod fields;
pub(crate) mod from_outlook;
pub(crate) mod header;
mod labels;
mod lookup;
mod mailing_list;
pub(crate) mod media;
mod message;
mod message_ids;
mod node;
mod open;
pub(crate) mod opening;
pub(crate) mod parameters;
mod part;
mod part_set;
mod pieces;
mod split;
pub(crate) mod structure;
pub(crate) mod unwrap;
mod wrapping;
pub(crate) mod write;

pub use address::Address;
pub(crate) use budget::{Budget, COST_OF_PARSING, Spent, Supervisor};
pub use builder::MessageBuilder;
pub use date::Date;
pub use envelope::Headers;
pub use fields::{Disposition, HeaderField};
pub use mailing_list::MailingList;
pub use message::Message;
pub(crate) use node::{ContentField, PartKind, TransferEncoding};
#[cfg(feature = "source")]
pub(crate) use part::LEFT_OUT_FIELD;
pub use part::Part;
pub(crate) use part_set::PartSet;
pub(crate) use split::front_within_limits;
#[cfg(feature = "filter")]
pub(crate) use split::transfer_encoding;
pub(crate) use wrapping::Wrapping;
