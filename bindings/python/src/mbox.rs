//! `read_mbox`.

use std::fs::File;
use std::path::PathBuf;

use pyo3::prelude::*;

use crate::errors::os_error;

#[pyclass(module = "mhtml")]
pub struct MboxIterator {
    path: PathBuf,
    entries: mhtml::Mbox<File>,
}

#[pymethods]
impl MboxIterator {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<(u64, Vec<u8>)>> {
        let entry = py.detach(|| self.entries.next()).transpose().map_err(|cause| os_error(&cause, &self.path))?;
        Ok(entry.map(|entry| (entry.offset, entry.bytes)))
    }
}

/// Yields each message of an mbox as its offset and its bytes, holding one at a time.
#[pyfunction]
pub fn read_mbox(path: PathBuf) -> PyResult<MboxIterator> {
    let file = File::open(&path).map_err(|cause| os_error(&cause, &path))?;
    Ok(MboxIterator { path, entries: mhtml::Mbox::new(file) })
}
