//! `Policy`.

use mhtml::filter::Envelope;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arguments::{Several, all, set};
use crate::errors::{detached, raise};
use crate::records::Outcome;

/// What to do with mail, in the TOML of `mhtml filter`. The default only reports.
#[pyclass(frozen, module = "mhtml")]
pub struct Policy(mhtml::filter::Policy);

#[pymethods]
impl Policy {
    #[new]
    #[pyo3(signature = (toml = ""))]
    fn new(toml: &str) -> PyResult<Self> {
        mhtml::filter::Policy::from_toml(toml).map(Self).map_err(|error| raise(error, None))
    }

    /// Judges a message with that envelope. What cannot be handled stays unchanged, with the cause in `error`.
    #[pyo3(signature = (message, *, sender = None, recipients = None, direction = "inbound"))]
    fn apply(
        &self,
        py: Python<'_>,
        message: PyBackedBytes,
        sender: Option<&str>,
        recipients: Option<Several<String>>,
        direction: &str,
    ) -> PyResult<Outcome> {
        detached(py, None, || {
            let envelope = set(Envelope::new().direction(direction.parse()?), sender, Envelope::sender);
            let envelope = set(envelope, all(recipients).iter().map(String::as_str), Envelope::recipient);
            Ok(self.0.for_envelope(envelope).apply(&message).into())
        })
    }
}
