//! `Policy`.

use mhtml::filter::Envelope;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arguments::{Several, all, set};
use crate::errors::{detached, raise};
use crate::records;

/// What to do with mail, in the TOML of `mhtml filter`. The default only reports.
#[pyclass(frozen, module = "mhtml")]
pub struct Policy {
    policy: mhtml::filter::Policy,
    toml: String,
}

#[pymethods]
impl Policy {
    #[new]
    #[pyo3(signature = (toml = ""))]
    fn new(toml: &str) -> PyResult<Self> {
        mhtml::filter::Policy::from_toml(toml)
            .map(|policy| Self { policy, toml: toml.into() })
            .map_err(|error| raise(error, None))
    }

    fn __getnewargs__(&self) -> (&str,) {
        (&self.toml,)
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
    ) -> PyResult<Py<PyAny>> {
        let outcome = detached(py, None, || {
            let envelope = set(Envelope::new().direction(direction.parse()?), sender, Envelope::sender);
            let envelope = set(envelope, all(recipients).iter().map(String::as_str), Envelope::recipient);
            Ok(self.policy.for_envelope(envelope).apply(&message))
        });
        records::outcome(py, outcome?)
    }
}
