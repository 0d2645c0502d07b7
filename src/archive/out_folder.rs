//! An archive's folder while we write into it: its lock, its unfinished files, and who may read what we add.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::home::{Home, LOG, MANIFEST};
use crate::base::diag::Result;
use crate::base::files::readers::Readers;
use crate::base::files::staged::{self, Staged, cannot_write, in_the_way};

/// It is locked against a second run for as long as this lives.
pub(super) struct OutFolder {
    pub(super) home: Home,
    pub(super) staging: PathBuf,
    /// Those of new files, unless they get them anyway.
    permissions: Option<fs::Permissions>,
    lock: Option<File>,
    /// The log names files that are still staged, so the next run needs them.
    pub(super) has_pending_files: AtomicBool,
}

impl OutFolder {
    /// A new archive is confined to `readers`. One that exists keeps the permissions that it has.
    pub(super) fn open(home: &Home, readers: Readers) -> Result<Self> {
        let (staging, lock_path) = (home.store.join("unfinished"), home.store.join("lock"));
        if let Some(link) =
            [&home.store, &staging, &lock_path, &home.store.join(LOG)].into_iter().find(|path| path.is_symlink())
        {
            return Err(is_a_link(link));
        }
        let examples = [home.path_of(MANIFEST), home.store.join(LOG), home.out.clone()];
        let found = examples
            .iter()
            .find_map(|path| fs::metadata(path).ok().filter(fs::Metadata::is_file))
            .map(|found| found.permissions());
        let (is_new_root, is_new_store) = (home.single.is_none() && !home.root.is_dir(), !home.store.is_dir());
        fs::create_dir_all(&home.store).map_err(cannot_write(&home.out))?;
        let lock = File::create(&lock_path).map_err(cannot_write(&home.out))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(in_the_way(format!("{}: another mhtml is writing to it", home.out.display())));
        }
        let mut folder =
            Self { home: home.clone(), staging, permissions: None, lock: Some(lock), has_pending_files: true.into() };
        let mut prepare = || -> io::Result<()> {
            fs::create_dir_all(&folder.staging)?;
            Readers::Nobody.confine(&folder.staging)?;
            let probe = folder.staging.join("probe");
            let _ = fs::remove_file(&probe);
            let usual = File::create_new(&probe)?.metadata()?.permissions();
            readers.confine(&probe)?;
            let wanted = found.clone().map_or_else(
                || fs::metadata(&probe).map(|confined| confined.permissions()),
                |found| Ok(writable(found)),
            )?;
            folder.permissions = Some(wanted).filter(|wanted| *wanted != usual);
            let new_folders =
                [(is_new_root, &home.root), (is_new_store, &home.store)].into_iter().filter(|(is_new, _)| *is_new);
            new_folders.map(|(_, path)| path).chain([&lock_path]).try_for_each(|path| folder.permit(path))?;
            fs::remove_file(probe)
        };
        prepare().map_err(cannot_write(&home.out))?;
        Ok(folder)
    }

    /// Gives a new file or folder the archive's permissions.
    pub(super) fn permit(&self, path: &Path) -> io::Result<()> {
        let Some(permissions) = self.permissions.clone() else { return Ok(()) };
        fs::set_permissions(path, if path.is_dir() { for_a_folder(permissions) } else { permissions })
    }

    /// Gives a staged file its name. If it replaces one, it gets that one's permissions.
    pub(super) fn publish(&self, staged: &Path, target: &Path) -> Result<()> {
        self.make_inside(staged::folder_of(target)).and_then(|()| self.rename(staged, target))
    }

    /// The same into a folder that has been [made](Self::make_inside).
    pub(super) fn rename(&self, staged: &Path, target: &Path) -> Result<()> {
        match fs::symlink_metadata(target).ok().filter(fs::Metadata::is_file) {
            Some(old) => fs::set_permissions(staged, old.permissions()),
            None => self.permit(staged),
        }
        .and_then(|()| fs::rename(staged, target))
        .map_err(cannot_write(target))
    }

    /// Writes a file that can be made again, and so need not be synced.
    pub(super) fn write(&self, target: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let (staged, file) = Staged::file(&self.staging).map_err(cannot_write(target))?;
        let mut out = io::BufWriter::with_capacity(64 << 10, file);
        write(&mut out).and_then(|()| out.flush()).map_err(cannot_write(target))?;
        drop(out);
        self.publish(staged.path(), target).map(|()| _ = staged.keep())
    }

    /// Makes `folder`, which is inside this one. A symbolic link on the way must not lead our writing out of it.
    pub(super) fn make_inside(&self, folder: &Path) -> Result<()> {
        self.refuse_links(folder)?;
        let lacking =
            Vec::from_iter(folder.ancestors().take_while(|step| !step.as_os_str().is_empty() && !step.is_dir()));
        let make = |step: &&Path| fs::create_dir_all(step).and_then(|()| self.permit(step));
        lacking.iter().rev().try_for_each(make).map_err(cannot_write(folder))
    }

    pub(super) fn refuse_links(&self, path: &Path) -> Result<()> {
        let root = &self.home.root;
        let mut steps = path.ancestors().take_while(|step| step != root && step.starts_with(root));
        steps.find(|step| step.is_symlink()).map_or(Ok(()), |link| Err(is_a_link(link)))
    }

    /// Removes a file of ours, and the folders that this leaves empty.
    pub(super) fn remove(&self, path: &Path) -> Result<()> {
        self.refuse_links(staged::folder_of(path))?;
        match fs::remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cannot_write(path)(cause)),
            _ => {}
        }
        let _ = path.ancestors().skip(1).take_while(|step| *step != self.home.root).try_for_each(fs::remove_dir);
        Ok(())
    }
}

fn is_a_link(path: &Path) -> crate::base::diag::Error {
    in_the_way(format!("cannot write into {}: it is a symbolic link", path.display()))
}

#[cfg(unix)]
fn writable(permissions: fs::Permissions) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    fs::Permissions::from_mode((permissions.mode() & !0o7111) | 0o600)
}

/// Whoever may read the files may enter the folders.
#[cfg(unix)]
fn for_a_folder(permissions: fs::Permissions) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    fs::Permissions::from_mode(permissions.mode() & 0o666 | (permissions.mode() & 0o444) >> 2)
}

#[cfg(not(unix))]
use std::convert::{identity as for_a_folder, identity as writable};

impl Drop for OutFolder {
    fn drop(&mut self) {
        let has_log = self.home.has_log();
        if !self.has_pending_files.load(Relaxed) || !has_log {
            let _ = fs::remove_dir_all(&self.staging);
        }
        // Windows removes no file that is open. To close it is not enough to unlock it, while a process that another
        // thread is starting has a copy.
        let _ = self.lock.take().map(|lock| lock.unlock());
        if !has_log {
            let _ = fs::remove_file(self.home.store.join("lock")).and_then(|()| fs::remove_dir(&self.home.store));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lock_ends_with_the_run_although_a_copy_of_its_file_is_open() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path(), false);
        let first = OutFolder::open(&home, Readers::Anyone).unwrap();
        fs::write(home.store.join(LOG), "a record").unwrap();
        let _inherited = first.lock.as_ref().unwrap().try_clone().unwrap();
        assert!(OutFolder::open(&home, Readers::Anyone).is_err());
        drop(first);
        assert!(OutFolder::open(&home, Readers::Anyone).is_ok());
    }
}
