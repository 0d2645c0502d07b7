//! Works on messages on several threads, and hands the results to the caller's thread in the order of the input. So no
//! name depends on the number of threads, and the disk is waited for while the work goes on.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::found::Found;
use crate::base::diag::{Error, Result};
use crate::base::threads;

/// Taking turns costs as much as a short message, so those go several at a time. In bytes.
const HANDFUL: usize = 32 << 10;
/// How many handfuls may wait for the caller.
const AHEAD: usize = 128;
/// A worker whose results hold more bytes than this waits until they are taken.
const HEAVY: usize = 96 << 10;
const TICK: Duration = Duration::from_millis(100);

fn next_few(found: &mut dyn Iterator<Item = Found>) -> Vec<Found> {
    let (mut few, mut bytes) = (Vec::new(), 0_usize);
    while bytes < HANDFUL
        && let Some(one) = found.next()
    {
        bytes = bytes.saturating_add(one.len.max(HANDFUL / 32));
        few.push(one);
    }
    few
}

/// `take` gets each result, and `None` whenever it has waited a moment in vain.
pub(super) fn run<T: Send>(
    found: &mut (dyn Iterator<Item = Found> + Send),
    thread_count: usize,
    work: impl Fn(Found) -> T + Sync,
    weight: impl Fn(&T) -> usize + Sync,
    mut take: impl FnMut(Option<T>) -> Result<()>,
) -> Result<()> {
    let (sender, turns) = sync_channel::<Receiver<Vec<T>>>(AHEAD);
    // Without a sender, the input has ended or nobody listens.
    let input = Mutex::new((found, Some(sender)));
    let next = || {
        let (found, sender) = &mut *input.lock().unwrap_or_else(PoisonError::into_inner);
        let (few, (results, turn)) = (next_few(sender.as_ref().map(|_| &mut **found)?), sync_channel(1));
        sender.take_if(|sender| few.is_empty() || sender.send(turn).is_err());
        sender.is_some().then_some((few, results))
    };
    let worker = || {
        while let Some((few, results)) = next() {
            let done = Vec::from_iter(few.into_iter().map(&work));
            let is_heavy = done.iter().map(&weight).sum::<usize>() > HEAVY;
            let _ = results.send(done).and_then(|()| if is_heavy { results.send(Vec::new()) } else { Ok(()) });
        }
    };
    threads::with_helpers(thread_count, &worker, |helpers| {
        let turns = turns;
        if helpers == 0 {
            let (found, _) = &mut *input.lock().unwrap_or_else(PoisonError::into_inner);
            return found.try_for_each(|one| take(Some(work(one))));
        }
        while let Some(turn) = wait(&turns, &mut take)? {
            let done = wait(&turn, &mut take)?.ok_or_else(|| Error::Internal { cause: "a worker has ended".into() })?;
            done.into_iter().try_for_each(|one| take(Some(one)))?;
        }
        Ok(())
    })
}

fn wait<T, U>(channel: &Receiver<U>, take: &mut impl FnMut(Option<T>) -> Result<()>) -> Result<Option<U>> {
    loop {
        match channel.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => take(None)?,
            received => return Ok(received.ok()),
        }
    }
}
