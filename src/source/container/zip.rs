//! The files in a ZIP archive, each as a stream of its own.
//!
//! The zip crate finds the directory. Its entries are read here ([APPNOTE](https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT),
//! 4.3.12), since the crate keeps only one of two files with the same name.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use super::allowance::Allowance;
use super::{SharedFile, Stream};
use crate::base::codec::legacy::Legacy;

const STORED: u64 = 0;
const DEFLATED: u64 = 8;
/// Windows uses it for large files.
const DEFLATED_64: u64 = 9;

pub(crate) struct Archive {
    file: SharedFile,
    /// By their paths. A path that stands again gets a number.
    pub(crate) files: BTreeMap<String, Entry>,
}

pub(crate) struct Entry {
    /// Where its own header is.
    offset: u64,
    stored_len: u64,
    method: u64,
    checksum: u32,
    is_encrypted: bool,
}

fn number(octets: &[u8]) -> u64 {
    octets.iter().rev().fold(0, |number, &octet| number << 8 | u64::from(octet))
}

fn take(reader: &mut impl Read, len: u64) -> io::Result<Vec<u8>> {
    let mut octets = vec![0; len as usize];
    reader.read_exact(&mut octets).map(|()| octets)
}

/// The next entry with its path, or `None` at the end of the directory.
fn read_entry(directory: &mut impl Read) -> io::Result<Option<(String, Entry)>> {
    let Some(header) = take(directory, 46).ok().filter(|header| header.starts_with(b"PK\x01\x02")) else {
        return Ok(None);
    };
    let field = |at: usize, len: usize| number(&header[at..at + len]);
    let (name, extra, _comment) =
        (take(directory, field(28, 2))?, take(directory, field(30, 2))?, take(directory, field(32, 2))?);
    // What is too large for its field stands in an extra one, in this order.
    let mut large = large_numbers(&extra).chunks_exact(8).map(number);
    let [_len, stored_len, offset] = [24, 20, 42].map(|at| match field(at, 4) {
        0xffff_ffff => large.next().unwrap_or(0),
        small => small,
    });
    let path = String::from_utf8(name).unwrap_or_else(|error| Legacy::Dos(437).decode(error.as_bytes()));
    let entry = Entry {
        offset,
        stored_len,
        method: field(10, 2),
        checksum: field(16, 4) as u32,
        is_encrypted: header[8] & 1 == 1,
    };
    Ok(Some((path.replace('\\', "/"), entry)))
}

fn large_numbers(mut extra: &[u8]) -> &[u8] {
    while let Some(header) = extra.split_off(..4) {
        match extra.split_off(..number(&header[2..]) as usize) {
            Some(content) if header.starts_with(&[1, 0]) => return content,
            _ => {}
        }
    }
    &[]
}

impl Archive {
    pub(crate) fn open(file: SharedFile) -> io::Result<Self> {
        let found = zip::ZipArchive::new(BufReader::new(file.clone()))?;
        let (start, prefix_len) = (found.central_directory_start(), found.offset());
        let mut directory = found.into_inner();
        directory.seek(SeekFrom::Start(start))?;
        let mut files = BTreeMap::new();
        while let Some((mut path, entry)) = read_entry(&mut directory)? {
            while files.contains_key(&path) {
                path += &format!(" ({})", files.len());
            }
            if !path.ends_with('/') {
                files.insert(path, Entry { offset: entry.offset.saturating_add(prefix_len), ..entry });
            }
        }
        Ok(Self { file, files })
    }

    /// The files whose paths begin with `prefix`.
    pub(crate) fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a String, &'a Entry)> {
        self.files.range(prefix.to_owned()..).take_while(move |(path, _)| path.starts_with(prefix))
    }

    pub(crate) fn read(&self, entry: &Entry, allowance: &Allowance) -> io::Result<Stream> {
        let unsupported =
            |what: &str| io::Error::new(io::ErrorKind::Unsupported, format!("it is {what}; unpack the archive first"));
        let mut file = self.file.clone();
        file.seek(SeekFrom::Start(entry.offset))?;
        let header = take(&mut file, 30)?;
        file.seek(SeekFrom::Current((number(&header[26..28]) + number(&header[28..])) as i64))?;
        let data = file.take(entry.stored_len);
        let stream: Stream = match entry.method {
            _ if entry.is_encrypted => return Err(unsupported("encrypted")),
            STORED => Box::new(data),
            DEFLATED => Box::new(flate2::read::DeflateDecoder::new(data)),
            DEFLATED_64 => Box::new(deflate64::Deflate64Decoder::new(data)),
            _ => return Err(unsupported("compressed in a way that we cannot read")),
        };
        Ok(Box::new(allowance.spending(Checked { stream: flate2::CrcReader::new(stream), checksum: entry.checksum })))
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
