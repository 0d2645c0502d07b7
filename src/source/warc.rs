//! The records of a [WARC](https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/) file.

use std::io::{self, BufRead, Read, Write};

use crate::message::mime::header::fields;

const LONGEST_HEADER: u64 = 4 << 20;

pub(crate) struct RecordHeader(Vec<u8>);

impl RecordHeader {
    /// Fails with [`io::ErrorKind::InvalidData`] where no record begins.
    pub(crate) fn read(reader: &mut impl BufRead) -> io::Result<Self> {
        let (mut header, mut reader) = (Vec::new(), reader.take(LONGEST_HEADER));
        while !header.ends_with(b"\r\n\r\n") {
            if reader.read_until(b'\n', &mut header)? == 0 || !header.starts_with(b"WARC/1.") {
                return Err(damaged());
            }
        }
        Ok(Self(header))
    }

    /// Empty if it has none of that name.
    pub(crate) fn field(&self, name: &str) -> &str {
        let field = fields(&self.0).find(|field| field.is(name));
        field.and_then(|field| str::from_utf8(field.value.trim_ascii()).ok()).unwrap_or_default()
    }

    /// Lets `read` have as much of the block as it wants, and goes on to the next record.
    pub(crate) fn with_block<T>(
        &self,
        reader: &mut impl BufRead,
        read: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut block = reader.take(self.field("Content-Length").parse().map_err(|_| damaged())?);
        let value = read(&mut block)?;
        io::copy(&mut block, &mut io::sink())?;
        reader.read_exact(&mut [0; b"\r\n\r\n".len()]).map(|()| value)
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a WARC record is damaged")
}

/// Whether a file begins as those do that we write. Others hold no mail.
pub(super) fn is_ours(start: &[u8]) -> bool {
    start.starts_with(b"WARC/1.")
        && memchr::memmem::find(&start[..start.len().min(2048)], b"\r\n\r\nsoftware: mhtml/").is_some()
}

/// Copies the next original message to `out`. Returns whether there was one.
pub(super) fn write_next(reader: &mut impl BufRead, out: &mut impl Write) -> io::Result<bool> {
    while !reader.fill_buf()?.is_empty() {
        let header = RecordHeader::read(reader)?;
        // No sender can give a part such an address.
        let is_message = header.field("WARC-Target-URI").ends_with(".mhtml.invalid/message.eml");
        if header.with_block(reader, |block| if is_message { io::copy(block, out).map(|_| true) } else { Ok(false) })? {
            return Ok(true);
        }
    }
    Ok(false)
}
