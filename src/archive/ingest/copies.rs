//! Which copies of each mail the archive has, for a run that skips duplicates.

use foldhash::HashMap;

use crate::archive::fingerprint::Fingerprint;
use crate::archive::identity::Addressing;
use crate::archive::log::State;
use crate::write::formats::Format;

#[derive(Clone, Copy)]
pub(super) struct MailCopy {
    pub(super) fingerprint: Fingerprint,
    pub(super) addressing: Addressing,
    pub(super) is_discarded: bool,
}

#[derive(Default)]
pub(super) struct Copies(HashMap<Fingerprint, Vec<(Addressing, bool)>>);

impl Copies {
    /// Those that have an output in `format`.
    pub(super) fn new(state: &State, format: Format) -> Self {
        let mut copies = Self::default();
        for sighting in
            state.outputs.iter().filter(|output| output.format == Some(format)).map(|output| state.sighting_of(output))
        {
            let message = state.message_of(sighting);
            copies.add(MailCopy {
                fingerprint: message.fingerprint,
                addressing: message.addressing,
                is_discarded: sighting.is_discarded,
            });
        }
        copies
    }

    pub(super) fn add(&mut self, copy: MailCopy) {
        if !self.has_as_good_as(copy) {
            self.0
                .entry(copy.fingerprint)
                .or_insert_with(|| Vec::with_capacity(1))
                .push((copy.addressing, copy.is_discarded));
        }
    }

    /// A copy in the trash does not stand for a live one, nor one that lacks its Bcc for one that has it.
    pub(super) fn has_as_good_as(&self, copy: MailCopy) -> bool {
        let mut kept = self.0.get(&copy.fingerprint).into_iter().flatten().rev().take(100);
        kept.any(|&(addressing, is_discarded)| {
            copy.addressing.is_within(addressing) && (copy.is_discarded || !is_discarded)
        })
    }
}
