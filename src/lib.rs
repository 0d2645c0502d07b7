//! Reads MHTML and multipart/related mail, and finds the part that each link means.
//!
//! ```
//! # let (bytes, mut out) = (std::fs::read("samples/encoded-labels.mhtml")?, Vec::new());
//! let message = mhtml::Message::parse(&bytes)?;
//! let page = message.resolve()?;
//! for link in page.links() { println!("{} -> {:?}", link.text(), link.target()); }
//! page.write_html(&mut out)?;
//! let view = mhtml::Renderer::new().part_url(|part| format!("/parts/{}", part.id())).render(&page)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start from |
//! |---|---|
//! | read parts, bodies and headers | [`Message`], [`Part`], [`Mbox`], [`MessageBuilder`] |
//! | see what each link reaches, and what is wrong | [`Page::links`], [`Page::check`], [`UrlResolver`] |
//! | show mail safely, also from a server | [`Renderer`], [`ImapMessage`], [`conversations`] |
//! | archive pages and mail | [`Converter`], [`FileNames`], `WarcWriter` (feature `warc`), `Printer` (feature `pdf`) |
//! | convert whole folders and mailboxes, or print JSON | `batch`, `source` and `json` (features of the same names) |
//! | write or mend a message | [`Composer`], [`Packer`], [`Repairer`] |
//! | filter mail on a server | `filter` and `milter` (features of the same names) |
//!
//! The library does not panic on any input, prints nothing, and makes no network request. The default feature `cli`
//! builds the command; a library user turns it off with `default-features = false`.

#![deny(unsafe_code)]
#![cfg_attr(not(feature = "cli"), forbid(unsafe_code))]
#![warn(missing_docs, missing_debug_implementations)]
#![cfg_attr(feature = "cli", warn(unreachable_pub))]
#![warn(clippy::print_stdout, clippy::print_stderr)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]
// Each set of features leaves some helpers unused. The command has them all, so its build shows what is really dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The stages, in order. Each uses only those before it; docs/architecture.md has the tour.
mod base;

mod message;

pub mod source;

mod page;

mod reading;

mod write;

mod edit;

#[cfg(feature = "batch")]
mod archive;

#[cfg(feature = "filter")]
pub mod filter;

mod api;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

/// The Rust samples in the manual, as doctests.
#[cfg(all(doctest, feature = "filter"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/mail-clients.md"), include_str!("../docs/filter.md"))]
struct Manual;

#[cfg(feature = "batch")]
pub use api::batch;
#[cfg(feature = "embed")]
#[doc(hidden)]
pub use api::embed;
#[cfg(feature = "json")]
pub use api::json;
#[cfg(feature = "milter")]
pub use api::milter;
pub use base::diag::{
    Defect, Error, FindingCode, Limit, Limits, PartId, Result, Severity, contain_panic, seed_randomness,
};
pub use base::files::FileNames;
pub use base::uri::{UrlContext, UrlResolver};
pub use edit::compose::Composer;
pub use edit::pack::{LabelMethod, Omission, OmissionReason, Packer};
pub use edit::repair::{Change, ChangeKind, Fix, Repaired, Repairer};
pub use message::conversation::conversations;
pub use message::imap::ImapMessage;
pub use message::mime::{Address, Date, Disposition, HeaderField, Headers, MailingList, Message, MessageBuilder, Part};
pub use page::check::{Finding, Position};
pub use page::resolve::{Link, LinkStatus, MatchLevel, MatchRule, Page};
pub use page::scan::LinkKind;
pub use reading::layout::{Attachment, Hyperlink};
pub use source::mbox::{Mbox, MboxEntry, is_mbox};
pub use write::html::Converter;
#[cfg(feature = "pdf")]
pub use write::pdf::{Embed, Paper, Printer};
pub use write::safe_view::{ColorScheme, Renderer, View};
pub use write::text::NoteFile;
#[cfg(feature = "warc")]
pub use write::warc::WarcWriter;
