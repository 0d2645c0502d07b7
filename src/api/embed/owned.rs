//! A message that owns all it needs, as an object of another language must.

use std::fmt;
use std::sync::OnceLock;

use super::options::{self, ParseOptions};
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

/// Whether `bytes` are an mbox of more than one message, of which a reader of one would lose the rest.
pub fn is_mailbox(bytes: &[u8]) -> bool {
    crate::is_mbox(bytes) && crate::Mbox::new(bytes).nth(1).is_some()
}

impl OwnedMessage {
    /// Takes MIME, .msg, TNEF, .emlx or .webarchive, and the level and the limits as JSON.
    pub fn with_options(bytes: Vec<u8>, options: &str) -> Result<Self> {
        Self::named("the message", bytes, options)
    }

    /// The same, where errors call it `name`.
    pub fn named(name: &str, bytes: Vec<u8>, options: &str) -> Result<Self> {
        if is_mailbox(&bytes) {
            return Err(Error::invalid("message", "it is a mailbox of several messages"));
        }
        Self::built(options, |limits| {
            let converted =
                foreign::to_mime(&bytes, limits).map_err(|cause| Error::Read { name: name.into(), cause })?;
            Message::parse_owned(converted.unwrap_or(bytes), limits)
        })
    }

    /// The message that `build` makes within the limits of `options`.
    pub fn built(options: &str, build: impl FnOnce(Limits) -> Result<Message<'static>>) -> Result<Self> {
        let given: ParseOptions = options::read(options)?;
        let level = given.r#match.map_or(Ok(MatchLevel::default()), |name| name.parse())?;
        Ok(Self { cell: Cell::new(build(options::limits(given.limits)?)?, |_| OnceLock::new()), level })
    }

    /// Its parts and fields.
    pub fn message(&self) -> &Message<'_> {
        self.cell.borrow_owner()
    }

    /// Its octets, as MIME.
    pub fn mime(&self) -> &[u8] {
        self.message().input()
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
        let message = OwnedMessage::with_options(b"To: a\n\nb".into(), "").unwrap();
        assert!(std::ptr::eq(message.page().unwrap(), message.page().unwrap()));
    }
}
