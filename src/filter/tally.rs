//! Many reports, counted.

use std::collections::BTreeMap;

use super::report::{Action, Report, SignatureKind, Verdict};

/// How many messages had each outcome.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    /// By verdict.
    pub(crate) verdicts: BTreeMap<&'static str, u64>,
    /// By action done.
    pub(crate) actions: BTreeMap<&'static str, u64>,
    /// By kind of signature broken.
    pub(crate) broken: BTreeMap<&'static str, u64>,
    /// By each rule that applied.
    pub(crate) rules: BTreeMap<String, u64>,
    /// With an action withheld.
    pub(crate) withheld: u64,
    /// With an error.
    pub(crate) errors: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            verdicts: Verdict::ALL.iter().map(|verdict| (verdict.name(), 0)).collect(),
            actions: Action::ALL.iter().map(|action| (action.name(), 0)).collect(),
            broken: SignatureKind::ALL.iter().map(|kind| (kind.name(), 0)).collect(),
            rules: BTreeMap::new(),
            withheld: 0,
            errors: 0,
        }
    }
}

impl Tally {
    /// Counts one more.
    pub(crate) fn add(&mut self, report: &Report) {
        *self.verdicts.entry(report.verdict.name()).or_default() += 1;
        report.done.iter().for_each(|action| *self.actions.entry(action.name()).or_default() += 1);
        report.broken.iter().for_each(|kind| *self.broken.entry(kind.name()).or_default() += 1);
        report.applied.iter().for_each(|rule| *self.rules.entry(rule.name.clone()).or_default() += 1);
        self.withheld += u64::from(report.is_withheld);
        self.errors += u64::from(report.error.is_some());
    }
}
