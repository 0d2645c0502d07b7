//! A file or standard input, as the messages in it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::container::Allowance;
use super::item::{Found, Item};
use super::naming::{cannot_read, is_standard, name_of};
use super::opened::Opened;
use super::raw_message::Mapper;
use super::reading::Reading;
use super::recognize::{Input, Kind};
use crate::base::diag::{Limits, Result, contain_panic};

/// An input that has been recognized by its content. It iterates over its messages as MIME, and holds one at a time.
///
/// It reads MIME, mbox, Outlook's .msg, .oft, .pst, .olm and TNEF, Apple Mail's .emlx, Safari's .webarchive, Eudora's mailboxes
/// and our own WARC, and ZIP, tar and gzip of any of these. Anything else is one item, of which [`Message::parse`](crate::Message::parse) says what it seems
/// to be. A message that cannot be read is an error, after which the others follow.
pub struct Source {
    reading: Reading,
    /// The first message, if it has been read ahead.
    first: Option<Found>,
}

fn open_path(path: &Path, allowance: &Allowance) -> io::Result<Opened> {
    if is_standard(path) {
        return Opened::stream(Box::new(allowance.earning(io::stdin())));
    }
    let file = File::open(path)?;
    match file.metadata() {
        Ok(found) if found.is_file() => {
            allowance.add_input(found.len());
            Opened::file(file, found.len())
        }
        _ => Opened::stream(Box::new(allowance.earning(file))),
    }
}

impl Source {
    /// Opens a file, or standard input if `path` is `-`, and reads enough to tell what it is.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, allowance) = (path.as_ref(), Allowance::default());
        Self::recognize(path, open_path(path, &allowance), allowance)
    }

    /// Like [`open`](Self::open), for any stream. Errors and items call it `name`.
    pub fn from_reader(name: impl AsRef<Path>, reader: impl Read + Send + 'static) -> Result<Self> {
        let allowance = Allowance::default();
        Self::recognize(name.as_ref(), Opened::stream(Box::new(allowance.earning(reader))), allowance)
    }

    fn recognize(path: &Path, opened: io::Result<Opened>, allowance: Allowance) -> Result<Self> {
        let input = contain_panic(|| {
            opened.and_then(|opened| Input::recognize(opened, 0, &allowance)).map_err(cannot_read(path))
        })?;
        Ok(Self { reading: Reading::new(path.into(), input, allowance), first: None })
    }

    /// Like [`open`](Self::open), but the whole input is one item as it stands, whatever it is.
    pub(crate) fn open_whole(path: impl AsRef<Path>) -> Result<Self> {
        let (path, allowance) = (path.as_ref(), Allowance::default());
        let input =
            Input { opened: open_path(path, &allowance).map_err(cannot_read(path))?, kind: Kind::Plain, depth: 0 };
        Ok(Self { reading: Reading::new(path.into(), input, allowance), first: None })
    }

    /// Has large files mapped instead of read. A large message from a pipe or a mailbox goes through a temporary file.
    #[must_use]
    pub(crate) fn mapper(mut self, mapper: Mapper) -> Self {
        self.reading.mapper = Some(mapper);
        self
    }

    /// Sets the limits. That on output also bounds how far the input may expand for one message.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        self.reading.allowance.set_limits(limits);
        self
    }

    /// Whether the input holds any number of messages, as an mbox, a .pst or a ZIP archive does.
    pub fn is_mailbox(&self) -> bool {
        self.reading.is_mailbox
    }

    /// Takes an mbox for one message with its `From ` line on top, without looking whether it has more.
    #[must_use]
    pub(crate) fn keep_mbox_whole(mut self) -> Self {
        if let Some(Input { kind: kind @ Kind::Mbox, .. }) = &mut self.reading.unread {
            (*kind, self.reading.is_mailbox) = (Kind::Plain, false);
        }
        self
    }

    /// Takes an mbox of one message for that message with a `From ` line on top, as some programs save one mail.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read).
    pub(crate) fn unbox_lone_message(mut self) -> Result<Self> {
        let Some(Input { kind: Kind::Mbox, depth, .. }) = self.reading.unread else { return Ok(self) };
        self.first = self.reading.next();
        let Some(Found::Message(item)) = self.first.as_mut().filter(|_| self.reading.is_at_end_of_mbox()) else {
            return Ok(self);
        };
        let path = &self.reading.path;
        if depth == 0 && !is_standard(path) && path.is_file() {
            // Read again, so that offsets count from the top of the file.
            return Self::open_whole(path);
        }
        (item.name, item.position, self.reading.is_mailbox) = (name_of(path, None), None, false);
        Ok(self)
    }

    /// The first message, for an input that is no mailbox.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read).
    pub(crate) fn into_only_item(mut self) -> Result<Item> {
        self.next().unwrap_or_else(|| Err(cannot_read(self.path())(io::ErrorKind::UnexpectedEof.into())))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.reading.path
    }

    /// What the input seems to be, if it is neither a message nor a mailbox.
    pub(crate) fn other_content(&self) -> Option<&'static str> {
        self.reading.unread.as_ref()?.other_content()
    }

    /// Like `next`, but it also tells of what is skipped.
    pub(crate) fn next_found(&mut self) -> Option<Found> {
        self.first.take().or_else(|| self.reading.next())
    }
}

impl Iterator for Source {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Result<Item>> {
        loop {
            match self.next_found()? {
                Found::Message(item) => return Some(Ok(item)),
                Found::Failure(failure) => return Some(Err(failure.error)),
                Found::Other { .. } => {}
            }
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").field("path", &self.path()).finish_non_exhaustive()
    }
}
