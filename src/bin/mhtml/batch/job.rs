//! One message of a batch.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use mhtml::{Message, Page};
use sha2::{Digest, Sha256};

use super::Batch;
use super::manifest::{Entry, FORMAT, MissingLink, source_name};
use crate::args::Format;
use crate::conversion::lacking;
use crate::input::{self, Bytes, MboxPosition, Opened};
use crate::json;
use crate::output::{self, Staged, cannot_write};
use crate::terminal::Failure;

pub enum Content {
    Read(Vec<u8>),
    Opened(Opened),
    Unreadable(Failure),
}

pub struct Job {
    pub path: PathBuf,
    pub position: Option<MboxPosition>,
    pub content: Content,
    /// Relative to OUT.
    pub output: String,
    pub entry: Entry,
    pub earlier: Option<Entry>,
}

pub enum Outcome {
    Converted { lacks_parts: bool },
    Unchanged { lacks_parts: bool },
    Failed(String),
}

impl Batch<'_> {
    /// The flags that change an output. With others than last time, a message is converted again.
    fn options(&self) -> Vec<String> {
        let args = self.args;
        let flags = [
            ("safe", args.safe),
            ("allow-scripts", args.allow_scripts),
            ("allow-network", args.allow_network),
            ("headers", args.headers),
            ("no-headers", args.no_headers),
        ];
        let given = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned());
        given.chain([format!("match={}", args.matching.level)]).collect()
    }

    /// The entry for a message before anything is known of its content. `real` is the real path of its file.
    pub(super) fn new_entry(&self, path: &Path, real: &Path, position: Option<MboxPosition>) -> Entry {
        Entry {
            format: FORMAT,
            source: source_name(path),
            path: source_name(real),
            message: position.map(|position| position.number),
            offset: position.map_or(0, |position| position.offset),
            to: self.args.format().to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default(),
            options: self.options(),
            ..Entry::default()
        }
    }

    /// Fails only if the manifest cannot be written. A message that fails is an outcome.
    pub(super) fn run_job(&self, job: Job) -> Result<Outcome, Failure> {
        let Job { path, position, content, output, mut entry, earlier } = job;
        let target = self.folder.join(&output);
        let is_there = || {
            output::exists(&if self.args.format() == Format::Dir { target.join("index.html") } else { target.clone() })
        };
        let bytes = match content {
            Content::Read(bytes) => Ok(Bytes::Read(bytes)),
            Content::Opened(opened) => opened.into_bytes(&path),
            Content::Unreadable(failure) => Err(failure),
        };
        entry.sha256 = bytes
            .as_ref()
            .ok()
            .map(|bytes| Sha256::digest(&bytes[..]).iter().map(|byte| format!("{byte:02x}")).collect());
        // What comes from a pipe, or from another place under the same name, is the earlier message only if it is equal.
        let is_certain = |earlier: &Entry| {
            earlier.sha256 == entry.sha256 || (earlier.path == entry.path && !input::is_standard(&path))
        };
        let own = earlier.filter(|earlier| earlier.output.as_ref() == Some(&output));
        if own.as_ref().is_some_and(|own| !is_certain(own)) && is_there() && !self.args.destination.force {
            return Ok(Outcome::Failed(output::refuse_existing(&target).into_text()));
        }
        let is_same = |own: &&Entry| own.error.is_none() && own.sha256 == entry.sha256 && own.options == entry.options;
        if let Some(own) = own.as_ref().filter(is_same).filter(|_| is_there() && !self.args.destination.force) {
            self.manifest.keep(Entry { source: entry.source, path: entry.path, offset: entry.offset, ..own.clone() });
            return Ok(Outcome::Unchanged { lacks_parts: !own.missing.is_empty() });
        }
        let name = input::name_in(&path, position);
        let staged = match bytes {
            Ok(_) if own.is_none() && output::exists(&target) && !self.args.destination.force => {
                Err(output::refuse_existing(&target))
            }
            bytes => bytes.and_then(|bytes| self.stage(&bytes, &name, &path, &mut entry)),
        };
        // The manifest claims a name before the file appears, and after an older one is gone. So whenever the process
        // is killed, a file that is in the manifest is right, and one that is not is someone else's.
        let failure = match staged {
            Ok(staged) => {
                if own.is_some() {
                    // Of a folder only the page goes, since the user may keep files of their own in it.
                    let _ = fs::remove_file(&target).or_else(|_| {
                        if target.is_symlink() { Ok(()) } else { fs::remove_file(target.join("index.html")) }
                    });
                }
                self.manifest.record(Entry { output: Some(output.clone()), ..entry.clone() })?;
                match self.publish(staged, &target, own.is_some() || self.args.destination.force) {
                    Ok(()) => return Ok(Outcome::Converted { lacks_parts: !entry.missing.is_empty() }),
                    Err(failure) => failure,
                }
            }
            Err(failure) => failure,
        };
        let error = failure.into_text();
        // What an earlier run made of the message stays, and stays ours.
        let output = own.and_then(|own| own.output).filter(|_| output::exists(&target));
        self.manifest.record(Entry { error: Some(error.clone()), output, ..entry })?;
        Ok(Outcome::Failed(error))
    }

    fn stage(&self, bytes: &Bytes, name: &str, path: &Path, entry: &mut Entry) -> Result<Staged, Failure> {
        let failed = |error: mhtml::Error| Failure::between(name, format!("the output of {name}"), &error);
        let message = Message::parse_with(bytes, self.args.limits.get()).map_err(failed)?;
        let page = message.resolve_at(self.args.matching.level).map_err(failed)?;
        let staged = if self.args.format() == Format::Dir {
            let staged = Staged::folder(&self.staging).map_err(cannot_write(self.folder))?;
            self.args.converter().write_folder(&page, staged.path()).map_err(failed)?;
            staged
        } else {
            let (staged, file) = Staged::file(&self.staging).map_err(cannot_write(self.folder))?;
            match self.args.format() {
                Format::Warc => {
                    entry.url = Some(
                        self.args
                            .warc_writer(file, path)
                            .gzip(self.is_gzipped)
                            .source_name(name)
                            .write(&page)
                            .map_err(failed)?,
                    )
                }
                _ => self.args.converter().write_html(&page, file).map_err(failed)?,
            }
            staged
        };
        describe(&page, entry);
        bytes.confirm_unchanged().map(|()| staged)
    }

    fn publish(&self, staged: Staged, target: &Path, overwrites: bool) -> Result<(), Failure> {
        let folder = output::folder_of(target);
        // A symbolic link in OUT must not lead our writing out of it.
        let inside = folder.ancestors().take_while(|step| *step != self.folder && step.starts_with(self.folder));
        if let Some(link) =
            inside.chain((self.args.format() == Format::Dir).then_some(target)).find(|step| step.is_symlink())
        {
            return Err(Failure::new(format!("cannot write into {}: it is a symbolic link", link.display())));
        }
        if !folder.is_dir() {
            fs::create_dir_all(folder).map_err(cannot_write(folder))?;
        }
        match self.args.format() {
            Format::Dir => staged.publish_folder(target, overwrites),
            _ => staged.publish_file(target, overwrites),
        }
    }
}

fn describe(page: &Page<'_>, entry: &mut Entry) {
    let (message, headers) = (page.message(), page.message().headers());
    // What lies in an mbox is mail, even if its header looks like a saved page's.
    let is_mail = entry.message.is_some() || message.is_mail();
    entry.subject = headers.subject.filter(|_| is_mail).or_else(|| page.title());
    entry.from = headers.from.first().filter(|_| is_mail).map(ToString::to_string);
    entry.source_url = page.source_url();
    entry.date = headers.date.map(|date| date.to_string());
    entry.missing = lacking(page).into_iter().map(MissingLink::from).collect();
    entry.unused = page.unused_parts().iter().map(|part| part.id().to_string()).collect();
    entry.defects = json::defects(message);
}
