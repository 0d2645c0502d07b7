use std::io;
use std::path::{Path, PathBuf};

use super::PartId;
use super::names::named_enum;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why work had to stop. Damage that can be read past is a [`Defect`](crate::Defect) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input does not begin with a message header.
    #[error("not a MIME message: it seems to be {seems}")]
    #[non_exhaustive]
    NotAMessage {
        /// What the input seems to be, in words.
        seems: &'static str,
    },
    /// The message is a multipart whose parts cannot be found.
    #[error("part {part}: the multipart's boundary never occurs, so its parts cannot be found")]
    #[non_exhaustive]
    NoParts {
        /// The multipart.
        part: PartId,
    },
    /// The input is past one of the [`Limits`](crate::Limits).
    #[error("part {part}: {} is past the limit of {value} ({limit})", limit.subject())]
    #[non_exhaustive]
    Limit {
        /// Which limit.
        limit: Limit,
        /// Its value.
        value: u64,
        /// Where it was passed.
        part: PartId,
    },
    /// The caller gave a value that cannot be used.
    #[error("invalid {what}: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// What the value is for.
        what: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// A named file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// An input could not be read.
    #[error("cannot read {name}: {cause}")]
    #[non_exhaustive]
    Read {
        /// Its path, or "standard input".
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// An output could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Something is where an output should go, and has been left alone.
    #[error("{reason}")]
    #[non_exhaustive]
    InTheWay {
        /// What it is and what to do, in words.
        reason: String,
    },
    /// The library panicked, which is a bug in it. Only the message in hand is affected.
    #[error("internal error, which is a bug in mhtml: {cause}")]
    #[non_exhaustive]
    Internal {
        /// What the panic said. Text from the message is quoted and escaped in it.
        cause: String,
    },
    /// The browser that prints PDF is not there, or has failed.
    #[error("{reason}")]
    #[non_exhaustive]
    Browser {
        /// What happened, and what to do about it.
        reason: String,
    },
    /// A function of the caller's has failed.
    #[error("{cause}")]
    #[non_exhaustive]
    Callback {
        /// What it returned.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The caller's reader or writer failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub(crate) fn invalid(what: &'static str, reason: impl Into<String>) -> Self {
        Self::Invalid { what, reason: reason.into() }
    }

    pub(crate) fn limit(limit: Limit, value: usize, part: PartId) -> Self {
        Self::Limit { limit, value: value as u64, part }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

named_enum! {
    /// One of the [`Limits`](crate::Limits).
    pub enum Limit as "limit" {
        /// [`Limits::nesting`](crate::Limits::nesting).
        Nesting = "max-nesting",
        /// [`Limits::parts`](crate::Limits::parts).
        Parts = "max-parts",
        /// [`Limits::header_field`](crate::Limits::header_field).
        HeaderField = "max-header-field",
        /// [`Limits::content_field`](crate::Limits::content_field).
        ContentField = "max-content-field",
        /// [`Limits::element_depth`](crate::Limits::element_depth).
        ElementDepth = "max-element-depth",
        /// [`Limits::output`](crate::Limits::output).
        Output = "max-output",
        /// [`Limits::work`](crate::Limits::work).
        Work = "max-work",
        /// [`Limits::time`](crate::Limits::time).
        Time = "max-time",
    }
}

impl Limit {
    fn subject(self) -> &'static str {
        match self {
            Self::Nesting => "the nesting",
            Self::Parts => "the number of parts",
            Self::HeaderField => "the length of a header field",
            Self::ContentField => "the length of a Content-Type or Content-Disposition",
            Self::ElementDepth => "the depth of elements",
            Self::Output => "the size of the output in bytes",
            Self::Work => "the work",
            Self::Time => "the time in seconds",
        }
    }
}
