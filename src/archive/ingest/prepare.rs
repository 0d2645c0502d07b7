//! All that can be done for a message without a say in the archive, and so on any thread: its digest, whether it is
//! selected, its description, and its output as staged files.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::copies::{Copies, MailCopy};
use super::found::{Found, Location};
use crate::archive::describe::{describe_body, describe_header};
use crate::archive::entry::Description;
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::INDEX;
use crate::archive::identity::{self, Addressing};
use crate::archive::migrate;
use crate::archive::options::Batch;
use crate::archive::pieces::{NewFile, Product};
use crate::archive::selection::LeftOut;
use crate::base::codec::sha256;
use crate::base::diag::{Error, Result, contain_panic};
use crate::base::files::staged::{Staged, cannot_write};
use crate::message::mime::Message;
use crate::source::RawMessage;
use crate::write::formats::writer::{Content, Origin, Target, Writer};

pub(super) struct Preparer<'p> {
    pub(super) batch: &'p Batch<'p>,
    pub(super) writer: &'p dyn Writer,
    pub(super) staging: &'p Path,
    /// The digests of the messages that will most likely need no converting.
    pub(super) settled: HashSet<Fingerprint>,
    /// The digests and fingerprints that an earlier release computed.
    pub(super) migrated: HashSet<Fingerprint>,
    pub(super) copies: Mutex<Copies>,
}

pub(super) struct Arrival {
    pub(super) location: Location,
    pub(super) fate: Fate,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are the large one")]
pub(super) enum Fate {
    LeftOut(LeftOut),
    Failed(Error),
    Taken(Fingerprint, Work),
}

pub(super) enum Work {
    /// It seemed needless. With what the message says, if that was read to find so.
    Left(RawMessage, Option<Described>),
    Done(Described, Product),
}

pub(super) struct Described {
    /// Its fingerprint is set only if an earlier release has given the mail one.
    pub(super) about: Description,
    /// `None` only for a message of an earlier release that is merged in.
    pub(super) likeness: Option<Fingerprint>,
    pub(super) text: String,
}

impl Described {
    pub(super) fn as_copy(&self, digest: Fingerprint, location: &Location) -> MailCopy {
        let fingerprint = self.about.fingerprint.or(self.likeness).unwrap_or(digest);
        MailCopy { fingerprint, addressing: Addressing::of(&self.about), is_discarded: location.place.is_discarded() }
    }
}

impl Arrival {
    /// The bytes that it holds.
    pub(super) fn weight(&self) -> usize {
        match &self.fate {
            Fate::Taken(_, Work::Left(bytes, _)) => bytes.len(),
            Fate::Taken(_, Work::Done(described, _)) => described.text.len(),
            _ => 0,
        }
    }
}

impl Preparer<'_> {
    pub(super) fn prepare(&self, found: Found) -> Arrival {
        let (mut location, bytes) = found.load();
        let fate = bytes.and_then(|bytes| self.fate_of(&mut location, bytes)).unwrap_or_else(Fate::Failed);
        Arrival { location, fate }
    }

    fn fate_of(&self, location: &mut Location, bytes: RawMessage) -> Result<Fate> {
        if let Err(reason) = self.judge(location, &bytes) {
            return Ok(Fate::LeftOut(reason));
        }
        let digest = self.digest(location, &bytes);
        let work = if self.settled.contains(&digest) {
            Work::Left(bytes, None)
        } else {
            self.convert(location, bytes, self.batch.selection.skips_duplicates)?
        };
        Ok(Fate::Taken(digest, work))
    }

    /// What cannot be read may hold anything, so it is not left out, and fails where that is seen.
    pub(super) fn judge(&self, location: &Location, bytes: &[u8]) -> Result<(), LeftOut> {
        let Batch { selection, limits, .. } = self.batch;
        selection.judge_place(&location.place)?;
        let by_header = || {
            let message = Message::parse_with(bytes, *limits)?;
            Ok(selection.judge_header(&describe_header(
                &message,
                &message.headers(),
                &location.place,
                location.arrival,
            )))
        };
        if selection.asks_for_header() { contain_panic(by_header).unwrap_or(Ok(())) } else { Ok(()) }
    }

    /// Notes its digests in the place, and returns the one that the archive knows it by.
    pub(super) fn digest(&self, location: &mut Location, bytes: &[u8]) -> Fingerprint {
        let (whole, content) = (sha256::of(&[bytes]), identity::content_sha256(bytes));
        let [of_whole, of_content] = [&whole, content.as_ref().unwrap_or(&whole)]
            .map(|digest| Fingerprint::from_hex(digest).unwrap_or_default());
        let place = &mut location.place;
        (place.sha256, place.content_sha256, place.crc32) =
            (Some(whole), content, place.number.map(|_| crc32fast::hash(bytes)));
        if self.migrated.contains(&of_whole) { of_whole } else { of_content }
    }

    /// `may_skip` says that a duplicate need not be written.
    pub(super) fn convert(&self, location: &Location, bytes: RawMessage, may_skip: bool) -> Result<Work> {
        let (described, product) = contain_panic(|| {
            let message = Message::parse_with(&bytes, self.batch.limits)?;
            let content = Content::new(&message, self.batch.level, self.writer)?;
            // Writing finds most bodies clean on its way, which describing then need not.
            let early = may_skip.then(|| self.describe(location, &content));
            let is_duplicate = |early: &Described| {
                self.copies
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .has_as_good_as(early.as_copy(Fingerprint::default(), location))
            };
            let product = (!early.as_ref().is_some_and(is_duplicate))
                .then(|| self.write(location, &content, &bytes))
                .transpose()?;
            let described = early.unwrap_or_else(|| self.describe(location, &content));
            bytes.confirm_unchanged().map(|()| (described, product))
        })?;
        Ok(match product {
            Some(product) => Work::Done(described, product),
            None => Work::Left(bytes, Some(described)),
        })
    }

    pub(super) fn describe(&self, location: &Location, content: &Content<'_>) -> Described {
        let headers = content.message.headers();
        let mut about = describe_header(content.message, &headers, &location.place, location.arrival);
        let (text, likeness) = describe_body(&mut about, content.message, &headers, content.page.as_ref());
        let page = content.page.as_ref().filter(|_| !self.migrated.is_empty());
        about.fingerprint = page
            .and_then(|page| migrate::earlier_fingerprint(page, &headers))
            .filter(|earlier| self.migrated.contains(earlier));
        Described { about, likeness: Some(likeness), text }
    }

    fn write(&self, location: &Location, content: &Content<'_>, bytes: &[u8]) -> Result<Product> {
        let (name, staging) = (location.place.name(), self.staging);
        let origin =
            Origin { path: &location.path, name: &name, arrival_date: location.arrival, staging: Some(staging) };
        let (main, mut files, written) = if self.writer.extension().is_some() {
            let (main, written) = NewFile::write(staging, |out| self.writer.write(content, origin, Target::File(out)))?;
            (main, Vec::new(), written)
        } else {
            let folder = Staged::folder(staging).map_err(cannot_write(staging))?;
            let written = self.writer.write(content, origin, Target::Folder(folder.path()))?;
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
        for companion in written.companions {
            files.push(NewFile::of(companion.staged, companion.name)?);
        }
        let original = self.batch.adds_originals().then(|| NewFile::copy_of(bytes, staging)).transpose()?;
        Ok(Product { main, files, original, url: written.url })
    }
}
