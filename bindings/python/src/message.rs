//! `parse` and `Message`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use mhtml::{Converter, Limits, MatchLevel, Renderer, Repairer, Severity};
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{raise, unreadable};
use crate::records::{Defect, Finding, Headers, Link, Part, Repaired, View};

/// A saved page or a mail.
#[pyclass(frozen, module = "mhtml")]
pub struct Message {
    // A parsed message borrows its bytes, which a Python object cannot, and cutting it again is cheap.
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    path: Option<PathBuf>,
    level: MatchLevel,
    limits: Limits,
}

/// Reads a message from bytes or from a path. `limits` are named like the command's flags, as in {"max-parts": 1000}.
#[pyfunction]
#[pyo3(signature = (source, *, r#match = "compatible", limits = None))]
pub fn parse(source: &Bound<'_, PyAny>, r#match: &str, limits: Option<HashMap<String, usize>>) -> PyResult<Message> {
    let py = source.py();
    let level = r#match.parse().map_err(|error| raise(error, None))?;
    let set = |all: Limits, (name, value): (String, usize)| name.parse().map(|limit| all.with(limit, value));
    let limits = limits.into_iter().flatten().try_fold(Limits::default(), set).map_err(|error| raise(error, None))?;
    let message = match (source.extract::<PyBackedBytes>(), source.extract::<PathBuf>()) {
        (Ok(bytes), _) => Message { bytes: Box::new(bytes), path: None, level, limits },
        (_, Ok(path)) => {
            let bytes = py.detach(|| std::fs::read(&path)).map_err(|cause| unreadable(&cause, &path))?;
            Message { bytes: Box::new(bytes), path: Some(path), level, limits }
        }
        _ => return Err(PyTypeError::new_err("source must be bytes or a path")),
    };
    message.with_message(py, |_| Ok(())).map(|()| message)
}

impl Message {
    /// Runs `work` with the GIL released. A panic becomes our `Error`, since `except Exception` misses pyo3's own.
    fn with_message<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mhtml::Message<'_>) -> mhtml::Result<T> + Send,
    ) -> PyResult<T> {
        let outcome = py.detach(|| {
            mhtml::contain_panic(|| work(&mhtml::Message::parse_with((*self.bytes).as_ref(), self.limits)?))
        });
        outcome.map_err(|error| raise(error, self.path.as_deref()))
    }

    fn with_page<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mhtml::Page<'_>) -> mhtml::Result<T> + Send,
    ) -> PyResult<T> {
        self.with_message(py, |message| work(&message.resolve_at(self.level)?))
    }
}

#[pymethods]
impl Message {
    /// From, To, Cc, Subject, Date and Message-ID.
    #[getter]
    fn headers(&self, py: Python<'_>) -> PyResult<Headers> {
        self.with_message(py, |message| Ok(message.headers().into()))
    }

    /// Every part, containers before their contents.
    fn parts(&self, py: Python<'_>) -> PyResult<Vec<Part>> {
        self.with_message(py, |message| Ok(message.parts().map(Part::from).collect()))
    }

    /// The decoded body of the part with an id, a label or a cid: URL.
    fn body(&self, py: Python<'_>, part: &str) -> PyResult<Vec<u8>> {
        let body = self.with_message(py, |message| {
            let found = match message.part(part) {
                Some(found) => Some(found),
                None => message.resolve_at(self.level)?.find(part),
            };
            Ok(found.map(|found| found.body().into_owned()))
        });
        body?.ok_or_else(|| PyKeyError::new_err(part.to_owned()))
    }

    /// Every link, with the part that it reaches.
    fn links(&self, py: Python<'_>) -> PyResult<Vec<Link>> {
        self.with_page(py, |page| Ok(page.links().map(Link::from).collect()))
    }

    /// The damage that was read past.
    fn defects(&self, py: Python<'_>) -> PyResult<Vec<Defect>> {
        self.with_message(py, |message| Ok(message.defects().into_iter().map(Defect::from).collect()))
    }

    /// What is wrong; with `notes`, also what is usual and harmless.
    #[pyo3(signature = (*, notes = false))]
    fn check(&self, py: Python<'_>, notes: bool) -> PyResult<Vec<Finding>> {
        let is_wanted = |finding: &mhtml::Finding| notes || finding.severity > Severity::Note;
        self.with_page(py, |page| Ok(page.check()?.into_iter().filter(is_wanted).map(Finding::from).collect()))
    }

    /// One HTML page with the resources inside it. Save it as UTF-8.
    #[pyo3(signature = (*, safe = false, allow_scripts = false, allow_network = false, header_block = None))]
    fn to_html(
        &self,
        py: Python<'_>,
        safe: bool,
        allow_scripts: bool,
        allow_network: bool,
        header_block: Option<bool>,
    ) -> PyResult<String> {
        let converter = Converter::new().safe(safe).allow_scripts(allow_scripts).allow_network(allow_network);
        let converter = header_block.into_iter().fold(converter, Converter::header_block);
        self.with_page(py, |page| {
            let mut html = Vec::new();
            converter.write_html(page, &mut html)?;
            Ok(String::from_utf8_lossy(&html).into_owned())
        })
    }

    /// The view for a mail client. `part_url` gives each part's URL, `remote_url` allows or proxies a remote one, and
    /// `fragment` is the prefix for a view that is embedded in a page.
    #[pyo3(signature = (*, part_url = None, remote_url = None, fragment = None))]
    fn safe_view(
        &self,
        py: Python<'_>,
        part_url: Option<Py<PyAny>>,
        remote_url: Option<Py<PyAny>>,
        fragment: Option<String>,
    ) -> PyResult<View> {
        let raised: OnceLock<PyErr> = OnceLock::new();
        let view = self.with_page(py, |page| {
            let mut renderer = fragment.into_iter().fold(Renderer::new(), Renderer::fragment);
            if let Some(callback) = &part_url {
                renderer =
                    renderer.part_url(|part| call(&raised, |py| callback.call1(py, (Part::from(part),))?.extract(py)));
            }
            if let Some(callback) = &remote_url {
                renderer = renderer.remote_url(|url| call(&raised, |py| callback.call1(py, (url,))?.extract(py)));
            }
            renderer.render(page).map(View::from)
        });
        raised.into_inner().map_or(view, Err)
    }

    /// The message mended, by the fixes "labels" and "cid" or those in `fix`.
    #[pyo3(signature = (*, fix = None, break_signatures = false))]
    fn repair(&self, py: Python<'_>, fix: Option<Vec<String>>, break_signatures: bool) -> PyResult<Repaired> {
        self.with_message(py, |message| {
            let fixes = fix
                .map(|names| names.iter().map(|name| name.parse()).collect::<mhtml::Result<Vec<_>>>())
                .transpose()?;
            let repairer = fixes.into_iter().fold(Repairer::new(), Repairer::fixes).break_signatures(break_signatures);
            repairer.repair(message).map(Repaired::from)
        })
    }
}

/// Calls back into Python. The first exception is kept, to be raised when the view is done, and ends the calling.
fn call<T: Default>(raised: &OnceLock<PyErr>, callback: impl FnOnce(Python<'_>) -> PyResult<T>) -> T {
    let outcome = raised.get().is_none().then(|| Python::attach(callback));
    outcome.and_then(|outcome| outcome.map_err(|error| raised.set(error)).ok()).unwrap_or_default()
}
