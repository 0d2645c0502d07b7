//! `pack`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mhtml::Packer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arguments::{self, Files, LimitsByName, Several, all, set};
use crate::errors::detached;
use crate::records::Packed;

/// Packs the HTML file `page`, or the text `html`, with what it links to: files under `root`, and `parts` by their paths.
/// With `from_` and `to` it is a mail, and else a saved page.
#[pyfunction]
#[pyo3(signature = (
    page = None, *, html = None, parts = BTreeMap::new(), root = None, base = None, labels = None, from_ = None, to = None,
    cc = None, subject = None, attachments = Vec::new(), headers = Vec::new(), text = None, allow_missing = false,
    date = None, limits = None
))]
pub fn pack(
    py: Python<'_>,
    page: Option<PathBuf>,
    html: Option<String>,
    parts: BTreeMap<String, PyBackedBytes>,
    root: Option<PathBuf>,
    base: Option<String>,
    labels: Option<&str>,
    from_: Option<String>,
    to: Option<Several<String>>,
    cc: Option<Several<String>>,
    subject: Option<String>,
    attachments: Files,
    headers: Vec<(String, String)>,
    text: Option<String>,
    allow_missing: bool,
    date: Option<Bound<'_, PyAny>>,
    limits: Option<LimitsByName>,
) -> PyResult<Packed> {
    if page.is_some() == html.is_some() {
        return Err(PyTypeError::new_err("give either a page or html"));
    }
    let mut packer = set(set(Packer::new(), root, Packer::root), base, Packer::base);
    packer = set(set(packer, from_, Packer::from), subject, Packer::subject);
    packer = set(set(packer, all(to), Packer::to), all(cc), Packer::cc);
    packer = set(packer, parts, |packer, (path, content)| packer.part(path, &*content));
    packer = set(packer, attachments, |packer, (name, content)| packer.attach(name, &*content));
    packer = set(packer, headers, |packer, (name, value)| packer.header(name, value));
    packer = set(packer, text, Packer::text).allow_missing(allow_missing);
    packer = set(packer, arguments::date(date)?, Packer::date);
    detached(py, None, || {
        let packer =
            set(packer, labels.map(str::parse).transpose()?, Packer::labels).limits(arguments::limits(limits)?);
        let mut data = Vec::new();
        let omissions = match page {
            Some(page) => packer.pack(page, &mut data)?,
            None => packer.pack_html(&html.unwrap_or_default(), &mut data)?,
        };
        Ok(Packed::new(data, omissions))
    })
}
