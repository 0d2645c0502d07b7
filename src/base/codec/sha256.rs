//! SHA-256 in hexadecimal: of bytes, of a stream as it is written, and of a file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::hex;

pub(crate) fn of(pieces: &[&[u8]]) -> String {
    hex(&pieces.iter().fold(Sha256::new(), Digest::chain_update).finalize())
}

/// A writer that takes the digest of all that passes through it.
pub(crate) struct Digesting<W> {
    out: W,
    digest: Sha256,
}

impl<W> Digesting<W> {
    pub(crate) fn new(out: W) -> Self {
        Self { out, digest: Sha256::new() }
    }

    pub(crate) fn finish(self) -> String {
        hex(&self.digest.finalize())
    }
}

impl<W: Write> Write for Digesting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&len| self.digest.update(&bytes[..len]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The digest and the length of all that `reader` gives.
pub(crate) fn of_stream(reader: impl io::Read) -> io::Result<(String, u64)> {
    let mut sink = Digesting::new(io::sink());
    io::copy(&mut io::BufReader::with_capacity(64 << 10, reader), &mut sink).map(|len| (sink.finish(), len))
}

pub(crate) fn of_file(path: &Path) -> io::Result<(String, u64)> {
    of_stream(File::open(path)?)
}
