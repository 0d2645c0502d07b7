//! Keeps every output off the inputs, whatever the caller forces.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::path::Path;

use crate::base::diag::{Error, Result};

/// What is equal for every name of one file: links, other letter case, and standard input that is redirected from it.
#[derive(Debug, PartialEq, Eq, Hash)]
struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] std::path::PathBuf);

impl FileId {
    #[cfg(unix)]
    fn new(_: &Path, metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.is_file().then(|| Self((metadata.dev(), metadata.ino())))
    }

    #[cfg(not(unix))]
    fn new(path: &Path, metadata: &Metadata) -> Option<Self> {
        path.canonicalize().ok().filter(|_| metadata.is_file()).map(Self)
    }

    fn at(path: &Path) -> Option<Self> {
        Self::new(path, &fs::metadata(path).ok()?)
    }
}

/// The files that one command or run reads.
#[derive(Debug, Default)]
pub(crate) struct InputGuard {
    files: HashSet<FileId>,
    /// OUT lies in an input folder. It is not read, but what we did not put there is the user's mail all the same.
    pub(crate) holds_out: bool,
}

impl InputGuard {
    /// Guards `paths`, of which `-` is standard input.
    pub(crate) fn of<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Self {
        let mut guard = Self::default();
        paths.into_iter().for_each(|path| guard.add(path.as_ref()));
        guard
    }

    pub(crate) fn add(&mut self, path: &Path) {
        self.files.extend(FileId::at(if path.as_os_str() == "-" { Path::new("/dev/stdin") } else { path }));
    }

    /// Like [`add`](Self::add), for a caller that has looked the file up already.
    pub(crate) fn add_known(&mut self, path: &Path, metadata: &Metadata) {
        self.files.extend(FileId::new(path, metadata));
    }

    /// Fails if the file at `output` must not be replaced. `is_ours` says that an earlier run wrote it.
    pub(crate) fn allow(&self, output: &Path, is_ours: bool) -> Result<()> {
        match FileId::at(output) {
            Some(file) if self.files.contains(&file) || (self.holds_out && !is_ours) => Err(both_ways(output)),
            _ => Ok(()),
        }
    }

    /// Does [`allow`](Self::allow) for each file that moving the folder `staged` into `target` would replace.
    pub(crate) fn allow_folder(&self, staged: &Path, target: &Path, is_ours: bool) -> Result<()> {
        let mut files = fs::read_dir(staged).into_iter().flatten().flatten();
        files.try_for_each(|file| self.allow(&target.join(file.file_name()), is_ours))
    }
}

pub(crate) fn both_ways(path: &Path) -> Error {
    Error::InTheWay { reason: format!("{} cannot be both an input and an output; choose another OUT", path.display()) }
}
