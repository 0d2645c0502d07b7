//! Archives and compressed streams.

mod allowance;
mod shared_file;
mod zip;

pub(crate) use allowance::Allowance;
pub(crate) use shared_file::SharedFile;
pub(crate) use zip::{Archive, Entry};

pub(crate) type Stream = Box<dyn std::io::Read + Send>;
