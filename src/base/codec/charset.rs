//! Which charset a text is really in.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

use super::Decoding;
use super::legacy::Legacy;

pub(crate) type Charset = &'static Encoding;

pub(crate) fn is_utf16(charset: Charset) -> bool {
    charset == UTF_16LE || charset == UTF_16BE
}

pub(crate) struct Choice {
    pub(crate) decoding: Decoding,
    /// Neither a label nor the octets prove it.
    pub(crate) is_guess: bool,
}

/// The charset of the first source that the octets do not belie: a byte order mark, each of `labels`, detection.
pub(crate) fn choose<'l>(octets: &[u8], labels: impl IntoIterator<Item = Cow<'l, [u8]>>) -> Choice {
    let mut has_unknown_label = false;
    let declared = || {
        labels.into_iter().find_map(|label| {
            let named = Decoding::named(&label);
            has_unknown_label |= named.is_none() && !label.is_empty();
            believe(named?, &label, octets)
        })
    };
    if let Some(decoding) = unmistakable(octets).map(Decoding::Web).or_else(declared) {
        return Choice { decoding: with_faults_forgiven(decoding, octets), is_guess: false };
    }
    let detected = detect(octets);
    let is_guess = if octets.is_ascii() { has_unknown_label } else { detected != UTF_8 };
    Choice { decoding: with_faults_forgiven(Decoding::Web(detected), octets), is_guess }
}

fn unmistakable(octets: &[u8]) -> Option<Charset> {
    match octets {
        [1..0x80, 0, 1..0x80, 0, ..] => Some(UTF_16LE),
        [0, 1..0x80, 0, 1..0x80, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(octets).map(|(charset, _)| charset),
    }
}

fn believe(named: Decoding, label: &[u8], octets: &[u8]) -> Option<Decoding> {
    let is_false = match named {
        Decoding::Web(charset) if charset == UTF_8 => !is_mostly_utf8(octets),
        // Office calls ASCII text "unicode".
        Decoding::Web(charset) if is_utf16(charset) => !octets.contains(&0) && is_utf8(octets),
        _ if octets.is_ascii() => false,
        _ if is_utf8(octets) && !is_utf8_by_chance(octets, named) => return Some(Decoding::Web(UTF_8)),
        // Windows puts 8-bit katakana among the shifts.
        Decoding::Web(charset) if charset == ISO_2022_JP => !has_kanji_shift(octets),
        // This label is what writers put when they do not know.
        Decoding::Web(_) => super::find_ignore_case(label, "ascii").is_some(),
        Decoding::Legacy(charset) => charset.is_seven_bit(),
    };
    (!is_false).then_some(named)
}

/// About one Chinese or Korean character in seven is also a letter of UTF-8, so a very short text proves nothing,
/// unless that letter stands in a Latin word.
fn is_utf8_by_chance(octets: &[u8], named: Decoding) -> bool {
    let Decoding::Web(charset) = named else { return false };
    let high = || octets.iter().filter(|octet| !octet.is_ascii());
    let is_in_word = |pair: &[u8]| !pair.is_ascii() && pair.iter().any(u8::is_ascii_alphabetic);
    !charset.is_single_byte()
        && high().nth(8).is_none()
        && high().all(|&octet| octet < 0xe0)
        && !octets.windows(2).any(is_in_word)
        && is_valid(octets, charset)
}

fn with_faults_forgiven(decoding: Decoding, octets: &[u8]) -> Decoding {
    if decoding == Decoding::Web(ISO_2022_JP) && !is_valid(octets, ISO_2022_JP) {
        return Decoding::Legacy(Legacy::Iso2022Jp);
    }
    decoding
}

pub(super) fn is_valid(octets: &[u8], charset: Charset) -> bool {
    charset.decode_without_bom_handling_and_without_replacement(octets).is_some()
}

fn has_kanji_shift(octets: &[u8]) -> bool {
    memchr::memmem::find(octets, b"\x1b$").is_some()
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
    if octets.is_ascii() && has_kanji_shift(octets) {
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
    choose(octets, label.map(Cow::Borrowed)).decoding.decode(octets)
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
        match choose(octets, labels.iter().map(|label| Cow::Borrowed(label.as_bytes()))).decoding {
            Decoding::Web(charset) => charset.name(),
            Decoding::Legacy(_) => "legacy",
        }
    }

    #[test]
    fn a_true_label_is_believed() {
        assert_eq!(chosen(b"\xf4\xee", &["koi8-r", "windows-1251"]), "KOI8-R");
        assert_eq!(chosen(b"\x80", &["iso-8859-1"]), "windows-1252");
        assert_eq!(chosen(b"\xef\xbb\xbfa", &["koi8-r"]), "UTF-8");
    }

    #[test]
    fn utf8_outranks_any_label_unless_it_may_be_chance() {
        for label in ["iso-8859-2", "koi8-r", "iso-2022-jp", "utf-7", "gbk", "shift_jis", "ibm850"] {
            assert_eq!(chosen("Zażółć".as_bytes(), &[label]), "UTF-8", "{label}");
            assert_eq!(chosen("明日".as_bytes(), &[label]), "UTF-8", "{label}");
        }
        assert_eq!(chosen(b"\xc3\xa9\xca\xa5", &["gb2312"]), "GBK");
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
