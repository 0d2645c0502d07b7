//! Carries out a policy's actions, one after the other, in a message and in those that it wraps.

use super::config::Actions;
use super::{Action, block_remote, sanitize};
use crate::diag::{Error, Result};
use crate::mime::write::Edits;
use crate::mime::{Budget, Message, Wrapping};
use crate::repair::Repairer;
use crate::resolve::MatchLevel;

#[derive(Default)]
pub(super) struct Work {
    pub(super) changed: Option<Vec<u8>>,
    /// The actions that changed something.
    pub(super) done: Vec<Action>,
    /// An action was left undone for the sake of a signature.
    pub(super) is_withheld: bool,
    /// Why the first action failed that did. The others are done all the same.
    pub(super) error: Option<Error>,
}

pub(super) fn run(actions: &Actions, message: &Message<'_>, budget: &Budget) -> Work {
    let mut work = Work::default();
    for action in actions.in_order() {
        let mut step = Step { action, actions, budget, is_withheld: false };
        let outcome = match &work.changed {
            Some(changed) => Message::parse_with(changed, *message.limits()).and_then(|changed| step.apply(&changed)),
            // Mail is never UTF-16 or CR-only in transit, and the next reader would not take it as we do.
            None if message.is_transcribed() => Err(Error::invalid("message", "it is in UTF-16 or has CR line ends")),
            None => step.apply(message),
        };
        work.is_withheld |= step.is_withheld;
        match outcome {
            Ok(None) => {}
            Ok(changed) => {
                work.changed = changed;
                work.done.push(action);
            }
            Err(error) => _ = work.error.get_or_insert(error),
        }
    }
    work
}

/// One action. Each method returns the message if it has changed.
struct Step<'a> {
    action: Action,
    actions: &'a Actions,
    budget: &'a Budget,
    is_withheld: bool,
}

impl Step<'_> {
    fn apply(&mut self, message: &Message<'_>) -> Result<Option<Vec<u8>>> {
        let mut edits = Edits::new(message);
        for wrapping in message.parts().filter(|part| part.wrapping() == Some(Wrapping::Message)) {
            if let Some(changed) = self.apply(wrapping.open_message()?)? {
                edits.set_body(wrapping, &changed);
            }
        }
        // What is inside a signature cannot be changed without making a new one.
        for signed in message.parts().filter(|part| part.wrapping() == Some(Wrapping::Signed)) {
            if let Ok(content) = signed.open_message() {
                self.is_withheld |= matches!(self.apply(content), Ok(Some(_)));
            }
        }
        let Some(rewrapped) = self.commit(edits) else { return self.apply_to_own_parts(message) };
        let changed = self.apply_to_own_parts(&Message::parse_with(&rewrapped, *message.limits())?)?;
        Ok(changed.or(Some(rewrapped)))
    }

    fn apply_to_own_parts(&mut self, message: &Message<'_>) -> Result<Option<Vec<u8>>> {
        let resolve = || message.resolve_within(MatchLevel::default(), self.budget);
        match self.action {
            Action::Repair => {
                let fixes = self.actions.repair.iter().map(|fix| fix.0);
                let repairer = Repairer::new().fixes(fixes).break_signatures(self.actions.break_signatures);
                let repaired = repairer.repair_within(message, self.budget)?;
                self.is_withheld |= repaired.is_withheld;
                Ok((!repaired.changes.is_empty()).then_some(repaired.bytes))
            }
            Action::BlockRemote => Ok(self.commit(block_remote::edits(&resolve()?, self.budget)?)),
            Action::Sanitize => Ok(self.commit(sanitize::edits(&resolve()?, !self.actions.block_remote, self.budget)?)),
        }
    }

    fn commit(&mut self, edits: Edits<'_>) -> Option<Vec<u8>> {
        if edits.is_empty() {
            return None;
        }
        if !self.actions.break_signatures && edits.breaks_signature() {
            self.is_withheld = true;
            return None;
        }
        Some(edits.apply())
    }
}
