//! Who besides its owner may read a file, so that what we make of it is no more readable.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Readers {
    #[default]
    Anyone,
    #[cfg_attr(not(unix), expect(dead_code))]
    Group(u32),
    Nobody,
}

impl Readers {
    /// Of a folder, those who may reach what is in it.
    #[cfg(unix)]
    pub(crate) fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let bit = if metadata.is_dir() { 0o1 } else { 0o4 };
        match metadata.mode() {
            mode if mode & bit != 0 => Self::Anyone,
            mode if mode & (bit << 3) != 0 => Self::Group(metadata.gid()),
            _ => Self::Nobody,
        }
    }

    #[cfg(not(unix))]
    pub(crate) fn of(_: &Metadata) -> Self {
        Self::Anyone
    }

    /// Of `input` with the folders above it, but for those that shield `out` as well. A pipe tells nothing.
    pub(crate) fn of_input(input: &Path, out: &Path) -> Self {
        let input = if input.as_os_str() == "-" { Path::new("/dev/stdin") } else { input };
        let out = std::path::absolute(out)
            .ok()
            .and_then(|out| out.ancestors().find_map(|step| step.canonicalize().ok()))
            .unwrap_or_default();
        let real = input.canonicalize().ok().filter(|real| real.is_file() || real.is_dir()).unwrap_or_default();
        let steps = real.ancestors().take_while(|step| !out.starts_with(step) || step.is_file());
        steps.filter_map(|step| fs::metadata(step).ok()).map(|found| Self::of(&found)).fold(Self::Anyone, Self::and)
    }

    /// Those who are among both.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Anyone, either) | (either, Self::Anyone) => either,
            _ if self == other => self,
            _ => Self::Nobody,
        }
    }

    /// Takes from a file or folder of ours what it allows to anyone else.
    #[cfg(unix)]
    pub(crate) fn confine(self, path: &Path) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        if self == Self::Anyone {
            return Ok(());
        }
        let found = fs::metadata(path)?;
        let mask = if self == Self::Group(found.gid()) { 0o7770 } else { 0o7700 };
        fs::set_permissions(path, fs::Permissions::from_mode(found.mode() & mask))
    }

    #[cfg(not(unix))]
    pub(crate) fn confine(self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}
