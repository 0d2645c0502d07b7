//! Carries out a policy's actions, one after the other, in a message and in those that it wraps.

mod charsets;
mod content;
mod remote;
mod sanitize;
mod trackers;
mod unwrap_tnef;

pub use remote::blocked_url;

use super::plan::Plan;
use super::report::Action;
use super::treatment::Treatment;
use crate::base::diag::{Error, Result};
use crate::edit::repair::Repairer;
use crate::message::mime::write::{Edits, Signatures};
use crate::message::mime::{Budget, Message, Wrapping};
use crate::page::resolve::MatchLevel;

#[derive(Default)]
pub(super) struct Work {
    pub(super) changed: Option<Vec<u8>>,
    /// The actions that changed something.
    pub(super) done: Vec<Action>,
    /// An action was left undone for the sake of a signature.
    pub(super) is_withheld: bool,
    pub(super) broken: Signatures,
    /// Why the first action failed that did. The others are done all the same.
    pub(super) error: Option<Error>,
}

pub(super) fn run(plan: &Plan<'_>, spared: Signatures, message: &Message<'_>, budget: &Budget) -> Work {
    let mut work = Work::default();
    for action in plan.in_order() {
        let mut step = Step { action, plan, budget, spared, is_withheld: false };
        let outcome = match &work.changed {
            Some(changed) => message.parse_alike(changed).and_then(|changed| step.apply(&changed)),
            // Mail is never UTF-16 or CR-only in transit, and the next reader would not take it as we do.
            None if message.is_transcribed() => Err(Error::invalid("message", "it is in UTF-16 or has CR line ends")),
            None => step.apply(message),
        };
        work.is_withheld |= step.is_withheld;
        match outcome {
            Ok(None) => {}
            Ok(Some(Changed { bytes, broken })) => {
                work.changed = Some(bytes);
                work.broken = work.broken | broken;
                work.done.push(action);
            }
            Err(error) => _ = work.error.get_or_insert(error),
        }
    }
    work
}

struct Changed {
    bytes: Vec<u8>,
    broken: Signatures,
}

/// One action. Each method returns the message if it has changed.
struct Step<'a> {
    action: Action,
    plan: &'a Plan<'a>,
    budget: &'a Budget,
    spared: Signatures,
    is_withheld: bool,
}

impl Step<'_> {
    fn apply(&mut self, message: &Message<'_>) -> Result<Option<Changed>> {
        let (mut edits, mut broken_inside) = (Edits::new(message), Signatures::NONE);
        for wrapping in message.parts().filter(|part| part.wrapping() == Some(Wrapping::Message)) {
            if let Some(Changed { bytes, broken }) = self.apply_inside(wrapping.open_message()?)? {
                edits.set_body(wrapping, &bytes);
                broken_inside = broken_inside | broken;
            }
        }
        // What is inside a signature cannot be changed without making a new one.
        for signed in message.parts().filter(|part| part.wrapping() == Some(Wrapping::Signed)) {
            if let Ok(content) = signed.open_message() {
                self.is_withheld |= matches!(self.apply_inside(content), Ok(Some(_)));
            }
        }
        let Some(rewrapped) = self.commit(edits) else { return self.apply_to_own_parts(message) };
        let broken = broken_inside | rewrapped.broken;
        let changed = self.apply_to_own_parts(&message.parse_alike(&rewrapped.bytes)?)?;
        let last = changed.unwrap_or(rewrapped);
        Ok(Some(Changed { broken: broken | last.broken, ..last }))
    }

    /// For a wrapped message, whose own DKIM signature is that of an attached one.
    fn apply_inside(&mut self, message: &Message<'_>) -> Result<Option<Changed>> {
        let spares_attached = self.spared.has_any_of(Signatures::ATTACHED_DKIM);
        let spared = if spares_attached { self.spared } else { self.spared.without(Signatures::DKIM) };
        let mut inner = Step { spared, ..*self };
        let outcome = inner.apply(message);
        self.is_withheld = inner.is_withheld;
        outcome
    }

    fn apply_to_own_parts(&mut self, message: &Message<'_>) -> Result<Option<Changed>> {
        let resolve = || message.resolve_within(MatchLevel::default(), self.budget);
        match self.action {
            Action::UnwrapTnef => Ok(self.commit(unwrap_tnef::edits(&resolve()?, self.budget)?)),
            Action::Repair => self.repair(message),
            Action::BlockRemote => {
                Ok(self.commit(remote::edits(&resolve()?, self.plan, Treatment::Block, self.budget)?))
            }
            Action::ProxyRemote => {
                Ok(self.commit(remote::edits(&resolve()?, self.plan, Treatment::Proxy, self.budget)?))
            }
            Action::Sanitize => Ok(self.commit(sanitize::edits(&resolve()?, self.plan, self.budget)?)),
        }
    }

    fn repair(&mut self, message: &Message<'_>) -> Result<Option<Changed>> {
        let mut repairer = Repairer::new().fixes(self.plan.fixes.iter().copied());
        (repairer.spared, repairer.is_pedantic) = (self.spared, false);
        let repaired = repairer.repair_within(message, self.budget)?;
        self.is_withheld |= repaired.is_withheld;
        Ok((!repaired.changes.is_empty()).then_some(Changed { bytes: repaired.bytes, broken: repaired.broken }))
    }

    fn commit(&mut self, mut edits: Edits<'_>) -> Option<Changed> {
        if edits.broken_signatures().has_any_of(self.spared) {
            self.is_withheld = true;
            // A signed part must not shield the parts around it. But unwrapping moves parts, and is done whole or not at all.
            if self.action == Action::UnwrapTnef {
                return None;
            }
            edits.spare(self.spared);
        }
        let broken = edits.broken_signatures();
        (!edits.is_empty() && !broken.has_any_of(self.spared)).then(|| Changed { bytes: edits.apply(), broken })
    }
}
