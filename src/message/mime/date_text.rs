//! A date as mailers write it: [RFC 5322](https://www.rfc-editor.org/rfc/rfc5322#section-3.3) with its obsolete forms,
//! and the orders of asctime, of ISO 8601 and of several countries. Each word is known by its looks, not by its place.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A moment as it was written. Nothing says that it exists.
#[derive(Default)]
pub(super) struct Written {
    pub(super) year: u16,
    pub(super) month: u8,
    pub(super) day: u8,
    pub(super) time: Time,
    /// East of Greenwich. No zone, or an unknown one, counts as 0.
    pub(super) zone_minutes: i16,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Time {
    pub(super) hour: u8,
    pub(super) minute: u8,
    pub(super) second: u8,
}

#[derive(Default)]
struct Found<'t> {
    month_by_name: Option<u8>,
    numbers: Vec<&'t str>,
    /// The numbers have dots between them, as where the day comes first.
    is_dotted: bool,
    time: Option<Time>,
    is_afternoon: Option<bool>,
    zone_by_number: Option<i16>,
    zone_by_name: Option<i16>,
}

pub(super) fn read(text: &str) -> Option<Written> {
    let mut found = Found::default();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let len = match first {
            '(' => crate::base::uri::label::comment_len(rest.as_bytes()).unwrap_or(1),
            '+' | '-' if found.time.is_some() => 1 + found.zone(rest),
            '0'..='9' => found.digits(rest)?,
            _ if first.is_alphabetic() => found.word(rest),
            _ => first.len_utf8(),
        };
        rest = &rest[len..];
    }
    found.into_written()
}

fn front(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|character| !belongs(character)).unwrap_or(text.len())]
}

/// Each method reads the front of a text, and returns how much it took.
impl<'t> Found<'t> {
    fn word(&mut self, text: &str) -> usize {
        let len = front(text, char::is_alphabetic).len();
        let word = text[..len].to_lowercase();
        match (&*word, MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(&word))) {
            ("am" | "pm", _) => self.is_afternoon = Some(word == "pm"),
            // The last counts, since `mar` is also a Tuesday.
            (_, Some(month)) => self.month_by_name = Some(month as u8 + 1),
            _ => self.zone_by_name = self.zone_by_name.or(zone_named(&word)),
        }
        len
    }

    fn digits(&mut self, text: &'t str) -> Option<usize> {
        let run = front(text, |character| character.is_ascii_digit() || matches!(character, ':' | '.'));
        let has_whole_day = self.numbers.len() + usize::from(self.month_by_name.is_some()) >= 3;
        if self.time.is_none() && (run.contains(':') || (has_whole_day && run.contains('.'))) {
            let mut steps = run.split([':', '.']).filter(|step| !step.is_empty()).map(str::parse);
            let (hour, minute) = (steps.next()?.ok()?, steps.next()?.ok()?);
            self.time = Some(Time { hour, minute, second: steps.next().unwrap_or(Ok(0)).ok()? });
            return Some(run.len());
        }
        let number = front(text, |character| character.is_ascii_digit());
        self.is_dotted |= run.contains('.');
        self.numbers.push(number);
        Some(number.len())
    }

    /// `+0100`, `+01:00` or `+1`.
    fn zone(&mut self, text: &str) -> usize {
        let run = front(&text[1..], |character| character.is_ascii_digit() || character == ':');
        let split = || if run.len() > 2 { run.split_at(run.len() - 2) } else { (run, "0") };
        let (hours, minutes) = run.split_once(':').unwrap_or_else(split);
        if let (Ok(hours @ ..24), Ok(minutes @ ..60)) = (hours.parse::<i16>(), minutes.parse::<i16>()) {
            self.zone_by_number.get_or_insert((hours * 60 + minutes) * if text.starts_with('-') { -1 } else { 1 });
        }
        run.len()
    }

    fn into_written(self) -> Option<Written> {
        let is_year = |number: &str| number.len() > 2;
        let small = |number: &str| number.parse::<u8>().ok();
        let (year, month, day) = match (self.month_by_name, &self.numbers[..]) {
            (Some(month), &[year, day, ..]) if is_year(year) && !is_year(day) => (year, month, day),
            (Some(month), &[day, year, ..]) => (year, month, day),
            (None, &[year, month, day, ..]) if is_year(year) => (year, small(month)?, day),
            (None, &[day, month, year, ..]) if self.is_dotted || small(day)? > 12 => (year, small(month)?, day),
            (None, &[month, day, year, ..]) => (year, small(month)?, day),
            _ => return None,
        };
        let year = match year.parse().ok()? {
            year @ ..50 => year + 2000,
            year @ ..1000 => year + 1900,
            year => year,
        };
        let mut time = self.time.unwrap_or_default();
        if let Some(is_afternoon) = self.is_afternoon.filter(|_| time.hour <= 12) {
            time.hour = time.hour % 12 + if is_afternoon { 12 } else { 0 };
        }
        let zone_minutes = self.zone_by_number.or(self.zone_by_name).unwrap_or(0);
        Some(Written { year, month, day: day.parse().ok()?, time, zone_minutes })
    }
}

/// The zones of the RFC, and the common ones whose names mean only one.
fn zone_named(name: &str) -> Option<i16> {
    let hours = match name {
        "hst" => -10,
        "akst" => -9,
        "pst" | "akdt" => -8,
        "mst" | "pdt" => -7,
        "cst" | "mdt" => -6,
        "est" | "cdt" => -5,
        "edt" => -4,
        "brt" | "adt" => -3,
        "brst" => -2,
        "cet" | "met" | "mez" | "bst" | "west" | "wedt" | "wetdst" | "wesz" | "wat" => 1,
        "cest" | "cedt" | "cetdst" | "mest" | "metdst" | "mesz" | "eet" | "oez" | "sast" | "cat" => 2,
        "eest" | "eedt" | "eetdst" | "oesz" | "msk" | "idt" | "eat" => 3,
        "nst" => return Some(-210),
        "ndt" => return Some(-150),
        "acst" => return Some(570),
        "acdt" => return Some(630),
        "pkt" => 5,
        "ict" | "wib" => 7,
        "msd" => 4,
        "hkt" | "sgt" | "awst" => 8,
        "jst" | "kst" => 9,
        "aest" => 10,
        "aedt" => 11,
        "nzst" => 12,
        "nzdt" => 13,
        _ => return None,
    };
    Some(hours * 60)
}
