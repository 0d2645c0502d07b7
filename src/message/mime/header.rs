//! Lines and fields of a header block.

use std::ops::Range;

use crate::base::codec::{byte_table, starts_with_ignore_case, words};

/// The offset after the line that `start` is in.
pub(crate) fn line_end(input: &[u8], start: usize) -> usize {
    memchr::memchr(b'\n', &input[start..]).map_or(input.len(), |newline| start + newline + 1)
}

pub(crate) fn is_blank_line(line: &[u8]) -> bool {
    line.iter().all(|byte| matches!(byte, b'\r' | b'\n'))
}

/// The length of the lines before the first blank one.
pub(crate) fn header_len(message: &[u8]) -> usize {
    let mut len = 0;
    while let end = line_end(message, len)
        && !is_blank_line(&message[len..end])
    {
        len = end;
    }
    len
}

/// The name of the field that `line` begins, and where its value starts.
/// Any printable character but the colon may stand in a name ([RFC 5322, 2.2](https://www.rfc-editor.org/rfc/rfc5322#section-2.2)).
pub(crate) fn field_name(line: &[u8]) -> Option<(&[u8], usize)> {
    const IN_NAME: [bool; 256] = byte_table!(|byte| byte.is_ascii_graphic() && byte != b':');
    // Nearly every field of a part begins so.
    let known = if line.starts_with(b"Content-") { "Content-".len() } else { 0 };
    let len = known + line[known..].iter().position(|&byte| !IN_NAME[byte as usize])?;
    let colon = len + line[len..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    (len > 0 && line.get(colon) == Some(&b':')).then(|| (&line[..len], colon + 1))
}

/// Whether a legal name may as well be the start of a body whose blank line is missing, as `<o` of `<o:p>` or `p{color` is.
pub(super) fn looks_like_markup(name: &[u8]) -> bool {
    let last_mark = name.iter().rev().find(|byte| matches!(byte, b'<' | b'>' | b'{' | b'}'));
    name.starts_with(b"<") || matches!(last_mark, Some(b'<' | b'{'))
}

/// Whether `line` goes on with the field before it although it lacks its indent, so plainly that it can begin no body.
pub(super) fn plainly_continues(field: &[u8], line: &[u8]) -> bool {
    let is_parameter = || {
        let name_len = line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-*".contains(byte)).count();
        name_len > 0 && line.get(name_len) == Some(&b'=')
    };
    (line.starts_with(b"=") && words::word_len(line).is_some())
        || (field.trim_ascii_end().ends_with(b";") && is_parameter())
}

/// In a field that people read, any line that is no field is taken for more of it.
fn continues(name: &[u8], field: &[u8], line: &[u8]) -> bool {
    let is_for_people =
        || ["Subject", "From", "To", "Cc", "Bcc"].iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
    match line {
        [] | [b'\r' | b'\n', ..] => false,
        [b' ' | b'\t', ..] => true,
        _ => plainly_continues(field, line) || (is_for_people() && field_name(line).is_none()),
    }
}

pub(crate) struct Field<'a> {
    pub(crate) name: &'a [u8],
    /// From after the colon to before the last line end, folds included.
    pub(crate) value: &'a [u8],
    /// The whole field with its last line end, in the block.
    pub(crate) span: Range<usize>,
}

impl Field<'_> {
    /// Whether it goes with the body when that moves into another part.
    pub(crate) fn describes_content(&self) -> bool {
        starts_with_ignore_case(self.name, "Content-") && !self.is("Content-Length")
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }
}

/// The fields of a header block. Lines that are no field are skipped.
pub(crate) fn fields(block: &[u8]) -> impl Iterator<Item = Field<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < block.len() {
            let start = at;
            at = line_end(block, at);
            let Some((name, value_start)) = field_name(&block[start..at]) else { continue };
            while continues(name, &block[start..at], &block[at..]) {
                at = line_end(block, at);
            }
            return Some(Field { name, value: without_line_end(&block[start + value_start..at]), span: start..at });
        }
        None
    })
}

/// The values of the fields called `name`. Only the lines that begin so are read.
pub(crate) fn values_of<'b>(block: &'b [u8], name: &str) -> impl Iterator<Item = &'b [u8]> {
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', block).map(|end| end + 1));
    let is_named = |line: &[u8]| {
        starts_with_ignore_case(line, name) && field_name(line).is_some_and(|(own, _)| own.len() == name.len())
    };
    starts
        .map(|start| &block[start..])
        .filter(move |line| is_named(line))
        .filter_map(|line| Some(fields(line).next()?.value))
}

pub(crate) fn has_stray_line(block: &[u8]) -> bool {
    block
        .split_inclusive(|&byte| byte == b'\n')
        .any(|line| !matches!(line, [b' ' | b'\t', ..]) && field_name(line).is_none())
}

pub(crate) fn without_line_end(line: &[u8]) -> &[u8] {
    &line[..line.len() - line.iter().rev().take_while(|byte| matches!(byte, b'\r' | b'\n')).count()]
}
