//! The files in a ZIP archive, each as a stream of its own.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use zip::{CompressionMethod, ZipArchive};

use super::allowance::Allowance;
use super::opened::{SharedFile, Stream};

pub(super) fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

pub(super) struct Archive {
    file: SharedFile,
    directory: Mutex<ZipArchive<BufReader<SharedFile>>>,
    /// The place of each file in the directory, by its path.
    pub(super) files: BTreeMap<String, usize>,
}

impl Archive {
    pub(super) fn open(file: SharedFile) -> io::Result<Self> {
        let directory = ZipArchive::new(BufReader::new(file.clone()))?;
        let mut files = BTreeMap::new();
        for (index, name) in directory.file_names().enumerate() {
            let mut path = name.map_or_else(|_| format!("file {index}"), |name| name.replace('\\', "/"));
            if files.contains_key(&path) {
                path += &format!(" ({index})");
            }
            files.extend((!path.ends_with('/')).then_some((path, index)));
        }
        Ok(Self { file, directory: directory.into(), files })
    }

    /// The crate's own reader borrows the archive, so the data is decompressed here.
    pub(super) fn read(&self, index: usize, allowance: &Allowance) -> io::Result<Stream> {
        let unsupported =
            |what: &str| io::Error::new(io::ErrorKind::Unsupported, format!("it is {what}; unpack the archive first"));
        let mut directory = self.directory.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = directory.by_index_raw(index)?;
        let mut file = self.file.clone();
        file.seek(SeekFrom::Start(entry.data_start().ok_or(io::ErrorKind::InvalidData)?))?;
        let data = file.take(entry.compressed_size());
        let stream: Stream = match entry.compression() {
            _ if entry.encrypted() => return Err(unsupported("encrypted")),
            CompressionMethod::STORE => Box::new(data),
            CompressionMethod::DEFLATE => Box::new(flate2::read::DeflateDecoder::new(data)),
            // Windows uses it for large files.
            CompressionMethod::DEFLATE64 => Box::new(deflate64::Deflate64Decoder::new(data)),
            _ => return Err(unsupported("compressed in a way that we cannot read")),
        };
        Ok(Box::new(allowance.spending(Checked { stream: flate2::CrcReader::new(stream), checksum: entry.crc32() })))
    }
}

struct Checked {
    stream: flate2::CrcReader<Stream>,
    checksum: u32,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stream.read(buffer)? {
            0 if !buffer.is_empty() && self.stream.crc().sum() != self.checksum && !cfg!(fuzzing) => {
                Err(io::Error::new(io::ErrorKind::InvalidData, "it is damaged in the archive: its checksum is wrong"))
            }
            len => Ok(len),
        }
    }
}
