//! The inputs of a command, mapped into memory if they are large.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use memmap2::Mmap;

use crate::Limits;
use crate::batch::DocumentReader;
use crate::cli::signals;
use crate::cli::terminal::{self, Failure};
use crate::source::naming::{cannot_read, is_standard, name_of};
use crate::source::{Item, Source};

struct Mapping {
    map: Mmap,
    _watch: signals::MappedFile,
}

impl AsRef<[u8]> for Mapping {
    fn as_ref(&self) -> &[u8] {
        &self.map
    }
}

#[expect(unsafe_code, reason = "no safe call maps a file")]
pub(crate) fn map(file: &File, path: &Path) -> Option<Box<dyn AsRef<[u8]> + Send + Sync>> {
    let _watch = signals::MappedFile::watch(path);
    // SAFETY: nothing can stop another process from changing the file. If it shrinks, SIGBUS or `confirm_unchanged`
    // ends the work before any output is kept.
    let map = unsafe { Mmap::map(file) }.ok()?;
    Some(Box::new(Mapping { map, _watch }))
}

/// A message, also with a `From ` line on top, or a mailbox of several.
pub(crate) fn open(path: &Path, limits: Limits) -> crate::Result<Source> {
    Source::open(path)?.mapper(map).limits(limits).unbox_lone_message()
}

/// Calls `visit` on each message in `path`. In a mailbox, a failure is printed and the rest goes on; returns how many failed.
pub(crate) fn each_message(
    path: &Path,
    limits: Limits,
    mut visit: impl FnMut(&Item) -> Result<(), Failure>,
) -> Result<usize, Failure> {
    let mut failed = 0;
    let source = open(path, limits)?;
    let is_mailbox = source.is_mailbox();
    for item in source {
        let item = match item {
            Ok(item) => item,
            Err(error) if is_mailbox => {
                terminal::error(error);
                failed += 1;
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        let outcome =
            crate::contain_panic(|| Ok(visit(&item))).unwrap_or_else(|bug| Err(Failure::in_message(&item.name)(bug)));
        match outcome {
            Err(Failure::Message(text)) if item.position.is_some() => {
                terminal::error(text);
                failed += 1;
            }
            outcome => outcome?,
        }
    }
    Ok(failed)
}

/// The message in `path`, or the one of that `number` if it is a mailbox.
pub(crate) fn one_message(path: &Path, number: Option<NonZeroUsize>, limits: Limits) -> Result<Item, Failure> {
    let (name, mut source) = (name_of(path, None), open(path, limits)?);
    if source.is_mailbox() && number.is_none() {
        return Err(Failure::new(format!("{name}: this is a mailbox; choose a message with --message N")));
    }
    let item = source.nth(number.map_or(0, |number| number.get() - 1)).transpose()?;
    item.ok_or_else(|| Failure::new(format!("{name}: there are not that many messages")))
}

/// A file, or standard input for `-`.
pub(crate) fn read(path: &Path) -> crate::Result<Vec<u8>> {
    let mut octets = Vec::new();
    let outcome = if is_standard(path) {
        io::stdin().read_to_end(&mut octets)
    } else {
        File::open(path).and_then(|mut file| file.read_to_end(&mut octets))
    };
    outcome.map(|_| octets).map_err(cannot_read(path))
}

/// UTF-8, or what a byte order mark says.
pub(crate) fn read_text(path: &Path) -> crate::Result<String> {
    match encoding_rs::UTF_8.decode(&read(path)?) {
        (text, _, false) => Ok(text.into()),
        _ => Err(cannot_read(path)(io::Error::other("it is not UTF-8"))),
    }
}

/// The name and the content of a file to attach.
pub(crate) fn named_file(path: &Path) -> crate::Result<(String, Vec<u8>)> {
    let content = std::fs::read(path).map_err(cannot_read(path))?;
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), content))
}

/// This program again. On Linux that name still holds after an upgrade has replaced the file.
pub(crate) fn document_reader() -> DocumentReader {
    let own = Some(PathBuf::from("/proc/self/exe")).filter(|path| cfg!(target_os = "linux") && path.exists());
    own.or_else(|| std::env::current_exe().ok())
        .map_or_else(DocumentReader::default, |own| DocumentReader::new(own, ["read-document"]))
}
