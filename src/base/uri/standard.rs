//! The parser of the [URL Standard](https://url.spec.whatwg.org/#url-parsing).
//!
//! Hosts are the url crate's work. The rest is ours because that crate differs from browsers on 59 of the
//! web-platform-tests, most of them `file:` URLs, which is what Office and Internet Explorer label parts with.

use std::fmt;

use encoding_rs::{EncoderResult, UTF_8};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode, utf8_percent_encode};
use url::Host;

use super::{is_absolute, trim, unescape};
use crate::base::codec::charset::Charset;

// <https://url.spec.whatwg.org/#percent-encoded-bytes>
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
    /// The [basic URL parser](https://url.spec.whatwg.org/#concept-basic-url-parser). The query and the fragment are cut off first, since no state
    /// before theirs reads past `?` or `#`; each of those states is then a method that takes the text that is left.
    pub(super) fn parse(text: &str, base: Option<&Self>, charset: Charset) -> Option<Self> {
        let text = super::without_breaks(trim(text));
        let (rest, fragment) = split_off(&text, '#');
        let (rest, query) = split_off(rest, '?');
        let mut url = match rest.split_once(':') {
            Some((scheme, after)) if is_absolute(rest.as_bytes()) => Self::scheme_state(scheme, after, base)?,
            _ => Self::no_scheme_state(rest, base?, text.starts_with('#'))?,
        };
        // Without this, the space would be trimmed once the query and the fragment are taken away.
        if url.is_opaque && url.path.ends_with(' ') && (query.is_some() || fragment.is_some()) {
            url.path.pop();
            url.path.push_str("%20");
        }
        if let Some(query) = query {
            url.query_state(query, charset);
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

    fn is_file(&self) -> bool {
        self.scheme == "file"
    }

    /// Whether the last segment of a `file:` URL is surely no drive, which a relative URL would not replace.
    pub(super) fn is_file_in_a_folder(&self) -> bool {
        self.is_file() && self.path.rfind('/').is_some_and(|slash| slash > 0)
    }

    fn is_special(&self) -> bool {
        self.default_port().is_some() || self.is_file()
    }

    fn slashes(&self) -> &'static [char] {
        if self.is_special() { &['/', '\\'] } else { &['/'] }
    }

    /// <https://url.spec.whatwg.org/#scheme-state>
    fn scheme_state(scheme: &str, rest: &str, base: Option<&Self>) -> Option<Self> {
        let mut url = Self { scheme: scheme.to_ascii_lowercase(), ..Self::default() };
        let base = base.filter(|base| base.scheme == url.scheme);
        if url.is_file() {
            url.file_state(rest, base)?;
        } else if url.is_special() {
            match base {
                Some(base) => url.relative_state(rest, base)?,
                None => url.special_authority_ignore_slashes_state(rest)?,
            }
        } else if let Some(rest) = rest.strip_prefix("//") {
            url.authority_state(rest)?;
        } else if let Some(rest) = rest.strip_prefix('/') {
            url.path_state(rest);
        } else {
            url.is_opaque = true;
            url.path = utf8_percent_encode(rest, CONTROLS).collect();
        }
        Some(url)
    }

    /// <https://url.spec.whatwg.org/#no-scheme-state>
    fn no_scheme_state(rest: &str, base: &Self, is_only_fragment: bool) -> Option<Self> {
        if base.is_opaque {
            return is_only_fragment.then(|| base.clone());
        }
        let mut url = Self { scheme: base.scheme.clone(), ..Self::default() };
        if url.is_file() {
            url.file_state(rest, Some(base))?
        } else {
            url.relative_state(rest, base)?
        }
        Some(url)
    }

    /// <https://url.spec.whatwg.org/#relative-state>, with the relative slash state.
    fn relative_state(&mut self, rest: &str, base: &Self) -> Option<()> {
        self.authority.clone_from(&base.authority);
        let Some(after_slash) = rest.strip_prefix(self.slashes()) else {
            self.continue_path_of(base, rest);
            return Some(());
        };
        match after_slash.strip_prefix(self.slashes()) {
            Some(rest) if self.is_special() => self.special_authority_ignore_slashes_state(rest)?,
            Some(rest) => self.authority_state(rest)?,
            None => self.path_state(after_slash),
        }
        Some(())
    }

    /// Reads a path that begins with no slash. An empty one means the base itself.
    fn continue_path_of(&mut self, base: &Self, rest: &str) {
        self.path.clone_from(&base.path);
        if rest.is_empty() {
            self.query.clone_from(&base.query);
        } else {
            self.shorten_path();
            self.path_state(rest);
        }
    }

    /// <https://url.spec.whatwg.org/#special-authority-ignore-slashes-state>
    fn special_authority_ignore_slashes_state(&mut self, rest: &str) -> Option<()> {
        self.authority_state(rest.trim_start_matches(self.slashes()))
    }

    /// <https://url.spec.whatwg.org/#file-state>
    fn file_state(&mut self, rest: &str, base: Option<&Self>) -> Option<()> {
        self.authority = base.map_or(Some(String::new()), |base| base.authority.clone());
        if let Some(rest) = rest.strip_prefix(self.slashes()) {
            return self.file_slash_state(rest, base);
        }
        match base {
            Some(base) if !starts_with_drive(rest) => self.continue_path_of(base, rest),
            _ => self.path_state(rest),
        }
        Some(())
    }

    /// <https://url.spec.whatwg.org/#file-slash-state>
    fn file_slash_state(&mut self, rest: &str, base: Option<&Self>) -> Option<()> {
        if let Some(rest) = rest.strip_prefix(self.slashes()) {
            return self.file_host_state(rest);
        }
        let drive_of_base = base.and_then(|base| base.path.split('/').nth(1)).filter(|first| is_drive(first));
        if let Some(drive) = drive_of_base
            && !starts_with_drive(rest)
        {
            self.path = format!("/{drive}");
        }
        self.path_state(rest);
        Some(())
    }

    /// <https://url.spec.whatwg.org/#file-host-state>
    fn file_host_state(&mut self, rest: &str) -> Option<()> {
        let (host, path) =
            if starts_with_drive(rest) { ("", rest) } else { rest.split_once(self.slashes()).unwrap_or((rest, "")) };
        let host = if host.is_empty() { String::new() } else { domain_or_address(host)? };
        self.authority = Some(if host == "localhost" { String::new() } else { host });
        self.path_state(path);
        Some(())
    }

    /// <https://url.spec.whatwg.org/#query-state>
    fn query_state(&mut self, query: &str, charset: Charset) {
        let has_own_charset = self.is_special() && !self.scheme.starts_with("ws");
        let octets = encode(query, if has_own_charset { charset } else { UTF_8 });
        self.query = Some(percent_encode(&octets, if self.is_special() { SPECIAL_QUERY } else { QUERY }).collect());
    }

    /// <https://url.spec.whatwg.org/#authority-state>, up to the path start state.
    fn authority_state(&mut self, rest: &str) -> Option<()> {
        let (authority, path) = rest.split_at(rest.find(self.slashes()).unwrap_or(rest.len()));
        self.authority = Some(self.canonical_authority(authority)?);
        if self.is_special() || !path.is_empty() {
            self.path_state(path.get(1..).unwrap_or_default());
        }
        Some(())
    }

    /// The credentials, then the [host](https://url.spec.whatwg.org/#host-state) and the [port](https://url.spec.whatwg.org/#port-state).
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

    /// <https://url.spec.whatwg.org/#path-state>
    fn path_state(&mut self, path: &str) {
        let mut segments = path.split(self.slashes()).peekable();
        while let Some(segment) = segments.next() {
            let is_short = segment.len() <= "%2e%2e".len();
            let unescaped = if is_short { unescape(segment.as_bytes()) } else { Default::default() };
            if matches!(&*unescaped, b"." | b"..") {
                if *unescaped == *b".." {
                    self.shorten_path();
                }
                if segments.peek().is_none() {
                    self.path.push('/');
                }
            } else if self.is_file() && self.path.is_empty() && is_drive(segment) {
                self.path = format!("/{}:", &segment[..1]);
            } else {
                self.path.push('/');
                self.path.extend(utf8_percent_encode(segment, PATH));
            }
        }
    }

    /// <https://url.spec.whatwg.org/#shorten-a-urls-path>: `..` never leaves a drive.
    fn shorten_path(&mut self) {
        if !(self.is_file() && self.path.get(1..).is_some_and(is_drive)) {
            self.path.truncate(self.path.rfind('/').unwrap_or(0));
        }
    }
}

/// <https://url.spec.whatwg.org/#concept-url-serializer>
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

/// <https://url.spec.whatwg.org/#string-percent-encode-after-encoding>: a character that the charset lacks goes out as an escaped `&#N;`.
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
