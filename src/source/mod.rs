//! Files, mailboxes and containers, as the messages in them. An input is recognized by its content.
//!
//! ```
//! for item in mhtml::source::Source::open("samples/mailbox.mbox")? {
//!     let item = item?;
//!     println!("{}: {:?}", item.name, mhtml::Message::parse(&item.bytes)?.headers().subject);
//! }
//! # Ok::<(), mhtml::Error>(())
//! ```

// It does not look into a page. It uses `base` and `message`. All but the mbox reader needs the feature `source`.

#[cfg(feature = "source")]
pub(crate) mod container;
#[cfg(feature = "source")]
mod emlx;
#[cfg(feature = "source")]
mod eudora;
#[cfg(feature = "embed")]
pub(crate) mod every_message;
#[cfg(feature = "source")]
mod flags;
#[cfg(feature = "source")]
pub(crate) mod folders;
#[cfg(feature = "source")]
pub(crate) mod foreign;
#[cfg(feature = "source")]
mod input;
#[cfg(feature = "source")]
pub(crate) mod item;
pub(crate) mod mbox;
#[cfg(feature = "source")]
pub(crate) mod naming;
#[cfg(feature = "source")]
mod olm;
#[cfg(feature = "source")]
mod opened;
#[cfg(feature = "source")]
mod plist;
#[cfg(feature = "source")]
mod raw_message;
#[cfg(feature = "source")]
mod reading;
#[cfg(feature = "source")]
mod recognize;
#[cfg(feature = "source")]
pub(crate) mod roles;
#[cfg(feature = "source")]
mod siblings;
#[cfg(feature = "source")]
mod spool;
#[cfg(feature = "source")]
mod state;
#[cfg(feature = "source")]
pub(crate) mod walk;
#[cfg(feature = "source")]
pub(crate) mod warc;
#[cfg(feature = "source")]
mod webarchive;
#[cfg(feature = "source")]
mod word_chunk;
#[cfg(feature = "source")]
mod xml;

#[cfg(feature = "source")]
pub use flags::{Flag, Mark};
#[cfg(feature = "source")]
pub use input::Source;
#[cfg(feature = "source")]
pub use item::Item;
#[cfg(feature = "source")]
pub use naming::MboxPosition;
#[cfg(feature = "source")]
pub(crate) use raw_message::Mapper;
#[cfg(feature = "source")]
pub use raw_message::RawMessage;
#[cfg(feature = "source")]
pub use state::State;
