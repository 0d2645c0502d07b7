//! Events in words, from iCalendar and from Outlook.

use mhtml::Message;

use crate::outlook::{appointment, wide};
use crate::sources::only_message;
use crate::support::*;

fn text_of(mime: &[u8]) -> String {
    let (message, mut text) = (Message::parse(mime).unwrap(), Vec::new());
    mhtml::Converter::new().header_block(false).write_text(&message.resolve().unwrap(), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn invitation(zones: &str, event: &str) -> String {
    let calendar = format!("BEGIN:VCALENDAR\n{zones}BEGIN:VEVENT\nSUMMARY:A\n{event}\nEND:VEVENT\nEND:VCALENDAR\n");
    text_of(format!("{MAIL}{}", part("text/calendar", "", &calendar)).as_bytes())
}

#[test]
fn a_rule_is_said_in_words() {
    for (rule, words) in [
        ("FREQ=DAILY", "every day\n"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH;WKST=SU;COUNT=5", "every 2 weeks on Monday and Thursday, 5 times"),
        ("freq=weekly;byday=MO,TU,WE,TH,FR;until=20261221", "every week on Monday to Friday, until 2026-12-21"),
        ("FREQ=MONTHLY;BYDAY=-1FR", "every month on the last Friday"),
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2", "every month on the second last weekday"),
        ("FREQ=MONTHLY;BYMONTHDAY=1,22", "every month on the first and 22nd day"),
        ("FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "every year on the fourth Thursday in November"),
    ] {
        assert_has(
            &invitation("", &format!("DTSTART:20260302T090000Z\nRRULE:{rule}")),
            &[&format!("Repeats: {words}")],
        );
    }
}

#[test]
fn the_days_of_a_series_are_those_of_its_own_zone() {
    let described = "BEGIN:VTIMEZONE\nTZID:West\nBEGIN:STANDARD\nDTSTART:16010101T020000\nTZOFFSETTO:-0800\n\
        RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11\nEND:STANDARD\nBEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETTO:-0700\n\
        RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3\nEND:DAYLIGHT\nEND:VTIMEZONE\n";
    for (zones, id) in [(described, "West"), ("", "America/Los_Angeles")] {
        let event = format!(
            "DTSTART;TZID={id}:20260302T170000\nRRULE:FREQ=WEEKLY;UNTIL=20261222T010000Z\n\
             EXDATE:20260324T000000Z,20260331T000000Z\nRECURRENCE-ID:20260707T000000Z"
        );
        let in_place = format!("In place of: 2026-07-06 17:00 ({id})");
        assert_has(&invitation(zones, &event), &["until 2026-12-21", "Not on: 2026-03-23, 2026-03-30", &in_place]);
    }
    assert_has(
        &invitation("X-WR-TIMEZONE:Asia/Tokyo\n", "DTSTART:20260302T230000Z"),
        &["2026-03-03 08:00 (Asia/Tokyo)"],
    );
}

fn filetime(utc: &str) -> [u8; 8] {
    ((utc.parse::<mhtml::Date>().unwrap().timestamp() + 11_644_473_600) * 10_000_000).to_le_bytes()
}

fn minutes(local: &str) -> u32 {
    (i64::from_le_bytes(filetime(&format!("{local}:00Z"))) / 600_000_000) as u32
}

fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// Central Europe, as PidLidTimeZoneStruct.
fn zone() -> Vec<u8> {
    let change = |month: u16, hour: u16| [0, 0, month, 0, 5, hour, 0, 0, 0].map(u16::to_le_bytes).concat();
    [numbers(&[-60_i32 as u32, 0, -60_i32 as u32]), change(10, 3), change(3, 2)].concat()
}

#[test]
fn an_appointment_is_in_its_own_zone_and_on_its_own_day() {
    let text = |named: &[(u32, &[u8])]| text_of(&only_message(appointment(named)));
    let summer = filetime("2024-07-01T22:30:00Z");
    assert_has(&text(&[(0x820d_0040, &summer)]), &["Start: 2024-07-01 22:30 UTC"]);
    assert_has(&text(&[(0x820d_0040, &summer), (0x8233_0102, &zone())]), &["Start: 2024-07-02 00:30 UTC+02:00"]);
    for (start, end) in [
        ("2024-03-09T23:00", "2024-03-11T23:00"),
        ("2024-03-09T11:00", "2024-03-11T11:00"),
        ("2024-03-10T08:00", "2024-03-12T07:00"),
    ] {
        let [start, end] = [start, end].map(|time| filetime(&format!("{time}:00Z")));
        assert_has(
            &text(&[(0x820d_0040, &start), (0x820e_0040, &end), (0x8215_0003, &[1])]),
            &["Start: 2024-03-10 (all day)\nEnd: 2024-03-11\n"],
        );
    }
}

#[test]
fn a_series_from_outlook_says_how_it_repeats_and_what_was_moved_or_dropped() {
    let [first, last, dropped, old, new] =
        ["2023-01-06T00:00", "2023-12-29T00:00", "2023-01-20T00:00", "2023-01-13T00:00", "2023-01-09T00:00"]
            .map(minutes);
    let room = [&[6, 0][..], &wide("Raum Ö")].concat();
    let pattern = [
        &[4, 0x30, 4, 0x30, 0x0b, 0x20, 1, 0, 0, 0][..],
        &numbers(&[0, 1, 0, 1 << 5, 0x2021, 52, 0, 2, old, dropped, 1, new, first, last, 0x3006, 0x3008, 720, 780]),
        &[1, 0],
        &numbers(&[new + 840, new + 900, old + 720]),
        b"\x10\0\x07\0\x06\0Raum ?",
        &numbers(&[0, 0, new + 840, new + 900, old + 720]),
        &room,
        &numbers(&[0]),
    ]
    .concat();
    assert_has(
        &text_of(&only_message(appointment(&[(0x8216_0102, &pattern)]))),
        &[
            "Repeats: every week on Friday, until 2023-12-29",
            "Not on: 2023-01-20\n",
            "Moved: from 2023-01-13 12:00 to 2023-01-09 14:00 until 15:00, in Raum Ö",
        ],
    );
    for len in 0..pattern.len() {
        assert_has(&text_of(&only_message(appointment(&[(0x8216_0102, &pattern[..len])]))), &["Appointment"]);
    }
}
