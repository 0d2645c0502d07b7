//! Files on disk: safe names, output that appears whole, and inputs that no output replaces.

#[cfg(feature = "source")]
pub(crate) mod guard;
mod names;
#[cfg(feature = "source")]
pub(crate) mod readers;
#[cfg(feature = "batch")]
pub(crate) mod staged;
#[cfg(feature = "batch")]
pub(crate) mod sync;

pub use names::FileNames;
