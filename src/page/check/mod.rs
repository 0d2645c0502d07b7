//! Explains what is wrong with a message.

mod finding;
mod labels;
mod links;
mod sending;

pub use finding::{Finding, Position};

use foldhash::HashSet;

use crate::base::diag::{FindingCode, Result};
use crate::message::mime::Budget;
use crate::page::resolve::Page;

impl Page<'_> {
    /// Defects, links that reach no part or reach it only by a tolerant rule, faults of the labels, and what of a
    /// mail will not show in webmail.
    ///
    /// What browsers and Office do as a rule, to no harm, is a [`Severity::Note`](crate::Severity::Note).
    ///
    /// # Errors
    /// [`Error::Limit`](crate::Error::Limit).
    pub fn check(&self) -> Result<Vec<Finding>> {
        let (mut findings, for_senders) = (self.check_within(&self.budget())?, sending::check(self));
        // Of two findings about one link, that for its sender says more.
        let place =
            |finding: &Finding| (finding.part.clone(), finding.position.offset, finding.position.line_and_column);
        let explained: HashSet<_> =
            for_senders.iter().filter(|one| one.code == FindingCode::LocalAddress).map(place).collect();
        findings.retain(|finding| !explained.contains(&place(finding)));
        findings.extend(for_senders);
        Ok(findings)
    }

    /// Without the findings [for senders](FindingCode::is_for_senders).
    pub(crate) fn check_within(&self, budget: &Budget) -> Result<Vec<Finding>> {
        let defects = self.message().defects().into_iter().chain(self.defects_of_markup()).map(|defect| Finding {
            code: defect.code,
            severity: defect.code.severity(),
            part: defect.part,
            position: Position { offset: defect.offset, line_and_column: None },
            problem: defect.code.summary().to_owned(),
            suggestion: None,
        });
        let mut findings: Vec<Finding> = defects.collect();
        links::check(self, budget, &mut findings)?;
        labels::check(self, budget, &mut findings)?;
        Ok(findings)
    }
}
