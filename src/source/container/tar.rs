//! A tar archive, read from front to back, so that one of any size needs no room on disk.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::entry::Stream;

const BLOCK: u64 = 512;
/// For the headers of one file. The tar crate holds a long name whole.
const LONGEST_HEADERS: u64 = 16 << 20;

/// Yields each regular file with its path. A file's stream must not be read once the next has been asked for.
pub(crate) struct Tar(Arc<Mutex<Position>>);

struct Position {
    /// `None` after the end, or after damage.
    stream: Option<Stream>,
    /// Of the file in hand.
    content_left: u64,
    padding: u64,
}

fn cut_short() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the tar archive is cut short")
}

impl Tar {
    pub(crate) fn new(stream: Stream) -> Self {
        Self(Arc::new(Mutex::new(Position { stream: Some(stream), content_left: 0, padding: 0 })))
    }

    fn position(&self) -> MutexGuard<'_, Position> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_path(&self) -> io::Result<Option<String>> {
        let mut position = self.position();
        let Some(mut stream) = position.stream.take() else { return Ok(None) };
        loop {
            let rest = position.content_left.saturating_add(position.padding);
            if io::copy(&mut (&mut stream).take(rest), &mut io::sink())? < position.content_left {
                return Err(cut_short());
            }
            // The crate's entries borrow their archive, so each gets one of its own.
            let mut archive = tar::Archive::new((&mut stream).take(LONGEST_HEADERS));
            archive.set_ignore_zeros(true);
            let Some(entry) = archive.entries()?.next().transpose()? else { return Ok(None) };
            let (kind, path) = (entry.header().entry_type(), String::from_utf8_lossy(&entry.path_bytes()).into_owned());
            (position.content_left, position.padding) = (entry.size(), (BLOCK - entry.size() % BLOCK) % BLOCK);
            if kind.is_file() || kind.is_contiguous() {
                drop(entry);
                position.stream = Some(stream);
                return Ok(Some(path.trim_start_matches("./").into()));
            }
        }
    }
}

impl Iterator for Tar {
    type Item = io::Result<(String, Stream)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_path().transpose()?.map(|path| (path, Box::new(Content(Self(self.0.clone()))) as Stream)))
    }
}

struct Content(Tar);

impl Read for Content {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let position = &mut *self.0.position();
        let Some(stream) = position.stream.as_mut().filter(|_| position.content_left > 0 && !buffer.is_empty()) else {
            return Ok(0);
        };
        let len = stream.take(position.content_left).read(buffer)?;
        position.content_left -= len as u64;
        if len == 0 { Err(cut_short()) } else { Ok(len) }
    }
}

/// Calls `visit` with the path and the content of all in a tar archive but its folders.
pub(crate) fn each_file_in_tar(stream: impl Read, mut visit: impl FnMut(&str, &mut dyn Read)) -> io::Result<()> {
    let mut archive = tar::Archive::new(stream);
    // Archives can be joined end to end.
    archive.set_ignore_zeros(true);
    for entry in archive.entries()? {
        let mut entry = entry?;
        if !entry.header().entry_type().is_dir() {
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            visit(&path, &mut entry);
        }
    }
    Ok(())
}
