//! What a reader sees of a message, whatever the format that it is written in.

pub(crate) mod encoded;
pub(crate) mod office;
