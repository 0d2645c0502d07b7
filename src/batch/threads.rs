//! Work on several threads. If the system refuses one, the others do its share.

use std::io;
use std::sync::{Mutex, PoisonError};

use crate::diag::Result;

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
