//! The loop behind `read`.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use mhtml::embed::{messages_in, messages_under};
use mhtml::source::{Item, Source};
use mhtml::{Limits, Message};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arguments::{self, LimitsByName};
use crate::errors::{detached, raise};
use crate::records;

#[derive(FromPyObject)]
pub enum Input {
    Path(PathBuf),
    File(Py<PyAny>),
}

pub struct FileObject(pub Py<PyAny>);

impl Read for FileObject {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = Python::attach(|py| -> PyResult<PyBackedBytes> {
            Ok(self.0.call_method1(py, "read", (buffer.len(),))?.extract(py)?)
        })?;
        let place =
            buffer.get_mut(..piece.len()).ok_or_else(|| io::Error::other("the file gave more than was asked for"))?;
        place.copy_from_slice(&piece);
        Ok(piece.len())
    }
}

#[pyclass(frozen, module = "mhtml._native")]
pub struct Items {
    items: Mutex<Box<dyn Iterator<Item = mhtml::Result<Item>> + Send>>,
    limits: Limits,
}

#[pymethods]
impl Items {
    #[new]
    fn new(py: Python<'_>, source: Input, name: String, limits: Option<LimitsByName>) -> PyResult<Self> {
        detached(py, None, || {
            let limits = arguments::limits(limits)?;
            let items: Box<dyn Iterator<Item = _> + Send> = match source {
                Input::File(file) => Box::new(messages_in(Source::from_reader(name, FileObject(file))?, limits)),
                Input::Path(path) => Box::new(messages_under(path, limits)?),
            };
            Ok(Self { items: items.into(), limits })
        })
    }

    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    /// An item that `parse` will take, or else the exception that says why there is none.
    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        let checked = |item: Item| match Message::parse_with(&item.bytes, self.limits).map(drop) {
            Ok(()) => Ok(item),
            Err(error) => Err(raise(error, Some(&item.name))),
        };
        let next = || self.items.lock().unwrap_or_else(PoisonError::into_inner).next();
        let found =
            detached(py, None, || Ok(next().map(|found| found.map_err(|error| raise(error, None)).and_then(checked))))?;
        found
            .map(|found| found.map_or_else(|error| Ok(error.into_value(py).into_any()), |item| records::item(py, item)))
            .transpose()
    }
}
