//! The mail that inputs have and an archive lacks.

use std::path::PathBuf;

use foldhash::HashSet;

use super::copies::Copies;
use super::examine::Examiner;
use super::found::Found;
use super::inputs::Reader;
use super::pipeline;
use super::run::{list, migrated};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::judge::Judge;
use crate::archive::log::{Run, State};
use crate::archive::options::Batch;
use crate::archive::snapshot::Snapshot;
use crate::base::diag::{Result, contain_panic};
use crate::message::mime::Message;
use crate::write::formats::writer::describe_failure;

/// What a message of the inputs is held to.
struct Holdings<'h> {
    examiner: Examiner<'h>,
    state: &'h State,
    /// The digests of the messages that the archive has, or has removed.
    known: HashSet<Fingerprint>,
    /// For each format.
    copies: Vec<Copies>,
    /// For each run.
    judges: Vec<Judge<'h>>,
}

/// Each message by its name, with the cause if it cannot be read. What every run on its input left out is not lacking, and
/// neither is what has been removed, nor a duplicate.
pub(in crate::archive) fn lacking(
    batch: &Batch<'_>,
    archive: &Snapshot,
    inputs: &[PathBuf],
) -> Result<Vec<(String, Option<String>)>> {
    let state = &archive.state;
    let converted = state.outputs.iter().map(|output| state.message_of(state.sighting_of(output)).digest);
    let formats = HashSet::from_iter(state.outputs.iter().filter_map(|output| output.format));
    let holdings = Holdings {
        examiner: Examiner { batch, migrated: migrated(state) },
        state,
        known: converted.chain(state.removed.iter().copied()).collect(),
        copies: formats.into_iter().map(|format| Copies::new(state, format)).collect(),
        judges: state.runs.iter().map(|run| Judge::new(&run.selection)).collect(),
    };
    let (mut reader, mut lacking) = (Reader::new(batch, list(batch, &archive.home, inputs)?, None), Vec::new());
    pipeline::run(
        &mut reader,
        batch.thread_count(),
        |found| look_for(found, &holdings),
        |_| 0,
        |one| {
            lacking.extend(one.flatten());
            Ok(())
        },
    )?;
    lacking.extend(reader.skipped.iter().filter_map(|file| Some((file.name(), Some(file.unopened()?)))));
    Ok(lacking)
}

fn look_for(
    found: Found,
    Holdings { examiner, state, known, copies, judges }: &Holdings<'_>,
) -> Option<(String, Option<String>)> {
    let (mut location, bytes) = found.load();
    let is_there = bytes.and_then(|bytes| {
        let digest = examiner.digest(&mut location, &bytes);
        let leaves_out = |(judge, run): (&Judge<'_>, &Run)| {
            (run.is_private && state.withheld.contains(&digest.first_half()))
                || examiner.judge(judge, &location, &bytes).is_ok_and(|verdict| verdict.left_out.is_some())
        };
        // An input that has been moved or renamed may be that of any run.
        let has_read = |run: &Run| run.reach.has(&location.place.source);
        let is_unwanted = || {
            let is_known = state.runs.iter().any(has_read);
            let runs = judges.iter().zip(&state.runs);
            !judges.is_empty() && runs.filter(|(_, run)| !is_known || has_read(run)).all(leaves_out)
        };
        if known.contains(&digest) || is_unwanted() {
            return Ok(true);
        }
        contain_panic(|| {
            let message = Message::parse_with(&bytes, examiner.batch.limits)?;
            let described =
                examiner.describe(&location, &message, message.resolve_at(examiner.batch.level).ok().as_ref(), None);
            let mut copy = described.as_copy(digest, &location);
            copy.fingerprint = state.fingerprints.get(&copy.fingerprint).copied().unwrap_or(copy.fingerprint);
            Ok(state.removed.contains(&copy.fingerprint) || copies.iter().any(|copies| copies.has_as_good_as(copy)))
        })
    });
    let name = location.place.name();
    is_there.map_or_else(
        |error| Some((name.clone(), Some(describe_failure(&error, &name, "")))),
        |is_there| (!is_there).then(|| (name.clone(), None)),
    )
}
