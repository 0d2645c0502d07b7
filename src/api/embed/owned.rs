//! A message that owns all it needs, as an object of another language must.

use std::fmt;
use std::sync::OnceLock;

use crate::base::diag::{Error, Limits, Result};
use crate::message::mime::{Message, Part};
use crate::page::resolve::{MatchLevel, Page};
use crate::source::foreign;

type LazyPage<'m> = OnceLock<Page<'m>>;

self_cell::self_cell!(
    struct Cell {
        owner: Message<'static>,
        #[not_covariant]
        dependent: LazyPage,
    }
);

/// A message that is parsed once, and resolved once, when its links are first needed.
pub struct OwnedMessage {
    cell: Cell,
    level: MatchLevel,
}

impl OwnedMessage {
    /// Takes MIME, .msg, TNEF, .emlx or .webarchive. Errors call it `name`.
    pub fn new(name: &str, bytes: Vec<u8>, level: MatchLevel, limits: Limits) -> Result<Self> {
        let converted = foreign::to_mime(&bytes, limits).map_err(|cause| Error::Read { name: name.into(), cause })?;
        let message = Message::parse_owned(converted.unwrap_or(bytes), limits)?;
        Ok(Self { cell: Cell::new(message, |_| OnceLock::new()), level })
    }

    /// Its parts and fields.
    pub fn message(&self) -> &Message<'_> {
        self.cell.borrow_owner()
    }

    /// Its links.
    pub fn page(&self) -> Result<&Page<'_>> {
        self.cell.with_dependent(|message, slot| match slot.get() {
            Some(page) => Ok(page),
            None => message.resolve_at(self.level).map(|page| slot.get_or_init(|| page)),
        })
    }

    /// The part with an id, a label or a `cid:` URL.
    pub fn find(&self, name: &str) -> Result<Option<Part<'_>>> {
        match self.message().part(name) {
            Some(part) => Ok(Some(part)),
            None => Ok(self.page()?.find(name)),
        }
    }
}

impl fmt::Debug for OwnedMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_is_made_once() {
        let message = OwnedMessage::new("", b"To: a\n\nb".into(), MatchLevel::Strict, Limits::default()).unwrap();
        assert!(std::ptr::eq(message.page().unwrap(), message.page().unwrap()));
    }
}
