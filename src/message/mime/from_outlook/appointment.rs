//! When an appointment is, and how it repeats, as rows for people to read.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::message::outlook::series::{Change, Series};
use crate::message::outlook::zone::Zone;
use crate::message::outlook::{Properties, tag};

const START: u16 = 0x820d;
const END: u16 = 0x820e;
const SERIES: u16 = 0x8216;
const REPLACED_TIME: u16 = 0x8228;
/// Outlook's own words for the series, in the writer's language.
const SERIES_IN_WORDS: u16 = 0x8232;

pub(super) type Rows = Vec<(&'static str, String)>;

pub(super) fn times(properties: &Properties) -> Rows {
    let is_all_day = properties.number(tag::IS_ALL_DAY).is_some_and(|flag| flag != 0);
    let moment = |tags: &[u16]| {
        let time = Timestamp::from_second(tags.iter().find_map(|&tag| properties.time(tag))?).ok()?;
        Some((time, Zone::of(properties, tags[0] == END, TimeZone::UTC.to_datetime(time).year())))
    };
    let [start, end, replaced] = [&[START, tag::START_DATE][..], &[END, tag::END_DATE], &[REPLACED_TIME]].map(moment);
    let rows = if is_all_day {
        let [first, after, replaced] =
            [start, end, replaced].map(|moment| moment.and_then(|(time, zone)| day_of(time, zone)));
        let last = after.and_then(|after| after.yesterday().ok()).filter(|last| Some(*last) > first);
        [
            first.map(|day| format!("{day} (all day)")),
            last.map(|day| day.to_string()),
            replaced.map(|day| day.to_string()),
        ]
    } else {
        [start, end, replaced].map(|moment| moment.map(|(time, zone)| in_zone(time, zone)))
    };
    let rows = ["Start", "End", "In place of"].into_iter().zip(rows).filter_map(|(label, text)| Some((label, text?)));
    let mut series = repeats(properties, SERIES, is_all_day);
    if series.is_empty() {
        series.extend(properties.text(SERIES_IN_WORDS).map(|words| ("Repeats", words.into())));
    }
    rows.chain(series).collect()
}

/// A day is stored as its midnight in the writer's zone. Where that is not known, it is between 11 hours west and 13 east.
fn day_of(time: Timestamp, zone: Option<Zone>) -> Option<jiff::civil::Date> {
    let (rules, hours) = zone.map_or((TimeZone::UTC, 13), |zone| (zone.rules, 12));
    Some(rules.to_datetime(time).checked_add(SignedDuration::from_hours(hours)).ok()?.date())
}

fn in_zone(time: Timestamp, zone: Option<Zone>) -> String {
    let Some(Zone { rules, name }) = zone else { return time.strftime("%F %R UTC").to_string() };
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    let minutes = rules.to_offset(time).seconds() / 60;
    let offset = format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60);
    format!("{} UTC{offset}{name}", rules.to_datetime(time).strftime("%F %R"))
}

/// `tag` is that of the series.
pub(super) fn repeats(properties: &Properties, tag: u16, is_all_day: bool) -> Rows {
    let Some(Series { repeat, has_other_calendar, dropped, changes }) = properties.binary(tag).and_then(Series::read)
    else {
        return Vec::new();
    };
    let calendar = if has_other_calendar { " (by a lunar calendar)" } else { "" };
    let dropped = Vec::from_iter(dropped.iter().map(ToString::to_string)).join(", ");
    let rows =
        [("Repeats", format!("{repeat}{calendar}")), ("Not on", dropped)].into_iter().filter(|row| !row.1.is_empty());
    rows.chain(changes.iter().map(|change| describe(change, is_all_day))).collect()
}

fn describe(Change { planned, start, end, subject, location }: &Change, is_all_day: bool) -> (&'static str, String) {
    let clock = |time: &DateTime| time.strftime(if is_all_day { "%F" } else { "%F %R" }).to_string();
    let until = match end.date() == start.date() {
        _ if is_all_day => String::new(),
        true => end.strftime(" until %R").to_string(),
        false => format!(" until {}", clock(end)),
    };
    let subject = subject.as_ref().map(|subject| format!(", as \"{subject}\"")).unwrap_or_default();
    let location = location.as_ref().map(|location| format!(", in {location}")).unwrap_or_default();
    match planned == start {
        true => ("Changed", format!("{}{until}{subject}{location}", clock(start))),
        false => ("Moved", format!("from {} to {}{until}{subject}{location}", clock(planned), clock(start))),
    }
}
