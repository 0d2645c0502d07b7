//! Numbers that no sender can guess.

use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

static SEED: OnceLock<[u8; 16]> = OnceLock::new();

/// Gives the library 16 random bytes. Call it once, before all else, where the standard library has no randomness, as on
/// `wasm32-unknown-unknown`. Without it a sender there could guess the tickets that guard the safe view.
pub fn seed_randomness(seed: [u8; 16]) {
    SEED.get_or_init(|| seed);
}

pub(crate) fn unguessable() -> u64 {
    // Each state has other keys than the one before.
    RandomState::new().hash_one(SEED.get())
}
