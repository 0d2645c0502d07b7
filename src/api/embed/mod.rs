//! What the packages for other languages share. It is no part of the API, and may change in any release.

mod answers;
mod options;
mod owned;

pub use answers::Question;
pub use options::renderer;
pub use owned::OwnedMessage;

use crate::base::diag::Error;
use crate::base::diag::names::named_enum;
pub use crate::source::walk::messages_under;

named_enum! {
    /// The kinds of error that a caller tells apart.
    pub enum ErrorKind as "error" {
        /// The input has no message header.
        NotAMessage = "not-a-message",
        /// The message cannot be used.
        Damaged = "damaged",
        /// It is past a limit.
        Limit = "limit",
        /// An argument or option is wrong.
        Invalid = "invalid",
        /// One of the caller's functions failed.
        Callback = "callback",
        /// A bug of ours.
        Internal = "internal",
    }
}

/// The kind of `error`, and its text with a limit named as an option instead of a flag.
pub fn explain(error: &Error) -> (ErrorKind, String) {
    let kind = match error {
        Error::NotAMessage { .. } => ErrorKind::NotAMessage,
        Error::Limit { .. } => ErrorKind::Limit,
        Error::Invalid { .. } => ErrorKind::Invalid,
        Error::Callback { .. } => ErrorKind::Callback,
        Error::Internal { .. } => ErrorKind::Internal,
        _ => ErrorKind::Damaged,
    };
    let text = error.to_string();
    let as_option = text.strip_suffix(')').and_then(|text| text.rsplit_once("(raise it with --"));
    (kind, as_option.map_or(text.clone(), |(front, limit)| format!("{front}(raise it with \"{limit}\" in limits)")))
}
