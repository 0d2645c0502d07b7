//! The manifest as a finished run leaves it: one line for each message, with what it has to do with the others.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::line::EntryReader;
use super::out_folder::OutFolder;
use super::relations::Relations;
use crate::diag::Result;
use crate::json::lines::write_line;
use crate::staged::{Staged, cannot_write};

/// Reads the journal at `path`, and returns its successor for the caller to publish. `has_outputs` says whether the
/// outputs stay under their names.
pub(super) fn stage(folder: &OutFolder, path: &Path, relations: &Relations<'_>, has_outputs: bool) -> Result<Staged> {
    let (staged, file) = Staged::file(&folder.staging).map_err(cannot_write(path))?;
    let (mut reader, mut out) = (EntryReader::open(path)?, BufWriter::with_capacity(128 << 10, file));
    for (place, line) in relations.lines.iter().enumerate() {
        let mut entry = reader.read(&line.span)?;
        let first = relations.original(relations.first_in_conversation(relations.number(place)));
        entry.conversation = entry.error.is_none().then(|| first.fingerprint.short());
        entry.duplicate_of = relations.duplicated_by(place).map(|original| original.name(has_outputs));
        write_line(&mut out, &entry).map_err(cannot_write(path))?;
    }
    out.flush().map(|()| staged).map_err(cannot_write(path))
}
