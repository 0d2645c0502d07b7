//! The one query language. docs/search.md describes it, and the index's script has a twin of what reads a query.
//!
//! A query is a tree over leaves, and a leaf is a few terms at set distances. Whoever has the terms of some messages, in an
//! index or in hand, can so tell which of them fit.

mod bound;
pub(super) mod fact;
mod leaf;
mod matcher;
mod syntax;
pub(super) mod terms;
mod tokens;
mod values;

use std::fmt;
use std::str::FromStr;

pub(super) use bound::Bound;
pub(super) use leaf::{Field, Leaf, Node, Occurrence, Step};
pub(super) use matcher::Matcher;
use serde::{Deserialize, Serialize};

use crate::base::diag::{Error, Result};

/// A search, as Gmail and notmuch spell it: `from:ann ("free software" OR gnu) -has:attachment`. It displays as it was written.
///
/// ```
/// let query: mhtml::batch::Query = "subject:ferry after:2025".parse()?;
/// assert!("form:ann".parse::<mhtml::batch::Query>().is_err());
/// # Ok::<(), mhtml::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Query {
    text: String,
    pub(super) root: Node,
}

impl FromStr for Query {
    type Err = Error;

    /// Fails with [`Error::Invalid`], which names what is not understood.
    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { text: text.into(), root: syntax::parse(text).map_err(|reason| Error::invalid("query", reason))? })
    }
}

impl TryFrom<String> for Query {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Query> for String {
    fn from(query: Query) -> Self {
        query.text
    }
}

impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// What `person:` means for a value that need not be spelled as in a query.
pub(super) fn person(text: &str) -> Node {
    values::words(text, Field::PEOPLE, values::Ending::AsTyped).unwrap_or(Node::Any(Vec::new()))
}

/// The same for `in:`.
pub(super) fn place(name: &str) -> Node {
    values::place(name, &[fact::FOLDER, fact::LABEL])
}
