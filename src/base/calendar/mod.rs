//! What iCalendar and Outlook's appointments have in common: how an event repeats, and the rules of its time zone.

mod repeat;
mod zone;

pub(crate) use repeat::{End, Repeat, Unit};
pub(crate) use zone::{Transition, zone_by_rules};
