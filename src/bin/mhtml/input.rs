//! Files and standard input, as one message or as an mbox.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use memmap2::{Mmap, MmapOptions};
use mhtml::{Mbox, MboxEntry};

use crate::terminal::Failure;

/// Below this, reading is as fast as mapping and cannot be upset by a file that shrinks.
const SMALLEST_MAPPED: u64 = 4 << 20;

static MAPPED: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The files that are mapped now.
#[cfg(unix)]
pub fn mapped_names() -> String {
    MAPPED.lock().unwrap_or_else(PoisonError::into_inner).join(" or ")
}

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn name_of(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn cannot_read(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |cause| Failure::new(format!("cannot read {}: {cause}", name_of(path)))
}

pub enum Bytes {
    Read(Vec<u8>),
    Mapped(Mapping),
}

pub struct Mapping {
    map: Mmap,
    file: File,
    name: String,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        MAPPED.lock().unwrap_or_else(PoisonError::into_inner).retain(|name| *name != self.name);
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Mapped(mapping) => &mapping.map,
        }
    }
}

impl Bytes {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        Opened::new(path)?.into_bytes(path)
    }

    /// A mapped file that lost less than a page shows zeros instead of raising a signal.
    pub fn confirm_unchanged(&self) -> Result<(), Failure> {
        match self {
            Self::Mapped(Mapping { map, file, name })
                if file.metadata().is_ok_and(|now| now.len() < map.len() as u64) =>
            {
                Err(Failure::new(format!("{name}: the file shrank while it was read")))
            }
            _ => Ok(()),
        }
    }
}

/// An input whose first bytes have been read.
pub struct Opened {
    pub start: Vec<u8>,
    file: Option<File>,
}

pub type Entries = Box<dyn Iterator<Item = io::Result<MboxEntry>> + Send>;

impl Opened {
    pub fn new(path: &Path) -> Result<Self, Failure> {
        let file = (!is_standard(path)).then(|| File::open(path)).transpose().map_err(cannot_read(path))?;
        let mut start = Vec::with_capacity(64 << 10);
        let reader: &mut dyn Read = match &file {
            Some(file) => &mut &*file,
            None => &mut io::stdin(),
        };
        reader.take(64 << 10).read_to_end(&mut start).map_err(cannot_read(path))?;
        Ok(Self { start, file })
    }

    pub fn is_mbox(&self) -> bool {
        mhtml::is_mbox(&self.start)
    }

    pub fn into_entries(self) -> Entries {
        let rest: Box<dyn Read + Send> = match self.file {
            Some(file) => Box::new(file),
            None => Box::new(io::stdin()),
        };
        Box::new(Mbox::new(io::Cursor::new(self.start).chain(rest)))
    }

    pub fn into_bytes(self, path: &Path) -> Result<Bytes, Failure> {
        let Self { start: mut bytes, file } = self;
        let Some(mut file) = file else {
            return io::stdin().read_to_end(&mut bytes).map(|_| Bytes::Read(bytes)).map_err(cannot_read(path));
        };
        let len = file.metadata().ok().filter(|metadata| metadata.is_file()).map_or(0, |metadata| metadata.len());
        if len >= SMALLEST_MAPPED {
            crate::signals::watch();
            // SAFETY: nothing can stop another process from changing the file. If it shrinks, SIGBUS or
            // `confirm_unchanged` ends the work before any output is kept.
            if let Ok(map) = unsafe { MmapOptions::new().map(&file) } {
                MAPPED.lock().unwrap_or_else(PoisonError::into_inner).push(name_of(path));
                return Ok(Bytes::Mapped(Mapping { map, file, name: name_of(path) }));
            }
        }
        file.read_to_end(&mut bytes).map(|_| Bytes::Read(bytes)).map_err(cannot_read(path))
    }
}

pub enum Source {
    /// Also a message with a `From ` line on top.
    One(Bytes),
    Mbox(Entries),
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let opened = Opened::new(path)?;
        if !opened.is_mbox() {
            return opened.into_bytes(path).map(Self::One);
        }
        let mut entries = opened.into_entries();
        let mut first_two = entries.by_ref().take(2).collect::<io::Result<Vec<_>>>().map_err(cannot_read(path))?;
        match first_two.len() {
            2 => Ok(Self::Mbox(Box::new(first_two.into_iter().map(Ok).chain(entries)))),
            // Read again, so that offsets count from the top of the file.
            _ if path.is_file() && !is_standard(path) => Bytes::open(path).map(Self::One),
            _ => Ok(Self::One(Bytes::Read(first_two.pop().map(|entry| entry.bytes).unwrap_or_default()))),
        }
    }
}

/// Which message of an mbox, from 1, and where it starts.
#[derive(Clone, Copy, serde::Serialize)]
pub struct MboxPosition {
    #[serde(rename = "message")]
    pub number: usize,
    #[serde(rename = "message_offset")]
    pub offset: u64,
}

pub fn name_in(path: &Path, position: Option<MboxPosition>) -> String {
    position.map_or_else(|| name_of(path), |position| format!("{}, message {}", name_of(path), position.number))
}

/// Calls `visit` on each message in `path`. In an mbox, a failure is printed and the rest goes on; returns how many failed.
pub fn each_message(
    path: &Path,
    mut visit: impl FnMut(&[u8], Option<MboxPosition>) -> Result<(), Failure>,
) -> Result<usize, Failure> {
    let entries = match Source::open(path)? {
        Source::One(bytes) => return visit(&bytes, None).map(|()| 0),
        Source::Mbox(entries) => entries,
    };
    let mut failed = 0;
    for (entry, number) in entries.zip(1..) {
        let entry = entry.map_err(cannot_read(path))?;
        match visit(&entry.bytes, Some(MboxPosition { number, offset: entry.offset })) {
            Err(Failure::Message(text)) => {
                crate::terminal::error(text);
                failed += 1;
            }
            outcome => outcome?,
        }
    }
    Ok(failed)
}
