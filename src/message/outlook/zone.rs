//! The time zone of an appointment ([MS-OXOCAL, 2.2.1.39 and 2.2.1.41](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxocal)).

use encoding_rs::UTF_16LE;
use jiff::tz::TimeZone;

use super::octets::Octets;
use super::properties::Properties;
use crate::base::calendar::{Transition, zone_by_rules};

const OF_START: u16 = 0x825e;
const OF_END: u16 = 0x825f;
const OF_SERIES: u16 = 0x8260;
/// Before Outlook 2007 only a series had a zone.
const OLDER: u16 = 0x8233;
pub(super) const TAGS: [u16; 4] = [OF_START, OF_END, OF_SERIES, OLDER];

pub(crate) struct Zone {
    pub(crate) rules: TimeZone,
    /// Windows's, such as `Tokyo Standard Time`.
    pub(crate) name: Option<String>,
}

impl Zone {
    /// With the rules that held in `year`. A flight may end in another zone than it starts in.
    pub(crate) fn of(properties: &Properties, is_of_end: bool, year: i16) -> Option<Self> {
        let tags = is_of_end.then_some(OF_END).into_iter().chain([OF_START, OF_SERIES]);
        let defined = tags.filter_map(|tag| properties.binary(tag)).find_map(|octets| definition(Octets(octets), year));
        defined.or_else(|| Some(Self { rules: rules(&mut Octets(properties.binary(OLDER)?), 2)?, name: None }))
    }
}

fn definition(mut rest: Octets<'_>, year: i16) -> Option<Zone> {
    const RULE_LEN: usize = 66;
    rest.take(6)?;
    let len = usize::from(rest.u16()?);
    let name = UTF_16LE.decode_without_bom_handling(rest.take(2 * len)?).0.replace(char::is_control, "");
    let all = rest.0.get(2..)?.as_chunks::<RULE_LEN>().0;
    let held = all.iter().rfind(|rule| i16::from_le_bytes([rule[6], rule[7]]) <= year).or(all.first())?;
    Some(Zone { rules: rules(&mut Octets(&held[22..]), 0)?, name: Some(name).filter(|name| !name.is_empty()) })
}

/// `padding` stands before each of the two dates.
fn rules(rest: &mut Octets<'_>, padding: usize) -> Option<TimeZone> {
    let [bias, standard, summer] = [rest.u32()?, rest.u32()?, rest.u32()?].map(|minutes| minutes as i32);
    let mut transition = |own_bias: i32| {
        rest.take(padding + 2)?;
        let (month, weekday, week, hour, minute, _seconds) =
            (rest.u16()?, rest.u16()?, rest.u16()?, rest.u16()?, rest.u16()?, rest.u32()?);
        let (minute_of_day, offset) =
            (u32::from(hour) * 60 + u32::from(minute), bias.checked_add(own_bias)?.checked_neg()?);
        Some(Transition { month, week, weekday, minute_of_day, offset })
    };
    let (standard, summer) = (transition(standard)?, transition(summer)?);
    zone_by_rules(standard, Some(summer).filter(|summer| summer.month > 0 && standard.month > 0))
}
