//! Content-Location and Content-ID, between a header's raw octets and a label's.

use std::borrow::Cow;

use super::{Base, is_absolute, split_fragment};
use crate::base::codec::charset::Charset;
use crate::base::codec::words::{self, Reading};
use crate::base::codec::{charset, replace};

/// The octets of a Content-Location as [RFC 2557, 4.4](https://www.rfc-editor.org/rfc/rfc2557#section-4.4) reads them.
pub(crate) fn location(value: &[u8]) -> Cow<'_, [u8]> {
    let value = value.trim_ascii();
    if is_simple(value) {
        return value.into();
    }
    join_runs(&without_comments(value), Reading::Exact, b"").into()
}

/// No white space, comment or word.
fn is_simple(value: &[u8]) -> bool {
    let has_mark = value.iter().fold(false, |found, &byte| found | (byte <= b' ') | (byte == b'?'));
    !has_mark || !(value.iter().any(|&byte| byte <= b' ') || words::has_word(value))
}

/// What else the writer of a Content-Location may have meant by it.
pub(crate) fn other_readings(value: &[u8]) -> Vec<Vec<u8>> {
    let value = value.trim_ascii();
    let mut readings = vec![location(value).into_owned()];
    if !is_simple(value) {
        let bare = without_comments(value);
        let bare = unquote(&bare);
        let in_own_charset = words::decode(bare, Reading::Tolerant).into_iter().flat_map(|run| match run.charset {
            Some(_) => charset::decode_short(&run.octets, run.charset).into_owned().into_bytes(),
            None => unfold(&run.octets, b""),
        });
        readings.push(in_own_charset.collect());
        readings.push(join_runs(bare, Reading::Tolerant, b""));
        readings.push(join_runs(bare, Reading::Tolerant, b" "));
        readings.push(join_runs(value, Reading::Tolerant, b" "));
        readings.push(join_runs(&replace(bare, b" ", b""), Reading::Tolerant, b""));
    }
    for index in 0..readings.len() {
        let tidied = with_slashes(unquote(&readings[index]));
        readings.push(tidied);
    }
    readings.sort();
    readings.dedup();
    readings
}

/// A Windows path as the URL that it means.
pub(crate) fn with_slashes(octets: &[u8]) -> Vec<u8> {
    let has_drive = matches!(octets, [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic());
    [if has_drive { &b"file:///"[..] } else { b"" }, &replace(octets, b"\\", b"/")].concat()
}

pub(crate) fn unquote(value: &[u8]) -> &[u8] {
    match value.trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] | [b'<', inner @ .., b'>'] => inner.trim_ascii(),
        value => value,
    }
}

fn join_runs(value: &[u8], reading: Reading, fold: &[u8]) -> Vec<u8> {
    let runs = words::decode(value, reading).into_iter();
    runs.flat_map(|run| if run.charset.is_some() { run.octets } else { unfold(&run.octets, fold) }).collect()
}

/// Puts `fold` in place of each stretch of white space that has a line break.
fn unfold(value: &[u8], fold: &[u8]) -> Vec<u8> {
    let stretches = value.chunk_by(|a, b| a.is_ascii_whitespace() == b.is_ascii_whitespace());
    stretches.flat_map(|stretch| if stretch.contains(&b'\n') { fold } else { stretch }).copied().collect()
}

/// Drops the comments that white space sets apart. Parentheses that touch the URL belong to it.
fn without_comments(value: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(value.len());
    let mut rest = value;
    while let Some(&byte) = rest.first() {
        let mut len = 1;
        if byte == b'(' && kept.last().is_none_or(u8::is_ascii_whitespace) {
            len = comment_len(rest).unwrap_or(0);
            if len == 0 {
                kept.extend_from_slice(rest);
                break;
            }
            if rest.get(len).is_none_or(u8::is_ascii_whitespace) {
                rest = &rest[len..];
                continue;
            }
        }
        kept.extend_from_slice(&rest[..len]);
        rest = &rest[len..];
    }
    kept.trim_ascii().to_vec()
}

/// The length of the comment that `text` begins with, if it is closed.
pub(crate) fn comment_len(text: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    let mut bytes = text.iter().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'(' => depth += 1,
            b')' if depth <= 1 => return Some(at + 1),
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The id between the angle brackets of a Content-ID or Message-ID.
pub(crate) fn bracketed_id(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut value = value.trim_ascii();
    while value.starts_with(b"(") {
        value = value[comment_len(value)?..].trim_ascii_start();
    }
    let inner = value.strip_prefix(b"<")?;
    let id = &inner[..memchr::memchr(b'>', inner)?];
    Some(if id.contains(&b'\n') { unfold(id, b"").into() } else { id.into() })
}

/// An id with any number of brackets or quotes around it, or none.
pub(crate) fn bare_id(value: &[u8]) -> Vec<u8> {
    let id = bracketed_id(value).unwrap_or_else(|| join_runs(&without_comments(value), Reading::Exact, b"").into());
    let is_wrapping = |byte: &&u8| b"<>\"' \t".contains(byte);
    let id = &id[id.iter().take_while(is_wrapping).count()..];
    id[..id.len() - id.iter().rev().take_while(is_wrapping).count()].to_vec()
}

/// Whether `octets` can stand in a header as they are, and be read back the same.
pub(crate) fn is_legal(octets: &[u8]) -> bool {
    octets.iter().all(u8::is_ascii_graphic) && !matches!(octets, [b'(' | b'"', ..]) && !words::has_word(octets)
}

/// Whether a Content-Location's raw value is legal: 7-bit, no line too long, no space or half a word in the URL.
pub(crate) fn is_legal_field(value: &[u8]) -> bool {
    let bare = without_comments(value.trim_ascii());
    let runs = words::decode(&bare, Reading::Exact);
    value.is_ascii()
        && value.split(|&byte| byte == b'\n').all(|line| line.len() <= 980)
        && runs.iter().all(|run| run.charset.is_some() || is_legal(&unfold(&run.octets, b"")))
}

/// A Content-Location's value for `octets`: as they are if that is legal, else as RFC 2047 words.
pub(crate) fn to_field(octets: &[u8], charset: Option<Charset>, line_end: &str) -> String {
    let fold = format!("{line_end} ");
    // Many readers take a fold for a space, so a plain label is folded only where it must be.
    let lines: Vec<&[u8]> = octets.chunks(900).collect();
    if is_legal(octets) && lines.iter().all(|line| is_legal(line)) {
        String::from_utf8_lossy(&lines.join(fold.as_bytes())).into_owned()
    } else {
        words::encode(octets, charset).join(&fold)
    }
}

/// The label that a link means, spelled as far as possible like the link.
///
/// `link` is the link's octets and `wire` its URL under `link_base`; the label will be read under `label_base`.
pub(crate) fn spell_like(link: &[u8], wire: &str, link_base: &Base, label_base: &Base) -> Vec<u8> {
    let link = super::before_fragment(link).trim_ascii();
    let (wire, source) = (split_fragment(wire).0, link_base.resolve_octets(link));
    let dots = link.split_inclusive(|&byte| byte == b'/').take_while(|step| matches!(*step, b"./" | b"../" | b"/"));
    let (steps, name) = link.split_at(if is_absolute(link) { 0 } else { dots.map(<[u8]>::len).sum() });
    let folder = link_base.rebase(&String::from_utf8_lossy(steps)).unwrap_or_default();
    [link.to_vec(), [folder.folder().as_bytes(), name].concat()]
        .into_iter()
        .find(|label| !label.is_empty() && [wire, &source].contains(&&*label_base.resolve_octets(label)))
        .unwrap_or_else(|| wire.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locations_are_unfolded_uncommented_and_reversed() {
        for (value, octets) in [
            (&b" http://a/b\r\n c"[..], &b"http://a/bc"[..]),
            (b"(a (b)) http://a/R_(m) (c)", b"http://a/R_(m)"),
            (b"photo (1).png", b"photo (1).png"),
            (b"=?x?Q?a_=E9?=\r\n =?y?B?JTQx?=", b"a \xe9%41"),
        ] {
            assert_eq!(location(value), octets);
        }
    }

    #[test]
    fn any_label_is_written_legally_and_comes_back() {
        const PIECES: [&[u8]; 10] =
            [b"a", b" ", b"(", b")", b"=?x?q?a?=", b"\xe9", b"\xc3\xa9", b"\"", b"%20", &[b'b'; 449]];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let octets: Vec<u8> = (0..random.usize(1..7)).flat_map(|_| PIECES[random.usize(..10)]).copied().collect();
            let field = to_field(&octets, None, "\r\n");
            assert!(is_legal_field(field.as_bytes()), "{field}");
            assert_eq!(location(field.as_bytes()), octets);
        }
    }

    #[test]
    fn a_label_keeps_the_spelling_of_its_link() {
        let base = Base::new("http://a.example/x/y/page").unwrap();
        let label = spell_like(b"../c d.png#f", "http://a.example/x/c%20d.png#f", &base, &Base::this_message());
        assert_eq!(label, b"http://a.example/x/c d.png");
    }
}
