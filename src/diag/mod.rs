//! Errors, limits and defects.

mod code;
mod error;
mod limits;
pub(crate) mod names;
mod part_id;

pub use code::{Code, Defect, Severity};
pub use error::{Error, Result};
pub use limits::{Limit, Limits};
pub use part_id::PartId;
