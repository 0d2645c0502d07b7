//! How an event repeats ([RFC 5545, 3.3.10](https://www.rfc-editor.org/rfc/rfc5545#section-3.3.10)), in words.

use std::fmt;

use jiff::civil::Date;

const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

#[derive(Clone, Copy, Default)]
pub(crate) enum Unit {
    Second,
    Minute,
    Hour,
    #[default]
    Day,
    Week,
    Month,
    Year,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum End {
    #[default]
    Never,
    After(u32),
    /// The last day on which it may take place.
    On(Date),
}

/// Negative numbers count from the end.
#[derive(Default)]
pub(crate) struct Repeat {
    pub(crate) unit: Unit,
    pub(crate) interval: u32,
    /// Which one in the month or year, or 0 for each; and the day, from 0 for Sunday.
    pub(crate) weekdays: Vec<(i32, usize)>,
    pub(crate) month_days: Vec<i32>,
    pub(crate) year_days: Vec<i32>,
    pub(crate) weeks: Vec<i32>,
    /// From 1.
    pub(crate) months: Vec<i32>,
    pub(crate) hours: Vec<i32>,
    /// Which of the days that the rest allows count.
    pub(crate) positions: Vec<i32>,
    pub(crate) end: End,
}

fn ordinal(number: i32) -> String {
    let count = number.unsigned_abs();
    let suffix = match count % 10 {
        1 if count % 100 != 11 => "st",
        2 if count % 100 != 12 => "nd",
        3 if count % 100 != 13 => "rd",
        _ => "th",
    };
    let word = ["first", "second", "third", "fourth", "fifth"].get((count as usize).wrapping_sub(1));
    let word = word.map_or(format!("{count}{suffix}"), ToString::to_string);
    match number {
        -1 => "last".into(),
        ..0 => word + " last",
        _ => word,
    }
}

fn listed(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    match &Vec::from_iter(items.take(64))[..] {
        [front @ .., last] if !front.is_empty() => format!("{} {conjunction} {last}", front.join(", ")),
        few => few.concat(),
    }
}

impl Repeat {
    fn days_of_the_week(&self) -> String {
        let bits = self
            .weekdays
            .iter()
            .map(|&(which, day)| if which == 0 { 1 << day } else { 0x80 })
            .fold(0, |all, bit| all | bit);
        let name = |&(which, day): &(i32, usize)| match which {
            0 => WEEKDAYS[day].into(),
            _ => format!("the {} {}", ordinal(which), WEEKDAYS[day]),
        };
        let positions = listed(self.positions.iter().copied().map(ordinal), "and");
        match (bits, positions.is_empty()) {
            (0, _) => String::new(),
            (0b011_1110, true) => "Monday to Friday".into(),
            (_, true) => listed(self.weekdays.iter().map(name), "and"),
            (0b011_1110, false) => format!("the {positions} weekday"),
            (0b111_1111, false) => format!("the {positions} day"),
            (_, false) => format!("the {positions} {}", listed(self.weekdays.iter().map(name), "or")),
        }
    }
}

impl fmt::Display for Repeat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = ["second", "minute", "hour", "day", "week", "month", "year"][self.unit as usize];
        match self.interval {
            0 | 1 => write!(out, "every {unit}"),
            interval => write!(out, "every {interval} {unit}s"),
        }?;
        let ordinals = |numbers: &[i32]| listed(numbers.iter().copied().map(ordinal), "and");
        let months = self.months.iter().filter_map(|&month| MONTHS.get((month as usize).wrapping_sub(1)));
        let positions = if self.weekdays.is_empty() { ordinals(&self.positions) } else { String::new() };
        for (before, words, after) in [
            (" on ", self.days_of_the_week(), ""),
            (
                if self.weekdays.is_empty() { " on the " } else { " if that is the " },
                ordinals(&self.month_days),
                " day",
            ),
            (" on the ", ordinals(&self.year_days), " day"),
            (" in the ", ordinals(&self.weeks), " week"),
            (" in ", listed(months.map(ToString::to_string), "and"), ""),
            (" in the hours ", listed(self.hours.iter().map(ToString::to_string), "and"), ""),
            (", only the ", positions, " of those"),
        ] {
            if !words.is_empty() {
                write!(out, "{before}{words}{after}")?;
            }
        }
        match self.end {
            End::Never => Ok(()),
            End::After(1) => write!(out, ", once"),
            End::After(count) => write!(out, ", {count} times"),
            End::On(day) => write!(out, ", until {day}"),
        }
    }
}
