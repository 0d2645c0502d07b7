//! Where a command writes: a file, a device or standard output.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::base::diag::wording::visible;
use crate::base::files::guard::InputGuard;
use crate::base::files::readers::Readers;
use crate::base::files::staged::{Staged, cannot_write, exists, folder_of, refuse_existing};
use crate::cli::args::Destination;
use crate::cli::signals;
use crate::cli::terminal::Failure;
use crate::source::naming::is_standard;

/// Writes `path` through a temporary file beside it.
fn write_file<T>(
    path: &Path,
    force: bool,
    readers: Readers,
    write: impl FnOnce(&mut File) -> Result<T, Failure>,
) -> Result<T, Failure> {
    if !force && exists(path) {
        return Err(refuse_existing(path).into());
    }
    signals::watch();
    let (staged, mut file) = Staged::file(folder_of(path)).map_err(cannot_write(path))?;
    readers.confine(staged.path()).map_err(cannot_write(path))?;
    // What replaces a private file is private too.
    if let Some(old) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        file.set_permissions(old.permissions()).map_err(cannot_write(path))?;
    }
    let value = write(&mut file)?;
    drop(file);
    staged.publish_file(path, force)?;
    Ok(value)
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
pub(crate) fn raw_stdout() -> io::Result<Box<dyn Write + Send>> {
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
    pub(crate) fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard(path))
    }

    /// OUT, unless it is standard output, a device or a pipe.
    pub(crate) fn file(&self) -> Option<&Path> {
        let is_stream = |out: &Path| {
            out.starts_with("/dev/fd")
                || out == Path::new("/dev/stdout")
                || out.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
        };
        self.path().filter(|out| !is_stream(out))
    }

    pub(crate) fn name(&self) -> String {
        self.path().map_or_else(|| "standard output".into(), |path| path.display().to_string())
    }

    /// Fails if OUT is one of `inputs`.
    pub(crate) fn spare<P: AsRef<Path>>(&self, inputs: impl IntoIterator<Item = P>) -> crate::Result<()> {
        self.path().map_or(Ok(()), |out| InputGuard::of(inputs).allow(out, false))
    }

    pub(crate) fn write<T>(
        &self,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.write_for(Readers::Anyone, write)
    }

    /// A new file is for `readers` alone.
    pub(crate) fn write_for<T>(
        &self,
        readers: Readers,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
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
        write_file(path, self.force, readers, |file| write(file))
    }

    pub(crate) fn write_bytes(&self, bytes: &[u8]) -> Result<(), Failure> {
        self.write(|out| {
            out.write_all(bytes).map_err(|cause| Failure::io(format!("cannot write {}", self.name()), &cause))
        })
    }
}
