//! The entries of a ZIP archive ([APPNOTE](https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT), 4.3).
//!
//! The zip crate finds the directory. Its entries are read here, since the crate keeps only one of two files with the same
//! name, and reads nothing of an archive that has lost its end.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use super::entry::{Entry, Packing};
use super::shared_file::SharedFile;
use crate::base::codec::legacy::Legacy;

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const DIRECTORY_HEADER: &[u8] = b"PK\x01\x02";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const LOCAL_HEADER_LEN: u64 = 30;

const IS_ENCRYPTED: u64 = 1;
/// The sizes and the checksum follow the data, as when the archive was written to a pipe.
const HAS_DESCRIPTOR: u64 = 8;
/// The extra field with the numbers that are too large for their own.
const LARGE_NUMBERS: u64 = 1;
const UNICODE_PATH: u64 = 0x7075;

type Reader = BufReader<SharedFile>;

fn number(octets: &[u8]) -> u64 {
    octets.iter().rev().fold(0, |number, &octet| number << 8 | u64::from(octet))
}

fn take(reader: &mut impl Read, len: u64) -> io::Result<Vec<u8>> {
    let mut octets = vec![0; len as usize];
    reader.read_exact(&mut octets).map(|()| octets)
}

fn extra_field(mut extra: &[u8], id: u64) -> &[u8] {
    while let Some(header) = extra.split_off(..4) {
        match extra.split_off(..number(&header[2..]) as usize) {
            Some(content) if number(&header[..2]) == id => return content,
            _ => {}
        }
    }
    &[]
}

/// `fields` of four octets each, with those that are too large taken from `extra`, which has them in this order.
fn widened<const N: usize>(fields: [u64; N], extra: &[u8]) -> [u64; N] {
    let mut large = extra_field(extra, LARGE_NUMBERS).chunks_exact(8).map(number);
    fields.map(|field| if field == 0xffff_ffff { large.next().unwrap_or(0) } else { field })
}

/// The path, and that of the header if another outranks it.
fn paths(name: Vec<u8>, extra: &[u8]) -> (String, Option<String>) {
    // The field is out of date if the name has changed since its checksum was made.
    let in_unicode =
        extra_field(extra, UNICODE_PATH).strip_prefix(&[&[1], &crc32fast::hash(&name).to_le_bytes()[..]].concat()[..]);
    let in_unicode = in_unicode
        .and_then(|path| str::from_utf8(path).ok())
        .filter(|path| !path.is_empty() && !path.ends_with(['/', '\\']));
    let own =
        String::from_utf8(name).unwrap_or_else(|error| Legacy::Dos(437).decode(error.as_bytes())).replace('\\', "/");
    match in_unicode {
        Some(path) => (path.replace('\\', "/"), Some(own)),
        None => (own, None),
    }
}

fn packing(flags: u64, method: u64) -> Packing {
    match method {
        _ if flags & IS_ENCRYPTED != 0 => Packing::Encrypted,
        0 => Packing::Stored,
        8 => Packing::Deflated,
        9 => Packing::Deflated64,
        _ => Packing::Unknown,
    }
}

pub(super) fn directory(mut file: SharedFile) -> io::Result<Vec<(String, Entry)>> {
    let found = zip::ZipArchive::new(BufReader::new(file.clone()))?;
    let (start, prefix_len) = (found.central_directory_start(), found.offset());
    let (mut directory, mut entries) = (found.into_inner(), Vec::new());
    directory.seek(SeekFrom::Start(start))?;
    while let Some(header) = take(&mut directory, 46).ok().filter(|header| header.starts_with(DIRECTORY_HEADER)) {
        let field = |at: usize, len: usize| number(&header[at..at + len]);
        let (name, extra) = (take(&mut directory, field(28, 2))?, take(&mut directory, field(30, 2))?);
        directory.seek_relative(field(32, 2) as i64)?;
        let [_len, stored_len, offset] = widened([24, 20, 42].map(|at| field(at, 4)), &extra);
        // A file whose own header is not there fails when it is read, and the others do not.
        let start = start_of_data(&mut file, offset.saturating_add(prefix_len)).unwrap_or(file.len);
        let (packing, checksum) = (packing(field(8, 2), field(10, 2)), Some(field(16, 4) as u32));
        let (path, other_path) = paths(name, &extra);
        entries.push((path, Entry { start, stored_len, packing, checksum, other_path }));
    }
    Ok(entries)
}

fn start_of_data(file: &mut SharedFile, offset: u64) -> io::Result<u64> {
    file.seek(SeekFrom::Start(offset))?;
    let header = take(file, LOCAL_HEADER_LEN)?;
    Ok(offset + LOCAL_HEADER_LEN + number(&header[26..28]) + number(&header[28..]))
}

/// The entries by the header that stands before each file, as far as there are any.
pub(super) fn local_entries(mut file: SharedFile) -> impl Iterator<Item = (String, Entry)> {
    let mut reader = BufReader::new(file.rewind().map(|()| file.clone()).unwrap_or(file));
    std::iter::from_fn(move || next_local_entry(&mut reader).ok())
}

fn next_local_entry(reader: &mut Reader) -> io::Result<(String, Entry)> {
    while next_signature(reader)? != LOCAL_HEADER {}
    let header = take(reader, LOCAL_HEADER_LEN - 4)?;
    let field = |at: usize, len: usize| number(&header[at - 4..at - 4 + len]);
    let (name, extra) = (take(reader, field(26, 2))?, take(reader, field(28, 2))?);
    let (start, rest) = (reader.stream_position()?, reader.get_ref().len);
    let (stored_len, checksum) = if field(6, 2) & HAS_DESCRIPTOR == 0 {
        let [_len, stored_len] = widened([22, 18].map(|at| field(at, 4)), &extra);
        reader.seek_relative(stored_len.min(rest) as i64)?;
        (stored_len, field(14, 4))
    } else {
        // With no descriptor the file is cut short, which the checksum then shows.
        descriptor(reader, start).unwrap_or((rest, 0))
    };
    let packing = packing(field(6, 2), field(8, 2));
    let (path, other_path) = paths(name, &extra);
    Ok((path, Entry { start, stored_len, packing, checksum: Some(checksum as u32), other_path }))
}

/// The length and the checksum of the data that begins at `start`. Its descriptor is the first that states its own distance.
fn descriptor(reader: &mut Reader, start: u64) -> io::Result<(u64, u64)> {
    loop {
        if next_signature(reader)? == DESCRIPTOR {
            let (len, fields) = (reader.stream_position()? - 4 - start, take(reader, 8)?);
            if number(&fields[4..]) == len & 0xffff_ffff {
                return Ok((len, number(&fields[..4])));
            }
            reader.seek_relative(-8)?;
        }
    }
}

/// Reads up to the end of the next four octets that begin as every signature does.
fn next_signature(reader: &mut Reader) -> io::Result<[u8; 4]> {
    loop {
        reader.skip_until(b'P')?;
        let mut signature = *b"P...";
        reader.read_exact(&mut signature[1..])?;
        if matches!(signature, [_, b'K', 1..=7, 1..=8]) {
            return Ok(signature);
        }
        reader.seek_relative(-3)?;
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    #[test]
    fn an_archive_without_its_directory_is_read_from_the_front() {
        let content = b"PK\x07\x08 and PK\x03\x04 in a file";
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::STORE);
        let (mut piped, mut seekable) =
            (zip::ZipWriter::new_stream(Vec::new()), zip::ZipWriter::new(Cursor::new(Vec::new())));
        for name in ["a", "b"] {
            piped.start_file(name, options).and_then(|()| Ok(piped.write_all(content)?)).unwrap();
            seekable.start_file(name, options).and_then(|()| Ok(seekable.write_all(content)?)).unwrap();
        }
        for whole in [piped.finish().unwrap().into_inner(), seekable.finish().unwrap().into_inner()] {
            let file = SharedFile::new(Cursor::new(whole[..whole.len() - 30].to_vec())).unwrap();
            assert!(directory(file.clone()).is_err());
            let read =
                |(path, entry): (String, Entry)| (path, io::read_to_string(entry.read(file.clone()).unwrap()).unwrap());
            let files = Vec::from_iter(local_entries(file.clone()).map(read));
            assert_eq!(files, ["a", "b"].map(|name| (name.to_owned(), String::from_utf8(content.into()).unwrap())));
        }
    }
}
