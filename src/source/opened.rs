//! An input whose first bytes have been read: a file, a pipe, or what comes out of an archive.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use super::container::{SharedFile, Stream};
use super::raw_message::{Mapper, RawMessage};
use super::spool::{MOST_IN_MEMORY, Spool};

/// Enough to tell what an input is.
const START_LEN: u64 = 64 << 10;

pub(super) struct Opened {
    pub(super) start: Vec<u8>,
    rest: Rest,
    /// Of a regular file, when it was opened.
    len_at_first: u64,
}

enum Rest {
    /// A regular file.
    File(File),
    Stream(Stream),
    Shared(SharedFile),
}

impl Opened {
    pub(super) fn file(file: File, len_at_first: u64) -> io::Result<Self> {
        // With room for one byte more, the end is seen without growing.
        let mut start = Vec::with_capacity(len_at_first.saturating_add(1).min(START_LEN) as usize);
        (&file).take(START_LEN).read_to_end(&mut start)?;
        Ok(Self { start, rest: Rest::File(file), len_at_first })
    }

    pub(super) fn stream(mut stream: Stream) -> io::Result<Self> {
        let mut start = Vec::new();
        match (&mut stream).take(START_LEN).read_to_end(&mut start) {
            Ok(_) => {}
            // What came before the damage may be whole messages.
            Err(error) if !start.is_empty() => stream = Box::new(Failing(Some(error))),
            Err(error) => return Err(error),
        }
        Ok(Self { start, rest: Rest::Stream(stream), len_at_first: 0 })
    }

    pub(super) fn into_stream(self) -> Stream {
        let start = Cursor::new(self.start);
        match self.rest {
            Rest::File(file) => {
                let left = self.len_at_first.saturating_sub(start.get_ref().len() as u64);
                Box::new(start.chain(Unshrinking { file, left }))
            }
            Rest::Stream(stream) => Box::new(start.chain(stream)),
            Rest::Shared(file) => Box::new(file),
        }
    }

    pub(super) fn into_bytes(self, path: &Path, mapper: Option<Mapper>) -> io::Result<RawMessage> {
        let Rest::File(file) = &self.rest else {
            let mut spool = Spool::new(mapper);
            io::copy(&mut io::BufReader::with_capacity(256 << 10, self.into_stream()), &mut spool)?;
            return spool.finish(path);
        };
        if (self.start.len() as u64) < START_LEN {
            return Ok(RawMessage::read(self.start));
        }
        if let Some(mapped) = mapper.and_then(|mapper| RawMessage::mapped(file, path, mapper)) {
            return Ok(mapped);
        }
        let (mut file, mut bytes) = (file, self.start);
        file.read_to_end(&mut bytes)?;
        Ok(RawMessage::read(bytes))
    }

    /// The whole input, to be read in any order. A large stream goes through a temporary file.
    pub(super) fn shared(&mut self) -> io::Result<SharedFile> {
        let shared = match std::mem::replace(&mut self.rest, Rest::Stream(Box::new(io::empty()))) {
            Rest::Shared(shared) => shared,
            Rest::File(file) => SharedFile::new(file)?,
            Rest::Stream(mut stream) => {
                let mut front = self.start.clone();
                if (&mut stream).take(MOST_IN_MEMORY as u64).read_to_end(&mut front)? < MOST_IN_MEMORY {
                    SharedFile::new(Cursor::new(front))?
                } else {
                    let mut file = tempfile::tempfile()?;
                    io::copy(&mut Cursor::new(front).chain(stream), &mut file)?;
                    SharedFile::new(file)?
                }
            }
        };
        self.rest = Rest::Shared(shared.clone());
        Ok(shared)
    }
}

/// A mailbox whose end is an error if it comes early, as when a mail program compacts it while we read.
struct Unshrinking {
    file: File,
    left: u64,
}

impl Read for Unshrinking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.file.read(buffer)?;
        if len == 0 && !buffer.is_empty() && std::mem::take(&mut self.left) > 0 {
            return Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "it has shrunk while it was read; run the command again",
            ));
        }
        self.left = self.left.saturating_sub(len as u64);
        Ok(len)
    }
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
