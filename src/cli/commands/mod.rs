//! One function for each command.

pub(crate) mod archive;
mod batch;
pub(crate) mod check;
pub(crate) mod compose;
pub(crate) mod convert;
mod dry_run;
pub(crate) mod filter;
pub(crate) mod inspect;
pub(crate) mod manual;
pub(crate) mod milter;
pub(crate) mod search;
pub(crate) mod url;
pub(crate) mod view;
pub(crate) mod write;
