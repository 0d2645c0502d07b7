//! URLs as browsers ask for them, and labels as headers hold them.

mod base;
pub(crate) mod label;
pub(crate) mod loose;
mod standard;
mod wire;

use std::borrow::Cow;

pub(crate) use base::Base;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};
pub use wire::{UrlContext, UrlResolver};

use crate::base::codec::{base64, starts_with_ignore_case};

/// What must be escaped for any text to be one path segment, or the id in a `cid:` URL.
pub(crate) const SEGMENT: &AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'@');

/// Octets as URL text: each 8-bit octet is escaped by itself, so none is lost.
pub(crate) fn from_octets(octets: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(octets) {
        Ok(text) if octets.is_ascii() => text.into(),
        // URL parsers drop tabs and line breaks, so these must stay visible to them.
        _ => {
            Cow::Owned(percent_encode(octets, const { &CONTROLS.remove(b'\t').remove(b'\r').remove(b'\n') }).collect())
        }
    }
}

pub(crate) fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    percent_decode(text).into()
}

/// A link without the spaces and control characters that browsers ignore around it.
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=0xff, .., b'!'..=0xff] => text,
        _ => text.trim_matches(|character| character <= ' '),
    }
}

/// The URL before its fragment, and the fragment with its `#`.
pub(crate) fn split_fragment(url: &str) -> (&str, &str) {
    url.split_at(memchr::memchr(b'#', url.as_bytes()).unwrap_or(url.len()))
}

pub(crate) fn before_fragment(octets: &[u8]) -> &[u8] {
    &octets[..memchr::memchr(b'#', octets).unwrap_or(octets.len())]
}

pub(crate) fn without_fragment(url: Cow<'_, str>) -> Cow<'_, str> {
    match url {
        Cow::Borrowed(url) => split_fragment(url).0.into(),
        Cow::Owned(mut url) => {
            url.truncate(split_fragment(&url).0.len());
            url.into()
        }
    }
}

/// Whether `url` begins with one of `prefixes`, such as `cid:`, in any case.
#[inline]
pub(crate) fn has_scheme(url: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| starts_with_ignore_case(url, prefix))
}

/// Whether a link holds its content, or needs none.
pub(crate) fn is_inline(text: &str) -> bool {
    has_scheme(trim(text), &["data:", "about:", "javascript:"])
}

/// Whether it begins with the field of a template, which a mailing service fills in later.
pub(crate) fn is_template_field(text: &str) -> bool {
    ["{", "*|", "%%", "${", "[[", "<%", "%recipient"].iter().any(|opening| text.starts_with(opening))
}

pub(crate) fn is_script(text: &str) -> bool {
    has_scheme(&without_breaks(trim(text)), &["javascript:", "vbscript:"])
}

pub(crate) fn is_remote(url: &str) -> bool {
    // With no address of its own, a page still means the network by `//host/path`.
    has_scheme(url, &["http:", "https:", "ftp:", "ws:", "wss:", "thismessage://"])
}

/// Browsers ignore tabs and line ends anywhere in a URL.
pub(crate) fn without_breaks(url: &str) -> Cow<'_, str> {
    match memchr::memchr3(b'\t', b'\r', b'\n', url.as_bytes()) {
        Some(_) => url.replace(['\t', '\r', '\n'], "").into(),
        None => url.into(),
    }
}

/// Whether `text` begins with a scheme.
pub(crate) fn is_absolute(text: &[u8]) -> bool {
    let scheme = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    text.first().is_some_and(u8::is_ascii_alphabetic) && text.get(scheme) == Some(&b':')
}

/// The media type, in lower case, and the content of a [`data:` URL](https://fetch.spec.whatwg.org/#data-urls).
pub(crate) fn read_data_url(url: &str) -> Option<(String, Vec<u8>)> {
    let url = without_breaks(split_fragment(trim(url)).0);
    let (head, content) = url.split_once(',').filter(|_| has_scheme(&url, &["data:"]))?;
    let (head, content) = (head["data:".len()..].to_ascii_lowercase(), unescape(content.as_bytes()));
    let mut octets = Vec::new();
    if head.trim_end().ends_with("base64") {
        base64::decode(&content, &mut octets);
    } else {
        octets = content.into_owned();
    }
    Some((head.split(';').next()?.trim().into(), octets))
}

pub(crate) fn data_url(media_type: &str, octets: &[u8]) -> String {
    let mut url = format!("data:{media_type};base64,").into_bytes();
    base64::encode(octets, &mut url);
    String::from_utf8(url).unwrap_or_default()
}

/// The `cid:` URL of a Content-ID ([RFC 2392](https://www.rfc-editor.org/rfc/rfc2392#section-2)).
pub(crate) fn cid_url(id: &[u8]) -> String {
    format!("cid:{}", percent_encode(id, const { &SEGMENT.remove(b'$').remove(b'+').remove(b'=') }))
}
