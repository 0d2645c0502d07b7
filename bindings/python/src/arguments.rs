//! Arguments that several functions take.

use std::collections::HashMap;
use std::path::PathBuf;

use mhtml::{Date, Limits};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

#[derive(FromPyObject)]
pub enum Input {
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
    #[pyo3(annotation = "a path")]
    Path(PathBuf),
}

/// One, or a list.
#[derive(FromPyObject)]
pub enum Several<T> {
    One(T),
    Many(Vec<T>),
}

pub fn all<T>(given: Option<Several<T>>) -> Vec<T> {
    match given {
        None => Vec::new(),
        Some(Several::One(item)) => vec![item],
        Some(Several::Many(items)) => items,
    }
}

/// Each with its name.
pub type Files = Vec<(String, PyBackedBytes)>;

pub type LimitsByName = HashMap<String, usize>;

pub fn limits(named: Option<LimitsByName>) -> mhtml::Result<Limits> {
    named.into_iter().flatten().try_fold(Limits::default(), |all, (name, value)| Ok(all.with(name.parse()?, value)))
}

/// A `datetime`, or text as in RFC 3339 or RFC 5322.
pub fn date(given: Option<Bound<'_, PyAny>>) -> PyResult<Option<Date>> {
    let Some(mut given) = given else { return Ok(None) };
    if given.hasattr("isoformat")? {
        let is_local = given.call_method0("utcoffset")?.is_none();
        given = if is_local { given.call_method0("astimezone")? } else { given }.call_method0("isoformat")?;
    }
    given.extract::<String>()?.parse().map(Some).map_err(|error| crate::errors::raise(error, None))
}

/// Calls a builder's method for each of `values`, which may be an option.
pub fn set<B, T>(builder: B, values: impl IntoIterator<Item = T>, method: fn(B, T) -> B) -> B {
    values.into_iter().fold(builder, method)
}
