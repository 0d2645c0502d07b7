//! The files of the index. One that has not changed is left alone.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::batch::out_folder::{INDEX, INDEX_FILES, OutFolder};
use crate::diag::Result;
use crate::staged::{Staged, cannot_write};

/// Whatever is in these and no longer needed is removed.
const FOLDERS: [&str; 1] = ["pages"];

const ASSETS: [(&str, &str); 1] = [("index.css", include_str!("web/index.css"))];

pub(super) struct Files<'f> {
    folder: &'f OutFolder,
    root: PathBuf,
    needed: HashSet<PathBuf>,
    /// Of all that has been written. It goes into each URL, so that no browser mixes two runs' files from its cache.
    version: crc32fast::Hasher,
}

impl<'f> Files<'f> {
    pub(super) fn new(folder: &'f OutFolder) -> Result<Self> {
        let root = folder.path.join(INDEX_FILES);
        FOLDERS.iter().try_for_each(|name| folder.make_inside(&root.join(name)))?;
        Ok(Self { folder, root, needed: HashSet::new(), version: crc32fast::Hasher::new() })
    }

    pub(super) fn write(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.root.join(name);
        self.version.update(content);
        self.replace(&path, content)?;
        self.needed.insert(path);
        Ok(())
    }

    fn replace(&self, path: &Path, content: &[u8]) -> Result<()> {
        let is_as_long = fs::symlink_metadata(path).is_ok_and(|old| old.is_file() && old.len() == content.len() as u64);
        if is_as_long && fs::read(path).is_ok_and(|old| old == content) {
            return Ok(());
        }
        let (staged, mut file) = Staged::file(&self.folder.staging).map_err(cannot_write(path))?;
        file.write_all(content).map_err(cannot_write(path))?;
        staged.publish_file(path, true)
    }

    /// Writes index.html around `list`, and removes what earlier runs needed and this one does not.
    pub(super) fn finish(mut self, list: &str) -> Result<()> {
        ASSETS.iter().try_for_each(|(name, content)| self.write(name, content.as_bytes()))?;
        let version = format!("{:08x}", self.version.clone().finalize());
        // The list goes in last, since it has the senders' text.
        let page = include_str!("web/index.html").replace("{{version}}", &version).replace("{{list}}", list);
        self.replace(&self.folder.path.join(INDEX), page.as_bytes())?;
        let found = FOLDERS.iter().flat_map(|name| fs::read_dir(self.root.join(name))).flatten().flatten();
        found
            .map(|file| file.path())
            .filter(|path| !self.needed.contains(path))
            .for_each(|path| _ = fs::remove_file(path));
        Ok(())
    }
}
