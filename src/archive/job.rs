//! One message of a batch.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::content::Content;
use super::describe::describe;
use super::entry::Entry;
use super::index::Store;
use super::line::EntryReader;
use super::mailboxes::Mailboxes;
use super::manifest::{Earlier, Manifest, Unmoved};
use super::options::Batch;
use super::out_folder::{INDEX, OutFolder};
use super::selection::LeftOut;
use crate::base::codec::sha256::{self, Digesting};
use crate::base::diag::{Result, contain_panic};
use crate::base::files::guard::InputGuard;
use crate::base::files::staged::{self, Staged, cannot_write};
use crate::message::mime::Message;
use crate::source::RawMessage;
use crate::source::naming::{is_standard, name_of};
use crate::write::formats::writer::{self, Origin, Target, Writer, describe_failure};

pub(super) struct Job {
    pub(super) path: PathBuf,
    /// The folders of the file. A message may be in further ones within it.
    pub(super) folders: Vec<String>,
    pub(super) content: Content,
    /// Relative to OUT.
    pub(super) output: String,
    /// What is known of the message before it is read.
    pub(super) entry: Entry,
    pub(super) earlier: Option<Earlier>,
}

pub(super) enum Outcome {
    Converted { lacks_parts: bool },
    Unchanged { lacks_parts: bool },
    Failed(String),
    LeftOut(LeftOut),
}

#[derive(Clone, Copy)]
pub(super) struct Worker<'b> {
    pub(super) batch: &'b Batch<'b>,
    pub(super) folder: &'b OutFolder,
    pub(super) manifest: &'b Manifest,
    pub(super) guard: &'b InputGuard,
    pub(super) writer: &'b dyn Writer,
    /// Set if the outputs are added to mbox files.
    pub(super) mailboxes: Option<&'b Mailboxes>,
    /// Set if there is an index.
    pub(super) terms: Option<&'b Store>,
}

impl Worker<'_> {
    /// Fails only if the manifest or an mbox cannot be written. A message that fails is an outcome.
    pub(super) fn run(&self, job: Job, entries: &mut EntryReader) -> Result<Outcome> {
        let Job { path, folders, content, output, mut entry, earlier } = job;
        let position = content.position();
        let (name, target) = (name_of(&path, position), self.folder.path.join(&output));
        let content = content.load();
        content.note_state(&folders, &mut entry);
        let bytes = content.into_bytes();
        entry.sha256 = entry.sha256.or_else(|| bytes.as_ref().ok().map(|bytes| sha256::of(&[bytes])));
        let own = earlier.as_ref().filter(|earlier| earlier.output.as_ref() == Some(&output));
        let own = own.map(|own| entries.read(&own.span)).transpose()?;
        let slot = &mut earlier.map(|earlier| earlier.slot).unwrap_or_default();
        if let Some(own) = own.as_ref().filter(|_| !self.batch.force && staged::exists(&self.page_of(&target))) {
            // What comes from a pipe, or from another place under the same name, is the earlier message only if it is equal.
            let may_be_another = position.is_none() && (own.path != entry.path || is_standard(&path));
            if may_be_another && own.sha256 != entry.sha256 {
                return Ok(Outcome::Failed(staged::refuse_existing(&target).to_string()));
            }
            if own.is_up_to_date_for(&entry) {
                let moved = own.moved_to(entry);
                moved.iter().try_for_each(|moved| self.manifest.record(slot, moved))?;
                bytes.iter().try_for_each(|bytes| self.keep_findable(moved.as_ref().unwrap_or(own), bytes))?;
                return Ok(Outcome::Unchanged { lacks_parts: !own.missing.is_empty() });
            }
        }
        let overwrites = own.is_some() || self.batch.force || self.mailboxes.is_some();
        let staged = bytes.and_then(|bytes| {
            if !overwrites && staged::exists(&target) {
                return Err(staged::refuse_existing(&target));
            }
            let arrival_date = entry.date.as_ref().and_then(|date| date.parse().ok());
            let origin = Origin { path: &path, name: &name, arrival_date, staging: Some(&self.folder.staging) };
            let (staged, text) = contain_panic(|| self.stage(&bytes, origin, &target, &mut entry))?;
            self.allow_output(&staged, &target, own.as_ref()).map(|()| (staged, text))
        });
        if let (Ok((_, text)), Some(terms)) = (&staged, self.terms) {
            terms.add(&entry, text)?;
        }
        let error = match (staged.map(|(staged, _)| staged), self.mailboxes) {
            (Ok(staged), Some(mailboxes)) => {
                let record = |span: [u64; 2]| {
                    self.manifest
                        .record(slot, &Entry { output: Some(output.clone()), span: Some(span), ..entry.clone() })
                };
                mailboxes.append(self.folder, self.guard, &output, staged.path(), record)?;
                return Ok(Outcome::Converted { lacks_parts: !entry.missing.is_empty() });
            }
            (Ok(staged), None) => {
                // The manifest claims a name before the file appears, and after an older one is gone. So whenever the
                // process is killed, a file that is in the manifest is right, and one that is not is someone else's.
                if let Some(own) = &own {
                    self.remove_output(&target, &own.files);
                }
                self.manifest.record(slot, &Entry { output: Some(output), ..entry.clone() })?;
                match self.publish(staged, &target, overwrites) {
                    Ok(()) => return Ok(Outcome::Converted { lacks_parts: !entry.missing.is_empty() }),
                    Err(error) => error,
                }
            }
            (Err(error), _) => error,
        };
        let error = describe_failure(&error, &name, &format!("the output of {name}"));
        // What an earlier run made of the message stays, and stays ours.
        let Entry { output, output_sha256, url, files, span, .. } =
            own.filter(|_| staged::exists(&target)).unwrap_or_default();
        self.manifest
            .record(slot, &Entry { error: Some(error.clone()), output, output_sha256, url, files, span, ..entry })?;
        Ok(Outcome::Failed(error))
    }

    /// What an earlier run made of the message, if it is plain that nothing is left to do for it. That spares most of a
    /// large mailbox its digests.
    pub(super) fn settled(&self, entry: &Entry) -> Option<Unmoved> {
        let earlier = self.manifest.unmoved(entry.stamp()?).filter(|_| !self.batch.force)?;
        let is_findable = self.terms.is_none_or(|terms| terms.has(earlier.version));
        (is_findable && staged::exists(&self.page_of(&self.folder.path.join(&earlier.output)))).then_some(earlier)
    }

    /// The search index lacks a message that needs no converting if a run was killed, or the index was removed.
    fn keep_findable(&self, entry: &Entry, bytes: &RawMessage) -> Result<()> {
        let Some(terms) = self.terms.filter(|terms| !terms.has(entry.version())) else { return Ok(()) };
        let text = contain_panic(|| {
            let message = Message::parse_with(bytes, self.batch.limits)?;
            Ok(describe(&mut entry.clone(), &message, message.resolve_at(self.batch.level).ok().as_ref()))
        });
        text.map_or(Ok(()), |text| terms.add(entry, &text))
    }

    /// Fails if putting `staged` in the place of `own`, an earlier run's output, would take an input away.
    fn allow_output(&self, staged: &Staged, target: &Path, own: Option<&Entry>) -> Result<()> {
        if self.writes_folders() {
            own.iter().flat_map(|own| &own.files).try_for_each(|name| self.guard.allow(&target.join(name), true))?;
            self.guard.allow_folder(staged.path(), target, own.is_some())?;
        }
        if self.mailboxes.is_some() { Ok(()) } else { self.guard.allow(target, own.is_some()) }
    }

    fn writes_folders(&self) -> bool {
        self.writer.extension().is_none()
    }

    /// The file that shows an output to be finished.
    fn page_of(&self, target: &Path) -> PathBuf {
        if self.writes_folders() { target.join(INDEX) } else { target.into() }
    }

    /// Of a folder only our own `files` go, the page first, since the user may keep others in it.
    fn remove_output(&self, target: &Path, files: &[String]) {
        if fs::remove_file(target).is_err() && self.folder.refuse_links(target).is_ok() {
            for name in
                [INDEX].into_iter().chain(files.iter().map(String::as_str)).filter(|name| !name.contains(['/', '\\']))
            {
                let _ = fs::remove_file(target.join(name));
            }
        }
    }

    /// Returns the output and the message's text.
    fn stage(
        &self,
        bytes: &RawMessage,
        origin: Origin<'_>,
        target: &Path,
        entry: &mut Entry,
    ) -> Result<(Staged, String)> {
        let message = Message::parse_with(bytes, self.batch.limits)?;
        let content = writer::Content::new(&message, self.batch.level, self.writer)?;
        let (staged, written) = if self.writes_folders() {
            let staged = Staged::folder(&self.folder.staging).map_err(cannot_write(&self.folder.path))?;
            let written = self.writer.write(&content, origin, Target::Folder(staged.path()))?;
            (staged, written)
        } else {
            let (staged, file) = Staged::file(&self.folder.staging).map_err(cannot_write(&self.folder.path))?;
            let mut file = Digesting::new(file);
            let written = self.writer.write(&content, origin, Target::File(&mut file))?;
            entry.output_sha256 = Some(file.finish());
            (staged, written)
        };
        entry.url = written.url;
        self.folder.refuse_links(staged::folder_of(target))?;
        written.companions.into_iter().try_for_each(|file| file.publish(staged::folder_of(target)))?;
        if self.writes_folders() {
            entry.files = names_in(staged.path()).map_err(cannot_write(&self.folder.path))?;
            entry.output_sha256 = sha256::of_file(&self.page_of(staged.path())).ok();
        }
        let text = describe(entry, &message, content.page.as_ref());
        bytes.confirm_unchanged().map(|()| (staged, text))
    }

    fn publish(&self, staged: Staged, target: &Path, overwrites: bool) -> Result<()> {
        self.folder.make_inside(staged::folder_of(target))?;
        if self.writes_folders() {
            self.folder.refuse_links(target)?;
            staged.publish_folder(target, overwrites)
        } else {
            staged.publish_file(target, overwrites)
        }
    }
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;
    use crate::write::formats::writer::Written;

    struct Buggy;

    impl Writer for Buggy {
        fn extension(&self) -> Option<&'static str> {
            Some("html")
        }

        fn write(&self, _: &writer::Content<'_>, _: Origin<'_>, _: Target<'_>) -> Result<Written> {
            panic!("a bug")
        }
    }

    #[test]
    fn a_panic_fails_one_message_and_leaves_no_file() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = OutFolder::open(scratch.path()).unwrap();
        let manifest = Manifest::open(&folder, folder.path.join("manifest.jsonl"), &Batch::new("")).unwrap();
        let content = Content::Unread(Box::new(Source::open("samples/broken.eml").unwrap()));
        let job = Job {
            path: "a.eml".into(),
            folders: Vec::new(),
            content,
            output: "a.html".into(),
            entry: Entry::default(),
            earlier: None,
        };
        let outcome = Worker {
            batch: &Batch::new(""),
            folder: &folder,
            manifest: &manifest,
            guard: &InputGuard::default(),
            writer: &Buggy,
            mailboxes: None,
            terms: None,
        }
        .run(job, &mut EntryReader::open(&manifest.path).unwrap());
        assert!(
            matches!(outcome, Ok(Outcome::Failed(text)) if text.starts_with("a.eml: internal error") && text.contains("a bug"))
        );
        assert_eq!(fs::read_dir(&folder.staging).unwrap().count(), 1);
        assert!(Entry::from_json(&fs::read(&manifest.path).unwrap()).unwrap().error.is_some());
    }
}
