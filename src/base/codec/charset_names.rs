//! From a charset's name, however it is spelled, to the way to decode it.

use std::borrow::Cow;

use encoding_rs::{Encoding, REPLACEMENT, X_USER_DEFINED};

use super::legacy::Legacy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decoding {
    /// As browsers do it.
    Web(&'static Encoding),
    Legacy(Legacy),
}

impl Decoding {
    pub(crate) fn named(label: &[u8]) -> Option<Self> {
        // Apple Mail has written charset="charset=us-ascii".
        let label = label.rsplit(|&byte| byte == b'=').next().unwrap_or_default();
        Self::web(Encoding::for_label(label)).or_else(|| {
            let name = simplified(label);
            let respelled = name.strip_prefix("iso8859").map(|number| format!("iso-8859-{number}"));
            Self::web(Encoding::for_label(respelled.as_ref().unwrap_or(&name).as_bytes()))
                .or_else(|| Self::of_code_page(code_page(&name)?))
        })
    }

    /// By the number that Windows has for it.
    pub(crate) fn of_code_page(number: u16) -> Option<Self> {
        // The Mac's Asian charsets are these with a few signs added.
        let number = match number {
            10001 => 932,
            10002 => 950,
            10003 => 949,
            10008 => 936,
            20127 => 1252,
            other => other,
        };
        Self::web(codepage::to_encoding(number)).or_else(|| Legacy::from_code_page(number).map(Self::Legacy))
    }

    /// Two of the web's charsets stand for no text at all.
    fn web(found: Option<&'static Encoding>) -> Option<Self> {
        found.filter(|&charset| charset != REPLACEMENT && charset != X_USER_DEFINED).map(Self::Web)
    }

    pub(crate) fn decode(self, octets: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Web(charset) => charset.decode(octets).0,
            Self::Legacy(charset) => charset.decode(octets).into(),
        }
    }
}

/// Only letters and digits, in lower case, without the `x-` of a private name.
fn simplified(label: &[u8]) -> String {
    let label = String::from_utf8_lossy(label).to_ascii_lowercase();
    let label = label.trim_matches(|character: char| !character.is_ascii_alphanumeric());
    label.strip_prefix("x-").unwrap_or(label).chars().filter(char::is_ascii_alphanumeric).collect()
}

fn code_page(name: &str) -> Option<u16> {
    Some(match name {
        "utf7" | "unicode11utf7" | "unicode20utf7" | "csunicode11utf7" | "csutf7" => 65000,
        "hz" | "hzgb2312" => 52936,
        "iso2022kr" | "csiso2022kr" => 50225,
        "iso2022jp" | "iso2022jp1" | "iso2022jp2" | "iso2022jp3" | "iso2022jp2004" | "iso2022jpms" | "jis" => 50220,
        "usascii" | "ansi" => 1252,
        "shiftjis" | "shiftjisx0213" | "windows31j" => 932,
        "eucjp" | "eucjpms" => 51932,
        "euckr" | "ksc56011987" | "uhc" => 949,
        "euccn" => 936,
        "koi8r" => 20866,
        "koi8u" => 21866,
        "latin9" => 28605,
        "tis620" => 874,
        "cspc8codepage437" => 437,
        "cspc850multilingual" => 850,
        "macroman" => 10000,
        "macjapanese" => 10001,
        "macchinesetrad" => 10002,
        "mackorean" => 10003,
        "macarabic" => 10004,
        "machebrew" => 10005,
        "macgreek" => 10006,
        "maccyrillic" | "macukrainian" => 10007,
        "macchinesesimp" => 10008,
        "macromanian" | "macromania" => 10010,
        "macthai" => 10021,
        "macce" | "maccentraleurope" | "maccentraleurroman" | "maclatin2" => 10029,
        "macicelandic" | "maciceland" => 10079,
        "macturkish" => 10081,
        "maccroatian" => 10082,
        _ => {
            let makers = ["cp", "ibm", "csibm", "cspcp", "dos", "oem", "ms", "windows", "win", ""];
            makers.iter().find_map(|maker| name.strip_prefix(maker)?.parse().ok())?
        }
    })
}

/// Whether a reader that knows this charset may find markup in octets that show none in ASCII: it shifts, is wide, or may
/// be EBCDIC. UTF-16 is left out, since its zeros give it away.
#[cfg(feature = "filter")]
pub(crate) fn may_hide_markup(label: &[u8]) -> bool {
    match Decoding::named(label) {
        Some(Decoding::Web(charset)) => charset == encoding_rs::ISO_2022_JP,
        Some(Decoding::Legacy(charset)) => charset.is_seven_bit(),
        None => {
            let name = simplified(label);
            let families = ["ebcdic", "ibm", "ccsid", "2022", "utf", "ucs", "unicode", "10646", "scsu", "bocu", "ia5"];
            code_page(&name).is_some() || families.iter().any(|family| name.contains(family))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_in_any_spelling() {
        let decode = |label: &str, octets| Decoding::named(label.as_bytes()).map(|found| found.decode(octets));
        for label in ["IBM437", "cp437", "437", "x-cp437", "ibm-850", "CP_858"] {
            assert_eq!(decode(label, b"\x81").unwrap(), "ü", "{label}");
        }
        for label in ["Latin-1", "ISO8859_15", "'iso-8859-1'", "win-1252"] {
            assert_eq!(decode(label, b"\xfc").unwrap(), "ü", "{label}");
        }
        assert_eq!(decode("x-mac-greek", b"\xe1").unwrap(), "α");
        assert_eq!(decode("ms932", b"\x93\xfa").unwrap(), "日");
        for label in ["x-unheard-of", "iso-2022-cn", "cp037", "x-user-defined", ""] {
            assert_eq!(decode(label, b"a"), None, "{label}");
        }
    }
}
