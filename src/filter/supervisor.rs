use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Whoever has several messages examined at once, and must keep them all within one memory.
pub(crate) trait Supervisor {
    /// Set once nobody waits for the result any more.
    fn is_abandoned(&self) -> Arc<AtomicBool>;

    /// Waits until the message may take `bytes`, in place of what it was allowed before.
    fn make_room(&self, bytes: usize) -> Result<(), NoRoom>;
}

/// The cause, in words.
pub(crate) struct NoRoom(pub(crate) String);
