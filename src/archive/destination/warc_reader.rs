//! Finds the messages and the manifest in a WARC file that a batch has made.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;
use std::path::Path;

use flate2::bufread::GzDecoder;

use crate::source::warc::RecordHeader;
use crate::write::formats::name_ends_with;
use crate::write::warc::ListedPage;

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

pub(super) enum Record {
    /// Release 0.2 listed no page.
    Info(Option<ListedPage>),
    Resource(Resource),
    Metadata(Vec<u8>),
}

pub(super) struct Resource {
    pub(super) url: String,
    pub(super) date: String,
    pub(super) media_type: String,
    pub(super) digest: String,
}

/// In a WACZ the records come after the header of their ZIP entry, with its name and its sizes in 64 bits.
pub(super) const WACZ_HEAD_LEN: u64 = (30 + "archive/data.warc.gz".len() + 20) as u64;

pub(in crate::archive) fn is_wacz(path: &Path) -> bool {
    name_ends_with(path, ".wacz")
}

/// Where the first message stands in a file of many.
pub(super) fn start_of_records(path: &Path) -> u64 {
    if is_wacz(path) { WACZ_HEAD_LEN } else { 0 }
}

pub(in crate::archive) fn is_gzipped(path: &Path) -> bool {
    name_ends_with(path, ".gz") || is_wacz(path)
}

/// Fails with [`io::ErrorKind::InvalidData`] or the like if the file is not a batch's.
pub(in crate::archive) fn read(path: &Path) -> io::Result<Contents> {
    let (mut reader, is_gzipped) = (BufReader::with_capacity(128 << 10, File::open(path)?), is_gzipped(path));
    reader.seek(io::SeekFrom::Start(start_of_records(path)))?;
    let mut captures: Vec<Capture> = Vec::new();
    loop {
        let start = reader.stream_position()?;
        let record = if is_gzipped { read_member(&mut reader)? } else { read_record(&mut reader)? };
        match (record, captures.last_mut()) {
            (Record::Info(_), _) => captures.push(Capture { span: start..start, url: String::new() }),
            (Record::Resource(Resource { url, .. }), Some(capture)) => {
                capture.span.end = reader.stream_position()?;
                if capture.url.is_empty() {
                    capture.url = url.strip_suffix("message.eml").ok_or_else(foreign)?.into();
                }
            }
            (Record::Metadata(manifest), _) if is_wacz(path) || reader.fill_buf()?.is_empty() => {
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
        let opening: &[u8] = if is_gzipped(path) { b"\x1f\x8b" } else { b"WARC/1.1\r\n" };
        let begins_well = reader.fill_buf()?.iter().zip(opening).all(|(found, wanted)| found == wanted || *found == 0);
        let record = if is_gzipped(path) { read_member(&mut reader) } else { read_record(&mut reader) };
        // After it a WACZ has the rest of its ZIP.
        let is_last = (is_wacz(path) && record.is_ok()) || reader.bytes().all(|octet| matches!(octet, Ok(0)));
        Ok(begins_well && is_last && matches!(record, Ok(Record::Metadata(_)) | Err(_)))
    };
    look().unwrap_or(false)
}

fn foreign() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

pub(super) fn read_member(reader: &mut impl BufRead) -> io::Result<Record> {
    let mut member = BufReader::new(GzDecoder::new(reader));
    let record = read_record(&mut member)?;
    if member.fill_buf()?.is_empty() { Ok(record) } else { Err(foreign()) }
}

fn read_record(reader: &mut impl BufRead) -> io::Result<Record> {
    let header = RecordHeader::read(reader)?;
    header.with_block(reader, |block| {
        let mut whole = || {
            let mut octets = Vec::new();
            block.read_to_end(&mut octets).map(|_| octets)
        };
        match header.field("WARC-Type") {
            "warcinfo" => Ok(Record::Info(ListedPage::from_info(&whole()?))),
            "metadata" => Ok(Record::Metadata(whole()?)),
            "resource" => Ok(Record::Resource(Resource {
                url: header.field("WARC-Target-URI").into(),
                date: header.field("WARC-Date").into(),
                media_type: header.field("Content-Type").split(';').next().unwrap_or_default().into(),
                digest: header.field("WARC-Payload-Digest").into(),
            })),
            _ => Err(foreign()),
        }
    })
}
