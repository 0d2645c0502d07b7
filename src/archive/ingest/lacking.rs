//! The mail that inputs have and an archive lacks.

use std::path::PathBuf;

use foldhash::HashSet;

use super::copies::Copies;
use super::examine::Examiner;
use super::expectations::Expectations;
use super::found::{Found, Location};
use super::inputs::Reader;
use super::originals::{self, Originals};
use super::pipeline;
use super::run::{list, migrated};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::log::State;
use crate::archive::options::Batch;
use crate::archive::snapshot::Snapshot;
use crate::base::diag::{Result, contain_panic};
use crate::message::mime::Message;
use crate::write::formats::writer::describe_failure;

/// A message or a file that is not in the archive.
#[derive(Default)]
pub(in crate::archive) struct Lack {
    pub(in crate::archive) name: String,
    /// Why it cannot be read.
    pub(in crate::archive) cause: Option<String>,
    pub(in crate::archive) digest: Option<Fingerprint>,
    /// Those in which a run is certain to want it.
    pub(in crate::archive) formats: Vec<String>,
}

/// What a message of the inputs is held to.
struct Holdings<'h> {
    examiner: Examiner<'h>,
    state: &'h State,
    /// The digests of the messages that the archive has, or has removed.
    known: HashSet<Fingerprint>,
    /// For each format.
    copies: Vec<Copies>,
    expectations: Expectations<'h>,
}

/// What was left out on purpose is not lacking, and neither is what has been removed, nor a duplicate.
pub(in crate::archive) fn lacking(batch: &Batch<'_>, archive: &Snapshot, inputs: &[PathBuf]) -> Result<Vec<Lack>> {
    let state = &archive.state;
    let converted = state.outputs.iter().map(|output| state.message_of(state.sighting_of(output)).digest);
    let formats = HashSet::from_iter(state.outputs.iter().filter_map(|output| output.format));
    let holdings = Holdings {
        examiner: Examiner { batch, migrated: migrated(state) },
        state,
        known: converted.chain(state.removed.iter().copied()).collect(),
        copies: formats.into_iter().map(|format| Copies::new(state, format)).collect(),
        expectations: Expectations::new(state),
    };
    let mut listing = list(batch, &archive.home, inputs)?;
    let others = originals::open_archives(inputs, &mut listing)?;
    let unknown = |other: &Snapshot| Originals::new(&other.home, &other.state, &holdings.known);
    let (mut reader, mut lacking) = (Reader::new(batch, listing, None), Vec::new());
    pipeline::run(
        &mut reader.by_ref().chain(Vec::from_iter(others.iter().map(unknown)).into_iter().flatten()),
        batch.thread_count(),
        |found| holdings.look_for(found),
        |_| 0,
        |one| {
            lacking.extend(one.flatten());
            Ok(())
        },
    )?;
    let unopened = reader.skipped.iter().filter_map(|file| Some((file.name(), file.unopened()?)));
    lacking.extend(unopened.map(|(name, cause)| Lack { name, cause: Some(cause), ..Lack::default() }));
    Ok(lacking)
}

impl Holdings<'_> {
    fn look_for(&self, found: Found) -> Option<Lack> {
        let ((mut location, bytes), mut lack) = (found.load(), Lack::default());
        let is_there = bytes.and_then(|bytes| {
            let digest = self.examiner.digest(&mut location, &bytes);
            let expected = || self.expectations.of(&self.examiner, &location, &bytes, digest);
            let Some(runs) = (!self.known.contains(&digest)).then(expected).flatten() else { return Ok(true) };
            (lack.digest, lack.formats) = (Some(digest), runs.iter().map(|run| run.recipe.to.clone()).collect());
            contain_panic(|| self.has_a_copy(&location, &bytes, digest))
        });
        let name = location.place.name();
        let cause = is_there.as_ref().err().map(|error| describe_failure(error, &name, ""));
        (!is_there.unwrap_or(false)).then_some(Lack { name, cause, ..lack })
    }

    fn has_a_copy(&self, location: &Location, bytes: &[u8], digest: Fingerprint) -> Result<bool> {
        let Self { examiner, state, copies, .. } = self;
        let message = Message::parse_with(bytes, examiner.batch.limits)?;
        let described =
            examiner.describe(location, &message, message.resolve_at(examiner.batch.level).ok().as_ref(), None);
        let mut copy = described.as_copy(digest, location);
        copy.fingerprint = state.fingerprints.get(&copy.fingerprint).copied().unwrap_or(copy.fingerprint);
        Ok(state.removed.contains(&copy.fingerprint) || copies.iter().any(|copies| copies.has_as_good_as(copy)))
    }
}
