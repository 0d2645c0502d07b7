//! What a reader sees of a message, in no particular format: its blocks in order, its words, and what is quoted.
//!
//! It writes nothing. It uses `base`, `message` and `page`.

pub(crate) mod body_text;
pub(crate) mod controls;
#[cfg(feature = "batch")]
pub(crate) mod folding;
mod imap_sections;
pub(crate) mod layout;
pub(crate) mod outline;
pub(crate) mod plain;
pub(crate) mod quotes;
pub(crate) mod style;
pub(crate) mod trackers;
