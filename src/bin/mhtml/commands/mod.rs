//! One function for each command.

mod batch;
pub mod check;
pub mod compose;
pub mod convert;
mod dry_run;
pub mod filter;
pub mod inspect;
pub mod manual;
pub mod milter;
pub mod url;
pub mod view;
pub mod write;
