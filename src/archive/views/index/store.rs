//! Where the terms of each message are: in the search index of an earlier run, or in a file of this one.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::files::{is_whole_piece, read_piece};
use super::table::{Table, decode};
use crate::archive::fingerprint::Fingerprint;
use crate::archive::home::INDEX_FILES;
use crate::archive::log::Line;
use crate::archive::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::files::staged::cannot_write;

/// One state of one line of the manifest, which has one set of terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Version(pub(super) u64);

pub(super) fn version(line: Line<'_>) -> Version {
    let content = line.message().map_or(line.records()[0].crc32, |message| message.version);
    let format = line.format().map_or("", |format| format.name());
    Version(
        Fingerprint::of([[
            &line.key().to_le_bytes()[..],
            line.fingerprint().as_ref(),
            &content.to_le_bytes(),
            format.as_bytes(),
        ]
        .concat()])
        .first_half(),
    )
}

/// For each message of the segment that the file `description` is of, its terms on lines of their own.
pub(in crate::archive) fn terms_of_segment(description: &Path) -> Option<Vec<String>> {
    let segment: Segment = serde_json::from_slice(&fs::read(description).ok()?).ok()?;
    let mut messages = vec![String::new(); segment.members.len()];
    for name in segment.table.piece_names() {
        for line in read_piece::<Vec<String>>(&description.with_file_name(Path::new(&name).file_name()?)).ok()? {
            let (term, gaps) = line.rsplit_once(' ')?;
            decode(gaps)
                .try_for_each(|number| messages.get_mut(number as usize).map(|terms| terms.extend([term, "\n"])))?;
        }
    }
    Some(messages)
}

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

pub(super) struct Store {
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
    pub(super) fn open(folder: &OutFolder) -> Result<Self> {
        let (root, spool_path) = (folder.home.root.join(INDEX_FILES), folder.staging.join("terms"));
        let (mut segments, mut locations) = (Vec::new(), HashMap::default());
        let paths = fs::read_dir(root.join("search")).into_iter().flatten().flatten().map(|file| file.path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
            let read = fs::read(&path).ok().and_then(|text| serde_json::from_slice::<Segment>(&text).ok());
            let is_whole = |table: &Table| {
                root.join(format!("{}.json", table.name)) == path
                    && table.piece_names().all(|name| is_whole_piece(&root.join(name)))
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

    pub(super) fn has(&self, version: Version) -> bool {
        self.locate(version).is_some()
    }

    pub(super) fn add(&self, version: Version, terms: &str) -> Result<()> {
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
