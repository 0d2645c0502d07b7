//! The dates in `after:` and `before:`.

use serde::{Deserialize, Serialize};

use super::fact::{self, DAY, MOMENT};
use super::leaf::{LAST_LETTER, Node, Step};
use crate::message::mime::Date;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::archive) enum Bound {
    /// A year, month or day, as RFC 3339 begins it.
    Period(String),
    /// In seconds since 1970.
    Moment(i64),
}

impl Bound {
    pub(in crate::archive) const EXAMPLES: &str = "2026, 2026-01, 2026-01-31 or 2026-01-31T12:00:00Z";

    pub(in crate::archive) fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| digits.parse::<u16>().ok().filter(|_| !digits.starts_with('+'));
        let numbers: Option<Vec<u16>> = text.trim().split(['-', '/', '.']).map(number).collect();
        let period = match numbers.as_deref() {
            Some([year @ 1000..=9999]) => Some(year.to_string()),
            Some([year @ 1000..=9999, month @ 1..=12]) => Some(format!("{year}-{month:02}")),
            Some([year @ 1000..=9999, month @ 1..=12, day @ 1..=31]) => {
                jiff::civil::Date::new(*year as i16, *month as i8, *day as i8).ok().map(|day| day.to_string())
            }
            _ => None,
        };
        let moment = || text.parse::<Date>().ok().filter(|_| text.contains(':'));
        period.map(Self::Period).or_else(|| moment().map(|date| Self::Moment(date.timestamp())))
    }

    fn kind_and_term(&self) -> (&'static str, String) {
        match self {
            Self::Period(period) => (DAY, format!("{DAY}{period}")),
            Self::Moment(timestamp) => (MOMENT, format!("{MOMENT}{}", fact::moment(*timestamp))),
        }
    }

    /// From its start on.
    pub(in crate::archive) fn after(&self) -> Node {
        let (kind, term) = self.kind_and_term();
        fact::within(Step::between(term, format!("{kind}{LAST_LETTER}")))
    }

    /// Before its start.
    pub(super) fn before(&self) -> Node {
        let (kind, term) = self.kind_and_term();
        fact::within(Step::between(kind.into(), term))
    }

    /// Up to its end.
    pub(in crate::archive) fn until(&self) -> Node {
        let (kind, term) = self.kind_and_term();
        fact::within(Step::between(kind.into(), format!("{term}{LAST_LETTER}")))
    }
}
