//! Holds an archive to its log, and to its inputs.

use std::fmt;
use std::path::PathBuf;

use super::destination::{self, maildir, wacz, warc_reader};
use super::documents::DocumentReader;
use super::entry::Piece;
use super::home::{Home, INDEX, INDEX_FILES, LOG, TEXTS};
use super::ingest::{self, Inputs, Lack};
use super::log::{Line, RecordReader};
use super::options::Batch;
use super::pieces::Condition;
use super::selection::Selection;
use super::snapshot::Snapshot;
use super::views::relations::Relations;
use super::{session, views};
use crate::base::diag::Result;
use crate::base::files::readers::Readers;
use crate::base::threads;

/// What keeps an archive from being whole. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Problem {
    /// A file is not as we wrote it. With the message that it is of, if it is of one.
    Changed(PathBuf, Option<String>),
    /// A file is gone, or a message from an mbox or a WARC file.
    Gone(PathBuf, Option<String>),
    /// The inputs have this message, and the archive does not.
    Lacking(String),
    /// Something in the inputs cannot be read, for this reason, and so is not in the archive.
    Unreadable(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of = |message: &Option<String>| message.as_ref().map(|name| format!(" (from {name})")).unwrap_or_default();
        match self {
            Self::Changed(path, message) => write!(formatter, "{}: changed{}", path.display(), of(message)),
            Self::Gone(path, message) => write!(formatter, "{}: gone{}", path.display(), of(message)),
            Self::Lacking(name) => write!(formatter, "{name}: not in the archive"),
            Self::Unreadable(reason) => write!(formatter, "not in the archive: {reason}"),
        }
    }
}

pub(super) fn verify(archive: &Snapshot, inputs: &[PathBuf], reader: &DocumentReader) -> Result<Vec<Problem>> {
    let (home, lines, batch) =
        (&archive.home, archive.state.lines(), Batch::new(&archive.home.out).document_reader(reader.clone()));
    let renamed = maildir::renamed(&home.root, &archive.state, &mut RecordReader::new(&home.store))?;
    let mut problems = threads::in_order(batch.thread_count(), &lines, |lines| outputs(home, lines, &renamed))?;
    problems.extend((archive.damaged_lines > 0).then(|| Problem::Changed(home.store.join(LOG), None)));
    problems.extend(containers(home, &lines));
    // An earlier release's listings are its record.
    if Home::at(&home.out).has_log() {
        let stale = views::stale_listings(home, &Relations::new(&lines, home.single.is_none()))?;
        let index = [INDEX.into(), format!("{INDEX_FILES}/lists/catalog.js")]
            .map(|name| home.out.join(name))
            .into_iter()
            .filter(|path| home.single.is_none() && !path.exists());
        problems.extend(
            stale
                .into_iter()
                .chain(index)
                .map(|path| if path.exists() { Problem::Changed(path, None) } else { Problem::Gone(path, None) }),
        );
    }
    problems.sort();
    problems.dedup();
    if !inputs.is_empty() {
        let lacking = ingest::lacking(&batch, archive, inputs)?;
        problems.extend(
            lacking.into_iter().map(|lack| lack.cause.map_or(Problem::Lacking(lack.name), Problem::Unreadable)),
        );
    }
    Ok(problems)
}

fn outputs(home: &Home, lines: &[Line<'_>], renamed: &maildir::Renamed) -> Result<Vec<Problem>> {
    let (mut records, mut problems) = (RecordReader::new(&home.store), Vec::new());
    for &line in lines {
        let entry = records.entry(line)?;
        for piece in entry.output.iter().flat_map(|output| output.pieces()) {
            let present = renamed.get(&piece.path).map(|path| Piece { path: path.clone(), ..piece.clone() });
            let piece = present.as_ref().unwrap_or(piece);
            let (path, message) = (home.root.join(&piece.path), piece.start.map(|_| entry.place.name()));
            match piece.condition(&home.root) {
                Condition::Whole => {}
                Condition::Gone => problems.push(Problem::Gone(path, message)),
                Condition::Changed => problems.push(Problem::Changed(path, message)),
            }
        }
        problems.extend(records.text(entry.text).is_none().then(|| Problem::Changed(home.store.join(TEXTS), None)));
    }
    Ok(problems)
}

/// The mbox and WARC files that have more than their messages, or a WARC file without its manifest.
fn containers(home: &Home, lines: &[Line<'_>]) -> impl Iterator<Item = Problem> {
    let mut ends = std::collections::BTreeMap::<&str, u64>::new();
    for (output, span) in
        lines.iter().filter_map(|line| line.output()).filter_map(|output| Some((output, output.span()?)))
    {
        ends.entry(&output.path).and_modify(|end| *end = span.end.max(*end)).or_insert(span.end);
    }
    let is_changed = |(path, end): &(PathBuf, u64)| match path.metadata() {
        Ok(_) if warc_reader::is_wacz(path) => !wacz::is_whole(path, *end),
        Ok(_) if destination::is_one_warc(home) => warc_reader::read(path).is_err(),
        found => found.is_ok_and(|found| found.len() > *end),
    };
    Vec::from_iter(
        ends.into_iter()
            .map(|(name, end)| (home.root.join(name), end))
            .filter(is_changed)
            .map(|(path, _)| Problem::Changed(path, None)),
    )
    .into_iter()
}

/// Converts again what is damaged. It adds what is lacking only where a run is certain to want it.
pub(super) fn repair(archive: Snapshot, inputs: &[PathBuf], reader: &DocumentReader) -> Result<()> {
    let (home, mut records, state) =
        (Home::at(&archive.home.out), RecordReader::new(&archive.home.store), &archive.state);
    let batch = || Batch::for_repair(&home.out).document_reader(reader.clone());
    // For each format, as it was last made.
    let mut batches = Vec::<Batch<'_>>::new();
    for run in state.runs.iter().rev() {
        if !batches.iter().any(|known| known.format.name() == run.recipe.to) {
            let selection = Selection::new().skip_duplicates(run.selection.skips_duplicates);
            batches.push(batch().following(&run.recipe)?.select(selection).keep_originals(run.keeps_originals));
        }
    }
    for output in state.outputs.iter().rev() {
        let known = batches.iter_mut().find(|known| output.format.is_none_or(|format| known.format == format));
        match known {
            Some(known) => known.keeps_originals |= output.has_original,
            None => {
                let recipe = records.output(output.record)?.recipe;
                batches.push(batch().following(&recipe)?.keep_originals(output.has_original));
            }
        }
    }
    let lacking = if inputs.is_empty() { Vec::new() } else { ingest::lacking(&batch(), &archive, inputs)? };
    for batch in &mut batches {
        // An earlier release has noted no runs.
        let is_wanted = |lack: &&Lack| state.runs.is_empty() || lack.formats.iter().any(|to| to == batch.format.name());
        batch.lacking = lacking.iter().filter(is_wanted).filter_map(|lack| lack.digest).collect();
    }
    let has_originals = state.outputs.iter().any(|output| output.has_original);
    drop(archive);
    if batches.is_empty() || (inputs.is_empty() && !has_originals) {
        let mut store = session::open(&home, Readers::Anyone, &batch())?;
        destination::of_containers(&home).recover(&mut store, &Default::default(), true)?;
        return session::close(store);
    }
    batches.iter().try_for_each(|batch| ingest::run(batch, Inputs { paths: inputs.into(), opened: None }).map(drop))
}
