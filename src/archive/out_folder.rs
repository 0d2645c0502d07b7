//! The folder that a batch writes into.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::base::diag::Result;
use crate::base::files::staged::{self, cannot_write, in_the_way};

pub(super) const INDEX: &str = "index.html";
/// No output's name begins so.
pub(super) const INDEX_FILES: &str = "_index";
pub(super) const INVENTORY: &str = "inventory.csv";
pub(super) const MANIFEST: &str = "manifest.jsonl";
pub(super) const SKIPPED: &str = "skipped.jsonl";
/// Holds the lock, and whatever is not finished.
pub(super) const STAGING: &str = ".mhtml-unfinished";

/// The folder, locked against a second run for as long as this lives.
pub(super) struct OutFolder {
    pub(super) path: PathBuf,
    pub(super) staging: PathBuf,
    lock: Option<File>,
}

impl OutFolder {
    /// Also clears away what a killed run left.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let staging = path.join(STAGING);
        if staging.is_symlink() || staging.join("lock").is_symlink() {
            return Err(in_the_way(format!("cannot write into {}: it is or holds a symbolic link", staging.display())));
        }
        let lock = fs::create_dir_all(&staging)
            .and_then(|()| File::create(staging.join("lock")))
            .map_err(cannot_write(path))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(in_the_way(format!("{}: another mhtml is writing to this folder", path.display())));
        }
        let leftovers = fs::read_dir(&staging).map_err(cannot_write(path))?.flatten();
        leftovers.filter(|entry| entry.file_name() != "lock").for_each(|entry| staged::remove(&entry.path()));
        Ok(Self { path: path.into(), staging, lock: Some(lock) })
    }

    /// Makes `folder`, which is inside this one. A symbolic link on the way must not lead our writing out of it.
    pub(super) fn make_inside(&self, folder: &Path) -> Result<()> {
        self.refuse_links(folder)?;
        if folder.is_dir() { Ok(()) } else { fs::create_dir_all(folder).map_err(cannot_write(folder)) }
    }

    pub(super) fn refuse_links(&self, folder: &Path) -> Result<()> {
        let mut steps = folder.ancestors().take_while(|step| *step != self.path && step.starts_with(&self.path));
        match steps.find(|step| step.is_symlink()) {
            Some(link) => Err(in_the_way(format!("cannot write into {}: it is a symbolic link", link.display()))),
            None => Ok(()),
        }
    }
}

impl Drop for OutFolder {
    fn drop(&mut self) {
        // Windows removes no file that is open.
        drop(self.lock.take());
        let _ = fs::remove_dir_all(&self.staging);
    }
}
