//! Which messages a batch converts.

use serde::{Deserialize, Serialize};

use super::entry::{Description, Place};
use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Result};
use crate::message::mime::Date;
use crate::reading::folding::fold;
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
        /// It has been [removed](super::Archive::remove) from the archive.
        Removed = "removed",
    }
}

/// The messages that a [`Batch`](super::Batch) is to convert: those that meet all that is set here.
///
/// ```
/// let selection = mhtml::batch::Selection::new().person("ada@example.org").since("2024")?.until("2024")?;
/// # Ok::<(), mhtml::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Bound {
    /// A year, month or day, as RFC 3339 begins it.
    Period(String),
    /// In seconds since 1970.
    Moment(i64),
}

impl Bound {
    fn parse(text: &str) -> Result<Self> {
        let numbers: Option<Vec<u16>> =
            text.trim().split(['-', '/']).map(|number| number.parse::<u16>().ok()).collect();
        let period = match numbers.as_deref() {
            Some([year @ 1000..=9999]) => Some(year.to_string()),
            Some([year @ 1000..=9999, month @ 1..=12]) => Some(format!("{year}-{month:02}")),
            Some([year @ 1000..=9999, month, day]) => Some(format!("{year}-{month:02}-{day:02}"))
                .filter(|day| format!("{day}T00:00:00Z").parse::<Date>().is_ok()),
            _ => None,
        };
        let moment =
            || text.parse::<Date>().ok().filter(|_| text.contains(':')).map(|date| Self::Moment(date.timestamp()));
        let unreadable = || {
            Error::invalid("date", format!("{text:?} is not like 2026, 2026-01, 2026-01-31 or 2026-01-31T12:00:00Z"))
        };
        period.map(Self::Period).or_else(moment).ok_or_else(unreadable)
    }

    /// How a date stands to this. One within a period is equal to it.
    fn compare(&self, date: &str) -> Option<std::cmp::Ordering> {
        match self {
            Self::Period(period) => Some(date.get(..period.len())?.cmp(period)),
            Self::Moment(moment) => Some(date.parse::<Date>().ok()?.timestamp().cmp(moment)),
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

    /// Only one of the copies of a mail: the first that is not deleted or junk, and any other that names more people.
    pub fn skip_duplicates(self, skips_duplicates: bool) -> Self {
        Self { skips_duplicates, ..self }
    }

    /// Not what is marked as deleted or lies in the trash.
    pub fn skip_deleted(self, skips_deleted: bool) -> Self {
        Self { skips_deleted, ..self }
    }

    /// Judges a message by what its mailbox knows.
    pub(super) fn judge_place(&self, place: &Place) -> Result<(), LeftOut> {
        let is_wanted = |name: &String| self.folders.iter().any(|wanted| between_slashes(name).contains(wanted));
        if self.skips_deleted && place.flags.iter().any(|flag| flag == Flag::Deleted.name()) {
            Err(LeftOut::Deleted)
        } else if !self.folders.is_empty() && !place.labels.iter().chain([&place.folder]).any(is_wanted) {
            Err(LeftOut::Folder)
        } else {
            Ok(())
        }
    }

    pub(super) fn asks_for_header(&self) -> bool {
        !self.people.is_empty() || self.since.is_some() || self.until.is_some()
    }

    pub(super) fn judge_header(&self, message: &Description) -> Result<(), LeftOut> {
        let Description { from, also_from, recipients, cc, bcc, .. } = message;
        let mut named =
            from.iter().chain([also_from, recipients, cc, bcc].into_iter().flatten()).map(|text| fold(text));
        if !self.people.is_empty() && !named.any(|text| self.people.iter().any(|person| names(&text, person))) {
            return Err(LeftOut::Person);
        }
        for (bound, beyond) in [(&self.since, std::cmp::Ordering::Less), (&self.until, std::cmp::Ordering::Greater)] {
            match bound.as_ref().map(|bound| bound.compare(message.date.as_deref()?)) {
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
