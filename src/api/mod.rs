//! What other programs see: the JSON records, what the packages in `bindings` share, and the public modules whose code
//! lies in other folders.
//!
//! It adds no behaviour of its own, and may use every folder but `cli`.

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "embed")]
pub mod embed;
#[cfg(feature = "json")]
pub mod json;
#[cfg(feature = "milter")]
pub mod milter;
