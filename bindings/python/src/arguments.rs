//! Arguments that several functions take.

use mhtml::Limits;
pub use mhtml::embed::LimitsByName;
use pyo3::prelude::*;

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

pub fn limits(named: Option<LimitsByName>) -> mhtml::Result<Limits> {
    mhtml::embed::limits(named.unwrap_or_default())
}

/// Calls a builder's method for each of `values`, which may be an option.
pub fn set<B, T>(builder: B, values: impl IntoIterator<Item = T>, method: fn(B, T) -> B) -> B {
    values.into_iter().fold(builder, method)
}
