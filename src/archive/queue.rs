//! Hands messages to the workers as jobs. They are read and named in order, so that names do not depend on the number of
//! threads, and hashed in between by many at once.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, PoisonError};

use super::content::Content;
use super::entry::{Entry, FORMAT, Key, source_name};
use super::fingerprint::Fingerprint;
use super::identity;
use super::inputs::{Found, Reader};
use super::job::{Job, Outcome, Worker};
use super::manifest::{Manifest, Unmoved};
use super::names::Names;
use super::options::Batch;
use super::selection::{LeftOut, Selection};
use crate::base::codec::sha256;
use crate::source::naming::is_standard;
use crate::source::{Item, folders};
use crate::write::formats::{Format, REVISION};

pub(super) struct Queue<'b> {
    worker: &'b Worker<'b>,
    /// With how many turns it has given.
    reader: Mutex<(Reader<'b>, usize)>,
    namer: Mutex<Namer<'b>>,
    next_turn: Condvar,
}

struct Candidate {
    found: Found,
    entry: Entry,
    /// With its fingerprint, if duplicates are skipped.
    verdict: Result<Option<Fingerprint>, LeftOut>,
    /// If set, the entry has no digests yet.
    settled: Option<Unmoved>,
}

struct Namer<'b> {
    batch: &'b Batch<'b>,
    manifest: &'b Manifest,
    extension: &'static str,
    names: Names,
    /// How many turns have been named.
    turn: usize,
    /// The mailbox in hand, and how often each content has stood in it so far.
    mailbox: String,
    copies: foldhash::HashMap<Key, usize>,
    /// The messages that have an output in this format, if duplicates are skipped.
    converted: HashSet<Fingerprint>,
}

impl<'b> Queue<'b> {
    pub(super) fn new(worker: &'b Worker<'b>, names: Names, reader: Reader<'b>) -> Self {
        let (Worker { batch, manifest, .. }, extension) = (*worker, worker.writer.extension().unwrap_or_default());
        let converted = if batch.selection.skips_duplicates && !batch.force {
            manifest.fingerprints(batch.format)
        } else {
            HashSet::new()
        };
        let namer = Namer {
            batch,
            manifest,
            extension,
            names,
            turn: 0,
            mailbox: String::new(),
            copies: Default::default(),
            converted,
        };
        Self { worker, reader: Mutex::new((reader, 0)), namer: namer.into(), next_turn: Condvar::new() }
    }

    pub(super) fn into_reader(self) -> Reader<'b> {
        self.reader.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }

    /// The next few messages, each as a job, or as its outcome if it needs none. Empty at the end.
    pub(super) fn next(&self) -> Vec<Result<Job, Outcome>> {
        let (found, turn) = {
            let (reader, given) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
            (next_few(reader), std::mem::replace(given, *given + 1))
        };
        let found: Vec<Candidate> = found.into_iter().map(|found| self.judge(found)).collect();
        let namer = self.namer.lock().unwrap_or_else(PoisonError::into_inner);
        let mut namer =
            self.next_turn.wait_while(namer, |namer| namer.turn < turn).unwrap_or_else(PoisonError::into_inner);
        namer.turn += 1;
        self.next_turn.notify_all();
        found.into_iter().map(|candidate| namer.job(candidate)).collect()
    }

    fn judge(&self, found: Found) -> Candidate {
        let (mut entry, Batch { selection, limits, level, .. }) = (self.entry(&found), self.worker.batch);
        let takes_all = *selection == Selection::new();
        let settled = if takes_all { self.worker.settled(&entry) } else { None };
        if settled.is_none() {
            add_digests(&mut entry, &found.content);
        }
        if takes_all {
            return Candidate { found, entry, verdict: Ok(None), settled };
        }
        let (found, mut known) = (Found { content: found.content.load(), ..found }, entry.clone());
        found.content.note_state(&found.file.folders, &mut known);
        // What cannot be read may hold anything, so it is not left out.
        let verdict = found.content.item().map_or(Ok(()), |item| {
            selection.judge_place(&known)?;
            selection.judge_content(&mut known, &item.bytes, *limits, *level)
        });
        Candidate {
            found,
            entry,
            verdict: verdict.map(|()| known.fingerprint.as_deref().and_then(Fingerprint::from_hex)),
            settled,
        }
    }

    fn entry(&self, Found { file, content }: &Found) -> Entry {
        let batch = self.worker.batch;
        let flags = batch.settings.flags(batch.format).into_iter();
        let position = content.position();
        let mut entry = Entry {
            format: FORMAT,
            source: source_name(&file.path),
            path: source_name(&file.real_path),
            message: position.map(|position| position.number),
            offset: position.map_or(0, |position| position.offset),
            to: batch.format.to_string(),
            options: flags.chain([format!("match={}", batch.level)]).collect(),
            revision: REVISION,
            ..Entry::default()
        };
        match content {
            Content::Read(item) => {
                (entry.member, entry.id) = (item.member.clone(), item.id.clone());
                entry.crc32 = Some(crc32fast::hash(&item.bytes));
                content.note_state(&file.folders, &mut entry);
            }
            Content::Unreadable(failure) => (entry.member, entry.id) = (failure.member.clone(), failure.id.clone()),
            Content::Unread(_) | Content::Loaded(_) => {}
        }
        entry
    }
}

fn add_digests(entry: &mut Entry, content: &Content) {
    if let Content::Read(item) = content {
        entry.sha256 = Some(sha256::of(&[&item.bytes]));
        entry.content_sha256 = identity::content_sha256(&item.bytes);
    }
}

/// Taking turns costs as much as a short message, so those go several at a time.
fn next_few(reader: &mut Reader<'_>) -> Vec<Found> {
    const MOST_BYTES: usize = 32 << 10;
    let (mut few, mut bytes) = (Vec::new(), 0);
    while bytes < MOST_BYTES
        && let Some(found) = reader.next()
    {
        bytes += match &found.content {
            Content::Read(item) => item.bytes.len().max(MOST_BYTES / 32),
            _ => MOST_BYTES,
        };
        few.push(found);
    }
    few
}

impl Namer<'_> {
    fn job(&mut self, candidate: Candidate) -> Result<Job, Outcome> {
        let Candidate { found: Found { file, content }, mut entry, verdict, settled } = candidate;
        // The mirror is made even if all its outputs are kept, so that the names of others do not depend on that.
        let folder = self.names.mirror(&[&file.folders, content.folder()].concat());
        if entry.message.is_some() && self.mailbox != entry.path {
            (self.mailbox, self.copies) = (entry.path.clone(), Default::default());
        }
        if let Some(Unmoved { key, lacks_parts, .. }) = settled {
            // A copy of it may have come to stand before it.
            if !self.copies.contains_key(&key) && self.manifest.claim(key).is_some() {
                self.copies.insert(key, 1);
                return Err(Outcome::Unchanged { lacks_parts });
            }
            add_digests(&mut entry, &content);
        }
        if entry.message.is_some() {
            let seen = self.copies.entry(entry.key()).or_default();
            entry.copy = std::mem::replace(seen, *seen + 1);
        }
        let is_duplicate =
            verdict.map_err(Outcome::LeftOut)?.is_some_and(|fingerprint| !self.converted.insert(fingerprint));
        let earlier = self.manifest.claim_earlier(&entry);
        if is_duplicate && earlier.is_none() {
            return Err(Outcome::LeftOut(LeftOut::Duplicate));
        }
        let kept = earlier.as_ref().and_then(|earlier| earlier.output.clone());
        let mbox = (self.batch.format == Format::Mbox).then(|| {
            self.batch
                .single_mbox()
                .map_or_else(|| format!("{}.mbox", folder.strip_suffix('/').unwrap_or("messages")), String::from)
        });
        let output = kept.or(mbox).unwrap_or_else(|| {
            let stem = match (&content, entry.message) {
                (Content::Read(Item { stem: Some(stem), .. }), _) => stem.clone(),
                (_, Some(number)) => format!("{number:06}"),
                _ if is_standard(&file.path) => "stdin".into(),
                _ => folders::stem(&file.path.file_name().unwrap_or_default().to_string_lossy()).into(),
            };
            self.names.claim_output(&folder, &stem, self.extension)
        });
        Ok(Job { path: file.path, folders: file.folders, content, output, entry, earlier })
    }
}
