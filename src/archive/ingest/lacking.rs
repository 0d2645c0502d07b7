//! The mail that inputs have and an archive lacks.

use std::path::PathBuf;

use super::copies::Copies;
use super::found::Found;
use super::inputs::Reader;
use super::pipeline;
use super::prepare::Preparer;
use super::run::{list, migrated};
use crate::archive::describe::describe_header;
use crate::archive::log::State;
use crate::archive::options::Batch;
use crate::archive::snapshot::Snapshot;
use crate::base::diag::{Result, contain_panic};
use crate::message::mime::Message;
use crate::write::formats::writer::{Content, describe_failure};

/// Each message by its name, with the cause if it cannot be read. What every run's selection left out is not lacking, and
/// neither is what has been removed, nor a duplicate.
pub(in crate::archive) fn lacking(
    batch: &Batch<'_>,
    archive: &Snapshot,
    inputs: &[PathBuf],
) -> Result<Vec<(String, Option<String>)>> {
    let (state, writer) = (&archive.state, batch.writer()?);
    let (settled, copies) =
        (state.outputs.iter().map(|output| state.message_of(state.sighting_of(output)).digest), Default::default());
    let settled = settled.chain(state.removed.iter().copied()).collect();
    let preparer =
        Preparer { batch, writer: &*writer, staging: &archive.home.store, settled, migrated: migrated(state), copies };
    let formats = foldhash::HashSet::from_iter(state.outputs.iter().filter_map(|output| output.format));
    let copies = Vec::from_iter(formats.into_iter().map(|format| Copies::new(state, format)));
    let (mut reader, mut lacking) = (Reader::new(batch, list(batch, &archive.home, inputs)?, None), Vec::new());
    pipeline::run(
        &mut reader,
        batch.thread_count(),
        |found| look_for(found, &preparer, state, &copies),
        |_| 0,
        |one| {
            lacking.extend(one.flatten());
            Ok(())
        },
    )?;
    Ok(lacking)
}

fn look_for(
    found: Found,
    preparer: &Preparer<'_>,
    state: &State,
    copies: &[Copies],
) -> Option<(String, Option<String>)> {
    let (mut location, bytes) = found.load();
    let is_there = bytes.and_then(|bytes| {
        let digest = preparer.digest(&mut location, &bytes);
        if preparer.settled.contains(&digest) {
            return Ok(true);
        }
        contain_panic(|| {
            let message = Message::parse_with(&bytes, preparer.batch.limits)?;
            let header = describe_header(&message, &message.headers(), &location.place, location.arrival);
            let mut selections = state.runs.iter().map(|run| &run.selection);
            if !state.runs.is_empty()
                && selections.all(|selection| {
                    selection.judge_place(&location.place).and(selection.judge_header(&header)).is_err()
                })
            {
                return Ok(true);
            }
            let described =
                preparer.describe(&location, &Content::new(&message, preparer.batch.level, preparer.writer)?);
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
