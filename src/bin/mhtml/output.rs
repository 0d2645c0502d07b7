//! Output that appears whole or not at all, and overwrites nothing unasked.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::args::Destination;
use crate::input::is_standard;
use crate::signals;
use crate::terminal::{Failure, visible};

pub fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |cause| Failure::io(format!("cannot write {}", path.display()), &cause)
}

pub fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

pub fn refuse_existing(path: &Path) -> Failure {
    Failure::new(format!("{} exists; use --force to overwrite it", path.display()))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file or folder under a temporary name. It is removed unless it is published, also on a signal.
pub struct Staged(PathBuf);

impl Staged {
    fn new<T>(folder: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        signals::watch();
        let mut unfinished = signals::unfinished();
        let made =
            tempfile::Builder::new().prefix(".mhtml-").suffix(".tmp").disable_cleanup(true).make_in(folder, create)?;
        let (created, path) = made.into_parts();
        unfinished.push(path.to_path_buf());
        Ok((Self(path.to_path_buf()), created))
    }

    pub fn file(folder: &Path) -> io::Result<(Self, File)> {
        Self::new(folder, |path| File::create_new(path))
    }

    pub fn folder(folder: &Path) -> io::Result<Self> {
        Self::new(folder, |path| fs::create_dir(path)).map(|(staged, ())| staged)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Gives a file its name.
    pub fn publish_file(self, target: &Path, force: bool) -> Result<(), Failure> {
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
    pub fn publish_folder(self, target: &Path, force: bool) -> Result<(), Failure> {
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

    fn finish(mut self, publish: impl FnOnce(&Path) -> Result<(), Failure>) -> Result<(), Failure> {
        publish(&self.0)?;
        let path = std::mem::take(&mut self.0);
        signals::unfinished().retain(|unfinished| *unfinished != path);
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if !self.0.as_os_str().is_empty() {
            let mut unfinished = signals::unfinished();
            signals::remove(&self.0);
            unfinished.retain(|path| *path != self.0);
        }
    }
}

/// Writes `path` through a temporary file beside it.
fn write_file<T>(path: &Path, force: bool, write: impl FnOnce(&mut File) -> Result<T, Failure>) -> Result<T, Failure> {
    if !force && exists(path) {
        return Err(refuse_existing(path));
    }
    let (staged, mut file) = Staged::file(folder_of(path)).map_err(cannot_write(path))?;
    // What replaces a private file is private too.
    if let Some(old) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        file.set_permissions(old.permissions()).map_err(cannot_write(path))?;
    }
    let value = write(&mut file)?;
    drop(file);
    staged.publish_file(path, force).map(|()| value)
}

/// A message's own octets on a terminal: all but its control characters.
struct Harmless<W>(W);

impl<W: Write> Write for Harmless<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in String::from_utf8_lossy(bytes).replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
            let text = piece.trim_end_matches(['\n', '\t']);
            write!(self.0, "{}{}", visible(text), &piece[text.len()..])?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Standard output for octets that come from a message.
pub fn raw_stdout() -> io::Result<Box<dyn Write + Send>> {
    if io::stdout().is_terminal() {
        return Ok(Box::new(Harmless(io::stdout())));
    }
    // `Stdout` looks for line ends in all that it is given, and takes a descriptor that is not open for writing as success.
    #[cfg(unix)]
    let out = File::from(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?);
    #[cfg(not(unix))]
    let out = io::stdout();
    Ok(Box::new(out))
}

impl Destination {
    /// `None` for standard output.
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard(path))
    }

    pub fn name(&self) -> String {
        self.path().map_or_else(|| "standard output".into(), |path| path.display().to_string())
    }

    pub fn write<T>(&self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T, Failure>) -> Result<T, Failure> {
        let Some(path) = self.path() else {
            let mut out = raw_stdout()?;
            let value = write(&mut out)?;
            return Ok(out.flush().map(|()| value)?);
        };
        // A device or a named pipe cannot be replaced, only written to. /dev/stdout may even lead to a regular file.
        if path == Path::new("/dev/stdout") || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
        {
            return write(&mut File::options().append(true).open(path).map_err(cannot_write(path))?);
        }
        write_file(path, self.force, |file| write(file))
    }

    pub fn write_bytes(&self, bytes: &[u8]) -> Result<(), Failure> {
        self.write(|out| {
            out.write_all(bytes).map_err(|cause| Failure::io(format!("cannot write {}", self.name()), &cause))
        })
    }
}
