//! Searches archives, and inputs as they are.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::destination::has_archive;
use super::documents::DocumentReader;
use super::entry::Entry;
use super::fingerprint::Fingerprint;
use super::home::{Home, MANIFEST};
use super::ingest;
use super::log::RecordReader;
use super::options::Batch;
use super::query::{Matcher, Query};
use super::snapshot::Snapshot;
use super::views::index::Lookup;
use super::views::relations::Relations;
use crate::base::diag::{Limits, Result};
use crate::base::threads;
use crate::message::mime::Date;
use crate::source::Mapper;
use crate::source::naming::{cannot_read, is_standard};
use crate::source::walk::{self, Listing};

/// Finds the messages that fit a [`Query`]: in an archive by its index, and in any other input by reading it. It changes nothing.
///
/// The copies of a mail count as one message, which has the recipients, folders and labels of them all. Deleted and junk
/// mail is found too.
///
/// ```
/// use mhtml::batch::Search;
///
/// let mut subjects = Vec::new();
/// Search::new("ferry -subject:january".parse()?).for_each(["samples/mailbox.mbox"], |hit| {
///     subjects.extend(hit.entry.message.subject);
///     Ok(())
/// })?;
/// assert_eq!(Search::new("*".parse()?).count(["samples/mailbox.mbox"])?.found, 3);
/// # Ok::<(), mhtml::Error>(())
/// ```
#[must_use]
pub struct Search<'a> {
    matcher: Matcher,
    /// How inputs are read.
    batch: Batch<'a>,
}

/// A message that a [`Search`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// One of its copies. Outside an archive it has no output and no conversation.
    pub entry: Entry,
    /// The file that a reader opens, if it is in an archive.
    pub output: Option<PathBuf>,
}

/// How a [`Search`] went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Searched {
    /// How many messages fit.
    pub found: usize,
    /// For each message or file outside an archive that could not be read, its name and the cause.
    pub unreadable: Vec<String>,
    /// The files among the inputs that are no mail.
    pub skipped: Vec<PathBuf>,
}

type Visit<'v> = &'v mut dyn FnMut(Hit) -> Result<()>;

/// What the copies of one mail have come to so far.
struct Candidate {
    has_leaves: Vec<bool>,
    /// The copy to show, with its place in the input. Most mails have none that could be a hit.
    shown: Option<Box<(usize, Entry)>>,
}

impl<'a> Search<'a> {
    /// With the default limits, on all cores.
    pub fn new(query: Query) -> Self {
        Self { matcher: Matcher(query.root), batch: Batch::new("") }
    }

    /// The limits for each message that is read.
    pub fn limits(self, limits: Limits) -> Self {
        Self { batch: self.batch.limits(limits), ..self }
    }

    /// How many messages to read at once.
    pub fn jobs(self, jobs: NonZeroUsize) -> Self {
        Self { batch: self.batch.jobs(jobs), ..self }
    }

    /// What reads attached documents outside an archive.
    pub fn document_reader(self, reader: DocumentReader) -> Self {
        Self { batch: self.batch.document_reader(reader), ..self }
    }

    /// As [`Batch::stop_if`].
    pub fn stop_if(self, should_stop: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { batch: self.batch.stop_if(should_stop), ..self }
    }

    pub(crate) fn mapper(self, mapper: Mapper) -> Self {
        Self { batch: self.batch.mapper(mapper), ..self }
    }

    /// Calls `visit` with each hit: those of each archive in turn, and then those of the other inputs, the newest first.
    ///
    /// # Errors
    /// [`Error::Read`](crate::Error::Read) for an input that is not there or an archive that cannot be read, and those of `visit`.
    pub fn for_each(
        &self,
        inputs: impl IntoIterator<Item = impl Into<PathBuf>>,
        mut visit: impl FnMut(Hit) -> Result<()>,
    ) -> Result<Searched> {
        let inputs = inputs.into_iter().map(Into::into);
        let (mut archives, others): (Vec<PathBuf>, Vec<PathBuf>) = inputs.partition(|input| is_archive(input));
        for input in others.iter().filter(|input| !is_standard(input)) {
            input.metadata().map_err(cannot_read(input))?;
        }
        let mut listing = walk::list(&others, Path::new(""), &[])?;
        archives.extend(take_archives(&mut listing));
        let (mut found, mut seen, has_several) = (0, HashSet::default(), archives.len() + others.len() > 1);
        let mut visit_once = |hit: Hit| {
            if has_several && hit.entry.message.fingerprint.is_some_and(|mail| !seen.insert(mail)) {
                return Ok(());
            }
            found += 1;
            visit(hit)
        };
        archives.iter().try_for_each(|archive| self.in_archive(&Home::at(archive), &mut visit_once))?;
        let rest = if others.is_empty() { Searched::default() } else { self.in_inputs(listing, &mut visit_once)? };
        Ok(Searched { found, ..rest })
    }

    /// Only counts, which in one archive is faster. It fails as [`for_each`](Self::for_each) does.
    pub fn count(&self, inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Searched> {
        let inputs: Vec<PathBuf> = inputs.into_iter().map(Into::into).collect();
        let only = inputs.first().filter(|input| inputs.len() == 1 && input.is_dir());
        match only.and_then(|archive| Lookup::new(&Home::at(archive), &self.matcher.0, self.batch.thread_count())) {
            Some(lookup) => Ok(Searched { found: lookup.numbers.len(), ..Searched::default() }),
            None => self.for_each(inputs, |_| Ok(())),
        }
    }

    fn in_archive(&self, home: &Home, visit: Visit<'_>) -> Result<()> {
        let mut visit = |entry: Entry| visit(Hit { output: entry.file().map(|file| home.root.join(file)), entry });
        if let Some(mut lookup) = Lookup::new(home, &self.matcher.0, self.batch.thread_count()) {
            return std::mem::take(&mut lookup.numbers)
                .into_iter()
                .rev()
                .try_for_each(|number| visit(lookup.entry(number)?));
        }
        let archive = Snapshot::open(home)?;
        let (lines, store) = (archive.state.lines(), &archive.home.store);
        let relations = Relations::new(&lines, home.single.is_none());
        let fitting =
            threads::in_order(self.batch.thread_count(), &Vec::from_iter(0..relations.message_count()), |numbers| {
                let (mut records, mut fitting) = (RecordReader::new(store), Vec::new());
                for &number in numbers {
                    let copies = relations.entries(number, &mut records)?;
                    let text = records.text_of_mail(&copies).ok_or_else(|| {
                        let cause = format!("the text of {} is damaged; repair the archive", copies[0].place.name());
                        cannot_read(&home.out)(std::io::Error::other(cause))
                    })?;
                    fitting.extend(self.matcher.fits(&copies, &text).then_some(number));
                }
                Ok(fitting)
            })?;
        let mut records = RecordReader::new(store);
        fitting
            .into_iter()
            .rev()
            .try_for_each(|number| visit(relations.entry(relations.place_of_original(number), &mut records)?))
    }

    /// Returns what was not read.
    fn in_inputs(&self, listing: Listing, visit: Visit<'_>) -> Result<Searched> {
        let (mut mails, mut unreadable, mut count) =
            (HashMap::<Fingerprint, Candidate>::default(), Vec::new(), 0_usize);
        let leaves_in = |entry: &Entry, text: &str| self.matcher.leaves_in(std::slice::from_ref(entry), text);
        let summary = ingest::scan(&self.batch, listing, self.matcher.needs_files(), leaves_in, |entry, own| {
            let own = own.unwrap_or_default();
            count += 1;
            unreadable.extend(entry.error.clone());
            let key = entry.message.fingerprint.unwrap_or_else(|| Fingerprint::of([count.to_le_bytes()]));
            let mail = mails.entry(key).or_insert_with(|| Candidate { has_leaves: own.clone(), shown: None });
            mail.has_leaves.iter_mut().zip(&own).for_each(|(has, own)| *has |= own);
            let is_better =
                mail.shown.as_ref().is_none_or(|shown| shown.1.place.is_discarded() && !entry.place.is_discarded());
            if is_better && self.matcher.is_of_use(&own) {
                mail.shown = Some((count, entry).into());
            }
            Ok(())
        })?;
        let fitting = mails.into_values().filter(|mail| self.matcher.fits_with(&mail.has_leaves));
        let mut hits = Vec::from_iter(fitting.filter_map(|mail| mail.shown));
        hits.sort_by_cached_key(|hit| (hit.1.message.date.as_ref().and_then(|date| date.parse::<Date>().ok()), hit.0));
        hits.into_iter().rev().try_for_each(|hit| visit(Hit { entry: hit.1, output: None }))?;
        Ok(Searched { found: 0, unreadable, skipped: summary.skipped })
    }
}

/// Takes the archives that lie in folders out of `listing`, since their pages are no mail.
fn take_archives(listing: &mut Listing) -> Vec<PathBuf> {
    let manifests = listing.files.iter().filter(|file| !file.is_named && file.path.ends_with(MANIFEST));
    let roots = manifests.filter_map(|file| file.path.parent()).filter(|root| is_archive(root));
    let roots = Vec::from_iter(roots.map(PathBuf::from));
    listing.files.retain(|file| !roots.iter().any(|root| file.path.starts_with(root)));
    roots
}

/// An mbox that we have written is mail like any other, and a mail program may have added to it.
fn is_archive(input: &Path) -> bool {
    let is_mbox = crate::write::formats::name_ends_with(input, ".mbox") && input.is_file();
    !is_mbox && input.exists() && has_archive(&Home::at(input))
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Search").field(&self.matcher.0).finish()
    }
}
