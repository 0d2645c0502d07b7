//! One message from its last byte to its verdict. Whatever the milter's own load does to it ends in a deferral at worst.

use std::sync::Arc;
use std::time::Duration;

use super::received::Received;
use super::room::Examination;
use super::settings::Shared;
use super::wire::Wire;
use crate::filter::{Circumstances, Policy, Report};

/// How long a message may wait for its turn, for memory and for the processor. Postfix itself waits for five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(super) struct Case<'c> {
    pub(super) received: &'c Arc<Received>,
    pub(super) examination: &'c Arc<Examination>,
    pub(super) policy: &'c Arc<Policy>,
    pub(super) is_read_only: bool,
}

impl Case<'_> {
    /// The report, and the message if the policy changed it.
    pub(super) async fn decide(&self, shared: &Shared, wire: &mut Wire) -> (Report, Option<Vec<u8>>) {
        let Self { received, examination, policy, .. } = *self;
        if received.cut_short.is_none()
            && let Some(report) = policy.decide_at_once(&received.bytes, |bytes| examination.take_if_plenty(bytes))
        {
            return (report, None);
        }
        let patience = policy.limits().time.map_or(Duration::MAX, |limit| limit.saturating_add(LONGEST_WAIT));
        let cause = tokio::select! {
            Some(decided) = self.examine(shared) => return decided,
            () = wire.closed() => "the mail server has gone",
            () = tokio::time::sleep(patience) => "the message has waited too long for its turn",
        };
        examination.abandon();
        (policy.defer(cause.into()), None)
    }

    /// Each try has a thread of its own, so that a costly message does not hold up the other connections.
    async fn examine(&self, shared: &Shared) -> Option<(Report, Option<Vec<u8>>)> {
        loop {
            let turn = shared.turns.clone().acquire_owned().await.ok()?;
            let (received, policy) = (self.received.clone(), self.policy.clone());
            let circumstances = Circumstances {
                supervisor: Some(self.examination.clone()),
                cut_short: received.cut_short.clone(),
                is_read_only: self.is_read_only,
            };
            let work = tokio::task::spawn_blocking(move || (policy.decide(&received.bytes, circumstances), turn).0);
            let decided = work.await.ok()?;
            if !self.examination.has_run_short() {
                return Some(decided);
            }
            drop(decided);
            self.examination.wait_for_room().await;
        }
    }
}
