//! Errors, limits and defects.

mod code;
mod error;
mod limits;
pub(crate) mod names;
mod part_id;

pub use code::{Defect, FindingCode, Severity};
pub use error::{Error, Result};
pub use limits::{Limit, Limits};
pub use part_id::PartId;

/// Text from a message, shortened and safe for a terminal or a log.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
