//! A calendar's moments, and the zones that they are in.

use foldhash::HashMap;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use super::line::{Line, find, weekday};
use crate::base::calendar::{Transition, zone_by_rules};

const UTC: &str = "UTC";

#[derive(Clone, Copy)]
pub(super) struct Moment<'t> {
    pub(super) clock: DateTime,
    pub(super) has_time: bool,
    pub(super) zone: &'t str,
}

impl<'t> Moment<'t> {
    /// `value` is that of `line`, or one of them.
    pub(super) fn of(line: &Line<'t>, value: &str) -> Option<Self> {
        let value = value.trim().split('/').next()?;
        let number = |start: usize| value.get(start..start + 2)?.parse::<i8>().ok();
        let (day, time) =
            (Date::new(value.get(..4)?.parse().ok()?, number(4)?, number(6)?).ok()?, number(9).zip(number(11)));
        let clock =
            time.map_or(Ok(day.into()), |(hour, minute)| DateTime::from(day).with().hour(hour).minute(minute).build());
        let zone = if value.ends_with('Z') { UTC } else { line.parameter("TZID").unwrap_or("local time") };
        Some(Self { clock: clock.ok()?, has_time: time.is_some(), zone })
    }
}

#[derive(Default)]
pub(super) struct Zones<'t> {
    /// By the zone's id and whether it is of summer time: the latest observance, with its first day.
    observances: HashMap<(&'t str, bool), (&'t str, Transition)>,
    /// The zone of the whole calendar.
    pub(super) usual: Option<&'t str>,
}

impl<'t> Zones<'t> {
    /// Takes in the component `name`, if it is an observance within the zone that has the lines `around`.
    pub(super) fn add_observance(&mut self, around: &[Line<'t>], name: &str, lines: &[Line<'t>]) {
        let is_summer = name.eq_ignore_ascii_case("DAYLIGHT");
        let id = find(&around[..around.len().min(16)], "TZID")
            .filter(|_| is_summer || name.eq_ignore_ascii_case("STANDARD"));
        if let (Some(id), Some(start), Some(transition)) = (id, find(lines, "DTSTART"), transition(lines)) {
            let latest = self.observances.entry((id.value, is_summer)).or_insert((start.value, transition));
            *latest = if start.value > latest.0 { (start.value, transition) } else { *latest };
        }
    }

    /// The database knows a zone's past, which a calendar mostly leaves out.
    fn get(&self, id: &'t str) -> Option<TimeZone> {
        let by_rules = || {
            let [standard, summer] = [false, true].map(|is_summer| Some(self.observances.get(&(id, is_summer))?.1));
            zone_by_rules(
                standard?,
                summer.filter(|summer| summer.month > 0 && standard.is_some_and(|own| own.month > 0)),
            )
        };
        if id == UTC { Some(TimeZone::UTC) } else { TimeZone::get(id).ok().or_else(by_rules) }
    }

    /// The same moment on the clocks of `zone`, or else as it is.
    pub(super) fn convert(&self, moment: Moment<'t>, zone: &'t str) -> Moment<'t> {
        let convert = || Some(self.get(zone)?.to_datetime(self.get(moment.zone)?.to_timestamp(moment.clock).ok()?));
        let clock = (moment.has_time && moment.zone != zone).then(convert).flatten();
        clock.map_or(moment, |clock| Moment { clock, zone, ..moment })
    }

    /// Google writes an event in UTC, and names its calendar's zone beside it.
    pub(super) fn in_usual(&self, moment: Moment<'t>) -> Moment<'t> {
        self.usual.filter(|_| moment.zone == UTC).map_or(moment, |zone| self.convert(moment, zone))
    }
}

/// Its month is 0 if it does not come again each year.
fn transition(lines: &[Line<'_>]) -> Option<Transition> {
    let (start, offset) = (find(lines, "DTSTART")?, find(lines, "TZOFFSETTO")?.value.get(..5)?.parse::<i32>().ok()?);
    let clock = Moment::of(start, start.value)?.clock;
    let rule = find(lines, "RRULE").map_or("", |rule| rule.value).to_ascii_uppercase();
    let part =
        |name: &str| rule.split(';').find_map(|part| part.strip_prefix(name)).filter(|_| !rule.contains("UNTIL"));
    let (week, weekday) = part("BYDAY=").and_then(weekday).unwrap_or_default();
    Some(Transition {
        month: part("BYMONTH=").and_then(|month| month.parse().ok()).unwrap_or(0),
        week: u16::try_from(week).unwrap_or(5),
        weekday: weekday as u16,
        minute_of_day: clock.hour() as u32 * 60 + clock.minute() as u32,
        offset: offset / 100 * 60 + offset % 100,
    })
}
