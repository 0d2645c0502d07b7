//! The containers that are read from front to back: gzip, xz and bzip2.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use crate::base::file_type::Compression;

/// What `xz -9` needs. A stream may ask for 4 GiB.
pub(crate) const MOST_MEMORY_FOR_XZ: usize = 70 << 20;

/// The content of a compressed stream.
pub(crate) enum Decompressed<R: Read> {
    /// The member in hand, until the last has ended.
    Gzip(Option<Box<GzDecoder<BufReader<R>>>>),
    Xz(Box<lzma_rust2::XzReader<R>>),
    Bzip2(Box<bzip2::read::MultiBzDecoder<R>>),
}

impl<R: Read> Decompressed<R> {
    pub(crate) fn new(compression: Compression, stream: R) -> Self {
        match compression {
            Compression::Gzip => Self::Gzip(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, stream)).into())),
            Compression::Xz => {
                Self::Xz(lzma_rust2::XzReader::new_mem_limit(stream, true, (MOST_MEMORY_FOR_XZ >> 10) as u32).into())
            }
            Compression::Bzip2 => Self::Bzip2(bzip2::read::MultiBzDecoder::new(stream).into()),
        }
    }

    /// The name that gzip has kept, under which many programs unpack the file.
    pub(crate) fn stored_name(&self) -> Option<String> {
        let Self::Gzip(Some(decoder)) = self else { return None };
        Some(String::from_utf8_lossy(decoder.header()?.filename()?).into())
    }
}

impl<R: Read> Read for Decompressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Gzip(member) => read_members(member, buffer),
            Self::Xz(decoder) => decoder.read(buffer),
            Self::Bzip2(decoder) => decoder.read(buffer),
        }
    }
}

/// Tapes and some archivers pad a member with zeros.
fn read_members<R: Read>(member: &mut Option<Box<GzDecoder<BufReader<R>>>>, buffer: &mut [u8]) -> io::Result<usize> {
    while let Some(decoder) = member {
        match decoder.read(buffer)? {
            0 if !buffer.is_empty() => {}
            len => return Ok(len),
        }
        let Some(mut rest) = member.take().map(|ended| ended.into_inner()) else { break };
        while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
            rest.consume(zeros);
        }
        *member = (!rest.fill_buf()?.is_empty()).then(|| GzDecoder::new(rest).into());
    }
    Ok(0)
}
