//! The parser of the WHATWG URL Standard.
//!
//! Hosts are the url crate's work. The rest is ours because that crate differs from browsers on 59 of the
//! web-platform-tests, most of them `file:` URLs, which is what Office and Internet Explorer label parts with.

use std::fmt;

use encoding_rs::{EncoderResult, UTF_8};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode, utf8_percent_encode};
use url::Host;

use super::{is_absolute, trim, unescape};
use crate::codec::charset::Charset;

const FRAGMENT: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');
const QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');
const SPECIAL_QUERY: &AsciiSet = &QUERY.add(b'\'');
const PATH: &AsciiSet = &QUERY.add(b'?').add(b'^').add(b'`').add(b'{').add(b'}');
const USER: &AsciiSet =
    &PATH.add(b'/').add(b':').add(b';').add(b'=').add(b'@').add(b'[').add(b'\\').add(b']').add(b'|');

/// Each component is held as it is written, escapes included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Url {
    pub(super) scheme: String,
    pub(super) authority: Option<String>,
    path: String,
    /// The path is not made of segments, as in `mailto:a`.
    pub(super) is_opaque: bool,
    query: Option<String>,
    fragment: Option<String>,
}

fn split_off(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn is_drive(segment: &str) -> bool {
    matches!(segment.as_bytes(), [letter, b':' | b'|'] if letter.is_ascii_alphabetic())
}

fn starts_with_drive(path: &str) -> bool {
    path.split(['/', '\\']).next().is_some_and(is_drive)
}

impl Url {
    pub(super) fn parse(text: &str, base: Option<&Self>, charset: Charset) -> Option<Self> {
        let text = trim(text).replace(['\t', '\n', '\r'], "");
        let (rest, fragment) = split_off(&text, '#');
        let (rest, query) = split_off(rest, '?');
        let mut url = match rest.split_once(':').filter(|_| is_absolute(rest.as_bytes())) {
            Some((scheme, rest)) => {
                let url = Self { scheme: scheme.to_ascii_lowercase(), ..Self::default() };
                let base = base.filter(|base| base.scheme == url.scheme && url.is_special());
                url.read(rest, base, query.or(fragment).is_some())?
            }
            None if base?.is_opaque => base.filter(|_| text.starts_with('#'))?.clone(),
            None => Self { scheme: base?.scheme.clone(), ..Self::default() }.read(rest, base, false)?,
        };
        if let Some(query) = query {
            let has_own_charset = url.is_special() && !url.scheme.starts_with("ws");
            let octets = encode(query, if has_own_charset { charset } else { UTF_8 });
            url.query = Some(percent_encode(&octets, if url.is_special() { SPECIAL_QUERY } else { QUERY }).collect());
        }
        url.fragment = fragment.map(|fragment| utf8_percent_encode(fragment, FRAGMENT).collect());
        Some(url)
    }

    fn default_port(&self) -> Option<u16> {
        match self.scheme.as_str() {
            "http" | "ws" => Some(80),
            "https" | "wss" => Some(443),
            "ftp" => Some(21),
            _ => None,
        }
    }

    fn is_special(&self) -> bool {
        self.default_port().is_some() || self.scheme == "file"
    }

    fn slashes(&self) -> &'static [char] {
        if self.is_special() { &['/', '\\'] } else { &['/'] }
    }

    /// Reads what stands between the scheme and the query. `has_more` tells whether a query or fragment follows.
    fn read(mut self, rest: &str, base: Option<&Self>, has_more: bool) -> Option<Self> {
        let (slashes, is_file) = (self.slashes(), self.scheme == "file");
        let after_one = rest.strip_prefix(slashes);
        self.authority = base.map_or(is_file.then(String::new), |base| base.authority.clone());
        match (after_one, after_one.and_then(|rest| rest.strip_prefix(slashes)), base) {
            (_, Some(rest), _) if is_file && starts_with_drive(rest) => {
                self.authority = Some(String::new());
                self.push_segments(rest);
            }
            (_, Some(rest), _) if is_file || !self.is_special() => self.read_authority_and_path(rest)?,
            (_, Some(_), _) | (.., None) if self.default_port().is_some() => {
                self.read_authority_and_path(rest.trim_start_matches(slashes))?;
            }
            (Some(rest), ..) => {
                let drive =
                    base.and_then(|base| base.path.split('/').nth(1)).filter(|first| is_file && is_drive(first));
                if let Some(drive) = drive.filter(|_| !starts_with_drive(rest)) {
                    self.path = format!("/{drive}");
                }
                self.push_segments(rest);
            }
            (None, _, Some(base)) if rest.is_empty() => {
                (self.path, self.query) = (base.path.clone(), base.query.clone())
            }
            (None, _, Some(base)) if !(is_file && starts_with_drive(rest)) => {
                self.path.clone_from(&base.path);
                self.pop_segment();
                self.push_segments(rest);
            }
            (None, ..) if is_file => self.push_segments(rest),
            (None, ..) => {
                self.is_opaque = true;
                self.path = utf8_percent_encode(rest, CONTROLS).collect();
                if has_more && self.path.ends_with(' ') {
                    self.path.replace_range(self.path.len() - 1.., "%20");
                }
            }
        }
        Some(self)
    }

    fn read_authority_and_path(&mut self, rest: &str) -> Option<()> {
        let (authority, path) = rest.split_at(rest.find(self.slashes()).unwrap_or(rest.len()));
        self.authority = Some(match self.scheme.as_str() {
            "file" if authority.is_empty() => String::new(),
            "file" => Some(domain_or_address(authority)?).filter(|host| host != "localhost").unwrap_or_default(),
            _ => self.canonical_authority(authority)?,
        });
        if self.is_special() || !path.is_empty() {
            self.push_segments(path.get(1..).unwrap_or_default());
        }
        Some(())
    }

    fn canonical_authority(&self, authority: &str) -> Option<String> {
        let (credentials, host_and_port) = authority.rsplit_once('@').unwrap_or(("", authority));
        let address_len = if host_and_port.starts_with('[') { host_and_port.find(']').unwrap_or(0) } else { 0 };
        let port = split_off(&host_and_port[address_len..], ':').1;
        let host = &host_and_port[..host_and_port.len() - port.map_or(0, |port| port.len() + 1)];
        if host.is_empty() && (self.is_special() || !authority.is_empty()) {
            return None;
        }
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let mut canonical: String = utf8_percent_encode(user, USER).collect();
        if !password.is_empty() {
            canonical.extend([":"].into_iter().chain(utf8_percent_encode(password, USER)));
        }
        canonical += if canonical.is_empty() { "" } else { "@" };
        canonical += &if self.is_special() { domain_or_address(host)? } else { opaque_host(host)? };
        if let Some(digits) = port.filter(|digits| !digits.is_empty()) {
            let port: u16 = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
            if Some(port) != self.default_port() {
                canonical += &format!(":{port}");
            }
        }
        Some(canonical)
    }

    fn push_segments(&mut self, path: &str) {
        let mut segments = path.split(self.slashes()).peekable();
        while let Some(segment) = segments.next() {
            let dots = Some(segment).filter(|segment| segment.len() <= 6).map(|segment| unescape(segment.as_bytes()));
            match dots.as_deref() {
                Some(dots @ (b"." | b"..")) => {
                    if dots == b".." {
                        self.pop_segment();
                    }
                    self.path += if segments.peek().is_none() { "/" } else { "" };
                }
                _ if self.scheme == "file" && self.path.is_empty() && is_drive(segment) => {
                    self.path = format!("/{}:", &segment[..1])
                }
                _ => self.path.extend(["/"].into_iter().chain(utf8_percent_encode(segment, PATH))),
            }
        }
    }

    /// `..` never leaves a drive.
    fn pop_segment(&mut self) {
        if !(self.scheme == "file" && self.path.get(1..).is_some_and(is_drive)) {
            self.path.truncate(self.path.rfind('/').unwrap_or(0));
        }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marked = |mark: &'static str, part: &'_ Option<String>| if part.is_some() { mark } else { "" };
        // Without this, a path that begins with an empty segment would be read back as a host.
        let guard = if self.authority.is_none() && self.path.starts_with("//") { "/." } else { "" };
        let pieces = [
            &self.scheme,
            ":",
            marked("//", &self.authority),
            self.authority.as_deref().unwrap_or(guard),
            &self.path,
            marked("?", &self.query),
            self.query.as_deref().unwrap_or_default(),
            marked("#", &self.fragment),
            self.fragment.as_deref().unwrap_or_default(),
        ];
        pieces.into_iter().try_for_each(|piece| formatter.write_str(piece))
    }
}

fn domain_or_address(host: &str) -> Option<String> {
    // Punycode takes quadratic time, and no real name comes near this length.
    if host.len() > 4096 {
        return None;
    }
    Host::parse(host).ok().map(|host| host.to_string()).or_else(|| {
        // An ASCII name is taken as it is, even if it is not valid Punycode.
        let lower = host.to_ascii_lowercase();
        Host::parse(&lower.replace("xn--", "xx--"))
            .is_ok_and(|_| lower.is_ascii() && !lower.contains('%'))
            .then_some(lower)
    })
}

fn opaque_host(host: &str) -> Option<String> {
    Host::parse_opaque(host).ok().map(|host| host.to_string())
}

/// A character that the charset lacks goes out as an escaped `&#N;`.
fn encode(mut query: &str, charset: Charset) -> Vec<u8> {
    let mut encoder = charset.output_encoding().new_encoder();
    let mut octets = Vec::new();
    let mut scratch = [0; 256];
    loop {
        let (result, read, written) = encoder.encode_from_utf8_without_replacement(query, &mut scratch, true);
        octets.extend_from_slice(&scratch[..written]);
        query = &query[read..];
        match result {
            EncoderResult::InputEmpty => return octets,
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(character) => octets.extend(format!("%26%23{}%3B", character as u32).bytes()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_as_browsers_do() {
        for (base, text, expected) in [
            ("http://a.example/x/y?q#f", "", Some("http://a.example/x/y?q")),
            ("http://a.example/x/y", " ..\\b c/%2E/\td?é'#` ", Some("http://a.example/b%20c/d?%C3%A9%27#%60")),
            ("http://a.example/", "///U:@Bücher.example:080", Some("http://U@xn--bcher-kva.example/")),
            ("http://a.example/", "https:0x7f.1:8", Some("https://127.0.0.1:8/")),
            ("http://a.example/", "//[::0:1]:65536", None),
            ("file://server/C:/a/b", "../../../c", Some("file://server/C:/c")),
            ("file:///C:/a/b", "/c", Some("file:///C:/c")),
            ("file:///a", "file://d|\\e", Some("file:///d:/e")),
            ("file:///a", "file:////server/share", Some("file:////server/share")),
            ("thismessage:/", "a\\b/..//c", Some("thismessage:/.//c")),
            ("cid:a", "b", None),
            ("cid:a", "CID:b c #d", Some("cid:b c%20#d")),
        ] {
            let base = Url::parse(base, None, UTF_8);
            assert_eq!(
                Url::parse(text, base.as_ref(), UTF_8).map(|url| url.to_string()).as_deref(),
                expected,
                "{text}"
            );
        }
    }
}
