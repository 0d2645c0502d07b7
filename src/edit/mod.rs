//! Makes or changes a message: `pack` a page, `compose` a reply or forward, and `repair` links and labels.
//!
//! All of it goes through `message::mime::write`. It uses every folder up to `write`, whose safe view a reply quotes.

pub(crate) mod compose;
pub(crate) mod pack;
pub(crate) mod repair;
