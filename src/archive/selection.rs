//! Which messages a batch converts.

use serde::{Deserialize, Serialize};

use super::list::{List, Rows};
use super::query::{Bound, Query};
use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Result};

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
        /// It does not fit the query.
        Query = "query",
        /// It is not on the one list, or it is on the other.
        List = "list",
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
    pub(super) since: Option<Bound>,
    pub(super) until: Option<Bound>,
    pub(super) people: Vec<String>,
    pub(super) folders: Vec<String>,
    pub(super) queries: Vec<Query>,
    pub(super) only: Option<Listed>,
    pub(super) except: Option<Listed>,
    pub(super) skips_duplicates: bool,
    pub(super) skips_deleted: bool,
}

/// A [`List`] as a selection keeps it.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub(super) struct Listed {
    pub(super) rows: Rows,
    /// Each row for people. An archive does not store these.
    #[serde(skip)]
    pub(super) names: Vec<String>,
    /// The first row that cannot do what the list is for.
    #[serde(skip)]
    unfit_row: Option<String>,
}

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl Listed {
    fn new(list: List) -> Self {
        Self { rows: list.in_inputs, names: list.rows, unfit_row: list.only_in_archive }
    }
}

fn bound(text: &str) -> Result<Bound> {
    Bound::parse(text).ok_or_else(|| Error::invalid("date", format!("{text:?} is not like {}", Bound::EXAMPLES)))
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
        Ok(Self { since: Some(bound(date)?), ..self })
    }

    /// Up to the end of `date`, which is as for [`since`](Self::since).
    pub fn until(self, date: &str) -> Result<Self> {
        Ok(Self { until: Some(bound(date)?), ..self })
    }

    /// From or to someone who has the words of `text` in any order, as the query `person:` finds them. Of several, any will do.
    pub fn person(mut self, text: &str) -> Self {
        self.people.push(text.trim().into());
        self
    }

    /// In a folder of this name or path, at any depth, or below it; or with such a label. Of several, any will do.
    pub fn folder(mut self, name: &str) -> Self {
        self.folders.push(name.into());
        self
    }

    /// What fits `query`. Each copy of a mail is judged by itself. Of several queries, all must hold.
    pub fn query(mut self, query: Query) -> Self {
        self.queries.push(query);
        self
    }

    /// Only the mails of `list`, with all their copies.
    pub fn only(self, list: List) -> Self {
        Self { only: Some(Listed::new(list)), ..self }
    }

    /// Not the mails of `list`, nor any of their copies. A run is refused if a row names only a file, which does not tell its copies.
    pub fn except(self, mut list: List) -> Self {
        let unfit_row = list.only_one_copy.take().or(list.only_in_archive.take());
        Self { except: Some(Listed { unfit_row, ..Listed::new(list) }), ..self }
    }

    /// Whether it names people or words. An archive does not store those, since it is handed to others.
    pub(super) fn is_private(&self) -> bool {
        !self.people.is_empty() || !self.queries.is_empty()
    }

    pub(super) fn without_private(&self) -> Self {
        Self { people: Vec::new(), queries: Vec::new(), ..self.clone() }
    }

    pub(super) fn check(&self) -> Result<()> {
        let unfit = self.only.iter().chain(&self.except).find_map(|list| list.unfit_row.as_ref());
        unfit.map_or(Ok(()), |row| {
            let reason =
                format!("the row of {row:?} does not tell the mail and its copies; keep the column mail or message_id");
            Err(Error::invalid("list", reason))
        })
    }

    /// Only one of the copies of a mail: the first that is not deleted or junk, and any other that names more people.
    pub fn skip_duplicates(self, skips_duplicates: bool) -> Self {
        Self { skips_duplicates, ..self }
    }

    /// Not what is marked as deleted or lies in the trash.
    pub fn skip_deleted(self, skips_deleted: bool) -> Self {
        Self { skips_deleted, ..self }
    }
}
