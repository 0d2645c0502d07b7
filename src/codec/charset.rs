//! Which charset a text is really in.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};

pub(crate) type Charset = &'static Encoding;

pub(crate) fn is_utf16(charset: Charset) -> bool {
    charset == UTF_16LE || charset == UTF_16BE
}

/// The charset of the first source that the octets do not belie: a byte order mark, each of `labels`, detection.
pub(crate) fn choose<'l>(octets: &[u8], labels: impl IntoIterator<Item = Cow<'l, [u8]>>) -> Charset {
    if let Some((charset, _)) = Encoding::for_bom(octets) {
        return charset;
    }
    match octets {
        [1..0x80, 0, 1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, 0, 1..0x80, ..] => UTF_16BE,
        _ => labels.into_iter().find_map(|label| believe(&label, octets)).unwrap_or_else(|| detect(octets)),
    }
}

fn believe(label: &[u8], octets: &[u8]) -> Option<Charset> {
    // Apple Mail has written charset="charset=us-ascii".
    let label = label.rsplit(|&byte| byte == b'=').next().unwrap_or_default();
    let charset = Encoding::for_label(label).or_else(|| windows_alias(label))?;
    let is_false = if charset == UTF_8 {
        !is_mostly_utf8(octets)
    } else if charset == WINDOWS_1252 {
        // These labels are what writers put when they do not know. Latin text is never valid UTF-8 by chance.
        !octets.is_ascii() && (super::find_ignore_case(label, "ascii").is_some() || is_utf8(octets))
    } else if is_utf16(charset) {
        // Office calls ASCII text "unicode".
        !octets.contains(&0) && is_utf8(octets)
    } else {
        charset == REPLACEMENT || charset == X_USER_DEFINED
    };
    (!is_false).then_some(charset)
}

fn windows_alias(label: &[u8]) -> Option<Charset> {
    match label.to_ascii_lowercase().as_slice() {
        b"cp932" => Some(encoding_rs::SHIFT_JIS),
        b"cp936" | b"ms936" => Some(encoding_rs::GBK),
        b"cp949" | b"ms949" => Some(encoding_rs::EUC_KR),
        b"cp950" | b"ms950" => Some(encoding_rs::BIG5),
        b"cp874" => Some(encoding_rs::WINDOWS_874),
        _ => None,
    }
}

fn is_utf8(octets: &[u8]) -> bool {
    simdutf8::basic::from_utf8(octets).is_ok()
}

/// True of UTF-8 with a few broken characters, and false of text in a legacy charset.
fn is_mostly_utf8(octets: &[u8]) -> bool {
    is_utf8(octets) || {
        let (good, bad) = octets.utf8_chunks().fold((0, 0), |(good, bad), chunk| {
            let characters = chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
            (good + characters, bad + usize::from(!chunk.invalid().is_empty()))
        });
        good >= bad
    }
}

fn detect(octets: &[u8]) -> Charset {
    if octets.is_ascii() && memchr::memmem::find(octets, b"\x1b$").is_some() {
        return ISO_2022_JP;
    }
    if is_mostly_utf8(octets) {
        return UTF_8;
    }
    // The detector is slow, and sure long before the end of a large text.
    let start = Encoding::ascii_valid_up_to(octets).saturating_sub(16);
    let end = octets.len().min(start + (64 << 10));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&octets[start..end], end == octets.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// A header's or file name's octets as text.
pub(crate) fn decode_short<'a>(octets: &'a [u8], label: Option<&[u8]>) -> Cow<'a, str> {
    choose(octets, label.map(Cow::Borrowed)).decode(octets).0
}

/// `text` in `charset`, unless it has a character that the charset lacks. UTF-16 gives UTF-8, as it does in URLs.
pub(crate) fn encode(text: &str, charset: Charset) -> Option<Cow<'_, [u8]>> {
    let (octets, _, lacked) = charset.encode(text);
    (!lacked).then_some(octets)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(octets: &[u8], labels: &[&str]) -> &'static str {
        choose(octets, labels.iter().map(|label| Cow::Borrowed(label.as_bytes()))).name()
    }

    #[test]
    fn a_true_label_is_believed() {
        assert_eq!(chosen(b"\xf4\xee", &["koi8-r", "windows-1251"]), "KOI8-R");
        assert_eq!(chosen(b"\x80", &["iso-8859-1"]), "windows-1252");
        assert_eq!(chosen(b"\xef\xbb\xbfa", &["koi8-r"]), "UTF-8");
    }

    #[test]
    fn a_false_label_gives_way() {
        assert_eq!(chosen("Mañana".as_bytes(), &["US-ASCII"]), "UTF-8");
        assert_eq!(chosen(b"\xf4\xee", &["us-ascii", "windows-1251"]), "windows-1251");
        assert_eq!(chosen(b"caf\xe9 cr\xe8me", &["utf-8"]), "windows-1252");
        assert_eq!(chosen(b"<p>", &["unicode"]), "UTF-8");
        assert_eq!(chosen(b"<\0p\0", &[]), "UTF-16LE");
    }
}
