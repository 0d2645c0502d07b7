//! The actions for one envelope.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::banner::{Banner, Banners, Edge};
use super::envelope::{Direction, Envelope};
use super::pattern::{Addresses, Condition};
use super::proxy::Proxy;
use super::report::Action;
use super::signatures::Breakable;
use super::treatment::{Blocking, Hosts, Remote, Treatment, Wishes};
use super::values::Named;
use crate::edit::repair::Fix;
use crate::message::mime::write::Signatures;

/// The table `actions`, of the policy or of an override.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Actions {
    unwrap_tnef: Option<bool>,
    repair: Option<Vec<Named<Fix>>>,
    block_remote: Option<Blocking>,
    allow_remote: Option<Hosts>,
    pub(super) proxy_remote: Option<bool>,
    sanitize: Option<bool>,
    pub(super) banner: Option<Banners>,
    break_signatures: Option<Breakable>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Override {
    from: Option<Addresses>,
    to: Option<Addresses>,
    direction: Option<Named<Direction>>,
    pub(super) actions: Actions,
}

impl Override {
    fn condition(&self) -> Condition<'_> {
        Condition { from: self.from.as_ref(), to: self.to.as_ref(), direction: self.direction }
    }
}

/// All recipients get the same message, so it gets whatever any of them is to have done.
#[derive(Default)]
pub(super) struct Plan<'c> {
    pub(super) unwraps_tnef: bool,
    pub(super) fixes: Vec<Fix>,
    wishes: Vec<Wishes<'c>>,
    pub(super) proxy: Option<&'c Proxy>,
    sanitizes: bool,
    pub(super) banners: Vec<(Edge, &'c Banner)>,
    pub(super) breakable: Signatures,
    /// The numbers of those that apply, from 1.
    pub(super) overrides: Vec<usize>,
}

impl<'c> Plan<'c> {
    pub(super) fn new(
        usual: &'c Actions,
        overrides: &'c [Override],
        proxy: Option<&'c Proxy>,
        envelope: &Envelope,
    ) -> Self {
        let first_fitting =
            |recipient: Option<&str>| overrides.iter().position(|one| one.condition().fits(envelope, recipient));
        let places: BTreeSet<Option<usize>> = envelope.each_recipient().map(first_fitting).collect();
        let mut plan = Self { proxy, ..Self::default() };
        for place in places {
            plan.add(place.map_or(usual, |place| &overrides[place].actions), usual);
            plan.overrides.extend(place.map(|place| place + 1));
        }
        plan
    }

    /// Adds what `own` says, and `usual` where it is silent.
    fn add(&mut self, own: &'c Actions, usual: &'c Actions) {
        self.fixes.extend(own.repair.as_ref().or(usual.repair.as_ref()).into_iter().flatten().map(|fix| fix.0));
        self.wishes.push(Wishes {
            blocking: own.block_remote.or(usual.block_remote).unwrap_or_default(),
            allowed: own.allow_remote.as_ref().or(usual.allow_remote.as_ref()),
            proxy: self.proxy.filter(|_| own.proxy_remote.or(usual.proxy_remote).unwrap_or_default()),
        });
        self.unwraps_tnef |= own.unwrap_tnef.or(usual.unwrap_tnef).unwrap_or_default();
        self.sanitizes |= own.sanitize.or(usual.sanitize).unwrap_or_default();
        for banner in own.banner.as_ref().or(usual.banner.as_ref()).into_iter().flat_map(Banners::each) {
            if !self.banners.contains(&banner) {
                self.banners.push(banner);
            }
        }
        self.breakable = self.breakable | own.break_signatures.or(usual.break_signatures).unwrap_or_default().0;
    }

    pub(super) fn treatment(&self, remote: &Remote<'_>) -> Treatment {
        self.wishes.iter().map(|wishes| wishes.treatment(remote)).max().unwrap_or(Treatment::Keep)
    }

    pub(super) fn blocks(&self, blocking: Blocking) -> bool {
        self.wishes.iter().any(|wishes| wishes.blocking == blocking)
    }

    /// Whether an action is a protection, which no signature holds back. All others are courtesies.
    pub(super) fn is_protection(&self, action: Action) -> bool {
        matches!(action, Action::Remove | Action::Sanitize)
            || (action == Action::BlockRemote && self.blocks(Blocking::All))
    }

    /// The actions that are switched on.
    pub(super) fn in_order(&self) -> impl Iterator<Item = Action> {
        let uses_proxy = self.wishes.iter().any(|wishes| wishes.proxy.is_some());
        let all = [
            (Action::UnwrapTnef, self.unwraps_tnef),
            (Action::Repair, !self.fixes.is_empty()),
            (Action::BlockRemote, self.blocks(Blocking::All) || self.blocks(Blocking::Trackers) || uses_proxy),
            (Action::ProxyRemote, uses_proxy),
            (Action::Sanitize, self.sanitizes),
            (Action::Banner, !self.banners.is_empty()),
        ];
        all.into_iter().filter_map(|(action, is_on)| is_on.then_some(action))
    }
}
