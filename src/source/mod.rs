//! Recognizes an input by its content, and yields its messages.
//!
//! ```
//! for item in mhtml::source::Source::open("samples/mailbox.mbox")? {
//!     let item = item?;
//!     println!("{}: {:?}", item.name, mhtml::Message::parse(&item.bytes)?.headers().subject);
//! }
//! # Ok::<(), mhtml::Error>(())
//! ```

mod allowance;
mod archive;
mod emlx;
pub(crate) mod folders;
pub(crate) mod foreign;
mod input;
pub(crate) mod item;
pub(crate) mod naming;
mod opened;
mod plist;
mod raw_message;
mod reading;
mod recognize;
mod spool;
mod state;
pub(crate) mod walk;
mod webarchive;

pub use input::Source;
pub use item::Item;
pub use naming::MboxPosition;
pub use raw_message::{Mapper, RawMessage};
pub use state::{Flag, State};
