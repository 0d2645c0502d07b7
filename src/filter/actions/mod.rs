//! Carries out a policy's actions, one after the other.
//!
//! A protection is always carried out. A courtesy is withheld from what a spared signature covers.

mod banner;
mod charsets;
mod content;
mod hazards;
mod remote;
mod remove;
mod sanitize;
mod step;
mod unwrap_tnef;

pub use remote::blocked_url;
pub(super) use step::Orders;
use step::{Notes, Step, Task};

use super::report::Action;
use crate::base::diag::{Error, Result};
use crate::message::mime::write::{Edits, Entity, Signatures};
use crate::message::mime::{Budget, Disposition, Message, PartKind};

#[derive(Default)]
pub(super) struct Work {
    pub(super) changed: Option<Vec<u8>>,
    /// The actions that changed something.
    pub(super) done: Vec<Action>,
    /// A courtesy was left undone for the sake of a signature.
    pub(super) is_withheld: bool,
    pub(super) broken: Signatures,
    pub(super) has_original_attached: bool,
    /// Why a protection failed, and why a courtesy did. The other actions are done all the same.
    pub(super) failure: Option<Error>,
    pub(super) error: Option<Error>,
}

pub(super) fn run(orders: Orders<'_>, spared: Signatures, message: &Message<'_>) -> Work {
    let mut work = run_once(orders, spared, message);
    // With its signature gone anyway, the message may as well have the courtesies.
    if work.is_withheld && work.broken.among(spared).has_any_of(Signatures::DKIM) {
        drop(work);
        work = run_once(orders, spared.without(Signatures::DKIM), message);
    }
    // The original would bring back a file that a rule has removed.
    if let Some(changed) = work.changed.as_ref().filter(|_| work.broken.has_any_of(spared) && orders.removing.is_none())
    {
        match with_original(changed, message, orders.budget) {
            Ok(whole) => (work.changed, work.has_original_attached) = (Some(whole), true),
            Err(error) => _ = work.failure.get_or_insert(error),
        }
    }
    work
}

fn run_once(orders: Orders<'_>, spared: Signatures, message: &Message<'_>) -> Work {
    let mut work = Work::default();
    let unsealing = orders.protections().next().map(|_| Task::Unseal);
    for task in unsealing.into_iter().chain(orders.actions().map(Task::Do)) {
        let (step, mut notes) = (Step { task, orders, spared, is_sealed: false }, Notes::default());
        let _scope = orders.budget.memory_scope();
        let outcome = match &work.changed {
            Some(changed) => orders
                .budget
                .take_memory(changed.len())
                .and_then(|()| step.apply(&step.parse(message, changed)?, &mut notes)),
            // Mail is never UTF-16 or CR-only in transit, and the next reader would not take it as we do.
            None if message.is_transcribed() => Err(Error::invalid("message", "it is in UTF-16 or has CR line ends")),
            None => step.apply(message, &mut notes),
        };
        work.is_withheld |= notes.is_withheld;
        match outcome {
            Ok(None) => {}
            Ok(Some(changed)) => {
                (work.changed, work.broken) = (Some(changed), work.broken | notes.broken);
                let done = match task {
                    Task::Unseal => notes.has_unwrapped_tnef.then_some(Action::UnwrapTnef),
                    Task::Do(action) => Some(action),
                };
                work.done.extend(done.filter(|action| !work.done.contains(action)));
            }
            Err(error) if step.is_protection() => _ = work.failure.get_or_insert(error),
            Err(error) => _ = work.error.get_or_insert(error),
        }
    }
    work
}

/// Attaches the message as it came, as a file that no client shows by itself.
fn with_original(changed: &[u8], original: &Message<'_>, budget: &Budget) -> Result<Vec<u8>> {
    let _scope = budget.memory_scope();
    // In base64 the original is written, joined to its delimiter, and copied into the result.
    budget.take_memory(2 * changed.len() + 3 * original.len())?;
    let message = original.parse_alike(changed)?;
    let octets = &original.input()[original.top().span().start..];
    let file = Entity::default().file("signed-original.eml", None, Disposition::Attachment, octets);
    let mut edits = Edits::new(&message);
    edits.add_parts(message.top(), PartKind::Mixed, Vec::new(), vec![file]);
    Ok(edits.apply())
}
