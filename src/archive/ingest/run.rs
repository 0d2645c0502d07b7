//! Converts what is new in the inputs.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::copies::Copies;
use super::examine::Examiner;
use super::found::{Content, Found};
use super::inputs::{Inputs, Reader};
use super::left_out::LeftOutList;
use super::originals::{self, Originals};
use super::pipeline;
use super::prepare::{Arrival, Preparer};
use super::recorder::Recorder;
use crate::archive::entry::source_name;
use crate::archive::fingerprint::{Fingerprint, lasting_hash};
use crate::archive::home::{Home, INDEX, INDEX_FILES, INVENTORY, MANIFEST, SKIPPED};
use crate::archive::judge::Judge;
use crate::archive::log::{Reach, Record, Run, State};
use crate::archive::options::{Aim, Batch, Progress, Summary};
use crate::archive::snapshot::Snapshot;
use crate::archive::store::Store;
use crate::archive::views::skipped::{self, Skipped};
use crate::archive::{destination, session};
use crate::base::diag::Result;
use crate::base::diag::wording::counted;
use crate::base::files::guard::{InputGuard, both_ways};
use crate::base::files::readers::Readers;
use crate::base::files::staged::{cannot_write, folder_of, in_the_way};
use crate::source::walk::{self, Listing};
use crate::write::formats::writer::Writer;

/// How long a converted message may wait for others, to be synced with them.
const LONGEST_BATCH: Duration = Duration::from_secs(1);

pub(in crate::archive) fn run(batch: &Batch<'_>, inputs: Inputs) -> Result<Summary> {
    batch.selection.check()?;
    let home = batch.home();
    let is_home = |input: &PathBuf| {
        home.exists()
            && input
                .canonicalize()
                .is_ok_and(|real| home.out.canonicalize().is_ok_and(|out| out == real && out.is_dir()))
    };
    let (own, paths): (Vec<PathBuf>, Vec<PathBuf>) = inputs.paths.into_iter().partition(is_home);
    let mut listing = list(batch, &home, &paths)?;
    let guard = std::mem::take(&mut listing.guard);
    allow_listings(&home, &guard, &paths)?;
    let archives = originals::open_archives(&paths, &mut listing)?;
    let writer = batch.writer()?;
    let readers = paths.iter().map(|input| Readers::of_input(input, &home.out)).fold(listing.readers, Readers::and);
    let left_out = batch.left_out.as_ref().map(|path| {
        std::fs::create_dir_all(folder_of(path)).map_err(cannot_write(path))?;
        LeftOutList::create(path, readers, &guard, batch.force)
    });
    let left_out = left_out.transpose()?;
    let mut store = session::open(&home, readers, batch)?;
    let mut destination =
        destination::of(&mut store, batch.format, writer.as_ref().map_or(Some("json"), |writer| writer.extension()))?;
    destination.recover(&mut store, &guard, batch.force || batch.aim == Aim::Repair)?;
    refuse_another_selection(batch, &mut store)?;
    let run = note_inputs(batch, &store.state, &paths, &mut listing);
    (batch.progress)(Progress::Started { bytes: listing.files.iter().map(|file| file.len).sum() });
    let mut originals = Vec::from_iter(
        archives.iter().map(|archive| Originals::new(&archive.home, &archive.state, &Default::default())),
    );
    originals.extend((!own.is_empty() || batch.aim == Aim::Repair).then(|| Originals::own(&home, &store.state)));
    // A repair takes what originals there are, and is told of the rest by what stays damaged.
    let is_of_use = |found: &Found| batch.aim == Aim::Convert || !matches!(found.content, Content::Unreadable(_));
    let mut reader = Reader::new(batch, listing, inputs.opened);
    let mut found = reader.by_ref().chain(originals.into_iter().flatten().filter(is_of_use));
    let mut recorder = Recorder::new(batch, &mut store, &mut *destination, &guard, false);
    recorder.left_out = left_out;
    let (mut summary, failures) = convert(batch, writer.as_deref(), &mut found, recorder, run)?;
    let visited = Vec::from_iter(paths.iter().chain(&own).map(|input| PathBuf::from(source_name(input))));
    let is_visited = |source: &str| visited.iter().any(|input| Path::new(source).starts_with(input));
    let over = store
        .state
        .failures
        .iter()
        .filter(|old| !old.is_cleared && !failures.contains(&old.key) && is_visited(&old.source));
    for key in Vec::from_iter(over.filter(|old| old.format == Some(batch.format)).map(|old| old.key)) {
        store.append(Record::Cleared(key))?;
    }
    summary.set_aside = std::mem::take(&mut store.set_aside);
    summary.skipped = reader.skipped.iter().filter_map(Skipped::worth_telling).collect();
    skipped::record(&store.folder, &reader.skipped, &is_visited, batch.force)?;
    drop((reader, destination));
    session::close(store)?;
    Ok(summary)
}

/// Returns the keys of the failures too.
fn convert(
    batch: &Batch<'_>,
    writer: Option<&dyn Writer>,
    found: &mut (dyn Iterator<Item = Found> + Send),
    mut recorder: Recorder<'_>,
    mut run: Option<Run>,
) -> Result<(Summary, foldhash::HashSet<u64>)> {
    let (state, folder) = (&recorder.store.state, recorder.store.folder.clone());
    let copies = if batch.selection.skips_duplicates { Copies::new(state, batch.format) } else { Copies::default() };
    let other = batch
        .lacking_in
        .as_deref()
        .map(Home::at)
        .filter(Home::has_log)
        .map(|home| Snapshot::open(&home))
        .transpose()?;
    let preparer = Preparer {
        examiner: Examiner { batch, migrated: migrated(state) },
        judge: Judge::new(&batch.selection),
        writer,
        staging: &folder.staging,
        settled: settled(batch, state),
        elsewhere: other.map(|other| settled(batch, &other.state)).unwrap_or_default(),
        copies: copies.into(),
        recorded: Default::default(),
    };
    let mut opened_at: Option<Instant> = None;
    let outcome = pipeline::run(
        found,
        batch.thread_count(),
        |found| preparer.prepare(found),
        Arrival::weight,
        |arrival| {
            if (batch.should_stop)() {
                recorder.store.commit()?;
                return Err(io::Error::from(io::ErrorKind::Interrupted).into());
            }
            if let Some(arrival) = arrival {
                run.take().into_iter().try_for_each(|run| recorder.store.append(Record::Run(run)))?;
                recorder.take(arrival, &preparer)?;
            }
            opened_at = opened_at.or_else(|| recorder.store.has_batch().then(Instant::now));
            if recorder.store.is_batch_full() || opened_at.is_some_and(|since| since.elapsed() >= LONGEST_BATCH) {
                opened_at = None;
                recorder.store.commit()?;
            }
            Ok(())
        },
    );
    outcome.and_then(|()| recorder.finish(&preparer))?;
    recorder.left_out.map_or(Ok(()), LeftOutList::finish)?;
    Ok((Summary { not_found: preparer.judge.rows_not_found(), ..recorder.summary }, recorder.failures))
}

fn settled(batch: &Batch<'_>, state: &State) -> foldhash::HashSet<Fingerprint> {
    let recipe = lasting_hash(batch.recipe());
    let current = state.outputs.iter().filter(|output| match batch.aim {
        Aim::Repair => output.format == Some(batch.format),
        Aim::Convert => !batch.force && output.recipe == recipe && (output.has_original || !batch.adds_originals()),
    });
    current
        .map(|output| state.message_of(state.sighting_of(output)).digest)
        .chain(state.removed.iter().copied())
        .collect()
}

pub(super) fn migrated(state: &State) -> foldhash::HashSet<Fingerprint> {
    let messages = state.messages.iter().filter(|message| message.is_migrated || !state.fingerprints.is_empty());
    messages.flat_map(|message| [message.digest, message.fingerprint]).chain(state.removed.iter().copied()).collect()
}

pub(super) fn list(batch: &Batch<'_>, home: &Home, inputs: &[PathBuf]) -> Result<Listing> {
    let beside = [MANIFEST, INVENTORY, SKIPPED].map(|name| home.path_of(name)).into_iter().chain([home.store.clone()]);
    let mut listing = walk::list(inputs, &home.out, &Vec::from_iter(beside.filter(|_| home.single.is_some())))?;
    batch.share.iter().try_for_each(|share| share.keep_own(&mut listing))?;
    Ok(listing)
}

/// Puts each input's mail under the folder that it went under before. Returns the record of this run, if it is a new one.
fn note_inputs(batch: &Batch<'_>, state: &State, inputs: &[PathBuf], listing: &mut Listing) -> Option<Run> {
    let mut folders = Vec::new();
    for (input, usual) in
        inputs.iter().map(|input| source_name(&input.components().collect::<PathBuf>())).zip(&listing.tops)
    {
        let earlier = state.runs.iter().flat_map(|run| &run.inputs).find(|(known, _)| *known == input);
        folders.push((
            input,
            earlier.map_or_else(|| usual.as_deref().map(source_name), |(_, folder)| Some(folder.clone())),
        ));
    }
    for file in &mut listing.files {
        folders[file.input].1.iter().for_each(|folder| file.folders = Path::new(folder).join(&file.within));
    }
    let reach = Reach::of(inputs);
    let inputs = folders.into_iter().filter_map(|(input, folder)| Some((input, folder?))).collect();
    let run = Run {
        recipe: batch.recipe(),
        selection: batch.selection.without_private(),
        is_private: batch.selection.is_private(),
        keeps_originals: batch.keeps_originals,
        inputs,
        reach,
        adds: batch.adds,
    };
    (batch.aim == Aim::Convert && state.runs.last() != Some(&run)).then_some(run)
}

/// A folder that is handed over for one request must not have the mail of another.
fn refuse_another_selection(batch: &Batch<'_>, store: &mut Store) -> Result<()> {
    let (selection, mut others) = (batch.selection.clone().skip_duplicates(false), 0);
    if batch.adds || batch.aim == Aim::Repair || selection == Default::default() {
        return Ok(());
    }
    let judge = Judge::new(&selection);
    for line in store.state.lines().into_iter().filter(|line| line.output().is_some()) {
        let entry = store.records.entry(line)?;
        let likeness = store.records.message(line.records()[0])?.likeness;
        let fingerprints = Vec::from_iter(likeness.into_iter().chain([line.fingerprint()]));
        let text = store.records.text(entry.text).unwrap_or_default();
        others += usize::from(judge.judge(&entry, text, &fingerprints).is_err());
    }
    let reason = format!(
        "{} holds {} that this selection leaves out; choose another OUT, or use add",
        batch.out.display(),
        counted(others, "message")
    );
    if others > 0 { Err(in_the_way(reason)) } else { Ok(()) }
}

/// Fails if an input stands where the manifest, the inventory or the index goes.
fn allow_listings(home: &Home, guard: &InputGuard, inputs: &[PathBuf]) -> Result<()> {
    let is_ours = destination::has_archive(home);
    let main = if home.single.is_some() { home.out.clone() } else { home.path_of(INDEX) };
    [MANIFEST, INVENTORY, SKIPPED]
        .map(|name| home.path_of(name))
        .iter()
        .chain([&main])
        .try_for_each(|path| guard.allow(path, is_ours))?;
    // A run clears these out.
    let cleared =
        Vec::from_iter([home.path_of(INDEX_FILES), home.store.clone()].iter().flat_map(|folder| folder.canonicalize()));
    let is_doomed =
        |input: &&PathBuf| input.canonicalize().is_ok_and(|real| cleared.iter().any(|one| real.starts_with(one)));
    inputs.iter().find(is_doomed).map_or(Ok(()), |input| Err(both_ways(input)))
}
