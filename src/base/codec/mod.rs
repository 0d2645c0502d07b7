//! Transfer encodings, RFC 2047 words, charsets and escapes: octets in, octets out.

pub(crate) mod base64;
pub(crate) mod bitmap;
mod bytes;
pub(crate) mod charset;
mod charset_names;
pub(crate) mod cms;
pub(crate) mod escape;
pub(crate) mod legacy;
pub(crate) mod metafile;
pub(crate) mod offsets;
pub(crate) mod quoted_printable;
#[cfg(feature = "warc")]
pub(crate) mod sha256;
mod splices;
pub(crate) mod symbol_fonts;
pub(crate) mod tiff;
pub(crate) mod uuencode;
pub(crate) mod words;

pub(crate) use bytes::{
    byte_table, find_ignore_case, find_near, replace, stable_hash, starts_with_ignore_case, with_crlf,
    without_leading_blanks,
};
pub(crate) use charset_names::Decoding;
#[cfg(feature = "filter")]
pub(crate) use charset_names::may_hide_markup;
pub(crate) use splices::Splices;

/// Normalization Form C, from the tables that host names need anyway.
pub(crate) fn nfc(text: &str) -> std::borrow::Cow<'_, str> {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

#[cfg(any(feature = "warc", feature = "filter"))]
pub(crate) fn hex(octets: &[u8]) -> String {
    let digits = octets.iter().flat_map(|octet| [octet >> 4, octet & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}
