//! Conversations, from the records of headers that a package has given out.

use serde::Deserialize;

use crate::api::json::headers::{AddressRecord, Timestamp};
use crate::base::diag::Result;
use crate::message::mime::{Address, Headers};

#[derive(Deserialize)]
struct Clues {
    /// The author and all recipients.
    people: Vec<AddressRecord>,
    subject: Option<String>,
    date: Option<Timestamp>,
    message_id: Option<String>,
    in_reply_to: Vec<String>,
    references: Vec<String>,
}

/// Takes a JSON list with an item for each message, and returns [`conversations`](crate::conversations) as JSON.
pub fn conversations(messages: &str) -> Result<Vec<u8>> {
    let headers = super::options::read::<Vec<Clues>>(messages)?.into_iter().map(|clues| Headers {
        to: Vec::from_iter(clues.people.into_iter().map(|one| Address {
            name: one.name,
            address: one.address,
            group: None,
        })),
        subject: clues.subject,
        date: clues.date.and_then(|date| date.parse().ok()),
        message_id: clues.message_id,
        in_reply_to: clues.in_reply_to,
        references: clues.references,
        ..Headers::default()
    });
    super::as_json(&crate::message::conversation::conversations(&Vec::from_iter(headers)))
}
