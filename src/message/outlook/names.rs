//! Named properties, whose tags differ from file to file. We need only those of appointments, tasks and contacts. Their
//! numbers do not overlap, so each is kept under its number as if that were its tag.

use foldhash::HashMap;

use super::octets::Octets;

pub(super) const FIRST_NAMED_TAG: u16 = 0x8000;

/// The tag to keep a named property under, if we need it.
pub(super) fn stand_in(set: &[u8], number: u32) -> Option<u16> {
    let is_needed = matches!(set, [2..=4, 0x20, 6, 0, 0, 0, 0, 0, 0xc0, 0, 0, 0, 0, 0, 0, 0x46]);
    u16::try_from(number).ok().filter(|&number| is_needed && number >= FIRST_NAMED_TAG)
}

/// The table that a .msg or .pst has of them.
#[derive(Default)]
pub(super) struct Names(HashMap<u16, u16>);

impl Names {
    pub(super) fn new(sets: &[u8], entries: &[u8]) -> Self {
        let read = |entry: &[u8]| {
            let mut entry = Octets(entry);
            let (number, set_and_kind, index) = (entry.u32()?, entry.u16()?, entry.u16()?);
            // The lowest bit marks a name that is a string, and the first three sets are not in the table.
            let set = usize::from(set_and_kind >> 1).checked_sub(3).filter(|_| set_and_kind & 1 == 0)?;
            Some((index | FIRST_NAMED_TAG, stand_in(sets.chunks(16).nth(set)?, number)?))
        };
        Self(entries.chunks(8).filter_map(read).collect())
    }

    /// The tag to keep a property under, if any.
    pub(super) fn tag_for(&self, tag: u16) -> Option<u16> {
        if tag < FIRST_NAMED_TAG { Some(tag) } else { self.0.get(&tag).copied() }
    }
}
