//! The mailboxes in an address field.

use std::fmt;

use mail_parser::HeaderValue;
use mail_parser::parsers::MessageStream;

use crate::codec::{charset, words};

/// A mailbox. It displays as `Name <address>`, with the name in quotes where a header needs them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// The display name.
    pub name: Option<String>,
    /// The address itself.
    pub address: Option<String>,
}

impl Address {
    /// The mailboxes in an address field's value, with groups flattened.
    pub(crate) fn parse_list(value: &[u8]) -> Vec<Self> {
        // mail-parser reads raw 8-bit octets as UTF-8, and needs the line end.
        let line = format!("{}\n", charset::decode_short(&words::escape_raw_octets(value), None));
        let HeaderValue::Address(list) = MessageStream::new(line.as_bytes()).parse_address() else { return Vec::new() };
        list.iter()
            .map(|one| Self { name: one.name().map(Into::into), address: one.address().map(Into::into) })
            .collect()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, &self.address) {
            (Some(name), Some(address)) if name.contains([',', ';', ':', '<', '>', '@', '"', '\\', '(', ')']) => {
                write!(formatter, "\"{}\" <{address}>", name.replace('\\', "\\\\").replace('"', "\\\""))
            }
            (Some(name), Some(address)) => write!(formatter, "{name} <{address}>"),
            (Some(text), None) | (None, Some(text)) => formatter.write_str(text),
            (None, None) => Ok(()),
        }
    }
}
