//! A file or standard input, as one message or as an mbox.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::naming::{MboxPosition, cannot_read, is_standard, name_of};
use super::raw_message::{Mapper, RawMessage};
use super::spool::Spool;
use crate::diag::{Error, Result, contain_panic};
use crate::mailbox::{FromLine, Mbox, is_mbox};
use crate::mime::{Date, Message};

/// Enough to tell what an input is.
const START_LEN: usize = 64 << 10;

/// One message of a [`Source`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Item {
    /// The input and the place in it, for people.
    pub name: String,
    /// Its place, if the input is an mbox.
    pub position: Option<MboxPosition>,
    /// When its mailbox says that it arrived.
    pub arrival_date: Option<Date>,
    /// What to give to [`Message::parse`].
    pub bytes: RawMessage,
}

/// An input that has been recognized. It iterates over its messages, and holds one at a time.
///
/// Whatever is no mailbox is one item, of which [`Message::parse`] says what it seems to be if it is no message.
pub struct Source {
    path: PathBuf,
    mapper: Option<Mapper>,
    state: State,
}

enum State {
    Whole(Opened),
    Mbox { entries: Mbox<Box<dyn Read + Send>>, first: Option<Entry>, given: usize },
    Held(RawMessage),
    Ended,
}

/// A message of an mbox.
struct Entry {
    from_line: FromLine,
    bytes: RawMessage,
}

fn read_entry(mbox: &mut Mbox<impl Read>, path: &Path, mapper: Option<Mapper>) -> io::Result<Option<Entry>> {
    let mut spool = Spool::new(mapper);
    let Some(from_line) = mbox.write_next(&mut spool)? else { return Ok(None) };
    Ok(Some(Entry { from_line, bytes: spool.finish(path)? }))
}

/// An input whose first bytes have been read.
struct Opened {
    start: Vec<u8>,
    /// `None` for standard input.
    file: Option<File>,
}

impl Opened {
    fn new(path: &Path) -> io::Result<Self> {
        let file = if is_standard(path) { None } else { Some(File::open(path)?) };
        let mut start = Vec::with_capacity(START_LEN);
        match &file {
            Some(file) => file.take(START_LEN as u64).read_to_end(&mut start)?,
            None => io::stdin().take(START_LEN as u64).read_to_end(&mut start)?,
        };
        Ok(Self { start, file })
    }

    fn into_reader(self) -> Box<dyn Read + Send> {
        let start = io::Cursor::new(self.start);
        match self.file {
            Some(file) => Box::new(start.chain(file)),
            None => Box::new(start.chain(io::stdin())),
        }
    }

    fn into_bytes(self, path: &Path, mapper: Option<Mapper>) -> io::Result<RawMessage> {
        if let (Some(file), Some(mapper)) = (&self.file, mapper)
            && let Some(mapped) = RawMessage::mapped(file, path, mapper)
        {
            return Ok(mapped);
        }
        if let Some(mut file) = self.file.as_ref().filter(|file| file.metadata().is_ok_and(|found| found.is_file())) {
            let mut bytes = self.start;
            file.read_to_end(&mut bytes)?;
            return Ok(RawMessage::read(bytes));
        }
        let mut spool = Spool::new(mapper);
        io::copy(&mut io::BufReader::with_capacity(256 << 10, self.into_reader()), &mut spool)?;
        spool.finish(path)
    }
}

impl Source {
    /// Opens a file, or standard input if `path` is `-`, and reads enough to tell what it is.
    ///
    /// # Errors
    /// [`Error::Read`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut source = Self::open_whole(path)?;
        source.state = match source.state {
            State::Whole(opened) if is_mbox(&opened.start) => {
                State::Mbox { entries: Mbox::new(opened.into_reader()), first: None, given: 0 }
            }
            state => state,
        };
        Ok(source)
    }

    /// Like [`open`](Self::open), but the whole input is one item, whatever it is.
    pub fn open_whole(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self { path: path.into(), mapper: None, state: State::Whole(Opened::new(path).map_err(cannot_read(path))?) })
    }

    /// Has large files mapped instead of read. A large message from a pipe or an mbox goes through a temporary file.
    #[must_use]
    pub fn mapper(self, mapper: Mapper) -> Self {
        Self { mapper: Some(mapper), ..self }
    }

    /// Whether the input is an mbox.
    pub fn is_mailbox(&self) -> bool {
        matches!(self.state, State::Mbox { .. })
    }

    /// Takes an mbox of one message for that message with a `From ` line on top, as some programs save one mail.
    ///
    /// # Errors
    /// [`Error::Read`].
    pub fn unbox_lone_message(mut self) -> Result<Self> {
        let State::Mbox { entries, first: first @ None, given: 0 } = &mut self.state else { return Ok(self) };
        let Some(entry) = read_entry(entries, &self.path, self.mapper).map_err(cannot_read(&self.path))? else {
            return Ok(self);
        };
        if !entries.is_at_end().map_err(cannot_read(&self.path))? {
            *first = Some(entry);
        } else if self.path.is_file() && !is_standard(&self.path) {
            // Read again, so that offsets count from the top of the file.
            self.state = Self::open_whole(&self.path)?.state;
        } else {
            self.state = State::Held(entry.bytes);
        }
        Ok(self)
    }

    /// The first message, for an input that is no mailbox.
    ///
    /// # Errors
    /// [`Error::Read`].
    pub fn into_only_item(mut self) -> Result<Item> {
        self.next().unwrap_or_else(|| Err(cannot_read(&self.path)(io::ErrorKind::UnexpectedEof.into())))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the input is neither a message nor a mailbox.
    pub(crate) fn is_other(&self) -> bool {
        let State::Whole(opened) = &self.state else { return false };
        matches!(contain_panic(|| Message::parse(&opened.start)), Err(Error::NotAMessage { .. }))
    }

    fn read_next(&mut self) -> io::Result<Option<Item>> {
        let whole =
            |bytes: RawMessage| Item { name: name_of(&self.path, None), position: None, arrival_date: None, bytes };
        if let State::Mbox { entries, first, given } = &mut self.state {
            let entry = if first.is_some() { first.take() } else { read_entry(entries, &self.path, self.mapper)? };
            let Some(entry) = entry else { return Ok(None) };
            *given += 1;
            let position = Some(MboxPosition { number: *given, offset: entry.from_line.offset });
            let name = name_of(&self.path, position);
            return Ok(Some(Item { name, position, arrival_date: entry.from_line.date, bytes: entry.bytes }));
        }
        Ok(match std::mem::replace(&mut self.state, State::Ended) {
            State::Whole(opened) => Some(whole(opened.into_bytes(&self.path, self.mapper)?)),
            State::Held(bytes) => Some(whole(bytes)),
            State::Mbox { .. } | State::Ended => None,
        })
    }
}

impl Iterator for Source {
    type Item = Result<Item>;

    /// After an error there are no more messages.
    fn next(&mut self) -> Option<Result<Item>> {
        self.read_next().map_err(cannot_read(&self.path)).transpose()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}
