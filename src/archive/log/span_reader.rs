//! Reads pieces of a file that is too large to hold.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::ops::Range;
use std::path::Path;

/// Pieces that follow each other closely come from one buffer.
pub(in crate::archive) struct SpanReader {
    file: BufReader<File>,
    position: u64,
    piece: Vec<u8>,
}

impl SpanReader {
    pub(in crate::archive) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { file: BufReader::with_capacity(4 << 10, File::open(path)?), position: 0, piece: Vec::new() })
    }

    pub(in crate::archive) fn read(&mut self, span: &Range<u64>) -> io::Result<&[u8]> {
        self.file.seek_relative(span.start as i64 - self.position as i64)?;
        self.piece.resize((span.end - span.start) as usize, 0);
        let outcome = self.file.read_exact(&mut self.piece);
        self.position = if outcome.is_ok() { span.end } else { self.file.stream_position()? };
        outcome?;
        Ok(&self.piece)
    }
}
