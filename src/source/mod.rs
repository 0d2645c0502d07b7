//! Recognizes an input by its content, and yields its messages.
//!
//! ```
//! for item in mhtml::source::Source::open("samples/mailbox.mbox")? {
//!     let item = item?;
//!     println!("{}: {:?}", item.name, mhtml::Message::parse(&item.bytes)?.headers().subject);
//! }
//! # Ok::<(), mhtml::Error>(())
//! ```

mod input;
pub(crate) mod naming;
mod raw_message;
mod spool;
pub(crate) mod walk;

pub use input::{Item, Source};
pub use naming::MboxPosition;
pub use raw_message::{Mapper, RawMessage};
