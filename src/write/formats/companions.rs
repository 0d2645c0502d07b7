//! The pictures and attachments beside notes. Each is named by its content, so all notes in a folder share equal ones.

use std::io::{self, Write};
use std::path::Path;

use foldhash::HashMap;

use crate::base::codec::sha256;
use crate::base::diag::Result;
use crate::base::files::FileNames;
use crate::base::files::readers::Readers;
use crate::base::files::staged::{self, Staged, cannot_write, in_the_way};
use crate::write::html::stored::url_of;
use crate::write::text::NoteFile;

/// No output's name begins so.
pub(crate) const FOLDER: &str = "_files";

/// In bytes, for one note. Most small files are in the archive already, and so need never be written.
const MOST_IN_MEMORY: usize = 1 << 20;

/// A file that is still to be given its name.
#[derive(Debug)]
pub(crate) struct Companion {
    /// Relative to the note's folder.
    pub(crate) name: String,
    pub(crate) size: u64,
    pub(crate) sha256: String,
    content: Content,
}

#[derive(Debug)]
enum Content {
    InMemory(Vec<u8>),
    Staged(Staged),
}

fn stage(octets: &[u8], staging: &Path) -> io::Result<Staged> {
    let (staged, mut out) = Staged::file(staging)?;
    out.write_all(octets).map(|()| staged)
}

/// Those of one note.
pub(super) struct Companions<'c> {
    staging: &'c Path,
    pub(super) files: Vec<Companion>,
    /// By digest.
    urls: HashMap<String, String>,
    in_memory: usize,
}

impl<'c> Companions<'c> {
    pub(super) fn new(staging: &'c Path) -> Self {
        Self { staging, files: Vec::new(), urls: HashMap::default(), in_memory: 0 }
    }

    /// An attachment keeps its name, in a folder of its own.
    pub(super) fn store(&mut self, file: &NoteFile<'_>) -> io::Result<String> {
        let sha256 = sha256::of(&[&file.octets]);
        if let Some(url) = self.urls.get(&sha256) {
            return Ok(url.clone());
        }
        let (digest, mut names) = (&sha256[..24], FileNames::new());
        let steps = if file.is_shown {
            vec![names.claim(digest, &file.extension)]
        } else {
            vec![digest.into(), names.claim(&file.stem, &file.extension)]
        };
        let url = format!("{FOLDER}/{}", Vec::from_iter(steps.iter().map(|step| url_of(step))).join("/"));
        let content = if self.in_memory + file.octets.len() > MOST_IN_MEMORY {
            Content::Staged(stage(&file.octets, self.staging)?)
        } else {
            self.in_memory += file.octets.len();
            Content::InMemory(file.octets.to_vec())
        };
        self.urls.insert(sha256.clone(), url.clone());
        let (name, size) = (format!("{FOLDER}/{}", steps.join("/")), file.octets.len() as u64);
        self.files.push(Companion { name, size, sha256, content });
        Ok(url)
    }
}

impl Companion {
    pub(crate) fn len_in_memory(&self) -> usize {
        if let Content::InMemory(octets) = &self.content { octets.len() } else { 0 }
    }

    pub(crate) fn into_staged(self, staging: &Path) -> Result<Staged> {
        match self.content {
            Content::InMemory(octets) => stage(&octets, staging).map_err(cannot_write(staging)),
            Content::Staged(staged) => Ok(staged),
        }
    }

    /// Puts it under `folder` for `readers`, unless it is there.
    pub(crate) fn publish(self, folder: &Path, readers: Readers) -> Result<()> {
        let target = folder.join(&self.name);
        if let Some(link) = target.ancestors().take_while(|step| *step != folder).find(|step| step.is_symlink()) {
            return Err(in_the_way(format!("cannot write into {}: it is a symbolic link", link.display())));
        }
        std::fs::create_dir_all(staged::folder_of(&target)).map_err(cannot_write(&target))?;
        let staged = self.into_staged(staged::folder_of(&target))?;
        readers.confine(staged.path())?;
        // Another thread may bring the same file.
        staged.publish_file(&target, false).or_else(|error| if target.is_file() { Ok(()) } else { Err(error) })
    }
}
