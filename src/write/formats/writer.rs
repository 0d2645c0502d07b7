//! What stands between the pipeline and its outputs.

use std::io::Write;
use std::path::Path;

use super::companions::Companion;
use crate::base::diag::{Error, Result};
use crate::message::mime::{Date, Message};
use crate::page::resolve::{MatchLevel, Page};

/// Writes one page in one format. It neither names nor publishes its output, and may leave half of it after an error.
pub(crate) trait Writer: Sync {
    /// The extension of the file that it writes, or `None` if it fills a folder.
    fn extension(&self) -> Option<&'static str>;

    /// `target` is a file or a folder, as [`extension`](Self::extension) says.
    fn write(&self, content: &Content<'_>, origin: Origin<'_>, target: Target<'_>) -> Result<Written>;

    /// Whether it copies the message, and so can do without its links.
    fn copies(&self) -> bool {
        false
    }
}

/// What a [`Writer`] writes.
#[derive(Debug)]
pub(crate) struct Content<'m> {
    /// The message.
    pub(crate) message: &'m Message<'m>,
    /// `None` only for a writer that copies, if the links could not be matched.
    pub(crate) page: Option<Page<'m>>,
}

impl<'m> Content<'m> {
    /// Fails if the links cannot be matched, unless the message `is_copied`.
    pub(crate) fn new(message: &'m Message<'m>, level: MatchLevel, is_copied: bool) -> Result<Self> {
        let page = message.resolve_at(level);
        Ok(Self { message, page: if is_copied { page.ok() } else { Some(page?) } })
    }

    pub(super) fn page(&self) -> Result<&Page<'m>> {
        self.page.as_ref().ok_or_else(|| Error::invalid("message", "its links have not been matched"))
    }
}

/// Where a message comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin<'a> {
    /// The input file.
    pub(crate) path: &'a Path,
    /// A name that differs between equal messages in one batch.
    pub(crate) name: &'a str,
    /// When its mailbox says that it arrived.
    pub(crate) arrival_date: Option<Date>,
    /// Where files that go beside the output can be staged. `None` if the output is a stream.
    pub(crate) staging: Option<&'a Path>,
    /// It goes into an archive, which needs its words.
    pub(crate) is_archived: bool,
}

/// Where a [`Writer`] writes.
pub(crate) enum Target<'a> {
    /// A stream, which needs no buffer.
    File(&'a mut dyn Write),
    /// An empty folder.
    Folder(&'a Path),
}

/// What a [`Writer`] has to tell of its output.
#[derive(Debug, Default)]
pub(crate) struct Written {
    /// The URL at which a replay tool shows it.
    pub(crate) url: Option<String>,
    pub(crate) companions: Vec<Companion>,
    /// What the output tells its reader about how it was made.
    pub(crate) notice: Option<&'static str>,
    /// If the writer has read them anyway, and they are needed.
    pub(crate) words_of_html: Option<String>,
}

impl<'a> Target<'a> {
    pub(super) fn into_file(self) -> Result<&'a mut dyn Write> {
        match self {
            Self::File(file) => Ok(file),
            Self::Folder(_) => Err(Error::invalid("output", "this format needs a file")),
        }
    }

    pub(super) fn into_folder(self) -> Result<&'a Path> {
        match self {
            Self::Folder(folder) => Ok(folder),
            Self::File(_) => Err(Error::invalid("output", "this format needs a folder")),
        }
    }
}

/// An error on the way from `input` to `output`, with whichever of them it does not name itself.
pub(crate) fn describe_failure(error: &Error, input: &str, output: &str) -> String {
    match error {
        Error::Io(cause) => format!("cannot write {output}: {cause}"),
        Error::File { .. }
        | Error::Invalid { .. }
        | Error::Read { .. }
        | Error::Write { .. }
        | Error::InTheWay { .. } => error.to_string(),
        _ => format!("{input}: {error}"),
    }
}
