//! One message's bytes, read or mapped.

use std::fs::File;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::base::diag::{Error, Result};

/// Maps a large file into memory, or declines, and then the file is read.
///
/// Only the command has one: it takes `unsafe` code, and a handler for the signal that a shrinking file raises.
pub(crate) type Mapper = fn(&File, &Path) -> Option<Box<dyn AsRef<[u8]> + Send + Sync>>;

/// Below this, reading is as fast as mapping, and cannot be upset by a file that shrinks.
const SMALLEST_MAPPED: u64 = 256 << 10;

/// The bytes of a message. They dereference to a slice.
pub struct RawMessage(Storage);

enum Storage {
    Read(Vec<u8>),
    Mapped { map: Box<dyn AsRef<[u8]> + Send + Sync>, file: File, path: PathBuf },
}

impl RawMessage {
    pub(crate) fn read(bytes: Vec<u8>) -> Self {
        Self(Storage::Read(bytes))
    }

    /// All of `file`, if it is large and `mapper` maps it.
    pub(super) fn mapped(file: &File, path: &Path, mapper: Mapper) -> Option<Self> {
        file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() >= SMALLEST_MAPPED)?;
        Some(Self(Storage::Mapped { map: mapper(file, path)?, file: file.try_clone().ok()?, path: path.into() }))
    }

    /// Call this before keeping what was made of the bytes. A mapped file that lost less than a page shows zeros
    /// instead of raising a signal.
    ///
    /// # Errors
    /// [`Error::File`] if the file has shrunk.
    pub(crate) fn confirm_unchanged(&self) -> Result<()> {
        match &self.0 {
            Storage::Mapped { file, path, .. } if file.metadata().is_ok_and(|now| now.len() < self.len() as u64) => {
                Err(Error::file(path)(io::Error::other("the file shrank while it was read")))
            }
            _ => Ok(()),
        }
    }
}

impl Deref for RawMessage {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Storage::Read(bytes) => bytes,
            Storage::Mapped { map, .. } => (**map).as_ref(),
        }
    }
}

impl fmt::Debug for RawMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "RawMessage({})", self.len())
    }
}
