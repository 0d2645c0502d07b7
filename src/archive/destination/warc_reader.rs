//! Finds the messages and the manifest in a WARC file that a batch has made.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;
use std::path::Path;

use flate2::bufread::GzDecoder;

use crate::message::mime::header::fields;
use crate::write::formats::name_ends_with;

/// The records of one message.
pub(in crate::archive) struct Capture {
    pub(in crate::archive) span: Range<u64>,
    /// Where it replays.
    pub(in crate::archive) url: String,
}

pub(in crate::archive) struct Contents {
    pub(in crate::archive) captures: Vec<Capture>,
    /// Its lines.
    pub(in crate::archive) manifest: Vec<u8>,
}

enum Record {
    Info,
    Resource { url: String },
    Metadata(Vec<u8>),
}

/// Fails with [`io::ErrorKind::InvalidData`] or the like if the file is not a batch's.
pub(in crate::archive) fn read(path: &Path) -> io::Result<Contents> {
    let (mut reader, is_gzipped) =
        (BufReader::with_capacity(128 << 10, File::open(path)?), name_ends_with(path, ".gz"));
    let mut captures: Vec<Capture> = Vec::new();
    loop {
        let start = reader.stream_position()?;
        let record = if is_gzipped { read_member(&mut reader)? } else { read_record(&mut reader)? };
        match (record, captures.last_mut()) {
            (Record::Info, _) => captures.push(Capture { span: start..start, url: String::new() }),
            (Record::Resource { url }, Some(capture)) => {
                capture.span.end = reader.stream_position()?;
                if capture.url.is_empty() {
                    capture.url = url.strip_suffix("message.eml").ok_or_else(foreign)?.into();
                }
            }
            (Record::Metadata(manifest), _) if reader.fill_buf()?.is_empty() => {
                return Ok(Contents { captures, manifest });
            }
            _ => return Err(foreign()),
        }
    }
}

/// Whether all that a file has from `start` on is the record of its manifest, or what a full disk has left of that.
pub(in crate::archive) fn is_trailer(path: &Path, start: u64) -> bool {
    let look = || -> io::Result<bool> {
        let mut reader = BufReader::new(File::open(path)?);
        reader.seek(io::SeekFrom::Start(start))?;
        let opening: &[u8] = if name_ends_with(path, ".gz") { b"\x1f\x8b" } else { b"WARC/1.1\r\n" };
        let begins_well = reader.fill_buf()?.iter().zip(opening).all(|(found, wanted)| found == wanted || *found == 0);
        let record = if name_ends_with(path, ".gz") { read_member(&mut reader) } else { read_record(&mut reader) };
        let is_last = reader.bytes().all(|octet| matches!(octet, Ok(0)));
        Ok(begins_well && is_last && matches!(record, Ok(Record::Metadata(_)) | Err(_)))
    };
    look().unwrap_or(false)
}

fn foreign() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

fn read_member(reader: &mut impl BufRead) -> io::Result<Record> {
    let mut member = BufReader::new(GzDecoder::new(reader));
    let record = read_record(&mut member)?;
    if member.fill_buf()?.is_empty() { Ok(record) } else { Err(foreign()) }
}

fn read_record(reader: &mut impl BufRead) -> io::Result<Record> {
    let mut header = Vec::new();
    while !header.ends_with(b"\r\n\r\n") {
        if reader.take(4 << 20).read_until(b'\n', &mut header)? == 0 || !header.starts_with(b"WARC/1.1\r\n") {
            return Err(foreign());
        }
    }
    let value = |name: &str| {
        let field = fields(&header).find(|field| field.is(name)).ok_or_else(foreign)?;
        str::from_utf8(field.value.trim_ascii()).map_err(|_| foreign())
    };
    let len: u64 = value("Content-Length")?.parse().map_err(|_| foreign())?;
    let mut block = reader.take(len.saturating_add(b"\r\n\r\n".len() as u64));
    let record = match value("WARC-Type")? {
        "warcinfo" => Record::Info,
        "resource" => Record::Resource { url: value("WARC-Target-URI")?.into() },
        "metadata" => {
            let mut lines = Vec::new();
            block.read_to_end(&mut lines)?;
            Record::Metadata(lines)
        }
        _ => return Err(foreign()),
    };
    io::copy(&mut block, &mut io::sink())?;
    Ok(record)
}
