//! Decides what becomes of each message, in the order of the inputs, and has the store record it.

use std::fs;
use std::sync::PoisonError;

use foldhash::{HashMap, HashSet};

use super::claims::Claims;
use super::copies::MailCopy;
use super::examine::Described;
use super::found::Location;
use super::left_out::LeftOutList;
use super::prepare::{Arrival, Fate, Preparer, Work};
use crate::archive::destination::{Destination, Put, Wish};
use crate::archive::entry::{Place, Recipe};
use crate::archive::fingerprint::{Fingerprint, lasting_hash};
use crate::archive::log::{FailureRecord, MessageRecord, OutputRecord, Record, RecordRef, SightingRecord};
use crate::archive::options::{Aim, Batch, Progress, Summary};
use crate::archive::pieces::{Condition, NewFile, Product, seems_whole};
use crate::archive::selection::LeftOut;
use crate::archive::store::Store;
use crate::base::diag::{Error, Result};
use crate::base::files::guard::InputGuard;
use crate::base::json_lines::write_line;
use crate::write::formats::writer::describe_failure;

/// In bytes of output and text. A smaller message is read again sooner than its digest is worth keeping.
const WORTH_REMEMBERING: usize = 16 << 10;

pub(super) struct Recorder<'r> {
    pub(super) store: &'r mut Store,
    pub(super) destination: &'r mut dyn Destination,
    pub(super) summary: Summary,
    pub(super) left_out: Option<LeftOutList>,
    /// The keys of the failures that this run has met.
    pub(super) failures: HashSet<u64>,
    batch: &'r Batch<'r>,
    guard: &'r InputGuard,
    recipe: Recipe,
    claims: Claims,
    /// The mailbox in hand, and how often each content has stood in it so far.
    mailbox: (String, HashMap<Fingerprint, u32>),
    /// Copies in the trash wait for the end of the run, since a live one may follow.
    waiting: Vec<Waiting>,
    withheld: Vec<u64>,
}

/// A message that is converted and not yet recorded.
pub(super) struct Converted {
    pub(super) location: Location,
    pub(super) digest: Fingerprint,
    /// The sighting that it has claimed.
    pub(super) sighting: Option<u32>,
    pub(super) described: Described,
    pub(super) product: Product,
    pub(super) recipe: Recipe,
}

/// Its text is in a file meanwhile.
struct Waiting(Converted, NewFile);

impl<'r> Recorder<'r> {
    pub(super) fn new(
        batch: &'r Batch<'r>,
        store: &'r mut Store,
        destination: &'r mut dyn Destination,
        guard: &'r InputGuard,
        is_strict: bool,
    ) -> Self {
        let (claims, (summary, failures, mailbox, waiting, withheld)) =
            (Claims::new(&store.state, is_strict), Default::default());
        Self {
            store,
            destination,
            summary,
            left_out: None,
            failures,
            batch,
            guard,
            recipe: batch.recipe(),
            claims,
            mailbox,
            waiting,
            withheld,
        }
    }

    pub(super) fn claim(&mut self, digest: Fingerprint, location: &Location) -> Option<u32> {
        self.claims.claim(&self.store.state, digest, location)
    }

    /// Fails only if the archive cannot be written. A message that fails is recorded as such.
    pub(super) fn take(&mut self, Arrival { mut location, fate }: Arrival, preparer: &Preparer<'_>) -> Result<()> {
        let (digest, work) = match fate {
            Fate::LeftOut(reason, digest) => {
                let is_new = |digest: &u64| !self.store.state.withheld.contains(digest);
                self.withheld.extend(Some(digest.first_half()).filter(is_new));
                return self.leave_out(location, reason);
            }
            Fate::Failed(error) => return self.fail(location.place, &error),
            Fate::Needless => {
                // A failure that has not been tried again is not over.
                let key = FailureRecord::key_of(&location.place, &self.recipe);
                self.failures.extend(self.store.state.failure(key).map(|_| key));
                self.summary.unchanged += 1;
                return Ok(());
            }
            Fate::Taken(digest, _) if self.store.state.removed.contains(&digest) => {
                return self.leave_out(location, LeftOut::Removed);
            }
            Fate::Taken(digest, work) => (digest, work),
        };
        location.place.copy = self.count_copy(digest, &location.place);
        let mut sighting = self.claim(digest, &location);
        sighting.into_iter().try_for_each(|sighting| self.note_move(sighting, &location))?;
        let (state, format) = (&self.store.state, self.batch.format);
        let only_mends = self.batch.aim == Aim::Repair && !self.batch.lacking.contains(&digest);
        if only_mends {
            // Any copy will do for that.
            let own = sighting.filter(|&sighting| state.output_of(sighting, format).is_some());
            sighting = own.or_else(|| self.claims.claim_output(state, digest, format));
        }
        // An input has stood for the archive's own copy already.
        if sighting.is_none() && (only_mends || location.is_own_original) {
            return Ok(());
        }
        let is_new = sighting.is_none_or(|sighting| self.store.state.output_of(sighting, self.batch.format).is_none());
        if let Some(sighting) = sighting
            && self.is_up_to_date(sighting)?
        {
            self.summary.unchanged += 1;
            self.count_lacks(digest);
            return Ok(());
        }
        let may_skip = is_new && self.batch.selection.skips_duplicates;
        let described = match &work {
            Work::Left(_, described) => described.as_ref(),
            Work::Done(described, _) => Some(described),
        };
        if may_skip && self.as_copy(digest, described, &location).is_some_and(|copy| is_duplicate(preparer, copy)) {
            return self.leave_out(location, LeftOut::Duplicate);
        }
        let work = match work {
            Work::Left(bytes, known) => preparer.convert(&location, bytes, known, false),
            done => Ok(done),
        };
        let (mut described, product) = match work {
            Ok(Work::Done(described, product)) => (described, product),
            Ok(Work::Left(..)) => return self.leave_out(location, LeftOut::Duplicate),
            Err(error) => return self.fail(location.place, &error),
        };
        let waits = may_skip && location.place.is_discarded();
        let text = waits
            .then(|| NewFile::copy_of(std::mem::take(&mut described.text).as_bytes(), preparer.staging))
            .transpose()?;
        let converted = Converted { location, digest, sighting, described, product, recipe: self.recipe.clone() };
        match text {
            Some(text) => self.waiting.push(Waiting(converted, text)),
            None => self.record_copy(converted, preparer)?,
        }
        Ok(())
    }

    /// Records the copies in the trash that no live one has come for, and what was withheld.
    pub(super) fn finish(&mut self, preparer: &Preparer<'_>) -> Result<()> {
        for Waiting(mut converted, text) in std::mem::take(&mut self.waiting) {
            if self
                .as_copy(converted.digest, Some(&converted.described), &converted.location)
                .is_some_and(|copy| is_duplicate(preparer, copy))
            {
                self.leave_out(converted.location, LeftOut::Duplicate)?;
                continue;
            }
            converted.described.text = fs::read_to_string(text.staged.path())?;
            self.record_copy(converted, preparer)?;
            if self.store.is_batch_full() {
                self.store.commit()?;
            }
        }
        Record::all_withheld(self.withheld.drain(..)).into_iter().try_for_each(|record| self.store.append(record))?;
        self.store.commit()
    }

    fn record_copy(&mut self, converted: Converted, preparer: &Preparer<'_>) -> Result<()> {
        let copy = self
            .as_copy(converted.digest, Some(&converted.described), &converted.location)
            .filter(|_| self.batch.selection.skips_duplicates);
        let (digest, is_new) = (converted.digest, self.store.state.message(converted.digest).is_none());
        let is_large = converted.product.main.size as usize + converted.described.text.len() > WORTH_REMEMBERING;
        if self.record(converted)? {
            if is_new && is_large && self.store.state.message(digest).is_some() {
                preparer.recorded.lock().unwrap_or_else(PoisonError::into_inner).insert(digest);
            }
            copy.into_iter().for_each(|copy| preparer.copies.lock().unwrap_or_else(PoisonError::into_inner).add(copy));
        }
        Ok(())
    }

    fn leave_out(&mut self, location: Location, reason: LeftOut) -> Result<()> {
        *self.summary.left_out.entry(reason).or_default() += 1;
        self.left_out.as_mut().map_or(Ok(()), |list| list.add(&location.place, location.about, reason))
    }

    fn count_lacks(&mut self, digest: Fingerprint) {
        self.summary.incomplete +=
            usize::from(self.store.state.message(digest).is_some_and(|message| message.lacks_parts));
    }

    fn count_copy(&mut self, digest: Fingerprint, place: &Place) -> usize {
        if place.number.is_none() || place.id.is_some() {
            return 0;
        }
        if self.mailbox.0 != place.source {
            self.mailbox = (place.source.clone(), HashMap::default());
        }
        let seen = self.mailbox.1.entry(digest).or_default();
        std::mem::replace(seen, *seen + 1) as usize
    }

    /// A mail keeps the fingerprint that the archive first gave it.
    fn as_copy(&self, digest: Fingerprint, described: Option<&Described>, location: &Location) -> Option<MailCopy> {
        let (state, known) = (&self.store.state, self.store.state.message(digest));
        let as_known = known.map(|known| MailCopy {
            fingerprint: known.fingerprint,
            addressing: known.addressing,
            is_discarded: location.place.is_discarded(),
        });
        let Some(described) = described else { return as_known };
        let (copy, given) = (
            described.as_copy(digest, location),
            described.likeness.and_then(|likeness| state.fingerprints.get(&likeness)),
        );
        // Release 0.1 gave none, and its digest stood in.
        let lasting = known.filter(|known| known.fingerprint != digest).map(|known| known.fingerprint);
        Some(MailCopy { fingerprint: lasting.or(given.copied()).unwrap_or(copy.fingerprint), ..copy })
    }

    /// Notes where a message is now, and its marks. Its folder stays.
    fn note_move(&mut self, sighting: u32, location: &Location) -> Result<()> {
        let stored = &self.store.state.sightings[sighting as usize];
        let is_migrated = self.store.state.message_of(stored).is_migrated;
        if stored.marks == location.place.marks() && stored.within == lasting_hash(&location.within) && !is_migrated {
            return Ok(());
        }
        let old = self.store.records.sighting(stored.record)?;
        let Place { folder, sha256, content_sha256, crc32, .. } = old.place;
        // Release 0.1 noted no folder and no checksum.
        let crc32 = crc32.or(location.place.crc32.filter(|_| sha256 == location.place.sha256));
        let folder = if folder.is_empty() && is_migrated { location.place.folder.clone() } else { folder };
        let place = Place { folder, sha256, content_sha256, crc32, ..location.place.clone() };
        self.store.append(Record::Sighting(SightingRecord {
            within: location.within.clone(),
            is_input: location.is_input,
            place,
            ..old
        }))
    }

    fn is_up_to_date(&mut self, sighting: u32) -> Result<bool> {
        let (Store { state, records, folder, last_written, .. }, batch) = (&mut *self.store, self.batch);
        let Some(output) = state.output_of(sighting, batch.format) else { return Ok(false) };
        let root = &folder.home.root;
        let is_current =
            output.recipe == lasting_hash(&self.recipe) && (output.has_original || !batch.adds_originals());
        if batch.aim == Aim::Repair {
            let text = records.message(state.message_of(state.sighting_of(output)).record)?.text;
            return Ok(records.text(text).is_some()
                && records
                    .output(output.record)?
                    .output
                    .pieces()
                    .all(|piece| piece.condition(root) == Condition::Whole));
        }
        if batch.force || !is_current {
            return Ok(false);
        }
        if !output.has_files
            && !output.has_original
            && seems_whole(&root.join(&*output.path), output.start, output.size, *last_written)
        {
            return Ok(true);
        }
        let output = records.output(output.record)?.output;
        Ok(output.pieces().all(|piece| {
            seems_whole(&root.join(&piece.path), piece.start, piece.size, *last_written)
                || piece.condition(root) == Condition::Whole
        }))
    }

    /// Returns whether the message is in the archive now.
    pub(super) fn record(&mut self, converted: Converted) -> Result<bool> {
        let fingerprint = self
            .as_copy(converted.digest, Some(&converted.described), &converted.location)
            .map(|copy| copy.fingerprint);
        let Converted { location, digest, sighting, mut described, product, recipe } = converted;
        let state = &self.store.state;
        if [Some(digest), fingerprint, described.likeness].iter().flatten().any(|known| state.removed.contains(known)) {
            return self.leave_out(location, LeftOut::Removed).map(|()| false);
        }
        let earlier =
            sighting.zip(recipe.to.parse().ok()).and_then(|(sighting, format)| state.output_of(sighting, format));
        let earlier =
            earlier.map(|earlier| self.store.records.output(earlier.record)).transpose()?.map(|record| record.output);
        let stored_place = sighting
            .filter(|_| earlier.is_none())
            .map(|sighting| self.store.records.sighting(state.sightings[sighting as usize].record))
            .transpose()?;
        let lasting_folders =
            stored_place.map(|stored| Vec::from_iter(stored.place.folder.split_terminator('/').map(String::from)));
        let wish = Wish {
            folders: lasting_folders
                .as_ref()
                .filter(|folders| folders.join("/") != location.place.folder)
                .unwrap_or(&location.folders),
            stem: &location.stem,
            place: &location.place,
            date: location.arrival.or_else(|| described.about.date.as_ref()?.parse().ok()),
            earlier: earlier.as_ref(),
            replaces_edited: self.batch.force || self.batch.aim == Aim::Repair,
            force: self.batch.force,
            guard: self.guard,
        };
        let (output, replaces) = match self.destination.put(self.store, &wish, product)? {
            Put::Stored(output, replaces) => (output, replaces),
            Put::Edited(path) => {
                self.summary.unchanged += 1;
                self.summary.edited.push(self.store.home().root.join(path));
                return Ok(true);
            }
            Put::Refused(error) => return self.fail(location.place, &error).map(|()| false),
        };
        described.about.fingerprint = fingerprint;
        self.record_message(digest, described, earlier.is_some())?;
        let key = match sighting {
            Some(sighting) => self.store.state.sightings[sighting as usize].key,
            None => add_sighting(self.store, digest, location)?,
        };
        self.store.append(Record::Output(OutputRecord { sighting: key, recipe, output, replaces }))?;
        self.summary.converted += 1;
        self.count_lacks(digest);
        Ok(true)
    }

    /// A copy of a known message adds nothing. One that `is_converted_again` may read differently now.
    fn record_message(
        &mut self,
        digest: Fingerprint,
        Described { about, likeness, text, .. }: Described,
        is_converted_again: bool,
    ) -> Result<()> {
        let known = self.store.state.message(digest).map(|known| (known.record, known.is_migrated));
        let old = match known {
            Some((_, false)) if !is_converted_again => return Ok(()),
            Some((record, _)) if self.store.is_committed(record) => Some(self.store.records.message(record)?.text),
            Some(_) => return Ok(()),
            None => None,
        };
        let text = old
            .filter(|old| self.store.records.text(*old) == Some(&text))
            .unwrap_or_else(|| self.store.add_text(&text));
        self.append_unless_known(
            Record::Message(MessageRecord { digest, likeness, text, about }),
            known.map(|(record, _)| record),
        )
    }

    fn append_unless_known(&mut self, record: Record, known: Option<RecordRef>) -> Result<()> {
        let mut line = Vec::new();
        known.iter().try_for_each(|_| write_line(&mut line, &record))?;
        if known.is_some_and(|known| RecordRef::new(known.start, &line) == known) {
            Ok(())
        } else {
            self.store.append(record)
        }
    }

    fn fail(&mut self, place: Place, error: &Error) -> Result<()> {
        let name = place.name();
        let error = describe_failure(error, &name, &format!("the output of {name}"));
        (self.batch.progress)(Progress::Failed { reason: &error });
        self.record_failure(place, self.recipe.clone(), error)
    }

    pub(super) fn record_failure(&mut self, place: Place, recipe: Recipe, error: String) -> Result<()> {
        let key = FailureRecord::key_of(&place, &recipe);
        self.summary.failed += 1;
        self.failures.insert(key);
        let known = self.store.state.failure(key).map(|known| known.record);
        self.append_unless_known(Record::Failure(FailureRecord { key, place, recipe, error }), known)
    }
}

fn is_duplicate(preparer: &Preparer<'_>, copy: MailCopy) -> bool {
    preparer.copies.lock().unwrap_or_else(PoisonError::into_inner).has_as_good_as(copy)
}

fn add_sighting(
    store: &mut Store,
    digest: Fingerprint,
    Location { place, within, is_input, .. }: Location,
) -> Result<u64> {
    store.add_sighting(SightingRecord { key: 0, digest, within, is_input, place })
}
