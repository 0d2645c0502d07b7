//! Recognizes an input by its content, and yields its messages.
//!
//! ```
//! for item in mhtml::source::Source::open("samples/mailbox.mbox")? {
//!     let item = item?;
//!     println!("{}: {:?}", item.name, mhtml::Message::parse(&item.bytes)?.headers().subject);
//! }
//! # Ok::<(), mhtml::Error>(())
//! ```

mod bytes;
mod input;
pub(crate) mod naming;
mod spool;
pub(crate) mod walk;

pub use bytes::{Bytes, Mapper};
pub use input::{Item, Source};
pub use naming::MboxPosition;
