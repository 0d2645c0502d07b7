//! The lines of iCalendar.

/// A content line, such as `ATTENDEE;CN=Ada:mailto:ada@example.org`.
#[derive(Clone)]
pub(super) struct Line<'t> {
    name: &'t str,
    parameters: Vec<&'t str>,
    pub(super) value: &'t str,
}

impl<'t> Line<'t> {
    pub(super) fn parse(line: &'t str) -> Option<Self> {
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

    pub(super) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&'t str> {
        let mut pairs = self.parameters.iter().filter_map(|parameter| parameter.split_once('='));
        pairs.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim_matches('"'))
    }

    pub(super) fn text(&self) -> String {
        unescape(self.value).trim().into()
    }

    pub(super) fn person(&self) -> String {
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
}

pub(crate) fn unescape(text: &str) -> String {
    let unescaped = |piece: &str| piece.replace("\\n", "\n").replace("\\N", "\n").replace('\\', "");
    text.split("\\\\").map(unescaped).collect::<Vec<_>>().join("\\")
}

/// The first of `lines` that has this name.
pub(super) fn find<'l, 't>(lines: &'l [Line<'t>], name: &str) -> Option<&'l Line<'t>> {
    lines.iter().find(|line| line.is(name))
}

/// A day of a rule, such as `-1SU`: which one, and the day from 0 for Sunday.
pub(super) fn weekday(text: &str) -> Option<(i32, usize)> {
    let (which, name) = text.trim().split_at_checked(text.trim().len().checked_sub(2)?)?;
    let day = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"].iter().position(|known| known.eq_ignore_ascii_case(name))?;
    Some((which.parse().unwrap_or(0), day))
}
