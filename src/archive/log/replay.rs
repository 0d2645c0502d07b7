//! Reads the log, from its start or from a checkpoint.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::checkpoint;
use super::kept::Change;
use super::state::State;
use crate::archive::home::LOG;
use crate::base::diag::{Error, Result};
use crate::base::threads;
use crate::source::naming::cannot_read;

/// In bytes, of what is parsed at a time.
const ROUND: u64 = 8 << 20;

#[derive(Default)]
pub(in crate::archive) struct Replayed {
    pub(in crate::archive) state: State,
    /// The end of the last whole record. What follows is a torn tail.
    pub(in crate::archive) len: u64,
    /// The lines before that which cannot be read.
    pub(in crate::archive) damaged_lines: usize,
    /// How much of it the checkpoint stood for.
    pub(in crate::archive) covered: u64,
}

pub(in crate::archive) fn replay(store: &Path, thread_count: usize) -> Result<Replayed> {
    let path = &store.join(LOG);
    let mut file = match File::open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Replayed::default()),
        opened => BufReader::new(opened.map_err(cannot_read(path))?),
    };
    let (state, mut offset) = checkpoint::read(store).unwrap_or_default();
    file.seek(SeekFrom::Start(offset)).map_err(cannot_read(path))?;
    let mut replayed = Replayed { state, len: offset, damaged_lines: 0, covered: offset };
    let (mut text, mut unreadable) = (Vec::new(), 0);
    loop {
        text.clear();
        (&mut file)
            .take(ROUND)
            .read_to_end(&mut text)
            .and_then(|_| file.read_until(b'\n', &mut text))
            .map_err(cannot_read(path))?;
        let mut start = 0;
        let lines = Vec::from_iter(
            memchr::memchr_iter(b'\n', &text).map(|end| std::mem::replace(&mut start, end + 1)..end + 1),
        );
        if lines.is_empty() {
            return Ok(replayed);
        }
        let parse = |line: &std::ops::Range<usize>| {
            let record = serde_json::from_str(simdutf8::basic::from_utf8(&text[line.clone()]).ok()?).ok()?;
            Change::new(record, offset + line.start as u64, &text[line.clone()])
        };
        for (line, change) in
            lines.iter().zip(threads::in_order(thread_count, &lines, |lines| Ok(lines.iter().map(parse).collect()))?)
        {
            match change.and_then(|change| replayed.state.apply(change)) {
                Some(()) => (replayed.len, replayed.damaged_lines) = (offset + line.end as u64, unreadable),
                None => unreadable += 1,
            }
        }
        if replayed.state.is_of_a_later_format() {
            return Err(Error::invalid(
                "archive",
                format!("{} is of a newer format; use a later mhtml", path.display()),
            ));
        }
        offset += text.len() as u64;
    }
}
