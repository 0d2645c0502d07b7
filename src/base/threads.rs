//! Work on several threads. If the system refuses one, the others do its share.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::base::diag::{Result, contain_panic};

const SHARE: usize = 250;

/// Runs `aside` on a thread of its own while `here` runs on this one, or after it if no thread can be had.
pub(crate) fn side_by_side<A, B: Send>(here: impl FnOnce() -> A, aside: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| match spawn(scope, &aside) {
        Some(helper) => (here(), join(helper)),
        None => (here(), aside()),
    })
}

/// Runs `work` on `count` threads, this one among them.
pub(crate) fn on_each(count: usize, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..count).map_while(|_| spawn(scope, &work)).collect();
        let own = work();
        helpers.into_iter().map(|helper| contain_panic(|| join(helper))).fold(own, Result::and)
    })
}

/// Runs `help` on up to `count` threads while `here` runs on this one, and is told how many there are.
pub(crate) fn with_helpers<T>(
    count: usize,
    help: &(impl Fn() + Sync),
    here: impl FnOnce(usize) -> Result<T>,
) -> Result<T> {
    thread::scope(|scope| {
        let helpers: Vec<_> = (0..count).map_while(|_| spawn(scope, help)).collect();
        let own = here(helpers.len());
        helpers.into_iter().fold(own, |own, helper| {
            contain_panic(|| helper.join().map_or_else(|panic| resume_unwind(panic), Ok)).and(own)
        })
    })
}

/// The stack is as large as a main thread's, since documents inside documents are followed by recursion.
fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> Option<ScopedJoinHandle<'s, T>> {
    if cfg!(target_family = "wasm") {
        return None;
    }
    thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).ok()
}

fn join<T>(helper: ScopedJoinHandle<'_, T>) -> T {
    helper.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// What `work` makes of each of `items`, in their order. Up to `count` threads take some hundreds of them at a time.
pub(crate) fn in_order<T: Sync, U: Send>(
    count: usize,
    items: &[T],
    work: impl Fn(&[T]) -> Result<Vec<U>> + Sync,
) -> Result<Vec<U>> {
    in_shares_of(SHARE, count, items, work)
}

/// The same for items of which each is much work.
pub(crate) fn one_by_one<T: Sync, U: Send>(
    count: usize,
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    in_shares_of(1, count, items, |share| share.iter().map(&work).collect())
}

fn in_shares_of<T: Sync, U: Send>(
    share_len: usize,
    count: usize,
    items: &[T],
    work: impl Fn(&[T]) -> Result<Vec<U>> + Sync,
) -> Result<Vec<U>> {
    let shares = items.chunks(share_len);
    let (count, shares, done) = (count.min(shares.len()), Mutex::new(shares.enumerate()), Mutex::new(BTreeMap::new()));
    let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
    on_each(count, || {
        while let Some((place, share)) = next() {
            let made = work(share)?;
            done.lock().unwrap_or_else(PoisonError::into_inner).insert(place, made);
        }
        Ok(())
    })?;
    Ok(done.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().flatten().collect())
}
