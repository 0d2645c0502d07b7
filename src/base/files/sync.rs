//! Waits until what has been written is on the disk.

use std::fs::File;
use std::io;
use std::path::Path;

/// With more files than this, one call for their whole file system is faster.
#[cfg(target_os = "linux")]
const FEW: usize = 16;

/// Has the disk start on a large file now, while the next is made, so that [`files`] need not wait for all of them at once.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub(crate) fn begin(file: &File, len: u64) {
    #[cfg(target_os = "linux")]
    if len >= 64 << 10 {
        let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    }
}

/// `paths` are on one file system.
pub(crate) fn files(paths: &[&Path]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if paths.len() > FEW {
        return Ok(rustix::fs::syncfs(File::open(paths[0])?)?);
    }
    // Windows syncs only what is open for writing.
    paths.iter().try_for_each(|path| File::options().read(true).write(cfg!(windows)).open(path)?.sync_data())
}

/// The names in a folder. Some file systems cannot be asked for that, and need not be.
pub(crate) fn names_in(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
