//! The main fields of an item that is no mail, as text.

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use crate::message::mime::Date;
use crate::message::outlook::{Item, Properties, tag};

/// Each label with the tag of its property, or the number if that is a named one.
type Fields = &'static [(&'static str, u16)];

const APPOINTMENT: Fields =
    &[("Start", 0x820d), ("End", 0x820e), ("Repeats", 0x8232), ("Location", 0x8208), ("Attendees", 0x8238)];
const TASK: Fields =
    &[("Start", 0x8104), ("Due", 0x8105), ("Status", TASK_STATUS), ("Completed", 0x810f), ("Owner", 0x811f)];
const CONTACT: Fields = &[
    ("Name", tag::DISPLAY_NAME),
    ("Nickname", 0x3a4f),
    ("Job title", 0x3a17),
    ("Department", 0x3a18),
    ("Company", 0x3a16),
    ("Email", 0x8083),
    ("Email", 0x8093),
    ("Email", 0x80a3),
    ("Work phone", 0x3a08),
    ("Home phone", 0x3a09),
    ("Mobile phone", 0x3a1c),
    ("Other phone", 0x3a1f),
    ("Fax", 0x3a24),
    ("Work address", 0x801b),
    ("Home address", 0x801a),
    ("Other address", 0x801c),
    ("Web page", 0x3a51),
    ("Birthday", BIRTHDAY),
];
const TASK_STATUS: u16 = 0x8101;
const BIRTHDAY: u16 = 0x3a42;
const LIST_NAME: u16 = 0x8053;
const LIST_MEMBERS: u16 = 0x8054;

pub(super) fn of(item: &Item) -> Option<String> {
    let kinds: [(&str, &str, Fields); 6] = [
        ("IPM.Appointment", "Appointment", APPOINTMENT),
        ("IPM.Schedule.Meeting", "Meeting", APPOINTMENT),
        ("IPM.Task", "Task", TASK),
        ("IPM.Contact", "Contact", CONTACT),
        ("IPM.DistList", "Contact group", &[("Name", LIST_NAME)]),
        ("IPM.StickyNote", "Note", &[]),
    ];
    let (_, heading, fields) = kinds.into_iter().find(|kind| item.is_a(kind.0))?;
    let rows = fields.iter().filter_map(|&(label, tag)| {
        Some(format!("{label}: {}\n", value(&item.properties, tag, fields != APPOINTMENT)?))
    });
    let members =
        item.properties.binaries(LIST_MEMBERS).iter().filter_map(|entry| Some(format!("Member: {}\n", member(entry)?)));
    Some([format!("{heading}\n")].into_iter().chain(rows).chain(members).collect())
}

fn value(properties: &Properties, tag: u16, has_only_days: bool) -> Option<String> {
    const HALF_A_DAY: i64 = 12 * 60 * 60;
    if tag == TASK_STATUS {
        let names = ["not started", "in progress", "complete", "waiting", "deferred"];
        return names.get(usize::try_from(properties.number(tag)?).ok()?).map(ToString::to_string);
    }
    let Some(time) = properties.time(tag) else {
        return properties.text(tag).map(|text| text.trim().lines().collect::<Vec<_>>().join(", "));
    };
    // A day is stored as its midnight, in some cases that of the writer's zone.
    Some(match has_only_days {
        true => Date::from_timestamp(time + HALF_A_DAY - 1).day_text(),
        false => format!("{} UTC", Date::from_timestamp(time).minute_text()),
    })
}

/// A one-off entry id (MS-OXCDATA, 2.2.5.1) ends in a name, a kind of address and an address.
fn member(entry: &[u8]) -> Option<String> {
    let is_unicode = entry.get(23)? & 0x80 != 0;
    let text = if is_unicode { UTF_16LE } else { WINDOWS_1252 }.decode_without_bom_handling(&entry[24..]).0;
    let mut strings = text.split('\0');
    Some(format!("{} <{}>", strings.next()?, strings.nth(1)?))
}
