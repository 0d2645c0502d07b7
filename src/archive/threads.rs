//! Work on several threads. If the system refuses one, the others do its share.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use crate::base::diag::Result;

const SHARE: usize = 250;
/// Enough items for one call of [`in_order`] to be worth its threads, and few enough to hold.
pub(super) const ROUND: usize = 16 * SHARE;

/// Runs `work` on `count` threads, this one among them.
pub(super) fn on_each(count: usize, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, &work).ok();
        let helpers: Vec<_> = (1..count).map_while(spawn).collect();
        let mut outcome = work();
        for helper in helpers {
            outcome = outcome.and(helper.join().unwrap_or_else(|_| Err(io::Error::other("internal error").into())));
        }
        outcome
    })
}

/// Runs each of `tasks` once, on up to `count` threads.
pub(super) fn share<const N: usize>(count: usize, tasks: [&mut (dyn FnMut() -> Result<()> + Send); N]) -> Result<()> {
    let tasks = Mutex::new(tasks.into_iter());
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    on_each(count.min(N), || std::iter::from_fn(next).try_for_each(|task| task()))
}

/// What `work` makes of each of `items`, in their order. Up to `count` threads take some hundreds of them at a time.
pub(super) fn in_order<T: Sync, U: Send>(
    count: usize,
    items: &[T],
    work: impl Fn(&[T]) -> Result<Vec<U>> + Sync,
) -> Result<Vec<U>> {
    let shares = items.chunks(SHARE);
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
