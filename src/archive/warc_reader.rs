//! Finds the messages and the manifest in a WARC file that a batch has made.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;

use flate2::bufread::GzDecoder;

use super::entry::Entry;
use crate::message::mime::header::fields;

/// The records of one message.
pub(super) struct Capture {
    pub(super) span: Range<u64>,
    /// Where it replays.
    pub(super) url: String,
}

pub(super) struct Contents {
    pub(super) captures: Vec<Capture>,
    pub(super) manifest: Vec<Entry>,
}

enum Record {
    Info,
    Resource { url: String },
    Metadata(Vec<u8>),
}

/// Fails with [`io::ErrorKind::InvalidData`] or the like if the file is not a batch's.
pub(super) fn read(file: &File, is_gzipped: bool) -> io::Result<Contents> {
    let mut reader = BufReader::with_capacity(128 << 10, file);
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
            (Record::Metadata(lines), _) if reader.fill_buf()?.is_empty() => {
                let manifest = serde_json::Deserializer::from_slice(&lines).into_iter().collect::<Result<_, _>>()?;
                return Ok(Contents { captures, manifest });
            }
            _ => return Err(foreign()),
        }
    }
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
