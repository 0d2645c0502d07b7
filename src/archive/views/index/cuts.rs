//! Cuts the messages into runs, and tells whether a run is what it was.

use std::hash::Hash;
use std::ops::Range;
use std::path::Path;

use crate::archive::fingerprint::lasting_hash;
use crate::archive::log::Line;
use crate::archive::views::relations::Relations;

/// Raised whenever the index makes something else of the same messages.
const LAYOUT: u32 = 1;

/// What the parts of the index are made from.
pub(super) struct Source<'s> {
    pub(super) relations: &'s Relations<'s>,
    /// For each message, a hash of all that the index has of it.
    pub(super) stamps: &'s [u64],
    pub(super) store: &'s Path,
}

pub(super) fn stamps(relations: &Relations<'_>) -> Vec<u64> {
    let of_line = |line: Line<'_>| {
        let version = line.message().map(|message| message.version);
        lasting_hash((version, line.records()[1].crc32, line.output().map(|output| &output.path)))
    };
    let of_message =
        |number: usize| relations.copies(number).fold(0, |stamp: u64, line| stamp.rotate_left(7) ^ of_line(line));
    (0..relations.message_count()).map(of_message).collect()
}

/// A name that stands for `content`, as this program writes it.
pub(super) fn name_for(content: impl Hash) -> String {
    format!("{:016x}", lasting_hash((env!("CARGO_PKG_VERSION"), LAYOUT, content)))
}

/// Cuts items into runs that weigh about `size`, and at least half of that but for the last. Each item comes with a
/// random number of its own and with its weight.
///
/// The item itself decides whether a run ends with it, so one that is put in moves no later end.
pub(super) fn runs(items: impl Iterator<Item = (u64, u64)>, size: u64) -> Vec<Range<usize>> {
    let (mut runs, mut run, mut sum) = (Vec::new(), 0..0, 0);
    for (lot, weight) in items {
        (run.end, sum) = (run.end + 1, sum + weight);
        if (sum > size / 2 && lot % (size / 2) < weight) || sum >= 2 * size {
            runs.push(run.clone());
            (run.start, sum) = (run.end, 0);
        }
    }
    runs.extend((!run.is_empty()).then_some(run));
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_that_is_put_in_changes_few_runs() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut lots = Vec::from_iter((0..10_000).map(|_| random.u64(..)));
        let cut = |lots: &[u64]| {
            Vec::from_iter(runs(lots.iter().map(|&lot| (lot, 1)), 100).into_iter().map(|run| lots[run].to_vec()))
        };
        let before = cut(&lots);
        lots.insert(500, 7);
        assert!((80..120).contains(&before.len()));
        assert!((1..4).contains(&cut(&lots).iter().filter(|run| !before.contains(run)).count()));
    }
}
