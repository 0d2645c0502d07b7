//! Explains what is wrong with a message.

mod finding;
mod labels;
mod links;

pub use finding::{Finding, Position};

use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::resolve::Page;

impl Page<'_> {
    /// Defects, links that reach no part or reach it only by a tolerant rule, and faults of the labels.
    ///
    /// What browsers and Office do as a rule, to no harm, is a [`Severity::Note`](crate::Severity::Note).
    ///
    /// # Errors
    /// [`Error::Limit`](crate::Error::Limit).
    pub fn check(&self) -> Result<Vec<Finding>> {
        self.check_within(&self.budget())
    }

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
