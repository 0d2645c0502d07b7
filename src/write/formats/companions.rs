//! The pictures and attachments beside notes. Each is named by its content, so all notes in a folder share equal ones.

use std::io::{self, Write};
use std::path::Path;

use foldhash::HashMap;

use crate::base::codec::sha256;
use crate::base::diag::Result;
use crate::base::files::FileNames;
use crate::base::files::staged::{self, Staged, cannot_write, in_the_way};
use crate::write::html::stored::url_of;
use crate::write::text::NoteFile;

/// No output's name begins so.
pub(crate) const FOLDER: &str = "_files";

/// A file that is written, and is still to be given its name.
#[derive(Debug)]
pub(crate) struct Companion {
    /// Relative to the note's folder.
    pub(crate) name: String,
    pub(crate) staged: Staged,
    pub(crate) size: u64,
    pub(crate) sha256: String,
}

/// Those of one note.
pub(super) struct Companions<'c> {
    staging: &'c Path,
    pub(super) files: Vec<Companion>,
    /// By digest.
    urls: HashMap<String, String>,
}

impl<'c> Companions<'c> {
    pub(super) fn new(staging: &'c Path) -> Self {
        Self { staging, files: Vec::new(), urls: HashMap::default() }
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
        let (staged, mut out) = Staged::file(self.staging)?;
        out.write_all(&file.octets)?;
        self.urls.insert(sha256.clone(), url.clone());
        let (name, size) = (format!("{FOLDER}/{}", steps.join("/")), file.octets.len() as u64);
        self.files.push(Companion { name, staged, size, sha256 });
        Ok(url)
    }
}

impl Companion {
    /// Puts it under `folder`, unless it is there.
    pub(crate) fn publish(self, folder: &Path) -> Result<()> {
        let target = folder.join(&self.name);
        if let Some(link) = target.ancestors().take_while(|step| *step != folder).find(|step| step.is_symlink()) {
            return Err(in_the_way(format!("cannot write into {}: it is a symbolic link", link.display())));
        }
        std::fs::create_dir_all(staged::folder_of(&target)).map_err(cannot_write(&target))?;
        // Another thread may bring the same file.
        self.staged.publish_file(&target, false).or_else(|error| if target.is_file() { Ok(()) } else { Err(error) })
    }
}
