//! What a long call has to do with Python while it runs.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mhtml::batch;
use pyo3::prelude::*;

use crate::records;

/// Tells the caller's function of a run, and stops the run at the first exception, Ctrl-C included.
#[derive(Default)]
pub struct Watcher {
    callback: Option<Py<PyAny>>,
    done: AtomicU64,
    total: AtomicU64,
    raised: OnceLock<PyErr>,
}

impl Watcher {
    pub fn new(callback: Option<Py<PyAny>>) -> Self {
        Self { callback, ..Self::default() }
    }

    pub fn tell(&self, progress: batch::Progress<'_>) {
        let mut failure = None;
        match progress {
            batch::Progress::Started { bytes, .. } => self.total.store(bytes, Relaxed),
            batch::Progress::Advanced { bytes, .. } => _ = self.done.fetch_add(bytes, Relaxed),
            batch::Progress::Failed { reason, .. } => failure = Some(reason.to_owned()),
            _ => return,
        }
        if let Some(callback) = self.callback.as_ref().filter(|_| self.raised.get().is_none()) {
            self.run(|py| {
                callback
                    .call1(py, (records::progress(py, self.done.load(Relaxed), self.total.load(Relaxed), failure)?,))
                    .map(drop)
            });
        }
    }

    pub fn should_stop(&self) -> bool {
        self.run(|py| py.check_signals());
        self.raised.get().is_some()
    }

    /// The exception, if there was one, and else `outcome`.
    pub fn conclude<T>(self, outcome: PyResult<T>) -> PyResult<T> {
        self.raised.into_inner().map_or(outcome, Err)
    }

    fn run(&self, code: impl FnOnce(Python<'_>) -> PyResult<()>) {
        if let Err(error) = Python::attach(code) {
            self.raised.get_or_init(|| error);
        }
    }
}
