//! A second core for the two steps that are long in a very large message.

use std::panic::resume_unwind;
use std::thread;

/// Runs `aside` on a thread of its own while `here` runs on this one, or after it if no thread can be had.
pub(super) fn side_by_side<A, B: Send>(here: impl FnOnce() -> A, aside: impl Fn() -> B + Sync) -> (A, B) {
    if cfg!(target_family = "wasm") {
        return (here(), aside());
    }
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, &aside) {
        Ok(thread) => (here(), thread.join().unwrap_or_else(|panic| resume_unwind(panic))),
        Err(_) => (here(), aside()),
    })
}
