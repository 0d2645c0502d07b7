//! [RFC 2047](https://www.rfc-editor.org/rfc/rfc2047#section-2) encoded words, to and from octets. A word's charset never changes the octets.

use std::fmt::Write;

use encoding_rs::{Encoding, UTF_8};

use super::charset::Charset;
use super::{base64, charset, quoted_printable, replace};

/// How closely a word must follow RFC 2047 to count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// White space or another word stands on both sides, and there is no white space or `?` inside.
    Exact,
    /// As mailers write them: anywhere in the text.
    Tolerant,
}

/// Plain text, or adjacent words of one charset.
pub(crate) struct Run<'a> {
    pub(crate) charset: Option<&'a [u8]>,
    pub(crate) octets: Vec<u8>,
}

struct Word<'a> {
    charset: &'a [u8],
    is_base64: bool,
    payload: &'a [u8],
    len: usize,
}

impl<'a> Word<'a> {
    fn parse(text: &'a [u8], reading: Reading) -> Option<Self> {
        let inner = text.strip_prefix(b"=?")?;
        let name_len = inner.iter().position(|byte| !(byte.is_ascii_alphanumeric() || b"-_.:*+".contains(byte)))?;
        let [b'?', method @ (b'B' | b'b' | b'Q' | b'q'), b'?', rest @ ..] = &inner[name_len..] else { return None };
        let stop = rest.iter().position(|&byte| byte == b'?' || byte.is_ascii_whitespace())?;
        let payload_len = match reading {
            _ if rest[stop..].starts_with(b"?=") => stop,
            Reading::Exact => return None,
            // The window keeps a field full of unfinished words from costing quadratic time.
            Reading::Tolerant => memchr::memmem::find(&rest[..rest.len().min(1000)], b"?=")?,
        };
        (name_len > 0).then(|| Self {
            // RFC 2231 lets a language follow the charset.
            charset: inner[..name_len].split(|&byte| byte == b'*').next().unwrap_or_default(),
            is_base64: method.eq_ignore_ascii_case(&b'b'),
            payload: &rest[..payload_len],
            len: name_len + payload_len + 7,
        })
    }

    fn append_octets(&self, out: &mut Vec<u8>) {
        if self.is_base64 {
            base64::decode(self.payload, out);
        } else {
            out.extend(quoted_printable::decode(&replace(self.payload, b"_", b"=20")).0);
        }
    }
}

/// Cuts `value` into plain text and reversed words. White space between two words is dropped.
pub(crate) fn decode(value: &[u8], reading: Reading) -> Vec<Run<'_>> {
    let mut runs: Vec<Run<'_>> = Vec::new();
    let mut copied = 0;
    for at in memchr::memmem::find_iter(value, b"=?") {
        let begins_apart = at == copied || (at > copied && value[at - 1].is_ascii_whitespace());
        if at < copied || (reading == Reading::Exact && !begins_apart) {
            continue;
        }
        let Some(word) = Word::parse(&value[at..], reading) else { continue };
        let after = &value[at + word.len..];
        let ends_apart = after.first().is_none_or(u8::is_ascii_whitespace) || after.starts_with(b"=?");
        if reading == Reading::Exact && !ends_apart {
            continue;
        }
        let between = &value[copied..at];
        if !between.is_empty() && (runs.is_empty() || !between.trim_ascii().is_empty()) {
            runs.push(Run { charset: None, octets: between.to_vec() });
        }
        // Joined before decoding, since a character may be split between words.
        match runs.last_mut() {
            Some(Run { charset: Some(name), octets }) if name.eq_ignore_ascii_case(word.charset) => {
                word.append_octets(octets);
            }
            _ => {
                let mut octets = Vec::new();
                word.append_octets(&mut octets);
                runs.push(Run { charset: Some(word.charset), octets });
            }
        }
        copied = at + word.len;
    }
    if copied < value.len() {
        runs.push(Run { charset: None, octets: value[copied..].to_vec() });
    }
    runs
}

/// Escapes the raw 8-bit octets that some mailers leave in a Q word, so that they stay in the word's charset.
pub(crate) fn escape_raw_octets(value: &[u8]) -> Vec<u8> {
    let (mut escaped, mut word_end) = (Vec::with_capacity(value.len()), 0);
    for (at, &octet) in value.iter().enumerate() {
        if at >= word_end {
            word_end = at + word_len(&value[at..]).unwrap_or(0);
        }
        match octet {
            0x80.. if at < word_end => escaped.extend(format!("={octet:02X}").bytes()),
            _ => escaped.push(octet),
        }
    }
    escaped
}

/// Whether some reader would take a piece of `value` for a word.
pub(crate) fn has_word(value: &[u8]) -> bool {
    memchr::memmem::find_iter(value, b"=?").any(|at| Word::parse(&value[at..], Reading::Tolerant).is_some())
}

/// The length of the word that `text` begins with.
pub(crate) fn word_len(text: &[u8]) -> Option<usize> {
    Word::parse(text, Reading::Tolerant).map(|word| word.len)
}

/// A field's value on one line. A line that lacks its indent gets one.
pub(crate) fn unfold(value: &[u8]) -> Vec<u8> {
    let mut unfolded = Vec::with_capacity(value.len());
    for line in value.trim_ascii().split(|&byte| byte == b'\n') {
        if !unfolded.is_empty() && !matches!(line, [b' ' | b'\t', ..]) {
            unfolded.push(b' ');
        }
        unfolded.extend(line.iter().filter(|&&byte| byte != b'\r'));
    }
    unfolded
}

/// A field's value as text for people: unfolded, with its words and raw 8-bit octets decoded. `label` names the likely
/// charset of the latter.
pub(crate) fn to_text(value: &[u8], label: Option<&[u8]>) -> String {
    let is_plain = label.is_none() && value.iter().all(|byte| matches!(byte, b' '..=b'~') && *byte != b'=');
    if let Some(text) = str::from_utf8(value.trim_ascii()).ok().filter(|_| is_plain) {
        return text.into();
    }
    let unfolded = unfold(value);
    let runs = decode(&unfolded, Reading::Tolerant);
    runs.iter().map(|run| charset::decode_short(&run.octets, run.charset.or(label))).collect()
}

/// `octets` as Q words that each fit a header line, under a charset that is true of them. `known` is that of the
/// document which they come from.
pub(crate) fn encode(octets: &[u8], known: Option<Charset>) -> Vec<String> {
    let is_valid_in = |charset: &Charset| charset.is_ascii_compatible() && charset::is_valid(octets, charset);
    let true_charset = known.into_iter().chain([UTF_8]).find(is_valid_in);
    let charset = if octets.is_ascii() { "US-ASCII" } else { true_charset.map_or("UNKNOWN-8BIT", Encoding::name) };
    let mut payloads = vec![String::new()];
    // RFC 2047 wants whole characters in each word.
    for character in characters(octets, true_charset) {
        let mut encoded = String::new();
        for &octet in character {
            match octet {
                b' ' => encoded.push('_'),
                _ if octet.is_ascii_alphanumeric() || b"!*+-/.:".contains(&octet) => encoded.push(octet.into()),
                _ => _ = write!(encoded, "={octet:02X}"),
            }
        }
        match payloads.last_mut() {
            // 76 columns, less "Content-Location: " and the word's own marks.
            Some(payload) if payload.len() + encoded.len() + charset.len() <= 51 => payload.push_str(&encoded),
            _ => payloads.push(encoded),
        }
    }
    payloads.iter().map(|payload| format!("=?{charset}?Q?{payload}?=")).collect()
}

fn characters(mut octets: &[u8], charset: Option<Charset>) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let is_whole = |&len: &usize| charset.is_none_or(|charset| charset::is_valid(&octets[..len], charset));
        let len = (1..=octets.len()).find(is_whole)?;
        octets.split_off(..len)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words_for(octets: &[u8]) -> Vec<String> {
        encode(octets, None)
    }

    fn text_of(value: &[u8]) -> String {
        to_text(value, None)
    }

    fn octets(value: &[u8], reading: Reading) -> Vec<u8> {
        decode(value, reading).into_iter().flat_map(|run| run.octets).collect()
    }

    #[test]
    fn any_octets_in_any_split_and_charset_come_back() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let original: Vec<u8> = (0..random.usize(1..80)).map(|_| random.u8(..)).collect();
            let mut value = Vec::new();
            for piece in original.chunks(random.usize(1..20)) {
                let charset = ["UTF-8", "unknown-8bit", "KOI8-R", "x-none", "utf-8*en"][random.usize(..5)];
                if !value.is_empty() {
                    value.extend([" ", "\r\n ", "\n\t"][random.usize(..3)].bytes());
                }
                if random.bool() {
                    value.extend(format!("=?{charset}?b?").bytes());
                    base64::encode(piece, &mut value);
                } else {
                    value.extend(format!("=?{charset}?Q?").bytes());
                    value.extend(piece.iter().flat_map(|octet| format!("={octet:02x}").into_bytes()));
                }
                value.extend(b"?=");
            }
            assert_eq!(octets(&value, Reading::Exact), original);
            assert_eq!(octets(words_for(&original).join("\r\n ").as_bytes(), Reading::Exact), original);
        }
    }

    #[test]
    fn words_fit_their_lines_and_hold_whole_characters() {
        for word in words_for("a 日本😀".repeat(40).as_bytes()) {
            assert!("Content-Location: ".len() + word.len() <= 76);
            assert!(String::from_utf8(octets(word.as_bytes(), Reading::Exact)).is_ok());
        }
    }

    #[test]
    fn only_the_tolerant_reading_looks_inside_text() {
        assert_eq!(octets(b"a/=?x?q?b?=", Reading::Exact), b"a/=?x?q?b?=");
        assert_eq!(octets(b"a/=?x?q?b?=", Reading::Tolerant), b"a/b");
        assert_eq!(octets(b"i?a=?b?c", Reading::Tolerant), b"i?a=?b?c");
    }

    #[test]
    fn text_joins_a_split_character() {
        assert_eq!(text_of(b" Re: =?utf-8?q?caf=C3?=\r\n =?UTF-8?q?=A9?= au\r\n lait"), "Re: café au lait");
    }
}
