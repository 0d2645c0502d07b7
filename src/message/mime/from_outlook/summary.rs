//! The main fields of an item that is no mail, as text.

use super::appointment::{self, Rows};
use super::people;
use crate::message::mime::Date;
use crate::message::outlook::{Item, OCCURRENCE, Properties, entry_id, tag};

/// Each label with the tag of its property, or the number if that is a named one.
type Fields = &'static [(&'static str, u16)];

const APPOINTMENT: Fields = &[("Location", tag::LOCATION), ("Attendees", 0x8238)];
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
const TASK_SERIES: u16 = 0x8116;
const TASK_STATUS: u16 = 0x8101;
const BIRTHDAY: u16 = 0x3a42;
const LIST_NAME: u16 = 0x8053;
const LIST_MEMBERS: u16 = 0x8054;

/// Each class with its heading and its fields. The first that fits counts.
const KINDS: [(&str, &str, Fields); 11] = [
    ("IPM.Appointment", "Appointment", APPOINTMENT),
    (OCCURRENCE, "Changed occurrence", APPOINTMENT),
    ("IPM.Schedule.Meeting.Canceled", "Meeting (cancelled)", APPOINTMENT),
    ("IPM.Schedule.Meeting.Resp.Pos", "Meeting (accepted)", APPOINTMENT),
    ("IPM.Schedule.Meeting.Resp.Neg", "Meeting (declined)", APPOINTMENT),
    ("IPM.Schedule.Meeting.Resp.Tent", "Meeting (tentatively accepted)", APPOINTMENT),
    ("IPM.Schedule.Meeting", "Meeting", APPOINTMENT),
    ("IPM.Task", "Task", TASK),
    ("IPM.Contact", "Contact", CONTACT),
    ("IPM.DistList", "Contact group", &[("Name", LIST_NAME)]),
    ("IPM.StickyNote", "Note", &[]),
];

pub(super) fn of(item: &Item) -> Option<String> {
    let properties = &item.properties;
    let (heading, rows) = match KINDS.into_iter().find(|kind| item.is_a(kind.0)) {
        Some((_, heading, fields)) => {
            let times = if fields == APPOINTMENT { appointment::times(properties) } else { Vec::new() };
            let values = fields.iter().filter_map(|&(label, tag)| Some((label, value(properties, tag)?)));
            let members = properties.binaries(LIST_MEMBERS).iter().filter_map(|entry| entry_id::read(entry));
            let members = members.map(|(name, address)| ("Member", format!("{name} <{address}>")));
            let series = appointment::repeats(properties, TASK_SERIES, true);
            (heading, times.into_iter().chain(values).chain(series).chain(members).collect())
        }
        None => report(item)?,
    };
    let rows =
        rows.iter().map(|(label, text)| format!("{label}: {}\n", Vec::from_iter(text.trim().lines()).join(", ")));
    Some([format!("{heading}\n")].into_iter().chain(rows).collect())
}

/// Outlook makes the text of a report from its properties when it shows it.
fn report(item: &Item) -> Option<(&'static str, Rows)> {
    let (properties, class) =
        (&item.properties, item.properties.text(tag::MESSAGE_CLASS).filter(|_| item.is_a("REPORT."))?);
    let heading = match &*class.rsplit('.').next()?.to_ascii_uppercase() {
        "NDR" => "Not delivered",
        "DR" => "Delivered",
        "DELAYED" => "Delayed",
        "IPNRN" => "Read",
        "IPNNRN" => "Not read",
        _ => "Report",
    };
    let text = |of: &Properties, label: &'static str, tag: u16| Some((label, of.text(tag)?.to_owned()));
    let sent = properties
        .time(tag::ORIGINAL_SUBMIT_TIME)
        .map(|time| format!("{} UTC", Date::from_timestamp(time).minute_text()));
    let own = [
        text(properties, "Report", tag::REPORT_TEXT),
        text(properties, "Subject", tag::ORIGINAL_SUBJECT),
        sent.map(|sent| ("Sent", sent)),
    ];
    let of_each = item.recipients.iter().filter(|_| people::are_recipients_reported(item)).flat_map(|recipient| {
        let name = people::person(recipient, &tag::RECIPIENT).map(|one| ("Recipient", one.to_string()));
        [name, text(recipient, "Reason", tag::REPORT_TEXT), text(recipient, "Details", tag::SUPPLEMENTARY_INFO)]
    });
    Some((heading, own.into_iter().chain(of_each).flatten().collect()))
}

fn value(properties: &Properties, tag: u16) -> Option<String> {
    const HALF_A_DAY: i64 = 12 * 60 * 60;
    if tag == TASK_STATUS {
        let names = ["not started", "in progress", "complete", "waiting", "deferred"];
        return names.get(usize::try_from(properties.number(tag)?).ok()?).map(ToString::to_string);
    }
    // A day is stored as its midnight, in some cases that of the writer's zone.
    let day = properties.time(tag).map(|time| Date::from_timestamp(time + HALF_A_DAY - 1).day_text());
    day.or_else(|| properties.text(tag).map(String::from))
}
