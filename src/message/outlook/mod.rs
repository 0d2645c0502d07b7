//! Outlook's model of a message, a bag of numbered properties, and the formats that hold it. Nothing here knows MIME.

mod item;
pub(crate) mod msg;
mod names;
mod octets;
mod properties;
#[cfg(feature = "source")]
pub(crate) mod pst;
pub(crate) mod rtf;
pub(crate) mod tag;
pub(crate) mod tnef;

pub(crate) use item::{Attachment, Item};
pub(crate) use properties::Properties;
