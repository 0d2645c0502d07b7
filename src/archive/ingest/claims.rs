//! Whether a message that a run finds is one that the archive has seen there before, or another copy of it.
//!
//! Each earlier sighting is claimed by one message at most, so equal messages are matched one for one.

use std::path::Path;

use foldhash::HashMap;

use super::found::Location;
use super::inputs::lasting_path;
use crate::archive::fingerprint::{Fingerprint, lasting_hash, quick_hash};
use crate::archive::log::State;
use crate::base::files::staged;
use crate::write::formats::Format;

/// How many copies of one content are looked at for one that has moved.
const MOST_CANDIDATES: usize = 256;

/// The earlier sightings by a hash, with the first of each hash that may still be free.
struct Lookup {
    sorted: Vec<(u64, u32)>,
    first_free: HashMap<u64, usize>,
}

impl Lookup {
    fn new(state: &State, hash: impl Fn(Fingerprint, &str, u64) -> u64) -> Self {
        let hashes = state
            .sightings
            .iter()
            .map(|sighting| hash(state.message_of(sighting).digest, &sighting.source, sighting.within));
        let mut sorted = Vec::from_iter(hashes.zip(0..));
        sorted.sort_unstable();
        Self { sorted, first_free: HashMap::default() }
    }

    fn free<'l>(&'l mut self, hash: u64, is_claimed: &'l [bool]) -> impl Iterator<Item = u32> {
        let start =
            self.first_free.get(&hash).copied().unwrap_or_else(|| self.sorted.partition_point(|(own, _)| *own < hash));
        let claimed =
            self.sorted[start..].iter().take_while(|(own, place)| *own == hash && is_claimed[*place as usize]).count();
        if claimed > 8 {
            self.first_free.insert(hash, start + claimed);
        }
        let alike =
            self.sorted[start + claimed..].iter().take_while(move |(own, _)| *own == hash).take(MOST_CANDIDATES);
        alike.map(|(_, place)| *place).filter(|&place| !is_claimed[place as usize])
    }
}

#[derive(Default)]
pub(super) struct Claims {
    /// For each sighting that the archive had when the run began.
    is_claimed: Vec<bool>,
    /// By content and source, by content and path within the input, and by content alone. Made when first needed.
    lookups: Option<[Lookup; 3]>,
    /// Only the same source counts, as for shares of one collection.
    is_strict: bool,
}

impl Claims {
    pub(super) fn new(state: &State, is_strict: bool) -> Self {
        Self { is_claimed: vec![false; state.sightings.len()], lookups: None, is_strict }
    }

    /// With `is_claimed`.
    fn lookups(&mut self, state: &State) -> (&mut [Lookup; 3], &[bool]) {
        let count = self.is_claimed.len();
        let lookups = self.lookups.get_or_insert_with(|| {
            let hashes: [fn(Fingerprint, &str, u64) -> u64; 3] = [
                |digest, source, _| quick_hash((digest, source)),
                |digest, _, within| quick_hash((digest, within)),
                |digest, _, _| quick_hash(digest),
            ];
            hashes.map(|hash| {
                let mut lookup = Lookup::new(state, hash);
                lookup.sorted.retain(|(_, place)| (*place as usize) < count);
                lookup
            })
        });
        (lookups, &self.is_claimed)
    }

    /// Any sighting of this content that has an output in `format`.
    pub(super) fn claim_output(&mut self, state: &State, digest: Fingerprint, format: Format) -> Option<u32> {
        loop {
            let ([.., by_content], is_claimed) = self.lookups(state);
            let found = by_content.free(quick_hash(digest), is_claimed).next()?;
            self.is_claimed[found as usize] = true;
            if state.output_of(found, format).is_some() {
                return Some(found);
            }
        }
    }

    pub(super) fn claim(&mut self, state: &State, digest: Fingerprint, location: &Location) -> Option<u32> {
        state.message(digest).filter(|_| !self.is_claimed.is_empty())?;
        let is_strict = self.is_strict;
        let ([by_source, by_path, by_content], is_claimed) = self.lookups(state);
        let within = lasting_hash(&location.within);
        let mut found = by_source.free(quick_hash((digest, &*location.place.source)), is_claimed).next();
        if !is_strict {
            found = found.or_else(|| by_path.free(quick_hash((digest, within)), is_claimed).next());
            found = found.or_else(|| {
                let mut others = by_content.free(quick_hash(digest), is_claimed);
                others.find(|&place| {
                    has_become(
                        &state.sightings[place as usize].source,
                        state.sightings[place as usize].is_input,
                        location,
                    )
                })
            });
        }
        self.is_claimed[found? as usize] = true;
        found
    }
}

/// Whether the file that was at `source` is the one at `location`: under another name for it, or moved or renamed.
fn has_become(source: &str, was_input: bool, location: &Location) -> bool {
    let name = |path: &str| lasting_path(path).rsplit('/').next().map(String::from);
    if source == "-" || location.place.source == "-" {
        was_input && location.is_input
    } else if staged::exists(Path::new(source)) {
        Path::new(source).canonicalize().ok() == location.path.canonicalize().ok()
    } else {
        (was_input && location.is_input) || name(source) == name(&location.place.source)
    }
}
