//! What could not be packed.

use std::fmt;
use std::path::PathBuf;

use crate::base::diag::names::named_enum;
use crate::base::diag::quoted;

named_enum! {
    /// Why a file was left out of a packed message.
    pub enum OmissionReason as "reason" {
        /// It is on the network.
        Remote = "remote",
        /// It is outside the root folder.
        OutsideRoot = "outside-root",
        /// It does not exist, or is no regular file.
        NotFound = "not-found",
        /// It cannot be read.
        Unreadable = "unreadable",
    }
}

/// A link whose target [`Packer::pack`](crate::Packer::pack) could not include.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Omission {
    /// The file that has the link, relative to the root folder.
    pub file: PathBuf,
    /// The link as written.
    pub link: String,
    /// Why it was left out.
    pub reason: OmissionReason,
}

impl fmt::Display for Omission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            OmissionReason::Remote => "is on the network",
            OmissionReason::OutsideRoot => "is outside the root folder",
            OmissionReason::NotFound => "is not found",
            OmissionReason::Unreadable => "cannot be read",
        };
        write!(formatter, "{} in {} {reason}", quoted(&self.link), quoted(&self.file.to_string_lossy()))
    }
}
