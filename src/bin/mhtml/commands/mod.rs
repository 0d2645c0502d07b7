//! One function for each command.

mod batch;
pub mod check;
pub mod compose;
pub mod convert;
pub mod inspect;
pub mod mail;
pub mod manual;
pub mod url;
pub mod view;
pub mod write;
