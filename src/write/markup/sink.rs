//! Buffered, bounded output that escapes text for the documents around it.

use std::borrow::Cow;
use std::io::Write;

use crate::base::codec::base64;
use crate::base::diag::Result;
use crate::message::mime::{Budget, Message, Part, TransferEncoding};

/// Large enough for few writes, small enough to stay in the processor's cache.
const CHUNK: usize = 128 << 10;

/// How a document is written inside another. None uses base64, so nesting grows the text only a little, and
/// base64 inside passes through unchanged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Escape {
    /// In a `srcdoc="…"`.
    Attribute,
    /// As a `data:` URL in double quotes of ours.
    QuotedUrl,
    /// As a `data:` URL anywhere: in CSS, in a `srcset`, in any quotes or none.
    BareUrl,
}

impl Escape {
    fn apply(self, byte: u8) -> Option<String> {
        match (self, byte) {
            (Self::Attribute, b'&') => Some("&amp;".into()),
            (Self::Attribute, b'"') => Some("&quot;".into()),
            (Self::Attribute, _) => None,
            (_, b'%' | b'#' | b'"' | b'&' | b'<' | b'\t' | b'\n' | b'\x0c' | 0)
            | (Self::BareUrl, b' ' | b'\'' | b'(' | b')' | b'>' | b'\\' | ..b' ' | 0x7f) => {
                Some(format!("%{byte:02X}"))
            }
            _ => None,
        }
    }
}

/// What each byte becomes after all the escapes now in force.
struct Layer {
    escape: Escape,
    is_special: [bool; 256],
    replacements: Vec<Vec<u8>>,
}

impl Layer {
    fn new(escape: Escape, outer: Option<&Self>) -> Self {
        let mut layer = Self { escape, is_special: [false; 256], replacements: Vec::new() };
        for byte in 0..0x80 {
            let (escaped, mut replacement) = (escape.apply(byte), Vec::new());
            let own = escaped.as_ref().map_or(std::slice::from_ref(&byte), String::as_bytes);
            match outer {
                Some(outer) => outer.write(own, &mut replacement),
                None => replacement.extend_from_slice(own),
            }
            layer.is_special[usize::from(byte)] = replacement != [byte];
            layer.replacements.push(replacement);
        }
        layer
    }

    fn write(&self, mut text: &[u8], out: &mut Vec<u8>) {
        while let Some(at) = text.iter().position(|&byte| self.is_special[usize::from(byte)]) {
            out.extend_from_slice(&text[..at]);
            out.extend_from_slice(&self.replacements[usize::from(text[at])]);
            text = &text[at + 1..];
        }
        out.extend_from_slice(text);
    }
}

pub(crate) struct Sink<'w> {
    out: &'w mut dyn Write,
    buffer: Vec<u8>,

    /// The first `depth` are in force. The others are kept, since the next document mostly needs the same.
    layers: Vec<Layer>,
    depth: usize,
    pub(crate) budget: &'w Budget,
}

impl<'w> Sink<'w> {
    pub(crate) fn new(out: &'w mut dyn Write, message: &Message<'_>, budget: &'w Budget) -> Self {
        let buffer = Vec::with_capacity(message.len().min(2 * CHUNK));
        Self { out, buffer, layers: Vec::new(), depth: 0, budget }
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.budget.spend_output(self.buffer.len())?;
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() >= CHUNK { self.flush() } else { Ok(()) }
    }

    pub(crate) fn push(&mut self, escape: Escape) {
        if self.layers.get(self.depth).is_none_or(|kept| kept.escape != escape) {
            self.layers.truncate(self.depth);
            self.layers.push(Layer::new(escape, self.layers.last()));
        }
        self.depth += 1;
    }

    pub(crate) fn pop(&mut self) {
        self.depth -= 1;
    }

    /// Writes markup or CSS. Line ends become LF, as they do in a browser, so the input's make no difference.
    #[inline]
    pub(crate) fn write(&mut self, text: &str) -> Result<()> {
        // Most calls are for a few bytes of our own, for which the compiler works this out in advance.
        if text.len() <= 8 && self.depth == 0 && !text.bytes().any(|byte| byte == b'\r') && self.buffer.len() < CHUNK {
            self.buffer.extend_from_slice(text.as_bytes());
            return Ok(());
        }
        self.write_lines(text.as_bytes())
    }

    fn write_lines(&mut self, mut rest: &[u8]) -> Result<()> {
        while !rest.is_empty() {
            let block = &rest[..rest.len().min(CHUNK)];
            let len = memchr::memchr(b'\r', block).unwrap_or(block.len());
            self.write_escaped(&rest[..len]);
            rest = &rest[len..];
            if let [b'\r', after @ ..] = rest {
                rest = after;
                if !matches!(after, [b'\n' | b'\r', ..]) {
                    self.write_escaped(b"\n");
                }
            }
            self.flush_if_full()?;
        }
        Ok(())
    }

    #[inline]
    fn write_escaped(&mut self, text: &[u8]) {
        match self.depth.checked_sub(1) {
            Some(innermost) => self.layers[innermost].write(text, &mut self.buffer),
            None => self.buffer.extend_from_slice(text),
        }
    }

    /// Writes a part as a `data:` URL. A base64 body is copied, not decoded, as far as it is clean.
    pub(crate) fn write_data_url(&mut self, part: Part<'_>, media_type: &str) -> Result<()> {
        self.write_escaped(b"data:");
        self.write_escaped(media_type.as_bytes());
        if let Some(charset) = media_type.starts_with("text/").then(|| part.charset_label()).flatten() {
            let name = encoding_rs::Encoding::for_label(&charset).map_or("utf-8", |known| known.name());
            self.write_escaped(format!(";charset={name}").as_bytes());
        }
        self.write_escaped(b";base64,");
        if part.transfer_encoding() != TransferEncoding::Base64 {
            return self.write_base64(part.body_pieces());
        }
        // A body of white space writes nothing, but takes its time.
        self.budget.spend_work(part.raw_body().len() / 16)?;
        let mut rest = part.raw_body().trim_ascii_start();
        while base64::take_clean_lines(&mut rest, 32 << 10, &mut self.buffer) {
            self.flush_if_full()?;
        }
        if base64::take_last_line(rest, &mut self.buffer) {
            part.mark_clean();
            return Ok(());
        }
        self.write_base64(part.decoded_pieces(rest))
    }

    fn write_base64<'o>(&mut self, pieces: impl Iterator<Item = Cow<'o, [u8]>>) -> Result<()> {
        // Only whole groups of three can be encoded without padding.
        let mut pending = Vec::new();
        for piece in pieces {
            for chunk in piece.chunks(CHUNK / 2) {
                pending.extend_from_slice(chunk);
                let whole = pending.len() / 3 * 3;
                base64::encode(pending.drain(..whole).as_slice(), &mut self.buffer);
                self.flush_if_full()?;
            }
        }
        base64::encode(&pending, &mut self.buffer);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_escapes_compose() {
        let message = Message::parse(b"To: a\n\n").unwrap();
        let mut out = Vec::new();
        let budget = Budget::new(&message);
        let mut sink = Sink::new(&mut out, &message, &budget);
        for escape in [Escape::QuotedUrl, Escape::Attribute, Escape::BareUrl] {
            sink.push(escape);
            sink.write("\"\r\n|").unwrap();
        }
        sink.flush().unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "%22%0A|%26quot;%0A|%2522%250A|");
    }
}
