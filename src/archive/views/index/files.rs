//! The files of the index. One that has not changed is left alone.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cuts::name_for;
use crate::archive::home::{INDEX, INDEX_FILES};
use crate::archive::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::files::staged;

const FOLDERS: [&str; 3] = ["lists", "pages", "search"];

macro_rules! assets {
    ($($name:literal)+) => { &[$(($name, include_str!(concat!("web/", $name)))),+] };
}

const ASSETS: &[(&str, &str)] = assets!(
    "index.css" "app.css" "pieces.js" "tokens.js" "values.js" "query.js" "table.js" "archive.js" "excerpts.js" "address.js"
    "elements.js" "sidebar.js" "views.js" "keys.js" "app.js"
);

/// A page on disk may not read a file, but may load it as a script. The byte order mark outranks a server's charset.
const PIECE_START: &str = "\u{feff}piece(";
pub(super) const PIECE_END: &str = ");\n";

pub(super) struct Files<'f> {
    folder: &'f OutFolder,
    root: PathBuf,
    needed: Mutex<HashSet<PathBuf>>,
}

impl<'f> Files<'f> {
    pub(super) fn new(folder: &'f OutFolder) -> Result<Self> {
        let root = folder.home.root.join(INDEX_FILES);
        FOLDERS.iter().try_for_each(|name| folder.make_inside(&root.join(name)))?;
        Ok(Self { folder, needed: Mutex::new(FOLDERS.iter().map(|name| root.join(name)).collect()), root })
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Keeps a file of an earlier run, or a folder with all that is in it.
    pub(super) fn keep(&self, name: &str) {
        self.needed.lock().unwrap_or_else(PoisonError::into_inner).insert(self.path(name));
    }

    pub(super) fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        self.keep(name);
        self.replace(&self.path(name), content)
    }

    /// Writes a script that hands `value` to web/pieces.js. `name` is without `.js`.
    pub(super) fn write_piece(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(&format!("{name}.js"), &piece(value)?)
    }

    /// Writes a piece under a name that tells its content, so that a tab which is open during a run never mixes two runs.
    pub(super) fn write_list(&self, value: &impl Serialize) -> Result<String> {
        let content = piece(value)?;
        let name = format!("lists/{}", name_for(&content));
        self.write(&format!("{name}.js"), &content).map(|()| name)
    }

    fn replace(&self, path: &Path, content: &[u8]) -> Result<()> {
        let is_as_long = fs::symlink_metadata(path).is_ok_and(|old| old.is_file() && old.len() == content.len() as u64);
        if is_as_long && fs::read(path).is_ok_and(|old| old == content) {
            return Ok(());
        }
        self.folder.write(path, |out| out.write_all(content))
    }

    /// Writes index.html around `list`, and removes what earlier runs needed and this one does not.
    pub(super) fn finish(self, version: &str, list: &str) -> Result<()> {
        ASSETS.iter().try_for_each(|(name, content)| self.write(name, content.as_bytes()))?;
        // It goes into each URL, so that no browser takes an earlier run's file from its cache.
        let version = name_for((version, ASSETS));
        // The list goes in last, since it has the senders' text.
        let page = include_str!("web/index.html").replace("{{version}}", &version).replace("{{list}}", list);
        self.replace(&self.folder.home.root.join(INDEX), page.as_bytes())?;
        let needed = self.needed.into_inner().unwrap_or_else(PoisonError::into_inner);
        let found = FOLDERS.iter().chain(&[""]).flat_map(|name| fs::read_dir(self.root.join(name))).flatten().flatten();
        Vec::from_iter(found.map(|file| file.path()))
            .iter()
            .filter(|path| !needed.contains(*path))
            .for_each(|path| staged::remove(path));
        Ok(())
    }
}

fn piece(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut script = Vec::from(PIECE_START);
    serde_json::to_writer(&mut script, value)?;
    script.extend(PIECE_END.bytes());
    Ok(script)
}

/// `name` is the piece's under `root`, without `.js`.
pub(super) fn read_piece<T: DeserializeOwned>(root: &Path, name: &str) -> io::Result<T> {
    with_json(root, name, |json| serde_json::from_str(json))
}

/// For a piece that is a list of texts. Parsing is most of a search's time, so a piece in which none begins with `start`
/// may be passed over.
pub(super) fn each_text_in_piece(root: &Path, name: &str, start: &str, visit: &mut dyn FnMut(&str)) -> io::Result<()> {
    #[derive(serde::Deserialize)]
    struct Text<'t>(#[serde(borrow)] std::borrow::Cow<'t, str>);

    // JSON may have escaped any other sign.
    let plain = start.split(|sign: char| !sign.is_ascii_alphanumeric()).next().unwrap_or_default();
    with_json(root, name, |json| {
        if json.ends_with("\"]") && memchr::memmem::find(json.as_bytes(), format!("\"{plain}").as_bytes()).is_none() {
            return Ok(());
        }
        serde_json::from_str(json).map(|texts: Vec<Text<'_>>| texts.iter().for_each(|text| visit(&text.0)))
    })
}

fn with_json<T>(root: &Path, name: &str, read: impl FnOnce(&str) -> serde_json::Result<T>) -> io::Result<T> {
    let script = fs::read_to_string(root.join(format!("{name}.js")))?;
    Ok(read(script.trim_start_matches(PIECE_START).trim_end_matches(PIECE_END))?)
}

/// Whether a file has its end, which a power failure may have taken.
pub(super) fn ends_with(path: &Path, end: &str) -> bool {
    let mut found = vec![0; end.len()];
    let read = fs::File::open(path).and_then(|mut file| {
        file.seek(io::SeekFrom::End(-(end.len() as i64))).and_then(|_| file.read_exact(&mut found))
    });
    read.is_ok() && found == end.as_bytes()
}
