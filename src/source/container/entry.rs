//! One file of an archive: where it is, and how it is packed.

use std::io::{self, Read, Seek, SeekFrom};

use super::shared_file::SharedFile;

pub(crate) type Stream = Box<dyn Read + Send>;

pub(crate) struct Entry {
    /// Where its data starts in the archive.
    pub(crate) start: u64,
    pub(super) stored_len: u64,
    pub(super) packing: Packing,
    /// The CRC-32 of its content, if the format has one.
    pub(super) checksum: Option<u32>,
    /// The path under which some programs unpack it, if it has two.
    pub(crate) other_path: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Packing {
    Stored,
    Deflated,
    /// Windows uses it for large files.
    Deflated64,
    Encrypted,
    Unknown,
}

impl Entry {
    #[cfg(feature = "documents")]
    pub(crate) fn is_as_large_as(&self, len: u64) -> bool {
        self.stored_len >= len
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        matches!(self.packing, Packing::Encrypted)
    }

    pub(super) fn read(&self, mut file: SharedFile) -> io::Result<Stream> {
        let unsupported =
            |what: &str| io::Error::new(io::ErrorKind::Unsupported, format!("it is {what}; unpack the archive first"));
        file.seek(SeekFrom::Start(self.start))?;
        let data = file.take(self.stored_len);
        let stream: Stream = match self.packing {
            Packing::Stored => Box::new(data),
            Packing::Deflated => Box::new(flate2::read::DeflateDecoder::new(data)),
            Packing::Deflated64 => Box::new(deflate64::Deflate64Decoder::new(data)),
            Packing::Encrypted => return Err(unsupported("encrypted")),
            Packing::Unknown => return Err(unsupported("compressed in a way that we cannot read")),
        };
        Ok(match self.checksum {
            Some(checksum) => Box::new(Checked { stream: flate2::CrcReader::new(stream), checksum }),
            None => stream,
        })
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
