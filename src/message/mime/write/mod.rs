//! The one writer of MIME: [`Entity`] makes new parts, and [`Edits`] changes a message in place. Both, and the filter's
//! stamp, spell fields, bodies and delimiters through the modules below.

mod body;
mod edits;
mod entity;
pub(crate) mod field;
pub(crate) mod given;
pub(crate) mod multipart;
mod nesting;
pub(crate) mod signatures;

pub(crate) use edits::Edits;
pub(crate) use entity::{Entity, Mailbox};
pub(crate) use signatures::Signatures;

pub(crate) use super::Disposition;
