//! A rule of repetition, such as `FREQ=WEEKLY;BYDAY=MO,TH`.

use jiff::civil::Date;

use super::line::{Line, weekday};
use super::times::Moment;
use crate::base::calendar::{End, Repeat, Unit};

/// `day_of` gives the day of the rule's end in the event's zone.
pub(super) fn read<'t>(line: &Line<'t>, day_of: impl Fn(Moment<'t>) -> Date) -> Repeat {
    let mut repeat = Repeat::default();
    for (name, value) in line.value.split(';').filter_map(|part| part.split_once('=')) {
        let numbers = || value.split(',').filter_map(|number| number.trim().parse().ok()).collect();
        match &*name.trim().to_ascii_uppercase() {
            "FREQ" => repeat.unit = unit(value),
            "INTERVAL" => repeat.interval = value.parse().unwrap_or(1),
            "COUNT" => repeat.end = value.parse().map_or(End::Never, End::After),
            "UNTIL" => repeat.end = Moment::of(line, value).map_or(End::Never, |until| End::On(day_of(until))),
            "BYDAY" => repeat.weekdays = value.split(',').filter_map(weekday).collect(),
            "BYMONTHDAY" => repeat.month_days = numbers(),
            "BYYEARDAY" => repeat.year_days = numbers(),
            "BYWEEKNO" => repeat.weeks = numbers(),
            "BYMONTH" => repeat.months = numbers(),
            "BYHOUR" => repeat.hours = numbers(),
            "BYSETPOS" => repeat.positions = numbers(),
            _ => {}
        }
    }
    repeat
}

fn unit(frequency: &str) -> Unit {
    match &*frequency.trim().to_ascii_uppercase() {
        "SECONDLY" => Unit::Second,
        "MINUTELY" => Unit::Minute,
        "HOURLY" => Unit::Hour,
        "WEEKLY" => Unit::Week,
        "MONTHLY" => Unit::Month,
        "YEARLY" => Unit::Year,
        _ => Unit::Day,
    }
}
