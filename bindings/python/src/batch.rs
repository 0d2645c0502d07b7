//! `convert` and `merge`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mhtml::batch::{self, Batch, Selection};
use pyo3::prelude::*;

use crate::arguments::{self, LimitsByName, Several, all, set};
use crate::errors::detached;
use crate::message::{converter, printer};
use crate::records::{Progress, Summary};

/// Tells the caller's function of a run, and stops the run at the first exception, Ctrl-C included.
#[derive(Default)]
struct Watcher {
    callback: Option<Py<PyAny>>,
    done: AtomicU64,
    total: AtomicU64,
    raised: OnceLock<PyErr>,
}

impl Watcher {
    fn tell(&self, progress: batch::Progress<'_>) {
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
                    .call1(py, (Progress::new(self.done.load(Relaxed), self.total.load(Relaxed), failure),))
                    .map(drop)
            });
        }
    }

    fn should_stop(&self) -> bool {
        self.run(|py| py.check_signals());
        self.raised.get().is_some()
    }

    fn run(&self, code: impl FnOnce(Python<'_>) -> PyResult<()>) {
        if let Err(error) = Python::attach(code) {
            self.raised.get_or_init(|| error);
        }
    }
}

/// Converts files, mailboxes and folders into the archive `out`, as `mhtml convert` does. A second run does only what is new.
/// `progress` is called from any thread. `share=(number, count)` takes one share of the files, for `merge`.
#[pyfunction]
#[pyo3(signature = (
    inputs, out, *, to = None, progress = None, jobs = None, force = false, share = None, safe = false, allow_scripts = false,
    allow_network = false, header_block = None, paper = None, browser = None, since = None, until = None, person = None,
    folder = None, skip_duplicates = false, skip_deleted = false, r#match = "compatible", limits = None, add = false,
    keep_originals = false, main_content = false
))]
pub fn convert(
    py: Python<'_>,
    inputs: Several<PathBuf>,
    out: PathBuf,
    to: Option<&str>,
    progress: Option<Py<PyAny>>,
    jobs: Option<NonZeroUsize>,
    force: bool,
    share: Option<(usize, NonZeroUsize)>,
    safe: bool,
    allow_scripts: bool,
    allow_network: bool,
    header_block: Option<bool>,
    paper: Option<&str>,
    browser: Option<PathBuf>,
    since: Option<&str>,
    until: Option<&str>,
    person: Option<Several<String>>,
    folder: Option<Several<String>>,
    skip_duplicates: bool,
    skip_deleted: bool,
    r#match: &str,
    limits: Option<LimitsByName>,
    add: bool,
    keep_originals: bool,
    main_content: bool,
) -> PyResult<Summary> {
    let watcher = Watcher { callback: progress, ..Watcher::default() };
    let summary = detached(py, None, || {
        let mut selection = Selection::new().skip_duplicates(skip_duplicates).skip_deleted(skip_deleted);
        selection = set(selection, all(person).iter().map(String::as_str), Selection::person);
        selection = set(selection, all(folder).iter().map(String::as_str), Selection::folder);
        selection =
            until.into_iter().try_fold(since.into_iter().try_fold(selection, Selection::since)?, Selection::until)?;
        let mut batch =
            Batch::new(out).select(selection).force(force).level(r#match.parse()?).limits(arguments::limits(limits)?);
        batch = batch
            .add(add)
            .keep_originals(keep_originals)
            .converter(converter(safe, allow_scripts, allow_network, header_block).main_content(main_content))
            .printer(printer(paper, browser)?);
        batch = set(set(batch, jobs, Batch::jobs), to.map(str::parse).transpose()?, Batch::format);
        batch = set(batch, share, |batch, (number, count)| batch.share(number, count));
        batch.on_progress(|progress| watcher.tell(progress)).stop_if(|| watcher.should_stop()).run(all(Some(inputs)))
    });
    watcher.raised.into_inner().map_or(summary, Err).map(Summary::from)
}

/// Moves all that is in `archives` into the archive `out`, with one manifest, inventory and index.
#[pyfunction]
#[pyo3(signature = (archives, out, *, force = false))]
pub fn merge(py: Python<'_>, archives: Vec<PathBuf>, out: PathBuf, force: bool) -> PyResult<Summary> {
    detached(py, None, || Batch::new(out).force(force).merge(archives)).map(Summary::from)
}
