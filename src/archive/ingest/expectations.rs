//! Whether an archive should have a message, by what its runs were asked for.

use super::examine::Examiner;
use super::found::Location;
use crate::archive::fingerprint::Fingerprint;
use crate::archive::judge::Judge;
use crate::archive::log::{Run, State};

pub(super) struct Expectations<'e> {
    state: &'e State,
    /// The latest first.
    runs: Vec<Asked<'e>>,
    /// No run has asked for what another left out of the same input.
    is_withheld_for_good: bool,
    have_one_selection: bool,
}

/// A run, with what would cost a comparison of whole lists for each message.
struct Asked<'e> {
    run: &'e Run,
    judge: Judge<'e>,
    is_selective: bool,
    /// The place of the first run that selects alike. A private one is like none.
    kind: Option<usize>,
}

impl<'e> Expectations<'e> {
    pub(super) fn new(state: &'e State) -> Self {
        let all = &state.runs;
        let is_overruled = |(place, run): (usize, &Run)| {
            let differs = |later: &Run| later.reach.overlaps(&run.reach) && !later.selects_like(run);
            run.is_selective() && all[place + 1..].iter().any(differs)
        };
        let asked = |run: &'e Run| Asked {
            run,
            judge: Judge::new(&run.selection),
            is_selective: run.is_selective(),
            kind: all.iter().position(|first| first.selects_like(run)),
        };
        Self {
            state,
            runs: all.iter().rev().map(asked).collect(),
            is_withheld_for_good: !all.iter().enumerate().any(is_overruled),
            have_one_selection: all.iter().all(|run| run.selects_like(&all[0])),
        }
    }

    /// `None` if the message was left out on purpose. Otherwise the runs that are certain to want it, which may be none.
    pub(super) fn of(
        &self,
        examiner: &Examiner<'_>,
        location: &Location,
        bytes: &[u8],
        digest: Fingerprint,
    ) -> Option<Vec<&'e Run>> {
        let was_withheld = self.state.withheld.contains(&digest.first_half());
        let may_want = |Asked { run, judge, .. }: &&Asked<'_>| {
            let is_left_out = || examiner.judge(judge, location, bytes).is_ok_and(|verdict| verdict.left_out.is_some());
            !((run.is_private && was_withheld) || is_left_out())
        };
        // Only the user's own command releases what was once withheld.
        let is_certain = |run: &&Run| !run.is_private && !was_withheld;
        let in_force = self.in_force_for(&location.place.source);
        if in_force.is_empty() {
            // The input has been moved, or has never been converted.
            let wanting = self.runs.iter().filter(|_| self.have_one_selection).filter(may_want);
            return (!was_withheld || !self.is_withheld_for_good)
                .then(|| wanting.map(|asked| asked.run).filter(is_certain).collect());
        }
        let wanting = Vec::from_iter(in_force.into_iter().filter(may_want).map(|asked| asked.run));
        (!wanting.is_empty()).then(|| wanting.into_iter().filter(is_certain).collect())
    }

    /// The runs on this file, but for those in whose place a later selection has come.
    fn in_force_for(&self, source: &str) -> Vec<&Asked<'e>> {
        let mut replacing = None::<&Asked<'_>>;
        let own = self.runs.iter().filter(|asked| asked.run.reach.has(source));
        Vec::from_iter(own.filter(|&asked| {
            let is_in_force = replacing.is_none_or(|later| later.kind.is_some() && later.kind == asked.kind);
            replacing = replacing.or((asked.is_selective && !asked.run.adds).then_some(asked));
            is_in_force
        }))
    }
}
