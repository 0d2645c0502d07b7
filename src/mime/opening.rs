//! The top of a file: whether it is a message, where its header starts, and how it was saved.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::header::{field_name, fields, line_end};
use crate::codec::{find_ignore_case, replace, starts_with_ignore_case};
use crate::diag::{Code, Error, Result};

pub(crate) struct Opening {
    /// Where the header starts: after a byte order mark, blank lines and an mbox `From ` line.
    pub(crate) start: usize,
    /// The line end of the header's first line.
    pub(crate) line_end: &'static str,
    pub(super) defects: Vec<(Code, usize)>,
}

/// The two ways of saving a file that leave no spans to borrow: UTF-16, and CR as the line end.
pub(super) fn transcribe(input: &[u8]) -> (Cow<'_, [u8]>, Option<Code>) {
    match Encoding::for_bom(input) {
        Some((charset, _)) if charset != UTF_8 => {
            (charset.decode(input).0.into_owned().into_bytes().into(), Some(Code::Utf16File))
        }
        _ if has_cr_line_ends(input) => (replace(input, b"\r", b"\n").into(), Some(Code::CrLineEnds)),
        _ => (input.into(), None),
    }
}

fn has_cr_line_ends(input: &[u8]) -> bool {
    let top = &input[..input.len().min(4096)];
    let first_line = top[..line_end(top, 0)].trim_ascii_end();
    memchr::memchr_iter(b'\r', first_line).nth(1).is_some()
}

impl Opening {
    pub(crate) fn read(input: &[u8]) -> Self {
        let mut defects = Vec::new();
        let mut start = 0;
        if input.starts_with(b"\xef\xbb\xbf") {
            defects.push((Code::ByteOrderMark, 0));
            start = 3;
        }
        let blank = input.len() - start - input[start..].trim_ascii_start().len();
        if blank > 0 {
            defects.push((Code::LeadingBlankLines, start));
            start += blank;
        }
        let first_line = &input[start..line_end(input, start)];
        if (first_line.starts_with(b"From ") || first_line.starts_with(b">From ")) && field_name(first_line).is_none() {
            start += first_line.len();
        }
        let end = line_end(input, start);
        let (line_end, defect) = match input[start..end] {
            [.., b'\r', b'\r', b'\n'] => ("\r\r\n", Some(Code::DoubledCr)),
            [.., before, b'\n'] if before != b'\r' => ("\n", Some(Code::LfLineEnds)),
            _ => ("\r\n", None),
        };
        defects.extend(defect.map(|code| (code, end - line_end.len())));
        Self { start, line_end, defects }
    }

    /// Fails unless a header stands at the start, with a field that only messages have.
    pub(super) fn require_header(&self, input: &[u8]) -> Result<()> {
        const TELLING: [&str; 9] =
            ["From", "To", "Subject", "Received", "Return-Path", "Message-ID", "MIME-Version", "Delivered-To", "Path"];
        let top = &input[self.start..];
        let mut end = 0;
        while end < top.len() && !matches!(top[end], b'\r' | b'\n') {
            end = line_end(top, end);
        }
        let is_message = field_name(top).is_some()
            && fields(&top[..end]).any(|field| {
                starts_with_ignore_case(field.name, "Content-") || TELLING.iter().any(|name| field.is(name))
            });
        if is_message { Ok(()) } else { Err(Error::NotAMessage { seems: describe(top) }) }
    }
}

fn describe(content: &[u8]) -> &'static str {
    let top = &content[..content.len().min(1024)];
    match top {
        [] => "empty",
        [b'P', b'K', 3 | 5, ..] => "a ZIP archive (as .docx and .maff files are)",
        [b'%', b'P', b'D', b'F', ..] => "a PDF document",
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "an Outlook .msg or another OLE file",
        [b'!', b'B', b'D', b'N', ..] => "an Outlook .pst file",
        [0x1f, 0x8b, ..] => "compressed with gzip",
        _ if top.starts_with(b"bplist") => "a Safari .webarchive",
        _ if top.starts_with(b"WARC/") => "a WARC file",
        _ if top.starts_with(b"{\\rtf") => "an RTF document",
        _ if super::media::sniff(top).is_some_and(|found| found.starts_with("image/")) => "a picture",
        [b'<', ..] if top.starts_with(b"<?xml") && find_ignore_case(top, "<html").is_none() => "XML",
        [b'<', ..] => "plain HTML",
        _ if top.contains(&0) => "binary data",
        _ => "text with no message header",
    }
}
