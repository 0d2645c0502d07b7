//! `read`.

use std::io::Cursor;
use std::sync::{Mutex, PoisonError};

use mhtml::embed::messages_under;
use mhtml::source::Source;
use pyo3::prelude::*;

use crate::arguments::{self, Input, LimitsByName};
use crate::errors::detached;
use crate::records::Item;

type Items = Box<dyn Iterator<Item = mhtml::Result<mhtml::source::Item>> + Send>;

#[pyclass(frozen, module = "mhtml")]
pub struct ItemIterator(Mutex<Items>);

#[pymethods]
impl ItemIterator {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Item>> {
        let next = || self.0.lock().unwrap_or_else(PoisonError::into_inner).next().transpose();
        detached(py, None, || Ok(next()?.map(Item::from)))
    }
}

/// Yields each message of a file in any format, or of all under a folder, as MIME and one at a time. A message that
/// cannot be read raises, and the iterator can go on after it.
#[pyfunction]
#[pyo3(signature = (source, *, limits = None))]
pub fn read(py: Python<'_>, source: Input, limits: Option<LimitsByName>) -> PyResult<ItemIterator> {
    let items = detached(py, None, || -> mhtml::Result<Items> {
        let limits = arguments::limits(limits)?;
        Ok(match source {
            Input::Bytes(bytes) => Box::new(Source::from_reader("the input", Cursor::new(bytes))?.limits(limits)),
            Input::Path(path) => Box::new(messages_under(path, limits)?),
        })
    });
    Ok(ItemIterator(items?.into()))
}
