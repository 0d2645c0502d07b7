//! The top of a file: whether it is a message, where its header starts, and how it was saved.

use encoding_rs::{Encoding, UTF_8};

use super::header::{Field, field_name, fields, header_len, line_end};
use super::node::Damage;
use crate::base::codec::{replace, starts_with_ignore_case};
use crate::base::diag::{Error, FindingCode, Result};
use crate::base::file_type::FileType;

pub(crate) struct Opening {
    /// Where the header starts: after a byte order mark, blank lines, and an mbox `From ` line or one stray line.
    pub(crate) start: usize,
    /// The line end of the header's first line.
    pub(crate) line_end: &'static str,
    pub(super) damage: Vec<Damage>,
}

/// The two ways of saving a file that leave no spans to borrow: UTF-16, and CR as the line end.
pub(super) fn transcribe(input: &[u8]) -> Option<(Vec<u8>, FindingCode)> {
    match Encoding::for_bom(input) {
        Some((charset, _)) if charset != UTF_8 => {
            Some((charset.decode(input).0.into_owned().into_bytes(), FindingCode::Utf16File))
        }
        _ => has_cr_line_ends(input).then(|| (replace(input, b"\r", b"\n"), FindingCode::CrLineEnds)),
    }
}

pub(crate) fn has_cr_line_ends(input: &[u8]) -> bool {
    let top = input[..input.len().min(64 << 10)].trim_ascii();
    memchr::memchr(b'\n', top).is_none() && memchr::memchr(b'\r', top).is_some()
}

impl Opening {
    pub(crate) fn read(input: &[u8]) -> Self {
        let mut damage = Vec::new();
        let mut note = |code: FindingCode, offset: usize| damage.push(Damage { code, node: 0, offset });
        let mut start = 0;
        if input.starts_with(b"\xef\xbb\xbf") {
            note(FindingCode::ByteOrderMark, 0);
            start = 3;
        }
        let blank = input.len() - start - input[start..].trim_ascii_start().len();
        if blank > 0 {
            note(FindingCode::LeadingBlankLines, start);
            start += blank;
        }
        let first_line = &input[start..line_end(input, start)];
        if (first_line.starts_with(b"From ") || first_line.starts_with(b">From ")) && field_name(first_line).is_none() {
            start += first_line.len();
        } else if is_stray_line(first_line, &input[start + first_line.len()..]) {
            note(FindingCode::StrayHeaderLine, start);
            start += first_line.len();
        }
        let end = line_end(input, start);
        let (line_end, defect) = match input[start..end] {
            [.., b'\r', b'\r', b'\n'] => ("\r\r\n", Some(FindingCode::DoubledCr)),
            [.., before, b'\n'] if before != b'\r' => ("\n", Some(FindingCode::LfLineEnds)),
            _ => ("\r\n", None),
        };
        if let Some(code) = defect {
            note(code, end - line_end.len());
        }
        Self { start, line_end, damage }
    }

    #[cfg(feature = "filter")]
    pub(crate) fn stray_line_start(&self) -> Option<usize> {
        self.damage.iter().find(|damage| damage.code == FindingCode::StrayHeaderLine).map(|damage| damage.offset)
    }

    /// Fails unless a header stands at the start, with a field that only messages have.
    pub(crate) fn require_header(&self, input: &[u8]) -> Result<()> {
        let top = &input[self.start..];
        let is_message = telling_fields(top).next().is_some();
        if is_message { Ok(()) } else { Err(Error::NotAMessage { seems: describe(top) }) }
    }
}

/// The fields that only messages have, of the header that `top` begins with.
fn telling_fields(top: &[u8]) -> impl Iterator<Item = Field<'_>> {
    const TELLING: [&str; 9] =
        ["From", "To", "Subject", "Received", "Return-Path", "Message-ID", "MIME-Version", "Delivered-To", "Path"];
    let header = if field_name(top).is_some() { &top[..header_len(top)] } else { &[] };
    fields(header)
        .filter(|field| starts_with_ignore_case(field.name, "Content-") || TELLING.iter().any(|name| field.is(name)))
}

/// Whether `rest` begins with a stray line that was the top of a message until a filter put the fields `above` it.
pub(super) fn was_stray_first_line(above: &[u8], rest: &[u8]) -> bool {
    let (line, below) = rest.split_at(line_end(rest, 0));
    telling_fields(above).next().is_none() && is_stray_line(line, below)
}

/// A stray line is one like a POP3 server's `+OK`. A delimiter or a tag is the start of something else.
fn is_stray_line(line: &[u8], below: &[u8]) -> bool {
    field_name(line).is_none()
        && line.len() < 1000
        && !line.starts_with(b"--")
        && !line.starts_with(b"<")
        && !line.starts_with(b"WARC/")
        && !line.contains(&0)
        && telling_fields(below).nth(1).is_some()
}

fn describe(content: &[u8]) -> &'static str {
    match (FileType::of(content), content) {
        (Some(found), _) => found.called,
        (None, []) => "empty",
        (None, [b'<', ..]) => "plain HTML",
        (None, _) if content.iter().take(1024).any(|&octet| octet == 0) => "binary data",
        (None, _) => "text with no message header",
    }
}
