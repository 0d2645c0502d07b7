//! Reads a message as far as a selection or the archive needs it.

use foldhash::HashSet;

use super::copies::MailCopy;
use super::found::Location;
use crate::archive::describe::{describe_body, describe_header};
use crate::archive::entry::{Description, Entry};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::identity::{self, Addressing};
use crate::archive::judge::{Depth, Judge};
use crate::archive::options::Batch;
use crate::archive::selection::LeftOut;
use crate::archive::{documents, migrate};
use crate::base::codec::sha256;
use crate::base::diag::{Result, contain_panic};
use crate::message::mime::Message;
use crate::page::resolve::Page;

pub(super) struct Examiner<'e> {
    pub(super) batch: &'e Batch<'e>,
    /// The digests and fingerprints that an earlier release computed.
    pub(super) migrated: HashSet<Fingerprint>,
}

pub(super) struct Described {
    /// Its fingerprint is set only if an earlier release has given the mail one.
    pub(super) about: Description,
    /// `None` only for a message of an earlier release that is merged in.
    pub(super) likeness: Option<Fingerprint>,
    pub(super) text: String,
    /// Whether that has the text of its attachments.
    pub(super) has_files: bool,
}

impl Described {
    /// With the fingerprint that a new archive would give it.
    pub(super) fn about_with_fingerprint(&self) -> Description {
        Description { fingerprint: self.about.fingerprint.or(self.likeness), ..self.about.clone() }
    }

    pub(super) fn as_copy(&self, digest: Fingerprint, location: &Location) -> MailCopy {
        let fingerprint = self.about.fingerprint.or(self.likeness).unwrap_or(digest);
        MailCopy { fingerprint, addressing: Addressing::of(&self.about), is_discarded: location.place.is_discarded() }
    }
}

/// What a selection makes of a message, and what has been read for that.
pub(super) struct Verdict {
    pub(super) left_out: Option<LeftOut>,
    pub(super) described: Option<Described>,
}

impl Examiner<'_> {
    /// What cannot be read may hold anything, so it is not left out, but fails.
    pub(super) fn judge(&self, judge: &Judge<'_>, location: &Location, bytes: &[u8]) -> Result<Verdict> {
        let early = |depth: Depth, about: &dyn Fn() -> Option<Description>| {
            let entry = Entry::loose(&location.place, judge.can_tell_at(depth).then(about)??);
            judge.judge_at(depth, &entry, "").err()
        };
        let left_out = early(Depth::Place, &|| Some(Description::default()));
        let left_out = left_out.or_else(|| early(Depth::Header, &|| self.header(location, bytes).ok()));
        let Some(depth) = judge.depth().filter(|depth| *depth > Depth::Header && left_out.is_none()) else {
            return Ok(Verdict { left_out, described: None });
        };
        self.with_page(bytes, |page| {
            let mut described = self.describe(location, page.message(), Some(page), None);
            if depth == Depth::Files {
                self.add_files(&mut described, Some(page));
            }
            // A list may come from the archive of an earlier release.
            let earlier =
                judge.has_lists().then(|| migrate::earlier_fingerprint(page, &page.message().headers())).flatten();
            let fingerprints = Vec::from_iter(described.likeness.into_iter().chain(earlier));
            let entry = Entry::loose(&location.place, described.about.clone());
            Verdict { left_out: judge.judge(&entry, &described.text, &fingerprints).err(), described: Some(described) }
        })
    }

    pub(super) fn header(&self, location: &Location, bytes: &[u8]) -> Result<Description> {
        contain_panic(|| {
            let message = Message::parse_with(bytes, self.batch.limits)?;
            Ok(describe_header(&message, &message.headers(), &location.place, location.arrival))
        })
    }

    pub(super) fn with_page<T>(&self, bytes: &[u8], look: impl FnOnce(&Page<'_>) -> T) -> Result<T> {
        contain_panic(|| Ok(look(&Message::parse_with(bytes, self.batch.limits)?.resolve_at(self.batch.level)?)))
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

    /// Without the text of its attachments. `page` is `None` if its links could not be matched.
    pub(super) fn describe(
        &self,
        location: &Location,
        message: &Message<'_>,
        page: Option<&Page<'_>>,
        words_of_html: Option<String>,
    ) -> Described {
        let headers = message.headers();
        let mut about = describe_header(message, &headers, &location.place, location.arrival);
        let (text, likeness) = describe_body(&mut about, message, &headers, page, words_of_html);
        about.fingerprint = page
            .filter(|_| !self.migrated.is_empty())
            .and_then(|page| migrate::earlier_fingerprint(page, &headers))
            .filter(|earlier| self.migrated.contains(earlier));
        Described { about, likeness: Some(likeness), text, has_files: false }
    }

    pub(super) fn add_files(&self, described: &mut Described, page: Option<&Page<'_>>) {
        if let Some(page) = page.filter(|_| !std::mem::replace(&mut described.has_files, true)) {
            let Batch { document_reader, limits, .. } = self.batch;
            documents::add_texts(page, &mut described.about, &mut described.text, document_reader, *limits);
        }
    }
}
