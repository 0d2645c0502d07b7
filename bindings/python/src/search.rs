//! `search`, and the process that reads attached documents.

use std::ffi::{CString, OsString};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use mhtml::batch::{DocumentReader, Search};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use crate::arguments::{self, LimitsByName, Several, all, set};
use crate::errors::detached;
use crate::watcher::Watcher;

/// Another interpreter with this package. A frozen program has none, and goes by the command on PATH.
pub fn document_reader(py: Python<'_>) -> PyResult<DocumentReader> {
    const CODE: &str =
        "import sys; sys.path.insert(0, sys.argv[1]); import mhtml._native as own; sys.exit(own._read_document())";
    let sys = py.import("sys")?;
    let interpreter: Option<PathBuf> = sys.getattr("executable")?.extract()?;
    let file: PathBuf = py.import("mhtml")?.getattr("__file__")?.extract()?;
    Ok(match interpreter.zip(file.ancestors().nth(2)) {
        Some((interpreter, packages)) if !sys.hasattr("frozen")? => DocumentReader::new(
            interpreter,
            ["-I", "-S", "-c", CODE].map(OsString::from).into_iter().chain([packages.into()]),
        ),
        _ => DocumentReader::default(),
    })
}

#[pyfunction]
pub fn _read_document() -> u8 {
    mhtml::batch::read_document()
}

/// Finds mail in archives and in any other inputs, as `mhtml search --json` does. It warns of what it cannot read.
#[pyfunction]
#[pyo3(signature = (query, inputs, *, jobs = None, limits = None))]
pub fn search<'py>(
    py: Python<'py>,
    query: &str,
    inputs: Several<PathBuf>,
    jobs: Option<NonZeroUsize>,
    limits: Option<LimitsByName>,
) -> PyResult<Bound<'py, PyAny>> {
    let (watcher, reader, mut lines) = (Watcher::default(), document_reader(py)?, Vec::new());
    let searched = detached(py, None, || {
        let search = Search::new(query.parse()?).limits(arguments::limits(limits)?).document_reader(reader);
        set(search, jobs, Search::jobs).stop_if(|| watcher.should_stop()).for_each(all(Some(inputs)), |hit| {
            lines.push(hit.entry.to_json());
            Ok(())
        })
    });
    for reason in watcher.conclude(searched)?.unreadable {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(reason.replace('\0', " "))?, 1)?;
    }
    py.import("mhtml._record")?.call_method1("hits", (lines,))
}
