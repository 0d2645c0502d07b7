//! The events in [iCalendar](https://www.rfc-editor.org/rfc/rfc5545), as rows for people to read.

mod line;
mod rule;
mod times;

pub(crate) use line::unescape;
use line::{Line, find};
use times::{Moment, Zones};

const MOST_EVENTS: usize = 10;
const MOST_DAYS: usize = 1000;

pub(crate) fn unfold(calendar: &str) -> String {
    calendar.replace("\r\n", "\n").replace("\n ", "").replace("\n\t", "")
}

/// A label with its text for each fact of each event. `with_notes` adds their descriptions.
pub(crate) fn rows(calendar: &str, with_notes: bool) -> Vec<(&'static str, String)> {
    let unfolded = unfold(calendar);
    let (mut open, mut events, mut zones) = (Vec::<(&str, Vec<Line<'_>>)>::new(), Vec::new(), Zones::default());
    let (mut heading, mut count) = ("Event", 0);
    let is_event = |name: &str| ["VEVENT", "VTODO"].iter().any(|kind| name.eq_ignore_ascii_case(kind));
    // A file that is cut short still has its last event.
    for line in unfolded.lines().chain(["END:"]).filter_map(Line::parse) {
        if line.is("BEGIN") {
            open.push((line.value, Vec::new()));
        } else if line.is("END") {
            let Some((name, lines)) = open.pop() else { continue };
            if is_event(name) {
                count += 1;
                events.extend((count <= MOST_EVENTS).then_some(lines));
            } else if let Some((_, around)) = open.last() {
                zones.add_observance(around, name, &lines);
            }
        } else if line.is("METHOD") {
            heading = heading_for(line.value);
        } else if line.is("X-WR-TIMEZONE") {
            zones.usual = Some(line.value);
        } else if let Some((_, lines)) = open.last_mut() {
            lines.push(line);
        }
    }
    let mut rows = Vec::from_iter(events.iter().flat_map(|event| describe(heading, event, &zones, with_notes)));
    rows.extend(
        (count > MOST_EVENTS).then(|| ("More", format!("{} further events are in the file", count - MOST_EVENTS))),
    );
    rows.retain(|(_, text)| !text.is_empty());
    rows
}

fn heading_for(method: &str) -> &'static str {
    match &*method.to_ascii_uppercase() {
        "REQUEST" => "Invitation",
        "REPLY" => "Answer",
        "CANCEL" => "Cancelled",
        "COUNTER" => "Proposal",
        _ => "Event",
    }
}

fn describe<'t>(
    heading: &'static str,
    event: &[Line<'t>],
    zones: &Zones<'t>,
    with_notes: bool,
) -> [(&'static str, String); 11] {
    let text = |name: &str| find(event, name).map(Line::text).unwrap_or_default();
    let all = |name: &'static str| event.iter().filter(move |line| line.is(name));
    let people = |name: &'static str| all(name).map(Line::person).collect::<Vec<_>>().join(", ");
    let moment = |name: &str| find(event, name).and_then(|line| Moment::of(line, line.value));
    let (start, duration) = (moment("DTSTART").map(|start| zones.in_usual(start)), find(event, "DURATION"));
    let in_own_zone = |other: Moment<'t>| start.map_or(other, |start| zones.convert(other, start.zone));
    let days = |name: &'static str| {
        let moments = all(name).flat_map(|line| line.value.split(',').filter_map(move |value| Moment::of(line, value)));
        Vec::from_iter(moments.take(MOST_DAYS).map(|moment| in_own_zone(moment).clock.date().to_string())).join(", ")
    };
    let end = moment("DTEND").map(|end| zones.in_usual(end));
    let repeats =
        all("RRULE").take(4).map(|line| rule::read(line, |until| in_own_zone(until).clock.date()).to_string());
    let is_cancelled = text("STATUS").eq_ignore_ascii_case("CANCELLED");
    [
        (
            if is_cancelled { "Cancelled" } else { heading },
            Some(text("SUMMARY")).filter(|title| !title.is_empty()).unwrap_or("(no title)".into()),
        ),
        ("When", start.map_or_else(|| text("DTSTART"), |start| period(start, end, duration))),
        ("In place of", moment("RECURRENCE-ID").map(|old| period(in_own_zone(old), None, None)).unwrap_or_default()),
        ("Due", moment("DUE").map(|due| period(due, None, None)).unwrap_or_default()),
        ("Repeats", Vec::from_iter(repeats).join("; ")),
        ("Also on", days("RDATE")),
        ("Not on", days("EXDATE")),
        ("Where", text("LOCATION")),
        ("Organizer", people("ORGANIZER")),
        ("People", people("ATTENDEE")),
        ("Notes", if with_notes { text("DESCRIPTION") } else { String::new() }),
    ]
}

/// Times stay in the zone that the writer names, since a page cannot know the reader's.
fn period(start: Moment<'_>, end: Option<Moment<'_>>, duration: Option<&Line<'_>>) -> String {
    let (day, time, zone) = (start.clock.date(), start.clock.strftime("%R"), start.zone);
    if !start.has_time {
        // The end is the first day that is no longer part of it.
        let by_duration = || day.checked_add(duration?.value.parse::<jiff::Span>().ok()?).ok();
        let last = end.map(|after| after.clock.date()).or_else(by_duration).and_then(|after| after.yesterday().ok());
        return last.filter(|last| *last > day).map_or(day.to_string(), |last| format!("{day} to {last}"));
    }
    match (end.filter(|end| end.has_time), duration) {
        (Some(end), _) if end.zone != zone => {
            format!("{day} {time} ({zone}) to {} ({})", end.clock.strftime("%F %R"), end.zone)
        }
        (Some(end), _) if end.clock.date() != day => {
            format!("{day} {time} to {} ({zone})", end.clock.strftime("%F %R"))
        }
        (Some(end), _) => format!("{day} {time} to {} ({zone})", end.clock.strftime("%R")),
        (_, Some(duration)) => format!("{day} {time} ({zone}), for {}", in_words(duration.value)),
        _ => format!("{day} {time} ({zone})"),
    }
}

/// A duration such as `PT1H30M`.
fn in_words(duration: &str) -> String {
    let units = [("P", ""), ("T", ""), ("W", " weeks "), ("D", " days "), ("H", " h "), ("M", " min "), ("S", " s ")];
    units.iter().fold(duration.to_owned(), |text, (letter, word)| text.replace(letter, word)).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(lines: &str) -> Vec<String> {
        let calendar =
            format!("BEGIN:VCALENDAR\r\nMETHOD:REQUEST\r\nBEGIN:VEVENT\r\n{lines}\r\nEND:VEVENT\r\nEND:VCALENDAR");
        rows(&calendar, true).into_iter().map(|(label, text)| format!("{label}: {text}")).collect()
    }

    #[test]
    fn an_event_has_its_title_place_and_people_but_not_its_alarm() {
        let lines = "SUMMARY:Bud\r\n get\\, 2\r\nLOCATION:Room 4\r\nORGANIZER;CN=\"A: B\":mailto:a@b\r\n\
            ATTENDEE;PARTSTAT=DECLINED:MAILTO:c@d\r\nBEGIN:VALARM\r\nDESCRIPTION:Reminder\r\nEND:VALARM";
        assert_eq!(
            read(lines),
            ["Invitation: Budget, 2", "Where: Room 4", "Organizer: A: B <a@b>", "People: c@d (declined)"]
        );
    }

    #[test]
    fn times_keep_their_zones() {
        for (lines, expected) in [
            ("DTSTART:20200310T090000Z\nDTEND:20200310T100000Z", "2020-03-10 09:00 to 10:00 (UTC)"),
            (
                "DTSTART;TZID=Europe/Oslo:20200310T090000\nDURATION:PT1H30M",
                "2020-03-10 09:00 (Europe/Oslo), for 1 h 30 min",
            ),
            ("DTSTART;VALUE=DATE:20200228\nDTEND;VALUE=DATE:20200301", "2020-02-28 to 2020-02-29"),
            ("DTSTART;VALUE=DATE:20200228\nDTEND;VALUE=DATE:20200229", "2020-02-28"),
            ("DTSTART:soon", "soon"),
        ] {
            assert_eq!(read(lines)[1], format!("When: {expected}"));
        }
    }
}
