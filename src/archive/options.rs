//! What the caller chooses of a batch, and what it is told.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::destination::warc_reader;
use super::documents::DocumentReader;
use super::entry::Recipe;
use super::fingerprint::Fingerprint;
use super::home::Home;
use super::selection::{LeftOut, Selection};
use super::share::Share;
use crate::base::diag::{Error, Limits, Result};
use crate::page::resolve::MatchLevel;
use crate::source::Mapper;
use crate::write::formats::writer::Writer;
use crate::write::formats::{Format, REVISION, Settings, name_ends_with};
use crate::write::html::Converter;

/// Converts files, folders, mbox files and Maildirs into one folder or WARC file.
#[must_use]
pub struct Batch<'a> {
    pub(super) out: PathBuf,
    pub(super) format: Format,
    /// The caller has set the format, so the name of OUT has no say in it.
    is_format_chosen: bool,
    pub(super) settings: Settings,
    pub(super) level: MatchLevel,
    pub(super) limits: Limits,
    pub(super) jobs: Option<NonZeroUsize>,
    pub(super) force: bool,
    pub(super) keeps_originals: bool,
    pub(super) adds: bool,
    pub(super) aim: Aim,
    /// The digests of the only messages that a repair may add.
    pub(super) lacking: foldhash::HashSet<Fingerprint>,
    pub(super) selection: Selection,
    pub(super) left_out: Option<PathBuf>,
    pub(super) document_reader: DocumentReader,
    pub(super) mapper: Option<Mapper>,
    pub(super) share: Option<Share>,
    pub(super) lacking_in: Option<PathBuf>,
    pub(super) should_stop: Box<dyn Fn() -> bool + Send + Sync + 'a>,
    pub(super) progress: Box<dyn Fn(Progress<'_>) + Send + Sync + 'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Convert,
    /// Every output is held to its digest, and only those that fail it are written again.
    Repair,
}

/// What a running [`Batch`] tells of itself.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// The inputs have been listed.
    #[non_exhaustive]
    Started {
        /// The size of all inputs.
        bytes: u64,
    },
    /// More of them has been taken in hand.
    #[non_exhaustive]
    Advanced {
        /// How much more.
        bytes: u64,
    },
    /// A message failed, and the rest goes on.
    #[non_exhaustive]
    Failed {
        /// Names the message and the cause.
        reason: &'a str,
    },
}

/// What became of the messages in one run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Those that were converted.
    pub converted: usize,
    /// Those that an earlier run had converted.
    pub unchanged: usize,
    /// Those that failed. The manifest says why.
    pub failed: usize,
    /// Those among the converted and the unchanged that have links that find no part.
    pub incomplete: usize,
    /// The files in the folders and archives that are no messages. `skipped.jsonl` says what each seems to be.
    pub skipped: Vec<PathBuf>,
    /// The outputs that someone has edited, and that were left as they are. Their messages count as unchanged.
    pub edited: Vec<PathBuf>,
    /// The new files that have what someone else had written into an mbox or another file of many messages.
    pub set_aside: Vec<PathBuf>,
    /// How many the selection left out, by the first reason that held. They are not in the manifest.
    pub left_out: BTreeMap<LeftOut, usize>,
    /// The rows of the selection's lists that name no message of the inputs.
    pub not_found: Vec<String>,
}

impl<'a> Batch<'a> {
    /// A batch into the folder `out`, or into one WARC file or mbox if that is its name.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        let out = out.into();
        Self {
            format: Format::named_by(&out).unwrap_or(Format::Html),
            is_format_chosen: false,
            out,
            settings: Settings::default(),
            level: MatchLevel::default(),
            limits: Limits::default(),
            jobs: None,
            force: false,
            keeps_originals: false,
            adds: false,
            aim: Aim::Convert,
            lacking: Default::default(),
            selection: Selection::new(),
            left_out: None,
            document_reader: DocumentReader::default(),
            mapper: None,
            share: None,
            lacking_in: None,
            should_stop: Box::new(|| false),
            progress: Box::new(|_| {}),
        }
    }

    pub(super) fn for_repair(out: &std::path::Path) -> Self {
        Self { aim: Aim::Repair, ..Self::new(out) }
    }

    pub(super) fn thread_count(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    pub(super) fn home(&self) -> Home {
        let ends: &[&str] = match self.format {
            Format::Mbox => &[".mbox"],
            Format::Warc => &[".warc", ".gz", ".wacz"],
            Format::JsonLines => &[".jsonl", ".json", ".ndjson"],
            _ => &[],
        };
        Home::new(&self.out, ends.iter().any(|end| name_ends_with(&self.out, end)) && !self.out.is_dir())
    }

    pub(super) fn recipe(&self) -> Recipe {
        let options = self.settings.flags(self.format).into_iter().chain([format!("match={}", self.level)]).collect();
        Recipe { to: self.format.to_string(), options, revision: REVISION }
    }

    /// The format and the options of an earlier run.
    pub(super) fn following(self, recipe: &Recipe) -> Result<Self> {
        let level =
            recipe.options.iter().find_map(|option| option.strip_prefix("match=")?.parse().ok()).unwrap_or_default();
        Ok(Self { settings: self.settings.clone().with_flags(&recipe.options), level, ..self }
            .format(recipe.to.parse()?))
    }

    /// Lines of JSON have none, since they are made from what the archive knows.
    pub(super) fn writer(&self) -> Result<Option<Box<dyn Writer>>> {
        let gzip = self.home().single.is_none() || warc_reader::is_gzipped(&self.out);
        let writer = || Settings { gzip, ..self.settings.clone() }.writer_for(self.format);
        (self.format != Format::JsonLines).then(writer).transpose()
    }

    /// Whether each output gets the message beside it. Some hold it anyway.
    pub(super) fn adds_originals(&self) -> bool {
        self.keeps_originals && !self.format.copies() && self.home().single.is_none()
    }

    /// Fails if the name of OUT promises something else than a batch makes.
    pub(super) fn check_name_of_out(&self) -> Result<()> {
        if !self.is_format_chosen {
            Format::for_output(&self.out)?;
        }
        if Format::named_by(&self.out).is_some() && self.home().single.is_none() {
            let reason =
                format!("there may be more than one message, so OUT must be a folder, not {}", self.out.display());
            return Err(Error::invalid("output", reason));
        }
        Ok(())
    }

    /// The default is WARC, mbox or lines of JSON if `out` is named so, and else HTML.
    pub fn format(self, format: Format) -> Self {
        Self { format, is_format_chosen: true, ..self }
    }

    /// How each page is written.
    pub fn converter(mut self, converter: Converter) -> Self {
        self.settings.converter = converter;
        self
    }

    /// The browser and the paper for [`Format::Pdf`].
    #[cfg(feature = "pdf")]
    pub fn printer(mut self, printer: crate::Printer) -> Self {
        self.settings.printer = printer;
        self
    }

    /// How tolerant matching is.
    pub fn level(self, level: MatchLevel) -> Self {
        Self { level, ..self }
    }

    /// The limits for each message.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Which messages to convert. If the archive has any that `selection` leaves out, the run is refused, unless it
    /// is to [`add`](Self::add).
    pub fn select(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Writes what the run leaves out to `file`, as rows of an inventory with a last column `reason`.
    pub fn list_left_out(self, file: impl Into<PathBuf>) -> Self {
        Self { left_out: Some(file.into()), ..self }
    }

    /// What reads attached documents for the search.
    pub fn document_reader(self, document_reader: DocumentReader) -> Self {
        Self { document_reader, ..self }
    }

    /// How many messages to convert at once. The default is one for each core.
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Lets a selection go into an archive that has other mail, which stays.
    #[expect(clippy::should_implement_trait, reason = "it is named after the flag")]
    pub fn add(self, adds: bool) -> Self {
        Self { adds, ..self }
    }

    /// Stores each message as an .eml file beside its output, so that the archive can be an input in the place of its sources.
    pub fn keep_originals(self, keeps_originals: bool) -> Self {
        Self { keeps_originals, ..self }
    }

    /// Converts everything again, and overwrites outputs that were edited and files that are not ours. No message is dropped.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Has large files mapped instead of read.
    pub(crate) fn mapper(self, mapper: Mapper) -> Self {
        Self { mapper: Some(mapper), ..self }
    }

    /// Converts only share `number`, from 0, of `count` shares of the input, so that several machines can each make an
    /// archive of their own for [`merge`](Self::merge). Each share reads a large mailbox, and converts its part of it.
    pub fn share(self, number: usize, count: NonZeroUsize) -> Self {
        Self { share: Some(Share { number, count }), ..self }
    }

    /// Passes over the messages that the archive in `folder` has or has removed, and counts them as unchanged. It is for a
    /// [`share`](Self::share) that will be merged into that archive.
    pub fn lacking_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { lacking_in: Some(folder.into()), ..self }
    }

    /// Asks `should_stop` before each message. If it says so, the run ends with an [`Error::Io`](crate::Error::Io) of the
    /// kind `Interrupted`, and the next run goes on from there.
    pub fn stop_if(self, should_stop: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { should_stop: Box::new(should_stop), ..self }
    }

    /// Calls `progress` as the work goes on, from any of its threads.
    pub fn on_progress(self, progress: impl Fn(Progress<'_>) + Send + Sync + 'a) -> Self {
        Self { progress: Box::new(progress), ..self }
    }
}

impl fmt::Debug for Batch<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Batch").field("out", &self.out).field("format", &self.format).finish_non_exhaustive()
    }
}
