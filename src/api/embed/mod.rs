//! What the packages for other languages share. It is no part of the API, and may change in any release.

mod answers;
mod conversations;
mod options;
mod owned;
mod writing;

pub use answers::{Question, hyperlink_record, part_record};
pub use conversations::conversations;
pub use options::{LimitsByName, converter, limits, renderer};
pub use owned::{OwnedMessage, is_mailbox};
pub use writing::{FilePath, pack, pack_files};

pub use crate::api::json::headers::Timestamp;
use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Limit, Result};
pub use crate::source::every_message::{messages_in, messages_under};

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

/// The kind of `error`, and its text with the option that raises a limit.
pub fn explain(error: &Error) -> (ErrorKind, String) {
    let kind = match error {
        Error::NotAMessage { .. } => ErrorKind::NotAMessage,
        Error::Limit { .. } => ErrorKind::Limit,
        Error::Invalid { .. } => ErrorKind::Invalid,
        Error::Callback { .. } => ErrorKind::Callback,
        Error::Internal { .. } => ErrorKind::Internal,
        _ => ErrorKind::Damaged,
    };
    let with_advice = |text: String, limit: &Limit| {
        text.replace(&format!("({limit})"), &format!("(raise it with \"{limit}\" in limits)"))
    };
    (kind, Limit::ALL.iter().fold(error.to_string(), with_advice))
}

fn as_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(value).map_err(std::io::Error::from)?)
}
