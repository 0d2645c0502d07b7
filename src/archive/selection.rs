//! Which messages a batch converts.

use super::describe::{describe, describe_header};
use super::entry::Entry;
use super::index::fold;
use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Limits, Result, contain_panic};
use crate::message::mime::{Date, Message};
use crate::page::resolve::MatchLevel;
use crate::source::Flag;

named_enum! {
    /// Why a [`Selection`] leaves a message out.
    #[derive(PartialOrd, Ord)]
    pub enum LeftOut as "reason" {
        /// It is deleted.
        Deleted = "deleted",
        /// It is in none of the folders.
        Folder = "folder",
        /// None of the people sent or got it.
        Person = "person",
        /// It is too early or too late.
        Date = "date",
        /// Dates are asked for, and it has none.
        Undated = "undated",
        /// It is a copy of one that has been converted.
        Duplicate = "duplicate",
    }
}

/// The messages that a [`Batch`](super::Batch) is to convert: those that meet all that is set here.
///
/// ```
/// let selection = mhtml::batch::Selection::new().person("ada@example.org").since("2024")?.until("2024")?;
/// # Ok::<(), mhtml::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Selection {
    since: Option<Bound>,
    until: Option<Bound>,
    people: Vec<String>,
    /// Each with a slash before and after it.
    folders: Vec<String>,
    pub(super) skips_duplicates: bool,
    skips_deleted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Bound {
    /// A year, month or day, as RFC 3339 begins it.
    Period(String),
    Moment(Date),
}

impl Bound {
    fn parse(text: &str) -> Result<Self> {
        let numbers: Option<Vec<u16>> = text.trim().split(['-', '/']).map(|number| number.parse().ok()).collect();
        let period = match numbers.as_deref() {
            Some([year @ 1000..=9999]) => Some(year.to_string()),
            Some([year @ 1000..=9999, month @ 1..=12]) => Some(format!("{year}-{month:02}")),
            Some([year @ 1000..=9999, month, day]) => Some(format!("{year}-{month:02}-{day:02}"))
                .filter(|day| format!("{day}T00:00:00Z").parse::<Date>().is_ok()),
            _ => None,
        };
        let moment = || text.parse().ok().filter(|_| text.contains(':')).map(Self::Moment);
        let unreadable = || {
            Error::invalid("date", format!("{text:?} is not like 2026, 2026-01, 2026-01-31 or 2026-01-31T12:00:00Z"))
        };
        period.map(Self::Period).or_else(moment).ok_or_else(unreadable)
    }

    /// How a date stands to this. One within a period is equal to it.
    fn compare(&self, date: &str) -> Option<std::cmp::Ordering> {
        match self {
            Self::Period(period) => Some(date.get(..period.len())?.cmp(period)),
            Self::Moment(moment) => Some(date.parse::<Date>().ok()?.cmp(moment)),
        }
    }
}

impl Selection {
    /// Every message.
    pub fn new() -> Self {
        Self::default()
    }

    /// From the start of `date`: a year, month or day by the sender's clock, such as `2026-01`, or a moment in RFC 3339.
    ///
    /// # Errors
    /// [`Error::Invalid`].
    pub fn since(self, date: &str) -> Result<Self> {
        Ok(Self { since: Some(Bound::parse(date)?), ..self })
    }

    /// Up to the end of `date`, which is as for [`since`](Self::since).
    pub fn until(self, date: &str) -> Result<Self> {
        Ok(Self { until: Some(Bound::parse(date)?), ..self })
    }

    /// With `text` in a name or address of From, To, Cc or Bcc, whatever its case and accents. Of several, any will do.
    pub fn person(mut self, text: &str) -> Self {
        self.people.push(fold(text.trim()));
        self
    }

    /// In a folder of this name or path, at any depth, or below it; or with such a label. Of several, any will do.
    pub fn folder(mut self, name: &str) -> Self {
        self.folders.push(between_slashes(name));
        self
    }

    /// Only the first of the copies of a mail.
    pub fn skip_duplicates(self, skips_duplicates: bool) -> Self {
        Self { skips_duplicates, ..self }
    }

    /// Not what is marked as deleted or lies in the trash.
    pub fn skip_deleted(self, skips_deleted: bool) -> Self {
        Self { skips_deleted, ..self }
    }

    /// Judges a message by what its mailbox knows.
    pub(super) fn judge_place(&self, entry: &Entry) -> Result<(), LeftOut> {
        let is_wanted = |name: &String| self.folders.iter().any(|wanted| between_slashes(name).contains(wanted));
        if self.skips_deleted && entry.flags.iter().any(|flag| flag == Flag::Deleted.name()) {
            Err(LeftOut::Deleted)
        } else if !self.folders.is_empty() && !entry.labels.iter().chain([&entry.folder]).any(is_wanted) {
            Err(LeftOut::Folder)
        } else {
            Ok(())
        }
    }

    /// Judges it by its header, and notes its fingerprint if duplicates are skipped. One that cannot be read passes, so
    /// that it fails where it is seen.
    pub(super) fn judge_content(
        &self,
        entry: &mut Entry,
        bytes: &[u8],
        limits: Limits,
        level: MatchLevel,
    ) -> Result<(), LeftOut> {
        let judge = || {
            let message = Message::parse_with(bytes, limits)?;
            let authors = describe_header(entry, &message).from.iter().map(ToString::to_string).collect();
            let verdict = self.judge_header(entry, authors);
            if verdict.is_ok() && self.skips_duplicates {
                describe(entry, &message, message.resolve_at(level).ok().as_ref());
            }
            Ok(verdict)
        };
        contain_panic(judge).unwrap_or(Ok(()))
    }

    fn judge_header(&self, entry: &Entry, authors: Vec<String>) -> Result<(), LeftOut> {
        let mut named =
            authors.iter().chain(&entry.recipients).chain(&entry.cc).chain(&entry.bcc).map(|text| fold(text));
        if !self.people.is_empty() && !named.any(|text| self.people.iter().any(|person| names(&text, person))) {
            return Err(LeftOut::Person);
        }
        for (bound, beyond) in [(&self.since, std::cmp::Ordering::Less), (&self.until, std::cmp::Ordering::Greater)] {
            match bound.as_ref().map(|bound| bound.compare(entry.date.as_deref()?)) {
                Some(None) => return Err(LeftOut::Undated),
                Some(Some(side)) if side == beyond => return Err(LeftOut::Date),
                _ => {}
            }
        }
        Ok(())
    }
}

fn between_slashes(path: &str) -> String {
    format!("/{}/", fold(path.trim_matches('/')))
}

/// An address must not be part of a longer one, as ann@example.org is of joann@example.org.
fn names(text: &str, wanted: &str) -> bool {
    let Some((user, host)) = wanted.split_once('@') else { return text.contains(wanted) };
    let goes_on = |letter: char| letter.is_alphanumeric() || ".-_+".contains(letter);
    let is_whole_host = host.contains('.') && !host.ends_with('.');
    text.match_indices(wanted).any(|(start, _)| {
        (user.is_empty() || !text[..start].ends_with(goes_on))
            && (!is_whole_host || !text[start + wanted.len()..].starts_with(goes_on))
    })
}
