//! Dates. This is the only module that uses mail-parser.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::tz::Offset;
use mail_parser::DateTime;

use super::date_text::{self, Time, Written};
use crate::base::diag::{Error, Result};

const LEAP_SECOND: u8 = 60;

/// A moment with the writer's time zone. It displays as RFC 3339, and parses from that, from RFC 5322
/// and from the other forms that mailers write. With no zone it is in UTC.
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

    /// How many seconds the writer's clock was ahead of UTC.
    pub fn offset(&self) -> i32 {
        let seconds = i32::from(self.0.tz_hour) * 3600 + i32::from(self.0.tz_minute) * 60;
        if self.0.tz_before_gmt { -seconds } else { seconds }
    }

    fn from_written(Written { year, month, day, time, zone_minutes }: Written) -> Option<Self> {
        let Time { hour, minute, second } = time;
        let zone = zone_minutes.unsigned_abs();
        let date = DateTime {
            year,
            month,
            day,
            hour,
            minute,
            second: if second == LEAP_SECOND { 59 } else { second },
            tz_before_gmt: zone_minutes < 0,
            tz_hour: (zone / 60) as u8,
            tz_minute: (zone % 60) as u8,
        };
        // A day that its month lacks comes back as one of the next.
        let exists = date.is_valid() && DateTime::from_timestamp(date.to_timestamp_local()).day == day;
        exists.then_some(Self(date))
    }

    /// The date in an mbox's `From ` line, after the sender.
    pub(crate) fn in_from_line(line: &[u8]) -> Option<Self> {
        let after_from = String::from_utf8_lossy(line.get("From ".len()..)?);
        after_from.trim_start().split_once(' ')?.1.parse().ok()
    }

    pub(crate) fn now() -> Self {
        Self::from_timestamp(std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64))
    }

    pub(crate) fn in_utc(self) -> Self {
        Self::from_timestamp(self.timestamp())
    }

    /// What the writer's clock showed.
    pub(crate) fn clock(self) -> jiff::civil::DateTime {
        Offset::UTC.to_datetime(Timestamp::from_second(self.0.to_timestamp_local()).unwrap_or_default())
    }

    /// The day by the writer's clock, as 2026-01-31. jiff's formatter would add a twentieth to the wasm build.
    pub(crate) fn day_text(self) -> String {
        format!("{:04}-{:02}-{:02}", self.0.year, self.0.month, self.0.day)
    }

    /// The same with the hour and the minute.
    pub(crate) fn minute_text(self) -> String {
        format!("{} {:02}:{:02}", self.day_text(), self.0.hour, self.0.minute)
    }

    pub(crate) fn to_rfc5322(self) -> String {
        self.0.to_rfc822()
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let parsed = Some(text).filter(|text| text.len() <= 200).and_then(date_text::read).and_then(Self::from_written);
        let unreadable = || Error::invalid("date", format!("{text:?} is not like 2026-01-31T12:00:00Z"));
        parsed.ok_or_else(unreadable)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_rfc3339())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_that_mailers_write_are_read() {
        for (text, expected) in [
            ("Sun, 7 Jun 1998 14:02 cdt", "1998-06-07T14:02:00-05:00"),
            ("Wed, 06 May 2020 12:20", "2020-05-06T12:20:00Z"),
            ("Sat, Apr 09 2005 06:39:52 -0700 (PDT)", "2005-04-09T06:39:52-07:00"),
            ("Mon Jan  5 09:30:00 EST 2004", "2004-01-05T09:30:00-05:00"),
            ("Mon Jan 05 09:30:00 +0100 2004", "2004-01-05T09:30:00+01:00"),
            ("Monday, January 5th, 2026 9:30PM GMT+5:30", "2026-01-05T21:30:00+05:30"),
            ("5-Jan-104 12.05.07 am", "2004-01-05T00:05:07Z"),
            ("1/5/99 12:00 PM", "1999-01-05T12:00:00Z"),
            ("05.01.2004 23:59:60 +0000", "2004-01-05T23:59:59Z"),
            ("mar, 29 Feb 00 (a 1) 01:02:03 XYZ", "2000-02-29T01:02:03Z"),
            ("2026-01-31T12:00:00.123456-03:00", "2026-01-31T12:00:00-03:00"),
            ("2026-01-31", "2026-01-31T00:00:00Z"),
        ] {
            assert_eq!(text.parse::<Date>().unwrap().to_string(), expected, "{text}");
        }
    }

    #[test]
    fn what_never_was_is_no_date() {
        for text in
            ["31 Feb 2020 10:00", "2100-02-29", "31 Apr 2020", "1 Jan 2020 25:00", "Jan 2020", "soon", "1 1 99999"]
        {
            assert!(text.parse::<Date>().is_err(), "{text}");
        }
    }
}
