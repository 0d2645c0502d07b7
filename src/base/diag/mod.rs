//! Errors, limits and defects.

mod chance;
mod code;
mod contain;
mod error;
mod limits;
pub(crate) mod names;
mod part_id;
pub(crate) mod wording;

pub use chance::seed_randomness;
pub(crate) use chance::unguessable;
pub use code::{Defect, FindingCode, Severity};
pub use contain::contain_panic;
pub use error::{Error, Limit, Result};
pub use limits::Limits;
pub use part_id::PartId;
pub(crate) use wording::quoted;
