//! Resolving against a base, with a shortcut for the URLs that need no work.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use encoding_rs::UTF_8;

use super::from_octets;
use super::standard::Url;
use crate::base::codec::byte_table;
use crate::base::codec::charset::Charset;

/// A URL that others are resolved against. `None` inside is no base at all, under which only absolute URLs parse.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Base(Option<Arc<Parsed>>);

#[derive(Debug, PartialEq, Eq)]
struct Parsed {
    url: Url,
    text: String,
    /// Where the last slash of the path ends.
    folder_len: usize,
}

impl Base {
    /// The base of last resort (RFC 2557, 5).
    pub(crate) fn this_message() -> Self {
        static BASE: LazyLock<Base> = LazyLock::new(|| Base::new("thismessage:/").unwrap_or_default());
        BASE.clone()
    }

    /// `url` as a base, even one like `mailto:a` that takes only fragments.
    pub(crate) fn any(url: &str) -> Option<Self> {
        let url = Url::parse(url, None, UTF_8)?;
        let text = url.to_string();
        let folder_len = text.split(['?', '#']).next().and_then(|path| path.rfind('/')).map_or(0, |slash| slash + 1);
        Some(Self(Some(Arc::new(Parsed { url, text, folder_len }))))
    }

    /// `url` as a base, if it is absolute and has a path to resolve against.
    pub(crate) fn new(url: &str) -> Option<Self> {
        Self::any(url).filter(|base| base.0.as_ref().is_some_and(|parsed| !parsed.url.is_opaque))
    }

    /// The base that `text` gives when it is resolved against this one.
    pub(crate) fn rebase(&self, text: &str) -> Option<Self> {
        Self::new(&self.parse(text, UTF_8)?)
    }

    pub(crate) fn as_str(&self) -> &str {
        self.0.as_ref().map_or("", |parsed| &parsed.text)
    }

    /// The URL up to the last slash of its path.
    pub(crate) fn folder(&self) -> &str {
        self.0.as_ref().map_or("", |parsed| &parsed.text[..parsed.folder_len])
    }

    /// The canonical URL of `text`, with its query in `charset`; `None` if it is no URL.
    pub(crate) fn parse<'t>(&self, text: &'t str, charset: Charset) -> Option<Cow<'t, str>> {
        self.parse_plain(text).or_else(|| self.parse_fully(text, charset).map(Cow::Owned))
    }

    /// Like `parse`, but what is no URL is returned as it stands, to be compared as such.
    pub(crate) fn resolve<'t>(&self, text: &'t str, charset: Charset) -> Cow<'t, str> {
        self.parse(text, charset).unwrap_or_else(|| from_octets(super::trim(text).as_bytes()))
    }

    /// The canonical URL of a label, or of a link's source octets.
    pub(crate) fn resolve_octets<'t>(&self, octets: &'t [u8]) -> Cow<'t, str> {
        match from_octets(octets) {
            Cow::Borrowed(text) => self.resolve(text, UTF_8),
            Cow::Owned(text) => self.resolve(&text, UTF_8).into_owned().into(),
        }
    }

    fn parse_fully(&self, text: &str, charset: Charset) -> Option<String> {
        Url::parse(text, self.0.as_ref().map(|parsed| &parsed.url), charset).map(|url| url.to_string())
    }

    /// Most URLs need no change, or only the base in front. Seeing that costs a tenth of parsing them.
    fn parse_plain<'t>(&self, text: &'t str) -> Option<Cow<'t, str>> {
        if !is_plain(text) {
            return None;
        }
        if let Some(rest) = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://")) {
            let host_len = rest.bytes().position(|byte| byte == b'/')?;
            return is_plain_host(&rest.as_bytes()[..host_len]).then_some(text.into());
        }
        if text.starts_with("file:///") {
            return Some(text.into());
        }
        let base = self.0.as_ref()?;
        let is_web = matches!(&*base.url.scheme, "http" | "https");
        let front = match text.as_bytes() {
            [b'/', b'/', ..] | [b'?' | b'#' | b'.' | b'%', ..] | [] => return None,
            [b'/', ..] if is_web => {
                &base.text[..base.url.scheme.len() + "://".len() + base.url.authority.as_ref()?.len()]
            }
            [b'/', ..] => return None,
            _ if text.contains(':') => return None,
            _ if is_web || base.url.is_file_in_a_folder() => self.folder(),
            _ => return None,
        };
        Some([front, text].concat().into())
    }
}

/// No character that any component escapes, and nothing like a dot segment.
fn is_plain(text: &str) -> bool {
    const SPECIAL: u8 = 1;
    const SLASH: u8 = 2;
    const DOT: u8 = 4;
    const CLASSES: [u8; 256] = byte_table!(|byte| match byte {
        b'/' => SLASH,
        b'.' | b'%' => DOT,
        ..=b' ' | b'"' | b'\'' | b'<' | b'>' | b'['..=b'^' | b'`' | b'{'..=b'}' | 0x7f.. => SPECIAL,
        _ => 0,
    });
    let (mut found, mut previous) = (0, 0);
    for class in text.bytes().map(|byte| CLASSES[usize::from(byte)]) {
        // Shifted by one, a slash lines up with a dot after it.
        found |= class & (SPECIAL | previous << 1);
        previous = class & SLASH;
    }
    found == 0
}

/// Lower-case ASCII, no port and no number that could be an IPv4 address.
fn is_plain_host(host: &[u8]) -> bool {
    let last_label = host.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    last_label.first().is_some_and(u8::is_ascii_lowercase)
        && host.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_urls() -> impl Iterator<Item = String> {
        const STARTS: [&str; 7] = ["", "/", "http://a.example/", "https://", "http://", "file:///", "file:///C:"];
        const PIECES: [&str; 32] = [
            "a", "b.png", "/", "/", "//", ".", "..", "%2e", "%20", "?", "#", ":", "@", "&", "=", " ", "\\", "é", "1",
            "0x1", "-", "xn--", "A", "'", "_", "[", "|", "~", ";", "(", "*", "$",
        ];
        let mut random = fastrand::Rng::with_seed(4);
        (0..40_000).map(move |_| {
            let start = STARTS[random.usize(..STARTS.len())];
            [start].into_iter().chain((0..random.usize(..6)).map(|_| PIECES[random.usize(..32)])).collect()
        })
    }

    #[test]
    fn the_shortcut_agrees_with_the_parser() {
        for base in ["https://u@example.org:8/x/y.html?q=/z#f", "file:///C:/x/y.htm", "file:///C:", "file://host/C:/y"]
        {
            let (base, mut taken) = (Base::new(base).unwrap(), 0);
            for text in random_urls() {
                if let Some(url) = base.parse_plain(&text) {
                    assert_eq!(Some(url.into_owned()), base.parse_fully(&text, UTF_8), "{text} under {base:?}");
                    taken += 1;
                }
            }
            assert!(taken > 5000);
        }
    }

    #[test]
    fn canonicalizing_twice_changes_nothing() {
        for base in [Base::new("http://example.org/x/").unwrap(), Base::this_message()] {
            for text in random_urls() {
                if let Some(once) = base.parse(&text, encoding_rs::WINDOWS_1251) {
                    assert_eq!(base.resolve(&once, encoding_rs::WINDOWS_1251), once, "{text}");
                }
            }
        }
    }
}
