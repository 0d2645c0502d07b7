//! Reads an mbox as a stream of messages.

use std::io::{self, Read, Write};

use crate::base::codec::without_leading_blanks;
use crate::message::mime::Date;
use crate::message::mime::header::{field_name, fields, header_len, line_end};

/// How far ahead a Content-Length is believed, since all of that must be held to verify it.
const LONGEST_CONTENT: usize = 128 << 20;
/// A longer message is handed on in pieces.
const PIECE: usize = 4 << 20;
/// Enough for a `From ` line and the field name below it.
const LOOKAHEAD: usize = 2048;

/// The messages of an mbox in any of its dialects: mboxo, mboxrd, or with Content-Length. It holds one at a time.
///
/// A Content-Length counts if the next message begins where it says. Otherwise a message ends at the next `From `
/// line that has a header below it, and loses one `>` from each quoted `>From ` line. Where lines end in CR alone, the
/// messages have LF.
///
/// ```
/// for entry in mhtml::Mbox::new(std::fs::File::open("samples/mailbox.mbox")?) {
///     let entry = entry?;
///     println!("{}: {:?}", entry.offset, mhtml::Message::parse(&entry.bytes)?.headers().subject);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Mbox<R> {
    reader: R,
    buffer: Vec<u8>,
    /// Where the next message starts in the buffer, and where the buffer starts in the mbox.
    start: usize,
    buffer_offset: u64,
    is_exhausted: bool,
    /// Why the reader has ended early. The messages before that are still whole.
    /// An `io::Error` itself would cost this type its `UnwindSafe`.
    error: Option<(io::ErrorKind, String)>,
    /// Known once the first bytes have been read.
    has_cr_line_ends: Option<bool>,
}

/// One message of an [`Mbox`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MboxEntry {
    /// Where its `From ` line starts, counted from where the reader began.
    pub offset: u64,
    /// The date in that line, which is when the message was put into the mbox.
    pub arrival_date: Option<Date>,
    /// The message, without that line.
    pub bytes: Vec<u8>,
}

/// What is known of a message from its `From ` line.
pub(crate) struct FromLine {
    pub(crate) offset: u64,
    pub(crate) date: Option<Date>,
}

/// Whether a file that begins with `start` is an mbox. A few kilobytes are enough to tell.
pub fn is_mbox(start: &[u8]) -> bool {
    let start = without_leading_blanks(start);
    let mut top = start[..start.len().min(LOOKAHEAD)].to_vec();
    if has_cr_line_ends(&top) {
        end_lines_with_lf(&mut top);
    }
    is_separator(&top)
}

/// Whether messages of an mbox follow in `start`, whatever it begins with.
pub(crate) fn has_separator(start: &[u8]) -> bool {
    let lines = memchr::memmem::find_iter(start, b"From ")
        .filter(|&at| at > 0 && matches!(start[at - 1], b'\n' | 0))
        .map(|at| &start[at..]);
    lines.into_iter().any(|text| has_time(&text[..line_end(text, 0)]) && is_separator(text))
}

fn has_time(line: &[u8]) -> bool {
    line.windows(3).any(|three| matches!(three, [b'0'..=b'9', b':', b'0'..=b'9']))
}

/// As on the classic Mac. The first line decides, since an attachment may have any line ends.
fn has_cr_line_ends(start: &[u8]) -> bool {
    let start = without_leading_blanks(start);
    memchr::memchr2(b'\r', b'\n', start).is_some_and(|end| matches!(start[end..], [b'\r', b' '..=u8::MAX, ..]))
}

fn end_lines_with_lf(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

fn leading_blanks(start: &[u8]) -> usize {
    start.len() - without_leading_blanks(start).len()
}

/// Whether `text` begins with a `From ` line that has a header field below it.
fn is_separator(text: &[u8]) -> bool {
    let text = &text[..text.len().min(LOOKAHEAD)];
    let (line, below) = text.split_at(line_end(text, 0));
    line.starts_with(b"From ")
        && field_name(line).is_none()
        && (field_name(below).is_some() || below.starts_with(b">From "))
}

impl<R: Read> Mbox<R> {
    /// Reads from `reader`, which needs no buffer.
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            start: 0,
            buffer_offset: 0,
            is_exhausted: false,
            error: None,
            has_cr_line_ends: None,
        }
    }

    /// The unread bytes: at least `len` of them, unless the mbox ends sooner.
    fn fill(&mut self, len: usize) -> &[u8] {
        while !self.is_exhausted && self.buffer.len() - self.start < len {
            let (step, old_len) = (256 << 10, self.buffer.len());
            self.error = (&mut self.reader)
                .take(step)
                .read_to_end(&mut self.buffer)
                .err()
                .map(|error| (error.kind(), error.to_string()));
            self.is_exhausted = self.error.is_some() || self.buffer.len() - old_len < step as usize;
            if *self.has_cr_line_ends.get_or_insert_with(|| has_cr_line_ends(&self.buffer)) {
                end_lines_with_lf(&mut self.buffer[old_len..]);
            }
        }
        &self.buffer[self.start..]
    }

    /// Where the message ends by its Content-Length, if that is true.
    fn declared_end(&mut self) -> Option<usize> {
        let rest = self.fill(64 << 10);
        let top = &rest[..rest.len().min(64 << 10)];
        let header_end = header_len(top);
        let field = fields(&top[..header_end]).find(|field| field.is("Content-Length"));
        let length = field.and_then(|field| str::from_utf8(field.value).ok()?.trim().parse::<usize>().ok());
        let length = length.filter(|&length| length <= LONGEST_CONTENT)?;
        let end = line_end(top, header_end) + length;
        let after = self
            .fill(end + 2 * LOOKAHEAD)
            .get(end..)
            .map(|after| after[..after.len().min(LOOKAHEAD)].trim_ascii_start());
        after.is_some_and(|after| after.is_empty() || is_separator(after)).then_some(end)
    }

    /// Where the message ends. All but its last piece goes to `out` on the way.
    fn next_separator(&mut self, out: &mut impl Write) -> io::Result<usize> {
        let finder = memchr::memmem::Finder::new(b"\nFrom ");
        let mut searched = 0;
        loop {
            let rest = self.fill(searched + LOOKAHEAD);
            match finder.find(&rest[searched..]) {
                Some(found) => {
                    searched += found + 1;
                    let (before, text) = self.fill(searched + LOOKAHEAD).split_at(searched);
                    let line = &text[..line_end(text, 0)];
                    // Prose can look like this too, but has no time of day and seldom a blank line above.
                    let is_bare = (before.ends_with(b"\n\n") || before.ends_with(b"\n\r\n"))
                        && line.split(|&byte| byte == b' ').count() <= 3;
                    let is_mozillas = matches!(line.trim_ascii_end(), b"From -" | b"From");
                    if (has_time(line) || is_bare || is_mozillas) && is_separator(text) {
                        return Ok(searched);
                    }
                }
                None if rest.len() < searched + LOOKAHEAD => return Ok(rest.len()),
                None => searched = rest.len() - finder.needle().len(),
            }
            if searched > PIECE {
                // The rest begins with a line end, if there is one, and keeps enough to see a blank line in.
                let front = &self.buffer[self.start..][..searched - LOOKAHEAD];
                let len = memchr::memrchr(b'\n', front).filter(|&newline| newline > PIECE / 2).unwrap_or(front.len());
                write_unquoted(&front[..len], out)?;
                self.start += len;
                searched -= len;
                self.forget_what_is_read();
            }
        }
    }

    fn forget_what_is_read(&mut self) {
        if self.start > self.buffer.len() / 2 {
            self.buffer.drain(..self.start);
            self.buffer_offset += std::mem::take(&mut self.start) as u64;
        }
    }

    /// Whether no message is left.
    pub(crate) fn is_at_end(&mut self) -> bool {
        self.forget_what_is_read();
        while let blanks @ 1.. = leading_blanks(self.fill(LOOKAHEAD)) {
            self.start += blanks;
        }
        self.start == self.buffer.len() && self.error.is_none()
    }

    /// Writes the next message to `out`, and returns its `From ` line. After an error there are no more.
    pub(crate) fn write_next(&mut self, out: &mut impl Write) -> io::Result<Option<FromLine>> {
        let written = self.try_write_next(out);
        if written.is_err() {
            (self.is_exhausted, self.start, self.error) = (true, self.buffer.len(), None);
        }
        written
    }

    fn try_write_next(&mut self, out: &mut impl Write) -> io::Result<Option<FromLine>> {
        if self.is_at_end() {
            return Ok(None);
        }
        let offset = self.buffer_offset + self.start as u64;
        // Zeros in the place of lost sectors are an entry of their own, which nobody can take for a message.
        if let zeros @ 1.. = self.fill(LOOKAHEAD).iter().take_while(|&&byte| byte == 0).count() {
            out.write_all(&self.buffer[self.start..][..zeros])?;
            while let more @ 1.. = self.fill(LOOKAHEAD).iter().take_while(|&&byte| byte == 0).count() {
                self.start += more;
                self.forget_what_is_read();
            }
            return Ok(Some(FromLine { offset, date: None }));
        }
        let declared_end = self.declared_end();
        let rest = &self.buffer[self.start..];
        let from_line = if rest.starts_with(b"From ") { line_end(rest, 0) } else { 0 };
        let date = Date::in_from_line(&rest[..from_line]);
        self.start += from_line;
        let len = match declared_end {
            Some(end) => end.saturating_sub(from_line),
            None => self.next_separator(out)?,
        };
        if let Some((kind, cause)) = self.error.take_if(|_| self.start + len == self.buffer.len()) {
            return Err(io::Error::new(kind, cause));
        }
        let message = &self.buffer[self.start..][..len];
        if declared_end.is_some() {
            out.write_all(message)?
        } else {
            write_unquoted(without_last_blank_line(message), out)?
        }
        self.start += len;
        Ok(Some(FromLine { offset, date }))
    }
}

fn write_unquoted(message: &[u8], out: &mut impl Write) -> io::Result<()> {
    let mut copied = 0;
    for at in memchr::memmem::find_iter(message, b">From ") {
        if message[..at].iter().rev().find(|&&byte| byte != b'>') == Some(&b'\n') {
            out.write_all(&message[copied..at])?;
            copied = at + 1;
        }
    }
    out.write_all(&message[copied..])
}

fn without_last_blank_line(message: &[u8]) -> &[u8] {
    match message {
        [.., b'\n', b'\r', b'\n'] => &message[..message.len() - 2],
        [.., b'\n', b'\n'] => &message[..message.len() - 1],
        _ => message,
    }
}

impl<R: Read> Iterator for Mbox<R> {
    type Item = io::Result<MboxEntry>;

    /// After an error there are no more messages.
    fn next(&mut self) -> Option<Self::Item> {
        let mut bytes = Vec::new();
        let from_line = self.write_next(&mut bytes).transpose()?;
        Some(from_line.map(|FromLine { offset, date }| MboxEntry { offset, arrival_date: date, bytes }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(mbox: &str) -> Vec<(u64, String)> {
        Mbox::new(mbox.as_bytes())
            .map(Result::unwrap)
            .map(|entry| (entry.offset, String::from_utf8(entry.bytes).unwrap()))
            .collect()
    }

    #[test]
    fn a_dash_needs_no_date_or_blank_line_and_lines_may_end_in_cr() {
        for line_end in ["\n", "\r"] {
            let mbox =
                "From - \nTo: a\n\nOne\nFrom -\nTo: b\n\nTwo\nFrom - afar\nPS: no mail\n".replace('\n', line_end);
            assert!(is_mbox(mbox.as_bytes()));
            let entries: Vec<_> = Mbox::new(mbox.as_bytes()).map(Result::unwrap).collect();
            assert_eq!(Vec::from_iter(entries.iter().map(|entry| entry.offset)), [0, 19]);
            assert_eq!(entries[0].bytes, b"To: a\n\nOne\n");
        }
    }

    #[test]
    fn quoted_lines_lose_one_mark_and_prose_splits_nothing() {
        let found = messages(
            "From a 1:2\nTo: a\n\n>From x\n>>From y\n\nFrom here on it is\nNote: prose\n\nFrom - \nTo: b\n\nz\n",
        );
        assert_eq!(
            found,
            [(0, "To: a\n\nFrom x\n>From y\n\nFrom here on it is\nNote: prose\n".into()), (68, "To: b\n\nz\n".into())]
        );
    }

    #[test]
    fn a_content_length_counts_only_if_it_is_true() {
        let mbox =
            |length: usize| format!("From a 1:2\nContent-Length: {length}\n\nFrom b 1:2\nTo: b\n\nFrom c 1:2\nTo: c\n");
        assert_eq!(messages(&mbox(17)).len(), 2);
        assert_eq!(messages(&mbox(14)).len(), 3);
        assert_eq!(messages(&mbox(9999)).len(), 3);
    }

    #[test]
    fn a_message_in_pieces_is_unquoted_like_any() {
        let lines = PIECE / 4;
        let found = messages(&format!("From a 1:2\nTo: a\n\n{}\nFrom b 1:2\nTo: b\n", ">From x\n".repeat(lines)));
        assert!(found[0].1 == format!("To: a\n\n{}", "From x\n".repeat(lines)));
        assert_eq!(found[1], (8 * lines as u64 + 19, "To: b\n".into()));
    }

    #[test]
    fn separators_are_found_wherever_a_read_ends() {
        for size in (256 << 10) - 40..(256 << 10) - 10 {
            let found = messages(&format!("From a 1:2\nTo: a\n\n{}\n\nFrom b 1:2\nTo: b\n", "x".repeat(size)));
            assert_eq!(found[1], (size as u64 + 20, "To: b\n".into()));
        }
    }
}
