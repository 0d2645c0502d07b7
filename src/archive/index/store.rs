//! Where the terms of each message are: in the search index of an earlier run, or in a file of this one.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::table::Table;
use super::words;
use crate::archive::entry::{Entry, Version};
use crate::archive::out_folder::{INDEX_FILES, OutFolder};
use crate::base::diag::Result;
use crate::base::files::staged::cannot_write;

/// One table of the search index, as the file `search/NAME.json` describes it.
#[derive(Serialize, Deserialize)]
pub(super) struct Segment {
    pub(super) table: Table,
    /// Its messages in the order of their numbers, each with the bytes of its terms.
    pub(super) members: Vec<(Version, u32)>,
}

#[derive(Clone, Copy)]
pub(super) enum Location {
    Segment { segment: u32, number: u32, len: u32 },
    Spool { start: u64, len: u32 },
}

pub(in crate::archive) struct Store {
    /// Those of earlier runs.
    pub(super) segments: Vec<Table>,
    pub(super) spool_path: PathBuf,
    contents: Mutex<Contents>,
}

struct Contents {
    locations: HashMap<Version, Location>,
    spool: BufWriter<File>,
    spool_len: u64,
}

impl Store {
    /// A segment that is not whole is passed over, and so made again.
    pub(in crate::archive) fn open(folder: &OutFolder) -> Result<Self> {
        let (root, spool_path) = (folder.path.join(INDEX_FILES), folder.staging.join("terms"));
        let (mut segments, mut locations) = (Vec::new(), HashMap::default());
        let paths = fs::read_dir(root.join("search")).into_iter().flatten().flatten().map(|file| file.path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
            let read = fs::read(&path).ok().and_then(|text| serde_json::from_slice::<Segment>(&text).ok());
            let is_whole = |table: &Table| {
                root.join(format!("{}.json", table.name)) == path
                    && table.piece_names().all(|name| root.join(name).is_file())
            };
            let Some(Segment { table, members }) = read.filter(|segment| is_whole(&segment.table)) else { continue };
            let segment = segments.len() as u32;
            locations.extend(
                members
                    .into_iter()
                    .zip(0..)
                    .map(|((version, len), number)| (version, Location::Segment { segment, number, len })),
            );
            segments.push(table);
        }
        let spool =
            BufWriter::with_capacity(128 << 10, File::create_new(&spool_path).map_err(cannot_write(&spool_path))?);
        Ok(Self { segments, spool_path, contents: Mutex::new(Contents { locations, spool, spool_len: 0 }) })
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn locate(&self, version: Version) -> Option<Location> {
        self.contents().locations.get(&version).copied()
    }

    pub(in crate::archive) fn has(&self, version: Version) -> bool {
        self.locate(version).is_some()
    }

    /// Notes the terms of a message with the text `body`.
    pub(in crate::archive) fn add(&self, entry: &Entry, body: &str) -> Result<()> {
        let (version, terms) = (entry.version(), words::terms(entry, body));
        let terms = &terms[..terms.floor_char_boundary(u32::MAX as usize)];
        let Contents { locations, spool, spool_len } = &mut *self.contents();
        spool.write_all(terms.as_bytes()).map_err(cannot_write(&self.spool_path))?;
        locations.insert(version, Location::Spool { start: *spool_len, len: terms.len() as u32 });
        *spool_len += terms.len() as u64;
        Ok(())
    }

    pub(super) fn flush(&self) -> Result<()> {
        self.contents().spool.flush().map_err(cannot_write(&self.spool_path))
    }
}
