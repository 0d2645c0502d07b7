//! The files of the index. One that has not changed is left alone.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::archive::home::{INDEX, INDEX_FILES};
use crate::archive::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::files::staged::{Staged, cannot_write};

/// Whatever is in these and no longer needed is removed.
const FOLDERS: [&str; 4] = ["lists", "pages", "rows", "search"];

macro_rules! assets {
    ($($name:literal)+) => { &[$(($name, include_str!(concat!("web/", $name)))),+] };
}

const ASSETS: &[(&str, &str)] = assets!(
    "index.css" "app.css" "pieces.js" "table.js" "words.js" "query.js" "archive.js" "address.js" "elements.js"
    "sidebar.js" "views.js" "app.js"
);

/// A page on disk may not read a file, but may load it as a script. The byte order mark outranks a server's charset.
const PIECE_START: &str = "\u{feff}piece(";
const PIECE_END: &str = ");\n";

pub(super) struct Files<'f> {
    folder: &'f OutFolder,
    root: PathBuf,
    needed: HashSet<PathBuf>,
    /// Of all that has been written. It goes into each URL, so that no browser mixes two runs' files from its cache.
    version: crc32fast::Hasher,
}

pub(super) fn make_folders(folder: &OutFolder) -> Result<()> {
    FOLDERS.iter().try_for_each(|name| folder.make_inside(&folder.home.root.join(INDEX_FILES).join(name)))
}

impl<'f> Files<'f> {
    pub(super) fn new(folder: &'f OutFolder) -> Self {
        Self {
            folder,
            root: folder.home.root.join(INDEX_FILES),
            needed: HashSet::new(),
            version: crc32fast::Hasher::new(),
        }
    }

    /// Their version does not count, since a segment's name tells its content.
    pub(super) fn keep_all(&mut self, segments: Files<'_>) {
        self.needed.extend(segments.needed);
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Keeps a file of an earlier run.
    pub(super) fn keep(&mut self, name: &str) {
        self.needed.insert(self.path(name));
    }

    pub(super) fn write(&mut self, name: &str, content: &[u8]) -> Result<()> {
        self.keep(name);
        self.version.update(content);
        self.replace(&self.path(name), content)
    }

    pub(super) fn write_json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, &serde_json::to_vec(value).map_err(io::Error::from)?)
    }

    /// Writes a script that hands `value` to web/pieces.js.
    pub(super) fn write_piece(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut script = Vec::from(PIECE_START);
        serde_json::to_writer(&mut script, value).map_err(io::Error::from)?;
        script.extend(PIECE_END.bytes());
        self.write(name, &script)
    }

    fn replace(&self, path: &Path, content: &[u8]) -> Result<()> {
        let is_as_long = fs::symlink_metadata(path).is_ok_and(|old| old.is_file() && old.len() == content.len() as u64);
        if is_as_long && fs::read(path).is_ok_and(|old| old == content) {
            return Ok(());
        }
        let (staged, mut file) = Staged::file(&self.folder.staging).map_err(cannot_write(path))?;
        file.write_all(content).map_err(cannot_write(path))?;
        drop(file);
        self.folder.publish(staged.path(), path)?;
        staged.keep();
        Ok(())
    }

    /// Writes index.html around `list`, and removes what earlier runs needed and this one does not.
    pub(super) fn finish(mut self, list: &str) -> Result<()> {
        ASSETS.iter().try_for_each(|(name, content)| self.write(name, content.as_bytes()))?;
        let version = format!("{:08x}", self.version.clone().finalize());
        // The list goes in last, since it has the senders' text.
        let page = include_str!("web/index.html").replace("{{version}}", &version).replace("{{list}}", list);
        self.replace(&self.folder.home.root.join(INDEX), page.as_bytes())?;
        let found = FOLDERS.iter().flat_map(|name| fs::read_dir(self.root.join(name))).flatten().flatten();
        found
            .map(|file| file.path())
            .filter(|path| !self.needed.contains(path))
            .for_each(|path| _ = fs::remove_file(path));
        Ok(())
    }
}

pub(super) fn read_piece<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    let script = fs::read_to_string(path)?;
    let json = script.trim_start_matches(PIECE_START).trim_end_matches(PIECE_END);
    serde_json::from_str(json).map_err(|_| io::Error::other("it is damaged; remove it, and run the command again"))
}

/// Whether a piece has its end, which a power failure may have taken.
pub(super) fn is_whole_piece(path: &Path) -> bool {
    let mut end = [0; PIECE_END.len()];
    let read = fs::File::open(path)
        .and_then(|mut file| file.seek(io::SeekFrom::End(-(end.len() as i64))).and_then(|_| file.read_exact(&mut end)));
    read.is_ok() && end == PIECE_END.as_bytes()
}
