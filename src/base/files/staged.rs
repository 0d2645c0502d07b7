//! Output that appears whole or not at all, and overwrites nothing unasked.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use crate::base::diag::{Error, Result};

static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Shared by those who are making a file that is not yet among the unfinished.
static MAKING: RwLock<()> = RwLock::new(());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to end: removes all that is staged, and keeps every thread from staging more.
#[cfg(all(feature = "cli", unix))]
pub(crate) fn abandon_all() {
    let (making, unfinished) = (MAKING.write(), unfinished());
    unfinished.iter().for_each(|path| remove(path));
    std::mem::forget((making, unfinished));
}

pub(crate) fn remove(path: &Path) {
    if fs::remove_file(path).is_err() {
        // Under another name, nothing more can be added to the folder while it is emptied.
        let doomed = path.with_extension("removed");
        let _ = fs::remove_dir_all(if fs::rename(path, &doomed).is_ok() { &doomed } else { path });
    }
}

pub(crate) fn in_the_way(reason: String) -> Error {
    Error::InTheWay { reason }
}

/// For `map_err`.
pub(crate) fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Write { path: path.into(), cause }
}

/// Whether anything is at `path`, even a dangling link.
pub(crate) fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

/// The error for an output that exists.
pub(crate) fn refuse_existing(path: &Path) -> Error {
    in_the_way(format!("{} exists; use force to overwrite it", path.display()))
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file or folder under a temporary name. It is removed unless it is published.
#[derive(Debug)]
pub(crate) struct Staged(PathBuf);

impl Staged {
    fn new<T>(folder: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        let _making = MAKING.read();
        let made =
            tempfile::Builder::new().prefix(".mhtml-").suffix(".tmp").disable_cleanup(true).make_in(folder, create)?;
        let (created, path) = made.into_parts();
        // As the user named the folder, since an error may tell of it.
        let path = folder.join(path.file_name().unwrap_or_default());
        unfinished().insert(path.clone());
        Ok((Self(path), created))
    }

    /// Makes a file in `folder`.
    pub(crate) fn file(folder: &Path) -> io::Result<(Self, File)> {
        Self::new(folder, |path| File::create_new(path))
    }

    /// Makes a folder in `folder`.
    pub(crate) fn folder(folder: &Path) -> io::Result<Self> {
        Self::new(folder, |path| fs::create_dir(path)).map(|(staged, ())| staged)
    }

    /// The temporary name.
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Gives a file its name.
    pub(crate) fn publish_file(self, target: &Path, force: bool) -> Result<()> {
        self.finish(|staged| {
            let mut staged = tempfile::TempPath::try_from_path(staged).map_err(cannot_write(target))?;
            staged.disable_cleanup(true);
            match if force { staged.persist(target) } else { staged.persist_noclobber(target) } {
                Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => Err(refuse_existing(target)),
                outcome => outcome.map_err(|failed| cannot_write(target)(failed.error)),
            }
        })
    }

    /// Gives a folder its name. If that folder exists, the files move into it, index.html last, and its other files stay.
    pub(crate) fn publish_folder(self, target: &Path, force: bool) -> Result<()> {
        self.finish(|staged| {
            if !exists(target) {
                return fs::rename(staged, target).map_err(cannot_write(target));
            }
            let listing = fs::read_dir(staged)
                .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>());
            let mut names = listing.map_err(cannot_write(target))?;
            names.sort_by_key(|name| name == "index.html");
            if let Some(name) = names.iter().rev().find(|name| !force && exists(&target.join(name))) {
                return Err(refuse_existing(&target.join(name)));
            }
            names
                .iter()
                .try_for_each(|name| fs::rename(staged.join(name), target.join(name)))
                .map_err(cannot_write(target))?;
            fs::remove_dir(staged).map_err(cannot_write(target))
        })
    }

    fn finish(self, publish: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        publish(&self.0)?;
        self.keep();
        Ok(())
    }

    /// Leaves it under its temporary name, also if the process is interrupted.
    pub(crate) fn keep(mut self) -> PathBuf {
        unfinished().remove(&self.0);
        std::mem::take(&mut self.0)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if !self.0.as_os_str().is_empty() {
            let mut unfinished = unfinished();
            remove(&self.0);
            unfinished.remove(&self.0);
        }
    }
}
