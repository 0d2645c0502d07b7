//! `convert`, `merge` and `verify`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use mhtml::Converter;
use mhtml::batch::{Archive, Batch, List, Selection};
use pyo3::prelude::*;

use crate::arguments::{self, LimitsByName, Several, all, set};
use crate::errors::detached;
use crate::message::printer;
use crate::records;
use crate::watcher::Watcher;

/// Converts files, mailboxes and folders into the archive `out`, as `mhtml convert` does. A second run does only what is new.
/// `progress` is called from any thread. `share=(number, count)` takes one share of the input, for `merge`,
/// and with `lacking_in` only what that archive lacks.
/// `only`, `except_` and `left_out` are the paths of lists.
#[pyfunction]
#[pyo3(signature = (
    inputs, out, *, to = None, progress = None, jobs = None, force = false, share = None, safe = false, allow_scripts = false,
    allow_network = false, header_block = None, paper = None, browser = None, embed = None, since = None, until = None, person = None,
    folder = None, skip_duplicates = false, skip_deleted = false, r#match = "compatible", limits = None, add = false,
    keep_originals = false, main_content = false, query = None, only = None, except_ = None, left_out = None, lacking_in = None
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
    embed: Option<&str>,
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
    query: Option<&str>,
    only: Option<PathBuf>,
    except_: Option<PathBuf>,
    left_out: Option<PathBuf>,
    lacking_in: Option<PathBuf>,
) -> PyResult<Py<PyAny>> {
    let watcher = Watcher::new(progress);
    let reader = crate::search::document_reader(py)?;
    let summary = detached(py, None, || {
        let mut selection = Selection::new().skip_duplicates(skip_duplicates).skip_deleted(skip_deleted);
        selection = set(selection, all(person).iter().map(String::as_str), Selection::person);
        selection = set(selection, all(folder).iter().map(String::as_str), Selection::folder);
        selection =
            until.into_iter().try_fold(since.into_iter().try_fold(selection, Selection::since)?, Selection::until)?;
        selection = set(selection, query.map(str::parse).transpose()?, Selection::query);
        selection = set(selection, only.map(List::from_file).transpose()?, Selection::only);
        selection = set(selection, except_.map(List::from_file).transpose()?, Selection::except);
        let mut batch =
            Batch::new(out).select(selection).force(force).level(r#match.parse()?).limits(arguments::limits(limits)?);
        let converter = Converter::new().safe(safe).allow_scripts(allow_scripts).allow_network(allow_network);
        batch = set(batch, lacking_in, Batch::lacking_in)
            .add(add)
            .keep_originals(keep_originals)
            .converter(set(converter, header_block, Converter::header_block).main_content(main_content))
            .printer(printer(paper, browser, embed)?);
        batch = set(set(batch, jobs, Batch::jobs), to.map(str::parse).transpose()?, Batch::format);
        batch = set(batch.document_reader(reader), left_out, Batch::list_left_out);
        batch = set(batch, share, |batch, (number, count)| batch.share(number, count));
        batch.on_progress(|progress| watcher.tell(progress)).stop_if(|| watcher.should_stop()).run(all(Some(inputs)))
    });
    records::summary(py, watcher.conclude(summary)?)
}

/// Moves all that is in `archives` into the archive `out`, with one manifest, inventory and index.
#[pyfunction]
#[pyo3(signature = (archives, out, *, force = false))]
pub fn merge(py: Python<'_>, archives: Vec<PathBuf>, out: PathBuf, force: bool) -> PyResult<Py<PyAny>> {
    records::summary(py, detached(py, None, || Batch::new(out).force(force).merge(archives))?)
}

/// What keeps an archive from being whole, each as a sentence: outputs that are changed or gone, and mail of `inputs` that it
/// lacks. It is `mhtml verify`.
#[pyfunction]
#[pyo3(signature = (archive, inputs = None))]
pub fn verify(py: Python<'_>, archive: PathBuf, inputs: Option<Several<PathBuf>>) -> PyResult<Vec<String>> {
    let reader = crate::search::document_reader(py)?;
    let problems = detached(py, None, || Archive::open(archive)?.document_reader(reader).verify(all(inputs)))?;
    Ok(problems.iter().map(ToString::to_string).collect())
}
