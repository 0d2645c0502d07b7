//! One task of the filter, carried out in a message and in those that it wraps.

use super::unwrap_tnef::Remainder;
use super::{banner, remote, remove, sanitize, unwrap_tnef};
use crate::base::diag::{Error, Result};
use crate::edit::repair::Repairer;
use crate::filter::memory;
use crate::filter::plan::Plan;
use crate::filter::report::Action;
use crate::filter::rules::Rules;
use crate::filter::treatment::Treatment;
use crate::message::mime::write::{Edits, Entity, Signatures, signatures};
use crate::message::mime::{Budget, Message, Part, Wrapping};
use crate::page::resolve::MatchLevel;

/// All that the steps for one message go by.
#[derive(Clone, Copy)]
pub(in crate::filter) struct Orders<'o> {
    pub(in crate::filter) plan: &'o Plan<'o>,
    /// Set if a rule has found a file to remove.
    pub(in crate::filter) removing: Option<&'o Rules<'o>>,
    pub(in crate::filter) budget: &'o Budget,
}

impl Orders<'_> {
    pub(super) fn actions(&self) -> impl Iterator<Item = Action> {
        self.removing.map(|_| Action::Remove).into_iter().chain(self.plan.in_order())
    }

    pub(super) fn protections(&self) -> impl Iterator<Item = Action> {
        self.actions().filter(|action| self.plan.is_protection(*action))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    /// Takes apart the wrappings that cannot be changed in place, if a protection has anything to do in them.
    Unseal,
    Do(Action),
}

/// What a step has to tell, whether or not the message has changed.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes {
    /// A courtesy was left undone for the sake of a signature.
    pub(super) is_withheld: bool,
    pub(super) broken: Signatures,
    pub(super) has_unwrapped_tnef: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Step<'s> {
    pub(super) task: Task,
    pub(super) orders: Orders<'s>,
    pub(super) spared: Signatures,
    /// The whole message lies under a signature or in a `winmail.dat`, so a needless change has a price.
    pub(super) is_sealed: bool,
}

impl Step<'_> {
    pub(super) fn is_protection(&self) -> bool {
        match self.task {
            Task::Unseal => true,
            Task::Do(action) => self.orders.plan.is_protection(action),
        }
    }

    /// The message, if it has changed.
    pub(super) fn apply(&self, message: &Message<'_>, notes: &mut Notes) -> Result<Option<Vec<u8>>> {
        if self.task == Task::Do(Action::Banner) {
            return self.add_banners(message, notes);
        }
        let (mut edits, is_signed, mut inside) = (Edits::new(message), self.signed_parts(message), Notes::default());
        for wrapping in message.parts().filter(|part| part.wrapping() == Some(Wrapping::Message)) {
            if let Some(changed) = self.inside(is_signed(wrapping)).apply(wrapping.open_message()?, &mut inside)? {
                self.orders.budget.take_memory(2 * changed.len())?;
                edits.set_body(wrapping, &changed);
            }
        }
        // What is inside a signature cannot be changed without making a new one.
        for signed in message.parts().filter(|part| part.wrapping() == Some(Wrapping::Signed) && !self.is_protection())
        {
            notes.is_withheld |=
                signed.open_message().is_ok_and(|content| matches!(self.would_change(content), Ok(true)));
        }
        notes.is_withheld |= inside.is_withheld;
        let Some(rewrapped) = self.commit(message, edits, notes)? else {
            return self.apply_to_own_parts(message, notes);
        };
        *notes =
            Notes { broken: notes.broken | inside.broken, has_unwrapped_tnef: inside.has_unwrapped_tnef, ..*notes };
        let changed = self.apply_to_own_parts(&self.parse(message, &rewrapped)?, notes)?;
        Ok(changed.or(Some(rewrapped)))
    }

    /// Parses what `before` has become.
    pub(super) fn parse<'b>(&self, before: &Message<'_>, changed: &'b [u8]) -> Result<Message<'b>> {
        let message = before.parse_alike(changed)?;
        memory::open_all(&message, self.orders.budget).map(|()| message)
    }

    fn signed_parts(&self, message: &Message<'_>) -> impl Fn(Part<'_>) -> bool {
        let spans = if self.is_protection() { signatures::spans_under(message, self.spared) } else { Vec::new() };
        move |part| self.is_sealed || signatures::is_within(&spans, part.span().start)
    }

    /// For a wrapped message, whose own DKIM signature is that of an attached one.
    fn inside(&self, is_sealed: bool) -> Self {
        let spares_attached = self.spared.has_any_of(Signatures::ATTACHED_DKIM);
        Self {
            spared: if spares_attached { self.spared } else { self.spared.without(Signatures::DKIM) },
            is_sealed,
            ..*self
        }
    }

    fn would_change(&self, content: &Message<'_>) -> Result<bool> {
        let _scope = self.orders.budget.memory_scope();
        Ok(self.inside(true).apply(content, &mut Notes::default())?.is_some())
    }

    fn apply_to_own_parts(&self, message: &Message<'_>, notes: &mut Notes) -> Result<Option<Vec<u8>>> {
        let Orders { plan, removing, budget } = self.orders;
        let resolve = || message.resolve_within(MatchLevel::default(), budget);
        let Task::Do(action) = self.task else { return self.unseal(message, notes) };
        match (action, removing) {
            (Action::Remove, Some(rules)) => self.commit(message, remove::edits(message, rules, budget)?, notes),
            (Action::UnwrapTnef, _) => {
                self.commit(message, unwrap_tnef::edits(&resolve()?, |_| Some(Remainder::Kept), budget)?, notes)
            }
            (Action::Repair, _) => self.repair(message, notes),
            (Action::BlockRemote, _) => {
                self.commit(message, remote::edits(&resolve()?, plan, Treatment::Block, budget)?, notes)
            }
            (Action::ProxyRemote, _) => {
                self.commit(message, remote::edits(&resolve()?, plan, Treatment::Proxy, budget)?, notes)
            }
            (Action::Sanitize, _) => {
                self.commit(message, sanitize::edits(&resolve()?, plan, self.signed_parts(message), budget)?, notes)
            }
            (Action::Remove | Action::Banner, _) => Ok(None),
        }
    }

    fn needs_protection(&self, content: &Message<'_>) -> Result<bool> {
        for task in self.orders.protections().map(Task::Do).chain([Task::Unseal]) {
            if (Self { task, ..*self }).would_change(content)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn unseal(&self, message: &Message<'_>, notes: &mut Notes) -> Result<Option<Vec<u8>>> {
        let cleans_pages = self.orders.protections().any(|action| action != Action::Remove);
        let mut chosen = Vec::new();
        for part in message
            .parts()
            .filter(|part| matches!(part.wrapping(), Some(Wrapping::Tnef | Wrapping::Signed | Wrapping::Uuencoded)))
        {
            // One that does not open is in the evidence as unchecked.
            let Ok(content) = part.open_message() else { continue };
            let hides_content =
                cleans_pages && part.wrapping() == Some(Wrapping::Tnef) && unwrap_tnef::may_hide_content(content);
            if hides_content || self.needs_protection(content)? {
                self.refuse_lossy_removal(part, content)?;
                chosen.push((part, content));
            }
        }
        if chosen.is_empty() {
            return Ok(None);
        }
        let page = message.resolve_within(MatchLevel::default(), self.orders.budget)?;
        let choose =
            |tnef: Part<'_>| chosen.iter().any(|(part, _)| part.index() == tnef.index()).then_some(Remainder::Packed);
        let mut edits = unwrap_tnef::edits(&page, choose, self.orders.budget)?;
        notes.has_unwrapped_tnef |= !edits.is_empty();
        for (part, content) in chosen.iter().filter(|(part, _)| part.wrapping() != Some(Wrapping::Tnef)) {
            self.orders.budget.take_memory(2 * content.len())?;
            edits.replace_part(*part, vec![Entity::content_of(content.top())])?;
            if part.wrapping() == Some(Wrapping::Signed) {
                notes.broken = notes.broken | Signatures::SMIME;
            }
        }
        let Some(opened) = self.commit(message, edits, notes)? else { return Ok(None) };
        // What has come out may be sealed in its turn.
        let changed = self.apply(&self.parse(message, &opened)?, notes)?;
        Ok(changed.or(Some(opened)))
    }

    /// A `winmail.dat` that has more than its parts would bring the file back if it stayed, and take the rest along if it went.
    fn refuse_lossy_removal(&self, part: Part<'_>, content: &Message<'_>) -> Result<()> {
        let removes = |task: Task| Self { task, ..*self }.would_change(content);
        if self.orders.removing.is_some()
            && part.wrapping() == Some(Wrapping::Tnef)
            && unwrap_tnef::has_more_than_mime(part, content)
            && (removes(Task::Do(Action::Remove))? || removes(Task::Unseal)?)
        {
            let cause = format!(
                "part {} is a damaged winmail.dat or an invitation, from which no file can be removed",
                part.id()
            );
            return Err(Error::invalid("attachment", cause));
        }
        Ok(())
    }

    fn repair(&self, message: &Message<'_>, notes: &mut Notes) -> Result<Option<Vec<u8>>> {
        let mut repairer = Repairer::new().fixes(self.orders.plan.fixes.iter().copied());
        (repairer.spared, repairer.is_pedantic) = (self.spared, false);
        // The message before a round, the edits, and the message after it.
        self.orders.budget.take_memory(message.len().saturating_mul(3))?;
        let repaired = repairer.repair_within(message, self.orders.budget)?;
        (notes.is_withheld, notes.broken) = (notes.is_withheld | repaired.is_withheld, notes.broken | repaired.broken);
        Ok((!repaired.changes.is_empty()).then_some(repaired.bytes))
    }

    /// Only the message itself gets them, and not those that it carries.
    fn add_banners(&self, message: &Message<'_>, notes: &mut Notes) -> Result<Option<Vec<u8>>> {
        let Orders { plan, budget, .. } = self.orders;
        if message.top().wrapping() == Some(Wrapping::Signed) {
            notes.is_withheld = true;
            return Ok(None);
        }
        let scope = budget.memory_scope();
        let page = message.resolve_within(MatchLevel::default(), budget)?;
        let Some(with_words) = self.commit(message, banner::words(&page, &plan.banners, budget)?, notes)? else {
            return Ok(None);
        };
        if plan.banners.iter().all(|(_, banner)| banner.pictures.is_empty()) {
            return Ok(Some(with_words));
        }
        drop((page, scope));
        budget.take_memory(with_words.len())?;
        let message = self.parse(message, &with_words)?;
        let page = message.resolve_within(MatchLevel::default(), budget)?;
        let with_pictures = self.commit(&message, banner::pictures(&page, &plan.banners), notes)?;
        Ok(with_pictures.or_else(|| Some(with_words.clone())))
    }

    fn commit(&self, message: &Message<'_>, mut edits: Edits<'_>, notes: &mut Notes) -> Result<Option<Vec<u8>>> {
        let mut broken = edits.broken_signatures();
        if self.is_protection() {
            edits.remove_broken_signatures(self.spared);
        } else if broken.has_any_of(self.spared) {
            notes.is_withheld = true;
            // A signed part must not shield the parts around it. But these two are done whole or not at all.
            if matches!(self.task, Task::Do(Action::UnwrapTnef | Action::Banner)) {
                return Ok(None);
            }
            edits.spare(self.spared);
            broken = edits.broken_signatures();
        }
        if edits.is_empty() || (!self.is_protection() && broken.has_any_of(self.spared)) {
            return Ok(None);
        }
        notes.broken = notes.broken | broken;
        self.orders.budget.take_memory(edits.splices.len_when_applied_to(message.len()))?;
        Ok(Some(edits.apply()))
    }
}
