//! Content-Type and Content-Disposition, read from raw octets so that no value is altered.

use std::borrow::Cow;

use crate::base::codec::{charset, find_ignore_case, words};
use crate::base::uri::label::comment_len;
use crate::base::uri::unescape;

/// The value before the parameters, such as `text/html` or `inline`.
pub(crate) fn main_value(field: &[u8]) -> &[u8] {
    let mut field = field.trim_ascii_start();
    if field.starts_with(b"(") {
        field = field[comment_len(field).unwrap_or(0)..].trim_ascii_start();
    }
    let field = field.strip_prefix(b"\"").unwrap_or(field);
    &field[..field
        .iter()
        .position(|&byte| byte <= b' ' || matches!(byte, b';' | b'(' | b'"' | b','))
        .unwrap_or(field.len())]
}

pub(crate) struct Parameter<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) value: Cow<'a, [u8]>,
    /// From the name's start to the value's end, in the field.
    pub(crate) span: std::ops::Range<usize>,
}

pub(crate) fn all(field: &[u8]) -> impl Iterator<Item = Parameter<'_>> {
    let (mut at, mut comments) = (0, Comments::default());
    std::iter::from_fn(move || {
        let (name_span, equals) = next_name(field, at, &mut comments)?;
        let (start, name) = (name_span.start, &field[name_span]);
        let mut rest = field[equals + 1..].trim_ascii_start();
        // Brackets are common in a bare file name, and a comment is not.
        let is_file_name = find_ignore_case(name, "name").is_some();
        if !is_file_name && let Some(len) = comments.len_at(rest) {
            rest = rest[len..].trim_ascii_start();
        }
        let (value, len) = if rest.starts_with(b"\"") { quoted(rest) } else { unquoted(rest, is_file_name) };
        at = field.len() - rest.len() + len;
        Some(Parameter { name, value, span: start..at })
    })
}

/// After one that never ends, no bracket in a field begins a comment, so that many such cost no quadratic time.
#[derive(Default)]
pub(super) struct Comments {
    has_unclosed: bool,
}

impl Comments {
    /// The length of the comment that `text` begins with.
    pub(super) fn len_at(&mut self, text: &[u8]) -> Option<usize> {
        if self.has_unclosed || !text.starts_with(b"(") {
            return None;
        }
        let len = comment_len(text);
        self.has_unclosed = len.is_none();
        len
    }
}

/// The last word before the next `=` that is in no comment, and where that `=` is.
fn next_name(field: &[u8], mut at: usize, comments: &mut Comments) -> Option<(std::ops::Range<usize>, usize)> {
    let mut name = at..at;
    loop {
        match *field.get(at)? {
            b'=' => return Some((name, at)),
            b'(' => at += comments.len_at(&field[at..]).map_or(0, |len| len - 1),
            b';' => name = at + 1..at + 1,
            ..=b' ' | b')' => {}
            _ if name.end == at => name.end += 1,
            _ => name = at..at + 1,
        }
        at += 1;
    }
}

fn quoted(text: &[u8]) -> (Cow<'_, [u8]>, usize) {
    let mut value = Vec::new();
    let mut at = 1;
    loop {
        match text[at..] {
            [] => return (value.into(), at),
            [b'"', ..] => return (value.into(), at + 1),
            // Any other backslash is part of a Windows path.
            [b'\\', escaped @ (b'"' | b'\\'), ..] => {
                value.push(escaped);
                at += 1;
            }
            [b'\r' | b'\n', ..] => {}
            [byte, ..] => value.push(byte),
        }
        at += 1;
    }
}

/// Writers leave spaces in a bare file name, so a space ends the value only before a comment or another parameter.
fn unquoted(text: &[u8], is_file_name: bool) -> (Cow<'_, [u8]>, usize) {
    let mut value = text[..memchr::memchr3(b';', b'\r', b'\n', text).unwrap_or(text.len())].trim_ascii_end();
    if let Some(space) = value.iter().position(u8::is_ascii_whitespace) {
        let after = value[space..].trim_ascii_start();
        if after.contains(&b'=') || (after.starts_with(b"(") && after.ends_with(b")")) {
            value = &value[..space];
        }
    }
    if let Some(bracket) = memchr::memchr(b'(', value).filter(|_| !is_file_name && value.ends_with(b")")) {
        value = &value[..bracket];
    }
    (value.into(), value.len())
}

struct Value<'a> {
    octets: Cow<'a, [u8]>,
    charset: Option<Vec<u8>>,
}

/// Joins the sections of [RFC 2231](https://www.rfc-editor.org/rfc/rfc2231#section-3), which outrank a plain parameter of the same name.
fn find<'a>(field: &'a [u8], name: &str) -> Option<Value<'a>> {
    let mut plain = None;
    let mut sections: Vec<(u32, bool, Cow<'a, [u8]>)> = Vec::new();
    for parameter in all(field).filter(|parameter| crate::base::codec::starts_with_ignore_case(parameter.name, name)) {
        match &parameter.name[name.len()..] {
            [] => _ = plain.get_or_insert(parameter.value),
            [b'*'] => sections.push((0, true, parameter.value)),
            [b'*', section @ ..] => {
                let digits = section.strip_suffix(b"*");
                if let Ok(number) = String::from_utf8_lossy(digits.unwrap_or(section)).parse() {
                    sections.push((number, digits.is_some(), parameter.value));
                }
            }
            _ => {}
        }
    }
    if sections.is_empty() {
        return plain.map(|octets| Value { octets, charset: None });
    }
    sections.sort_by_key(|section| section.0);
    sections.dedup_by_key(|section| section.0);
    let (mut octets, mut charset) = (Vec::new(), None);
    for (index, (_, is_escaped, section)) in sections.iter().enumerate() {
        let pieces: Vec<&[u8]> = section.splitn(3, |&byte| byte == b'\'').collect();
        match pieces[..] {
            _ if !is_escaped => octets.extend_from_slice(section),
            [name, _language, text] if index == 0 => {
                charset = Some(name.to_vec());
                octets.extend_from_slice(&unescape(text));
            }
            _ => octets.extend_from_slice(&unescape(section)),
        }
    }
    Some(Value { octets: octets.into(), charset })
}

pub(crate) fn octets<'a>(field: &'a [u8], name: &str) -> Option<Cow<'a, [u8]>> {
    find(field, name).map(|value| value.octets)
}

/// A parameter as text. Mailers put RFC 2047 words in file names, although the RFC forbids it. `label` names the
/// likely charset of raw 8-bit octets.
pub(crate) fn text(field: &[u8], name: &str, label: Option<&[u8]>) -> Option<String> {
    find(field, name).map(|value| match value.charset {
        Some(name) => charset::decode_short(&value.octets, Some(&name)).into_owned(),
        None => words::to_text(&value.octets, label),
    })
}

/// Each value that some client takes a parameter to have, ours first. They differ on which counts if it stands twice.
#[cfg(feature = "filter")]
pub(crate) fn every_text(field: &[u8], name: &str) -> Vec<String> {
    let is_extended = |own: &[u8]| own.strip_suffix(b"*").is_some_and(|own| own.eq_ignore_ascii_case(name.as_bytes()));
    let each = all(field).filter_map(|parameter| match is_extended(parameter.name) {
        true => text(&field[parameter.span], name, None),
        false => parameter.name.eq_ignore_ascii_case(name.as_bytes()).then(|| words::to_text(&parameter.value, None)),
    });
    text(field, name, None).into_iter().chain(each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(field: &[u8], name: &str) -> Option<String> {
        text(field, name, None)
    }

    #[test]
    fn comments_may_stand_anywhere_but_in_a_file_name() {
        let field = b"a/b (x=y); c=1(2); (d=0) d (e) = (f) \"3\" (g); name=(1) a(2)";
        assert_eq!(
            ["x", "c", "d", "name"].map(|name| text_of(field, name)),
            [None, Some("1"), Some("3"), Some("(1) a(2)")].map(|value| value.map(String::from))
        );
    }

    #[test]
    fn values_come_back_unaltered() {
        for (field, value) in [
            ("a/b; X=----=_a.b", "----=_a.b"),
            ("a/b x=<a@b> (comment); y=1", "<a@b>"),
            ("a/b; y=\"x=1\"; x=\r\n \"=?utf-8?q?a?=\"", "=?utf-8?q?a?="),
            (r#"a/b; x="C:\a\"b""#, r#"C:\a"b"#),
            ("a/b; x=my photo (1).png", "my photo (1).png"),
        ] {
            assert_eq!(main_value(field.as_bytes()), b"a/b");
            assert_eq!(octets(field.as_bytes(), "x").unwrap(), value.as_bytes());
        }
    }

    #[test]
    fn rfc_2231_sections_join_in_order() {
        let field = b"inline; name=old; name*1*=%A9; name*0*=utf-8'fr'caf%C3; name*2=\" 100%25\"";
        assert_eq!(text_of(field, "name").unwrap(), "café 100%25");
    }
}
