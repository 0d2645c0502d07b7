//! A time zone from the rules that a calendar carries with it.

use jiff::tz::{Offset, TimeZone};

/// When the clocks change each year, by the clock as it stands before.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub(crate) month: u16,
    /// From 1, and 5 for the last in the month.
    pub(crate) week: u16,
    /// From 0 for Sunday.
    pub(crate) weekday: u16,
    pub(crate) minute_of_day: u32,
    /// In minutes east of Greenwich, afterwards.
    pub(crate) offset: i32,
}

/// A zone without summer time has only the offset of `standard`.
pub(crate) fn zone_by_rules(standard: Transition, summer: Option<Transition>) -> Option<TimeZone> {
    let Some(summer) = summer else {
        return Offset::from_seconds(standard.offset.checked_mul(60)?).ok().map(TimeZone::fixed);
    };
    let clock = |minutes: u32| format!("{}:{:02}", minutes / 60, minutes % 60);
    // POSIX counts westwards.
    let offset =
        |one: Transition| format!("{}{}", if one.offset > 0 { "-" } else { "" }, clock(one.offset.unsigned_abs()));
    let rule = |one: Transition| format!("M{}.{}.{}/{}", one.month, one.week, one.weekday, clock(one.minute_of_day));
    TimeZone::posix(&format!("STD{}DST{},{},{}", offset(standard), offset(summer), rule(summer), rule(standard))).ok()
}
