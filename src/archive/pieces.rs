//! Whether what we have stored is still there, and files that are waiting to be stored.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

use super::entry::Piece;
use crate::base::codec::sha256::{self, Digesting};
use crate::base::diag::Result;
use crate::base::files::staged::{Staged, cannot_write};
use crate::base::files::sync;
use crate::write::formats::companions::Companion;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Condition {
    Whole,
    Gone,
    /// Someone has edited it, or it has been cut short.
    Changed,
}

impl Piece {
    pub(super) fn open(&self, root: &Path) -> io::Result<io::Take<File>> {
        let mut file = File::open(root.join(&self.path))?;
        match self.start {
            Some(start) if start + self.size > file.metadata()?.len() => Err(io::ErrorKind::NotFound.into()),
            Some(start) => file.seek(SeekFrom::Start(start)).map(|_| file.take(self.size)),
            None => Ok(file.take(u64::MAX)),
        }
    }

    /// By its digest.
    pub(super) fn condition(&self, root: &Path) -> Condition {
        match self.open(root).and_then(sha256::of_stream) {
            Ok((digest, _)) if digest == self.sha256 => Condition::Whole,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Condition::Gone,
            _ => Condition::Changed,
        }
    }
}

/// Whether a piece has its size and has not been touched `since`, which spares a run its digest.
pub(super) fn seems_whole(path: &Path, start: Option<u64>, size: u64, since: SystemTime) -> bool {
    let has_size = |len: u64| start.map_or(len == size, |start| len >= start + size);
    fs::metadata(path)
        .is_ok_and(|found| has_size(found.len()) && found.modified().is_ok_and(|modified| modified <= since))
}

/// Whether `damaged` is what a power failure leaves of `whole`: its beginning, perhaps with zeros after that.
pub(super) fn is_cut_from(damaged: impl Read, whole: impl Read) -> io::Result<bool> {
    let (mut damaged, mut whole) = (io::BufReader::new(damaged).bytes(), io::BufReader::new(whole).bytes());
    while let Some(octet) = damaged.next().transpose()? {
        if Some(octet) != whole.next().transpose()? {
            return Ok(octet == 0 && damaged.all(|octet| matches!(octet, Ok(0))));
        }
    }
    Ok(true)
}

/// A file that is written, and not yet in the archive.
pub(super) struct NewFile {
    /// Relative to the folder that its output goes into, or is. Empty for a file that is named after its message.
    pub(super) name: String,
    pub(super) size: u64,
    pub(super) sha256: String,
    pub(super) staged: Staged,
}

impl NewFile {
    pub(super) fn write<T>(staging: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<(Self, T)> {
        let (staged, file) = Staged::file(staging).map_err(cannot_write(staging))?;
        let mut out = Digesting::new(&file);
        let value = write(&mut out)?;
        let size = file.metadata()?.len();
        sync::begin(&file, size);
        Ok((Self { name: String::new(), sha256: out.finish(), size, staged }, value))
    }

    pub(super) fn copy_of(mut content: impl Read, staging: &Path) -> Result<Self> {
        Ok(Self::write(staging, |out| Ok(io::copy(&mut content, out)?))?.0)
    }

    pub(super) fn of(staged: Staged, name: String) -> Result<Self> {
        let (sha256, size) = sha256::of_file(staged.path())?;
        Ok(Self { name, size, sha256, staged })
    }

    pub(super) fn at(&self, path: String, start: Option<u64>) -> Piece {
        Piece { path, start, size: self.size, sha256: self.sha256.clone() }
    }
}

/// All that has been written for one message.
pub(super) struct Product {
    pub(super) main: NewFile,
    pub(super) files: Vec<NewFile>,
    /// The files that it may share with other notes.
    pub(super) companions: Vec<Companion>,
    pub(super) original: Option<NewFile>,
    pub(super) url: Option<String>,
}
