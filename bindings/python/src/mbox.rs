//! `read_mbox`.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use pyo3::prelude::*;

use crate::errors::os_error;
use crate::sources::{FileObject, Input};

#[pyclass(module = "mhtml")]
pub struct MboxIterator {
    path: PathBuf,
    entries: mhtml::Mbox<Box<dyn Read + Send + Sync>>,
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
pub fn read_mbox(path: Input) -> PyResult<MboxIterator> {
    let (file, path): (Box<dyn Read + Send + Sync>, _) = match path {
        Input::Path(path) => (Box::new(File::open(&path).map_err(|cause| os_error(&cause, &path))?), path),
        Input::File(file) => (Box::new(FileObject(file)), "the input".into()),
    };
    Ok(MboxIterator { path, entries: mhtml::Mbox::new(file) })
}
