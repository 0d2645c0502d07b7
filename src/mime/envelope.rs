//! The header fields that people read. This is the only module that uses mail-parser.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use mail_parser::parsers::MessageStream;
use mail_parser::{DateTime, HeaderValue};

use super::{Message, Part};
use crate::codec::{charset, words};
use crate::diag::{Error, Result};
use crate::uri::{self, label};

/// A message's From, To, Cc, Subject, Date and Message-ID, decoded. The text is not escaped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Headers {
    /// The authors.
    pub from: Vec<Address>,
    /// The recipients.
    pub to: Vec<Address>,
    /// Those who get a copy.
    pub cc: Vec<Address>,
    /// The subject, which in a saved page is its title.
    pub subject: Option<String>,
    /// The date, if there is one that can be read.
    pub date: Option<Date>,
    /// The Message-ID without its angle brackets.
    pub message_id: Option<String>,
}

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

/// A moment with the writer's time zone. It displays as RFC 3339, and parses from that or RFC 5322.
///
/// Dates compare by the moment alone.
#[derive(Clone, Copy)]
pub struct Date(DateTime);

impl Ord for Date {
    fn cmp(&self, other: &Self) -> Ordering {
        self.timestamp().cmp(&other.timestamp())
    }
}

impl PartialOrd for Date {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Date {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Date {}

impl fmt::Debug for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Date({self})")
    }
}

impl Date {
    /// The moment `seconds` after the start of 1970, in UTC. It is kept within the years 1900 to 3000.
    pub fn from_timestamp(seconds: i64) -> Self {
        Self(DateTime::from_timestamp(seconds.clamp(-2_208_988_800, 32_503_680_000)))
    }

    /// Seconds since the start of 1970, in UTC.
    pub fn timestamp(&self) -> i64 {
        self.0.to_timestamp()
    }

    pub(crate) fn now() -> Self {
        Self::from_timestamp(std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64))
    }

    pub(crate) fn to_rfc5322(self) -> String {
        self.0.to_rfc822()
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let is_iso = text.as_bytes().get(4) == Some(&b'-');
        let parsed = match text.len() {
            10 if is_iso => DateTime::parse_rfc3339(&format!("{text}T00:00:00Z")),
            // mail-parser's arithmetic is not made for endless digits.
            0..=100 if is_iso => DateTime::parse_rfc3339(text),
            0..=100 => DateTime::parse_rfc822(&format!("{text}\n")),
            _ => None,
        };
        let unreadable = || Error::invalid("date", format!("{text:?} is not like 2026-01-31T12:00:00Z"));
        parsed.filter(DateTime::is_valid).map(Self).ok_or_else(unreadable)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_rfc3339())
    }
}

impl Message<'_> {
    /// The fields that a reader is shown, decoded.
    pub fn headers(&self) -> Headers {
        self.top().headers()
    }

    /// Whether this is mail rather than a saved page, to judge by its header.
    pub fn is_mail(&self) -> bool {
        self.top().heads_mail()
    }
}

impl Part<'_> {
    /// The fields of the message that this part heads.
    pub(crate) fn headers(&self) -> Headers {
        let addresses = |name: &str| self.raw_field(name).map(Address::parse_list).unwrap_or_default();
        Headers {
            from: addresses("From"),
            to: addresses("To"),
            cc: addresses("Cc"),
            subject: self.header("Subject").filter(|subject| !subject.is_empty()),
            date: self.header("Date").and_then(|date| date.parse().ok()),
            message_id: self.raw_field("Message-ID").map(|id| uri::from_octets(&label::bare_id(id)).into_owned()),
        }
    }

    /// Browsers write From, Subject and Date too, but no recipient; and they give the page its location.
    pub(crate) fn heads_mail(&self) -> bool {
        let has = |name: &str| self.raw_field(name).is_some_and(|value| !value.trim_ascii().is_empty());
        let has_author = self.raw_field("From").is_some_and(|from| from.contains(&b'@'));
        let root = self.root();
        let is_located = root.is_some_and(|root| root.location_octets().is_some());
        let is_html = root.is_some_and(|root| super::media::is_html(&root.media_type()));
        ["To", "Cc", "Bcc", "Received", "Newsgroups"].into_iter().any(has)
            || (has_author && has("Message-ID"))
            || (!is_located && (has_author || !is_html))
    }
}

#[cfg(test)]
mod tests {
    use crate::Message;

    #[test]
    fn fields_are_decoded() {
        let input = b"From: =?iso-8859-1?q?J=F6rg?= <j@example.org>\nTo: a@example.org, Ren\xe9e <r@example.org>\n\
            Cc: =?iso-8859-1?Q?M\xfcller?= <m@example.org>\nDate: Sat, 3 Jan 2026 10:00:00 +0100\n\nx";
        let headers = Message::parse(input).unwrap().headers();
        assert_eq!(headers.from[0].to_string(), "Jörg <j@example.org>");
        assert_eq!(headers.to[1].to_string(), "Renée <r@example.org>");
        assert_eq!(headers.cc[0].to_string(), "Müller <m@example.org>");
        assert_eq!(headers.date.unwrap().to_string(), "2026-01-03T10:00:00+01:00");
    }
}
