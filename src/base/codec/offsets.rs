//! From offsets in decoded text back to offsets in its source.
//!
//! Encoding the text again would not do: broken sequences, characters with two codes and shift states do not come
//! back as they were. So the source is decoded once more, and the decoder is stopped at each offset.

use std::ops::Range;

use encoding_rs::{Decoder, ISO_2022_JP};

use super::charset::{Charset, is_utf16};

pub(crate) struct SourceCursor<'a> {
    source: &'a [u8],
    charset: Charset,
    decoder: Decoder,
    read: usize,
    written: usize,
}

impl<'a> SourceCursor<'a> {
    /// `start` is where the text begins, after any byte order mark.
    pub(crate) fn new(source: &'a [u8], start: usize, charset: Charset) -> Self {
        Self { source, charset, decoder: charset.new_decoder_without_bom_handling(), read: start, written: 0 }
    }

    /// The octets behind `text`. Ranges must be asked for in order.
    pub(crate) fn range(&mut self, text: &Range<usize>) -> Range<usize> {
        let start = self.seek_past_shift(text.start);
        start..self.seek_past_shift(text.end).max(start)
    }

    /// The shift back to ASCII belongs to the text that left ASCII.
    fn seek_past_shift(&mut self, offset: usize) -> usize {
        let at = self.seek(offset);
        if self.charset == ISO_2022_JP && matches!(self.source[at..], [0x1b, b'(', b'B' | b'J', ..]) {
            at + 3
        } else {
            at
        }
    }

    fn seek(&mut self, offset: usize) -> usize {
        let mut scratch = [0; 4096];
        while self.written < offset && self.read < self.source.len() {
            // One octet gives at most three of UTF-8, so a step of this size cannot pass the offset.
            let step = ((offset - self.written).saturating_sub(16) / 3).clamp(1, 1024);
            let end = self.source.len().min(self.read + step);
            let (_, read, written, _) = self.decoder.decode_to_utf8(&self.source[self.read..end], &mut scratch, false);
            self.read += read;
            self.written += written;
        }
        // A broken sequence shows only when the unit after it has been read too.
        let unit = if is_utf16(self.charset) { 2 } else { 1 };
        if self.written > offset { self.read.saturating_sub(unit) } else { self.read }
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, UTF_8, UTF_16LE};

    use super::*;

    #[test]
    fn quoted_text_is_found_in_its_source() {
        let cases = [
            (SHIFT_JIS, &b"\x95\\ \""[..], &b"\x95\\\xfa\x40"[..], &b"\""[..]),
            (SHIFT_JIS, b"\"", b"a\x95", b"\""),
            (ISO_2022_JP, b"\x1b$B<L\x1b(B\"", b"\x1b$B<L\x1b(B", b"\""),
            (UTF_16LE, b"\xe9\0\"\0", b"\x3d\xd8\x00\xde", b"\"\0"),
            (UTF_8, b"\xff\"", b"caf\xe9", b"\""),
        ];
        for (charset, before, inside, after) in cases {
            let source = [&before.repeat(3001), inside, after].concat();
            let text = charset.decode_without_bom_handling(&source).0;
            let end = text.len() - 1;
            let start = text[..end].rfind('"').unwrap() + 1;
            assert_eq!(&source[SourceCursor::new(&source, 0, charset).range(&(start..end))], inside, "{charset:?}");
        }
    }
}
