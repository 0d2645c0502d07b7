//! Files on disk: safe names, output that appears whole, and inputs that no output replaces.

#[cfg(feature = "source")]
pub(crate) mod guard;
mod names;
#[cfg(feature = "batch")]
pub(crate) mod staged;

pub use names::FileNames;
