//! How an appointment or a task repeats ([MS-OXOCAL, 2.2.1.44](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxocal)).
//! Its times are those of its own zone.

use encoding_rs::{UTF_16LE, WINDOWS_1252};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};

use super::octets::Octets;
use crate::base::calendar::{End, Repeat, Unit};

const HAS_SUBJECT: u16 = 0x01;
const HAS_LOCATION: u16 = 0x10;

pub(crate) struct Series {
    pub(crate) repeat: Repeat,
    /// It counts by another calendar than the Gregorian one.
    pub(crate) has_other_calendar: bool,
    /// The days on which it does not take place, and was not moved from.
    pub(crate) dropped: Vec<Date>,
    pub(crate) changes: Vec<Change>,
}

/// One occurrence that differs from the rest.
pub(crate) struct Change {
    pub(crate) planned: DateTime,
    pub(crate) start: DateTime,
    pub(crate) end: DateTime,
    pub(crate) subject: Option<String>,
    pub(crate) location: Option<String>,
}

fn time(rest: &mut Octets<'_>) -> Option<DateTime> {
    DateTime::from(date(1601, 1, 1)).checked_add(SignedDuration::from_mins(rest.u32()?.into())).ok()
}

fn days(rest: &mut Octets<'_>) -> Option<Vec<Date>> {
    (0..rest.u32()?).map(|_| Some(time(rest)?.date())).collect()
}

fn skip_block(rest: &mut Octets<'_>) -> Option<()> {
    let len = rest.u32()?;
    rest.take(len as usize).map(drop)
}

impl Series {
    pub(crate) fn read(octets: &[u8]) -> Option<Self> {
        let mut rest = Octets(octets);
        let (_versions, frequency, pattern, calendar) = (rest.u32()?, rest.u16()?, rest.u16()?, rest.u16()?);
        let (_first, period, _slides) = (rest.u32()?, rest.u32()?, rest.u32()?);
        let weekdays = |bits: u32| (0..7).filter(|day| bits >> day & 1 == 1).map(|day| (0, day)).collect();
        let monthly = Repeat { unit: Unit::Month, interval: period, ..Repeat::default() };
        let mut repeat = match pattern {
            0 => Repeat { unit: Unit::Day, interval: period / (24 * 60), ..monthly },
            1 => Repeat { unit: Unit::Week, weekdays: weekdays(rest.u32()?), ..monthly },
            2 | 0xa => {
                Repeat { month_days: vec![rest.u32().map(|day| if day > 30 { -1 } else { day as i32 })?], ..monthly }
            }
            4 | 0xc => Repeat { month_days: vec![rest.u32().map(|_| -1)?], ..monthly },
            3 | 0xb => {
                let (weekdays, which) = (weekdays(rest.u32()?), rest.u32()?);
                Repeat { weekdays, positions: vec![if which > 4 { -1 } else { which as i32 }], ..monthly }
            }
            _ => return None,
        };
        let (ending, count, _first_weekday) = (rest.u32()?, rest.u32()?, rest.u32()?);
        let (mut dropped, _moved_to, first, last) =
            (days(&mut rest)?, days(&mut rest)?, time(&mut rest)?, time(&mut rest)?);
        if frequency == 0x200d {
            repeat = Repeat { unit: Unit::Year, interval: period / 12, months: vec![first.month().into()], ..repeat };
        }
        repeat.end = match ending {
            0x2021 => End::On(last.date()),
            0x2022 => End::After(count),
            _ => End::Never,
        };
        // A task's ends here.
        let mut changes = Vec::new();
        read_changes(&mut rest, &mut changes);
        let planned = foldhash::HashSet::from_iter(changes.iter().map(|change| change.planned.date()));
        dropped.retain(|day| !planned.contains(day));
        // The others up to 12 differ only in how they number the years.
        Some(Self { repeat, has_other_calendar: pattern >= 0xa || matches!(calendar, 6 | 8 | 14..), dropped, changes })
    }
}

/// Each change stands twice: first with its texts in a code page, and then with them in Unicode.
fn read_changes(rest: &mut Octets<'_>, changes: &mut Vec<Change>) -> Option<()> {
    let (_reader, writer, _start, _end) = (rest.u32()?, rest.u32()?, rest.u32()?, rest.u32()?);
    for _ in 0..rest.u16()? {
        let (start, end, planned, flags) = (time(rest)?, time(rest)?, time(rest)?, rest.u16()?);
        let change = changes.push_mut(Change { planned, start, end, subject: None, location: None });
        for flag in (0..9).map(|bit| 1 << bit).filter(|flag| flags & flag != 0) {
            let text = match flag {
                HAS_SUBJECT => &mut change.subject,
                HAS_LOCATION => &mut change.location,
                _ => {
                    rest.u32()?;
                    continue;
                }
            };
            let (_with_end, len) = (rest.u16()?, rest.u16()?);
            *text = Some(WINDOWS_1252.decode_without_bom_handling(rest.take(len.into())?).0.into());
        }
    }
    skip_block(rest)?;
    for change in changes {
        (0..if writer >= 0x3009 { 2 } else { 1 }).try_for_each(|_| skip_block(rest))?;
        if change.subject.is_some() || change.location.is_some() {
            rest.take(12)?;
            for text in change.subject.iter_mut().chain(&mut change.location) {
                let len = usize::from(rest.u16()?);
                *text = UTF_16LE.decode_without_bom_handling(rest.take(2 * len)?).0.into();
            }
            skip_block(rest)?;
        }
    }
    Some(())
}
