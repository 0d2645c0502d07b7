//! [WACZ 1.1.1](https://specs.webrecorder.net/wacz/1.1.1/): a ZIP of a WARC file, its index and a list of its pages.
//!
//! The WARC file is the first entry, and is stored as it is. So a batch adds records in place, as to any WARC file, and
//! only the ZIP's bytes before and after them are made again.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use foldhash::HashSet;
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::cdxj::{self, Index};
use super::warc_reader::{self, Record, WACZ_HEAD_LEN as HEAD_LEN};
use crate::base::codec::sha256::{self, Digesting};
use crate::base::json_lines::write_line;

const WARC: &str = "data.warc.gz";
const BLOCKS: &str = "index.cdx.gz";

/// The ZIP's bytes around the records. A [`ZipWriter`] writes into it, and the records themselves are dropped.
#[derive(Default)]
pub(super) struct Wrapping {
    pub(super) head: Vec<u8>,
    pub(super) tail: Vec<u8>,
    /// Where the tail begins.
    end_of_records: u64,
    position: u64,
}

impl Write for Wrapping {
    fn write(&mut self, octets: &[u8]) -> io::Result<usize> {
        let (kept, start, end) = match self.position {
            ..HEAD_LEN => (Some(&mut self.head), 0, HEAD_LEN),
            position if position < self.end_of_records => (None, HEAD_LEN, self.end_of_records),
            _ => (Some(&mut self.tail), self.end_of_records, u64::MAX),
        };
        let octets = &octets[..(end - self.position).min(octets.len() as u64) as usize];
        if let Some(mut kept) = kept.map(io::Cursor::new) {
            kept.set_position(self.position - start);
            kept.write_all(octets)?;
        }
        self.position += octets.len() as u64;
        Ok(octets.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Wrapping {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => (self.end_of_records + self.tail.len() as u64).saturating_add_signed(step),
        };
        Ok(self.position)
    }
}

impl Wrapping {
    /// For the file at `path`, whose messages end at `end` and are followed by the record `trailer`.
    pub(super) fn of(path: &Path, end: u64, trailer: &[u8]) -> io::Result<Self> {
        let records = || -> io::Result<Box<dyn Read>> {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(HEAD_LEN)).map(|_| Box::new(file.take(end - HEAD_LEN)) as _)
        };
        let mut records = if end > HEAD_LEN { records()? } else { Box::new(io::empty()) }.chain(trailer);
        let (index, pages) = index_and_pages(path, end)?;
        let (blocks, firsts) = index.finish(BLOCKS)?;

        let mut zip = ZipWriter::new(Self { end_of_records: end + trailer.len() as u64, ..Self::default() });
        let mut resources = Vec::new();
        let mut add = |folder: &str, name: &str, content: &mut dyn Read| -> io::Result<()> {
            let path = format!("{folder}/{name}");
            zip.start_file(&path, stored().large_file(name == WARC))?;
            let mut out = Digesting::new(&mut zip);
            let bytes = io::copy(content, &mut out)?;
            resources.push(
                json!({ "name": name, "path": path, "hash": format!("sha256:{}", out.finish()), "bytes": bytes }),
            );
            Ok(())
        };
        add("archive", WARC, &mut records)?;
        add("indexes", BLOCKS, &mut &blocks[..])?;
        add("indexes", "index.idx", &mut &firsts[..])?;
        add("pages", "pages.jsonl", &mut &pages[..])?;
        let package =
            json!({ "profile": "data-package", "wacz_version": "1.1.1", "software": "mhtml", "resources": resources });
        let package = format!("{package:#}\n");
        let digest =
            json!({ "path": "datapackage.json", "hash": format!("sha256:{}", sha256::of(&[package.as_bytes()])) });
        for (name, content) in [("datapackage.json", package), ("datapackage-digest.json", format!("{digest:#}\n"))] {
            zip.start_file(name, stored())?;
            zip.write_all(content.as_bytes())?;
        }
        Ok(zip.finish()?)
    }

    /// Whether the file at `path` has just these bytes around its records.
    pub(super) fn is_in(&self, path: &Path) -> bool {
        let look = || -> io::Result<bool> {
            let (mut file, mut head, mut tail) = (File::open(path)?, [0; HEAD_LEN as usize], Vec::new());
            file.read_exact(&mut head)?;
            file.seek(SeekFrom::Start(self.end_of_records))?;
            file.read_to_end(&mut tail).map(|_| head[..] == self.head && tail == self.tail)
        };
        look().unwrap_or(false)
    }
}

/// Whether the ZIP at `path` fits its records, whose messages end at `end`.
pub(in crate::archive) fn is_whole(path: &Path, end: u64) -> bool {
    let look = || -> io::Result<bool> {
        let (mut reader, mut trailer) = (BufReader::new(File::open(path)?), Vec::new());
        reader.seek(SeekFrom::Start(end))?;
        warc_reader::read_member(&mut reader)?;
        let len = reader.stream_position()? - end;
        reader.seek(SeekFrom::Start(end))?;
        reader.take(len).read_to_end(&mut trailer)?;
        Ok(Wrapping::of(path, end, &trailer)?.is_in(path))
    };
    look().unwrap_or(false)
}

/// A replay tool reads ranges of the entries, so none is compressed. With no date, the same mail gives the same file.
fn stored() -> SimpleFileOptions {
    SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored)
}

fn index_and_pages(path: &Path, end: u64) -> io::Result<(Index, Vec<u8>)> {
    let (mut index, mut pages) = (Index::default(), Vec::new());
    write_line(&mut pages, &json!({ "format": "json-pages-1.0", "id": "pages", "title": "All pages" }))
        .map_err(io::Error::other)?;
    if end == HEAD_LEN {
        return Ok((index, pages));
    }
    let mut reader = BufReader::with_capacity(128 << 10, File::open(path)?);
    let (mut start, mut listed, mut taken) = (reader.seek(SeekFrom::Start(HEAD_LEN))?, None, HashSet::default());
    while start < end {
        let record = warc_reader::read_member(&mut reader)?;
        let span = start - HEAD_LEN..reader.stream_position()? - HEAD_LEN;
        start = span.end + HEAD_LEN;
        match record {
            Record::Info(page) => listed = page,
            Record::Resource(resource) => {
                // The first is the message itself. Of two pages with one address and time, a tool would show only one.
                if let Some(page) = listed.take() {
                    let is_first = taken.insert((cdxj::key_of(&page.url), page.timestamp));
                    let url = if is_first { &page.url } else { resource.url.trim_end_matches("message.eml") };
                    let title = if page.title.is_empty() { url } else { &page.title };
                    let line = json!({ "id": span.start.to_string(), "url": url, "ts": resource.date, "title": title });
                    write_line(&mut pages, &line).map_err(io::Error::other)?;
                }
                index.add(&resource, WARC, span);
            }
            Record::Metadata(_) => {}
        }
    }
    Ok((index, pages))
}
