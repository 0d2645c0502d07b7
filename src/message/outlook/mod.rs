//! Outlook's model of a message, a bag of numbered properties, and the formats that hold it. Nothing here knows MIME.

pub(crate) mod entry_id;
mod item;
pub(crate) mod msg;
mod names;
mod object;
mod octets;
mod properties;
#[cfg(feature = "source")]
pub(crate) mod pst;
pub(crate) mod rtf;
pub(crate) mod series;
pub(crate) mod tag;
pub(crate) mod tnef;
pub(crate) mod zone;

pub(crate) use item::{Attachment, Item, OCCURRENCE};
pub(crate) use properties::{Properties, Value};
