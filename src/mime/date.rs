//! Dates. This is the only module that uses mail-parser.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use mail_parser::DateTime;

use crate::diag::{Error, Result};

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
