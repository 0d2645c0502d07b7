//! The events in [iCalendar](https://www.rfc-editor.org/rfc/rfc5545), as rows for people to read.

use crate::message::mime::Date;

const MOST_EVENTS: usize = 10;

/// A content line, such as `ATTENDEE;CN=Ada:mailto:ada@example.org`.
struct Line<'t> {
    name: &'t str,
    parameters: Vec<&'t str>,
    value: &'t str,
}

impl<'t> Line<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let (mut pieces, mut start, mut is_quoted) = (Vec::new(), 0, false);
        for (at, mark) in line.match_indices(['"', ';', ':']) {
            is_quoted ^= mark == "\"";
            if mark != "\"" && !is_quoted {
                pieces.push(&line[start..at]);
                start = at + 1;
                if mark == ":" {
                    return Some(Self { name: pieces.remove(0), parameters: pieces, value: line[start..].trim() });
                }
            }
        }
        None
    }

    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    fn parameter(&self, name: &str) -> Option<&'t str> {
        let mut pairs = self.parameters.iter().filter_map(|parameter| parameter.split_once('='));
        pairs.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim_matches('"'))
    }

    fn text(&self) -> String {
        unescape(self.value).trim().into()
    }

    fn person(&self) -> String {
        let address = self.value.split_once(':').map_or(self.value, |(_, address)| address);
        let person = match self.parameter("CN").filter(|name| !name.is_empty() && *name != address) {
            Some(name) => format!("{name} <{address}>"),
            None => address.into(),
        };
        match self.parameter("PARTSTAT").map(str::to_ascii_lowercase).as_deref() {
            Some(answer @ ("accepted" | "declined" | "tentative" | "delegated")) => format!("{person} ({answer})"),
            _ => person,
        }
    }

    /// The day as `2020-03-10`, and the time as `09:00` if there is one.
    fn moment(&self) -> Option<(String, Option<String>)> {
        let digits = |start: usize, len: usize| {
            self.value.get(start..start + len).filter(|run| run.bytes().all(|byte| byte.is_ascii_digit()))
        };
        let time = digits(9, 2).zip(digits(11, 2)).map(|(hour, minute)| format!("{hour}:{minute}"));
        Some((format!("{}-{}-{}", digits(0, 4)?, digits(4, 2)?, digits(6, 2)?), time))
    }

    fn zone(&self) -> &'t str {
        if self.value.ends_with('Z') { "UTC" } else { self.parameter("TZID").unwrap_or("local time") }
    }
}

pub(crate) fn unfold(calendar: &str) -> String {
    calendar.replace("\r\n", "\n").replace("\n ", "").replace("\n\t", "")
}

pub(crate) fn unescape(text: &str) -> String {
    let unescaped = |piece: &str| piece.replace("\\n", "\n").replace("\\N", "\n").replace('\\', "");
    text.split("\\\\").map(unescaped).collect::<Vec<_>>().join("\\")
}

/// A label with its text for each fact of each event. `with_notes` adds their descriptions.
pub(crate) fn rows(calendar: &str, with_notes: bool) -> Vec<(&'static str, String)> {
    let unfolded = unfold(calendar);
    let (mut rows, mut open, mut event) = (Vec::new(), Vec::new(), Vec::new());
    let (mut heading, mut count) = ("Event", 0);
    let is_event = |name: &str| ["VEVENT", "VTODO"].iter().any(|kind| name.eq_ignore_ascii_case(kind));
    // A file that is cut short still has its last event.
    for line in unfolded.lines().chain(["END:"]).filter_map(Line::parse) {
        if line.is("BEGIN") {
            open.push(line.value);
        } else if line.is("END") && open.pop().is_some_and(is_event) {
            count += 1;
            if count <= MOST_EVENTS {
                rows.extend(describe(heading, &event, with_notes));
            }
            event.clear();
        } else if line.is("METHOD") {
            heading = heading_for(line.value);
        } else if open.last().is_some_and(|name| is_event(name)) {
            event.push(line);
        }
    }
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

fn describe(heading: &'static str, event: &[Line<'_>], with_notes: bool) -> [(&'static str, String); 8] {
    let line = |name: &str| event.iter().find(|line| line.is(name));
    let text = |name: &str| line(name).map(Line::text).unwrap_or_default();
    let people =
        |name: &str| event.iter().filter(|line| line.is(name)).map(Line::person).collect::<Vec<_>>().join(", ");
    let when =
        line("DTSTART").map(|start| period(start, line("DTEND"), line("DURATION")).unwrap_or_else(|| start.text()));
    [
        (heading, Some(text("SUMMARY")).filter(|title| !title.is_empty()).unwrap_or("(no title)".into())),
        ("When", when.unwrap_or_default()),
        ("Due", line("DUE").and_then(|due| period(due, None, None)).unwrap_or_default()),
        ("Repeats", text("RRULE").to_lowercase().replace("freq=", "").replace(';', ", ").replace('=', " ")),
        ("Where", text("LOCATION")),
        ("Organizer", people("ORGANIZER")),
        ("People", people("ATTENDEE")),
        ("Notes", if with_notes { text("DESCRIPTION") } else { String::new() }),
    ]
}

/// Times stay in the zone that the writer names, since a page cannot know the reader's.
fn period(start: &Line<'_>, end: Option<&Line<'_>>, duration: Option<&Line<'_>>) -> Option<String> {
    let (day, time) = start.moment()?;
    let Some(time) = time else {
        // The end is the first day that is no longer part of it.
        let day_before = |day: String| {
            Some(Date::from_timestamp(format!("{day}T00:00:00Z").parse::<Date>().ok()?.timestamp() - 1).day_text())
        };
        let last = end.and_then(Line::moment).and_then(|(after, _)| day_before(after)).filter(|last| *last > day);
        return Some(last.map_or(day.clone(), |last| format!("{day} to {last}")));
    };
    let zone = start.zone();
    Some(match (end.and_then(|end| Some((end.moment()?, end.zone()))), duration) {
        (Some(((last_day, Some(end)), end_zone)), _) if end_zone != zone => {
            format!("{day} {time} ({zone}) to {last_day} {end} ({end_zone})")
        }
        (Some(((last_day, Some(end)), _)), _) if last_day != day => {
            format!("{day} {time} to {last_day} {end} ({zone})")
        }
        (Some(((_, Some(end)), _)), _) => format!("{day} {time} to {end} ({zone})"),
        (_, Some(duration)) => format!("{day} {time} ({zone}), for {}", in_words(duration.value)),
        _ => format!("{day} {time} ({zone})"),
    })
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
