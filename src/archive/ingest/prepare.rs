//! All that can be done for a message without a say in the archive, and so on any thread: its digest, whether it is
//! selected, its description, and its output as staged files.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::copies::Copies;
use super::examine::{Described, Examiner, Verdict};
use super::found::{Found, Location};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::INDEX;
use crate::archive::json_line;
use crate::archive::judge::Judge;
use crate::archive::options::Aim;
use crate::archive::pieces::{NewFile, Product};
use crate::archive::selection::LeftOut;
use crate::base::diag::{Error, Result, contain_panic};
use crate::base::files::staged::{Staged, cannot_write};
use crate::message::mime::Message;
use crate::source::RawMessage;
use crate::write::formats::companions::Companion;
use crate::write::formats::writer::{Content, Origin, Target, Writer};

pub(super) struct Preparer<'p> {
    pub(super) examiner: Examiner<'p>,
    pub(super) judge: Judge<'p>,
    /// `None` for lines of JSON, which are made from what the archive knows.
    pub(super) writer: Option<&'p dyn Writer>,
    pub(super) staging: &'p Path,
    /// The digests of the messages that will most likely need no converting.
    pub(super) settled: HashSet<Fingerprint>,
    /// Those of the messages that another archive has, into which this one will be merged.
    pub(super) elsewhere: HashSet<Fingerprint>,
    pub(super) copies: Mutex<Copies>,
    /// The digests of the large messages that this run has added. An equal one has nothing to add.
    pub(super) recorded: Mutex<HashSet<Fingerprint>>,
}

pub(super) struct Arrival {
    pub(super) location: Location,
    pub(super) fate: Fate,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are the large one")]
pub(super) enum Fate {
    LeftOut(LeftOut, Fingerprint),
    Failed(Error),
    /// Another archive has it, or a repair has nothing to do with it.
    Needless,
    Taken(Fingerprint, Work),
}

pub(super) enum Work {
    /// It seemed needless. With what the message says, if that was read to find so.
    Left(RawMessage, Option<Described>),
    Done(Described, Product),
}

impl Arrival {
    /// The bytes that it holds.
    pub(super) fn weight(&self) -> usize {
        match &self.fate {
            Fate::Taken(_, Work::Left(bytes, _)) => bytes.len(),
            Fate::Taken(_, Work::Done(described, product)) => {
                described.text.len() + product.companions.iter().map(Companion::len_in_memory).sum::<usize>()
            }
            _ => 0,
        }
    }
}

impl Preparer<'_> {
    pub(super) fn prepare(&self, found: Found) -> Arrival {
        let (mut location, bytes) = found.load();
        let fate = bytes.and_then(|bytes| {
            let verdict = self.examiner.judge(&self.judge, &location, &bytes)?;
            if self.examiner.batch.left_out.is_some() {
                let known = verdict.described.as_ref().map(Described::about_with_fingerprint);
                location.about = known.or_else(|| self.examiner.header(&location, &bytes).ok()).map(Box::new);
            }
            self.fate_of(&mut location, bytes, verdict)
        });
        Arrival { location, fate: fate.unwrap_or_else(Fate::Failed) }
    }

    fn fate_of(&self, location: &mut Location, bytes: RawMessage, verdict: Verdict) -> Result<Fate> {
        let (batch, digest) = (self.examiner.batch, self.examiner.digest(location, &bytes));
        if let Some(reason) = verdict.left_out {
            return Ok(Fate::LeftOut(reason, digest));
        }
        let is_needless =
            batch.aim == Aim::Repair && !self.settled.contains(&digest) && !batch.lacking.contains(&digest);
        if is_needless || self.elsewhere.contains(&digest) {
            return Ok(Fate::Needless);
        }
        let work = match self.settled.contains(&digest) {
            true => Work::Left(bytes, None),
            false => {
                let known = verdict.described.or_else(|| self.describe_copy(digest, location, &bytes));
                self.convert(location, bytes, known, self.examiner.batch.selection.skips_duplicates)?
            }
        };
        Ok(Fate::Taken(digest, work))
    }

    /// The header is all that is needed of a message whose equal has been recorded.
    fn describe_copy(&self, digest: Fingerprint, location: &Location, bytes: &[u8]) -> Option<Described> {
        let is_copy =
            self.writer.is_some() && self.recorded.lock().unwrap_or_else(PoisonError::into_inner).contains(&digest);
        let about = is_copy.then(|| self.examiner.header(location, bytes).ok())??;
        Some(Described { about, likeness: None, text: String::new(), has_files: true })
    }

    /// `known` is what has been read of it before. `may_skip` says that a duplicate need not be written.
    pub(super) fn convert(
        &self,
        location: &Location,
        bytes: RawMessage,
        known: Option<Described>,
        may_skip: bool,
    ) -> Result<Work> {
        let (examiner, batch) = (&self.examiner, self.examiner.batch);
        let (described, product) = contain_panic(|| {
            let message = Message::parse_with(&bytes, batch.limits)?;
            let content = Content::new(&message, batch.level, self.writer.is_some_and(Writer::copies))?;
            let describe = |words| examiner.describe(location, &message, content.page.as_ref(), words);
            let is_duplicate = |early: &Described| {
                let copies = self.copies.lock().unwrap_or_else(PoisonError::into_inner);
                may_skip && copies.has_as_good_as(early.as_copy(Fingerprint::default(), location))
            };
            // Writing finds most bodies clean on its way, which describing then need not.
            let early = match known.or_else(|| may_skip.then(|| describe(None))) {
                Some(early) if is_duplicate(&early) => return Ok((early, None)),
                early => early,
            };
            let (written, words) =
                self.writer.map(|writer| self.write(writer, location, &content)).transpose()?.unzip();
            let mut described = early.unwrap_or_else(|| describe(words.flatten()));
            examiner.add_files(&mut described, content.page.as_ref());
            let mut product = written.map_or_else(|| self.write_json(location, &described), Ok)?;
            product.original =
                batch.adds_originals().then(|| NewFile::copy_of(&bytes[..], self.staging)).transpose()?;
            bytes.confirm_unchanged().map(|()| (described, Some(product)))
        })?;
        Ok(match product {
            Some(product) => Work::Done(described, product),
            None => Work::Left(bytes, Some(described)),
        })
    }

    fn write_json(&self, location: &Location, described: &Described) -> Result<Product> {
        let (about, mut line) = (described.about_with_fingerprint(), Vec::new());
        json_line::write(&location.place, &about, &described.text, &mut line)?;
        Ok(Product {
            main: NewFile::copy_of(&line[..], self.staging)?,
            files: Vec::new(),
            companions: Vec::new(),
            original: None,
            url: None,
        })
    }

    /// Also returns the words of its HTML, if the writer has read them.
    fn write(
        &self,
        writer: &dyn Writer,
        location: &Location,
        content: &Content<'_>,
    ) -> Result<(Product, Option<String>)> {
        let (name, staging) = (location.place.name(), self.staging);
        let origin = Origin {
            path: &location.path,
            name: &name,
            arrival_date: location.arrival,
            staging: Some(staging),
            is_archived: true,
        };
        let (main, files, written) = if writer.extension().is_some() {
            let (main, written) = NewFile::write(staging, |out| writer.write(content, origin, Target::File(out)))?;
            (main, Vec::new(), written)
        } else {
            let folder = Staged::folder(staging).map_err(cannot_write(staging))?;
            let written = writer.write(content, origin, Target::Folder(folder.path()))?;
            let mut names = fs::read_dir(folder.path())?
                .map(|file| Ok(file?.file_name().to_string_lossy().into()))
                .collect::<Result<Vec<String>>>()?;
            names.sort();
            let take = |name: &str| {
                let (staged, _) = Staged::file(staging)?;
                fs::rename(folder.path().join(name), staged.path())?;
                NewFile::of(staged, name.into())
            };
            (
                take(INDEX)?,
                names.iter().filter(|name| *name != INDEX).map(|name| take(name)).collect::<Result<_>>()?,
                written,
            )
        };
        Ok((
            Product { main, files, companions: written.companions, original: None, url: written.url },
            written.words_of_html,
        ))
    }
}
