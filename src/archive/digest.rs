//! The SHA-256 of an output.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::base::codec::hex;

/// Notes all that passes through it.
pub(super) struct Digesting<W> {
    out: W,
    digest: Sha256,
}

impl<W> Digesting<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, digest: Sha256::new() }
    }

    pub(super) fn finish(self) -> String {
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

pub(super) fn of_file(path: &Path) -> io::Result<String> {
    let mut sink = Digesting::new(io::sink());
    io::copy(&mut File::open(path)?, &mut sink).map(|_| sink.finish())
}
