//! The results that only this package has. tests/suite/packages.rs makes their classes, with those of the library's records.

use std::collections::BTreeMap;

use mhtml::embed::{FilePath, Timestamp};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;

/// Stands for bytes, which go beside the JSON.
#[derive(Serialize)]
struct Octets;

/// The result of the class `name`, from its JSON and its bytes, if it has any.
pub fn from_json(py: Python<'_>, name: &str, json: &[u8], octets: &[u8]) -> PyResult<Py<PyAny>> {
    let class = py.import("mhtml._records")?.getattr(name)?;
    let (json, octets) = (PyBytes::new(py, json), PyBytes::new(py, octets));
    Ok(py.import("mhtml._record")?.call_method1("load", (class, json, octets))?.unbind())
}

fn made(py: Python<'_>, name: &str, record: &impl Serialize, octets: &[u8]) -> PyResult<Py<PyAny>> {
    from_json(py, name, &serde_json::to_vec(record).map_err(std::io::Error::from)?, octets)
}

fn names(values: &[impl ToString]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}

/// One header field, decoded and as it is written.
#[derive(Serialize)]
struct FieldRecord<'f> {
    name: &'f str,
    value: String,
    raw: Octets,
}

pub fn field(py: Python<'_>, field: mhtml::HeaderField<'_>) -> PyResult<Py<PyAny>> {
    made(py, "Field", &FieldRecord { name: field.name(), value: field.text(), raw: Octets }, field.raw())
}

/// One message of a file or folder, as MIME, with what its mailbox knows of it.
#[derive(Serialize)]
struct ItemRecord {
    name: String,
    data: Octets,
    folder: Vec<String>,
    labels: Vec<String>,
    /// Of "deleted", "junk" and "draft".
    flags: Vec<String>,
    /// Of "seen", "replied", "forwarded" and "flagged".
    marks: Vec<String>,
    arrival_date: Option<Timestamp>,
}

pub fn item(
    py: Python<'_>,
    mhtml::source::Item { name, bytes, state, .. }: mhtml::source::Item,
) -> PyResult<Py<PyAny>> {
    let record = ItemRecord {
        name,
        data: Octets,
        flags: state.flags.iter().map(ToString::to_string).collect(),
        marks: state.marks.iter().map(ToString::to_string).collect(),
        arrival_date: state.arrival_date.map(|date| date.to_string()),
        folder: state.folder,
        labels: state.labels,
    };
    made(py, "Item", &record, &bytes)
}

/// What a policy made of a message.
#[derive(Serialize)]
struct OutcomeRecord {
    data: Octets,
    verdict: &'static str,
    reason: String,
    rule: Option<String>,
    done: Vec<String>,
    broken: Vec<String>,
    is_withheld: bool,
    error: Option<String>,
    /// The value of X-MHTML-Report.
    report: String,
}

pub fn outcome(
    py: Python<'_>,
    mhtml::filter::Outcome { report, bytes, .. }: mhtml::filter::Outcome,
) -> PyResult<Py<PyAny>> {
    let record = OutcomeRecord {
        data: Octets,
        report: report.to_string(),
        verdict: report.verdict.name(),
        reason: report.reason,
        rule: report.rule,
        done: names(&report.done),
        broken: names(&report.broken),
        is_withheld: report.is_withheld,
        error: report.error,
    };
    made(py, "Outcome", &record, &bytes)
}

/// How many bytes of the inputs have been taken in hand, and why a message has just failed, if one has.
#[derive(Serialize)]
struct ProgressRecord {
    done: u64,
    total: u64,
    failure: Option<String>,
}

pub fn progress(py: Python<'_>, done: u64, total: u64, failure: Option<String>) -> PyResult<Py<PyAny>> {
    made(py, "Progress", &ProgressRecord { done, total, failure }, &[])
}

/// What became of the messages in one run.
#[derive(Serialize)]
struct SummaryRecord {
    converted: usize,
    unchanged: usize,
    failed: usize,
    /// These have links that find no part.
    incomplete: usize,
    skipped: Vec<FilePath>,
    left_out: BTreeMap<&'static str, usize>,
    not_found: Vec<String>,
}

pub fn summary(py: Python<'_>, summary: mhtml::batch::Summary) -> PyResult<Py<PyAny>> {
    let mhtml::batch::Summary { converted, unchanged, failed, incomplete, skipped, left_out, not_found, .. } = summary;
    let skipped = skipped.iter().map(|path| path.display().to_string()).collect();
    let left_out = left_out.into_iter().map(|(reason, count)| (reason.name(), count)).collect();
    made(py, "Summary", &SummaryRecord { converted, unchanged, failed, incomplete, skipped, left_out, not_found }, &[])
}

/// One thing that a repair did.
#[derive(Serialize)]
struct ChangeRecord {
    kind: &'static str,
    part: String,
    description: String,
}

/// A repaired message.
#[derive(Serialize)]
struct RepairedRecord {
    data: Octets,
    changes: Vec<ChangeRecord>,
    /// A signature kept it from being changed.
    is_withheld: bool,
    tolerant_link_count: usize,
}

pub fn repaired(py: Python<'_>, repaired: mhtml::Repaired) -> PyResult<Py<PyAny>> {
    let mhtml::Repaired { bytes, changes, is_withheld, tolerant_link_count, .. } = repaired;
    let change = |mhtml::Change { kind, part, description, .. }| ChangeRecord {
        kind: kind.name(),
        part: part.to_string(),
        description,
    };
    let changes = changes.into_iter().map(change).collect();
    made(py, "Repaired", &RepairedRecord { data: Octets, changes, is_withheld, tolerant_link_count }, &bytes)
}
