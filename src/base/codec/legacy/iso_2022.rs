//! ISO-2022-JP ([RFC 1468](https://www.rfc-editor.org/rfc/rfc1468), with the sets of RFC 1554 and of Windows) and
//! ISO-2022-KR ([RFC 1557](https://www.rfc-editor.org/rfc/rfc1557)). With its high bits set, each character is one of EUC.

use encoding_rs::{EUC_JP, EUC_KR, GBK};

const ESCAPE: u8 = 0x1b;
const SHIFT_OUT: u8 = 0x0e;
const SHIFT_IN: u8 = 0x0f;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Set {
    Ascii,
    Katakana,
    Kanji,
    RareKanji,
    Chinese,
    Korean,
}

pub(super) struct Shifts {
    current: Set,
    after_shift_out: Set,
    /// A line has ended outside ASCII, which it should not.
    was_left_open: bool,
}

impl Shifts {
    pub(super) fn new(is_korean: bool) -> Self {
        let after_shift_out = if is_korean { Set::Korean } else { Set::Katakana };
        Self { current: Set::Ascii, after_shift_out, was_left_open: false }
    }

    /// Appends the character that `octets` begins with, if it is no shift, and returns its length.
    pub(super) fn read(&mut self, octets: &[u8], text: &mut String) -> usize {
        if let Some(len) = self.shift(octets) {
            self.was_left_open = false;
            return len;
        }
        if matches!(octets[0], b'\r' | b'\n') {
            self.was_left_open = self.current != Set::Ascii;
        } else if std::mem::take(&mut self.was_left_open) && !goes_on_in_pairs(octets) {
            self.current = Set::Ascii;
        }
        let (charset, euc, len) = match (self.current, octets) {
            (_, &[kana @ 0xa1..=0xdf, ..]) | (Set::Katakana, &[kana @ b'!'..=b'_', ..]) => {
                (EUC_JP, vec![0x8e, kana], 1)
            }
            (Set::Kanji, &[row @ b'!'..=b'~', cell @ b'!'..=b'~', ..]) => (EUC_JP, vec![row, cell], 2),
            (Set::RareKanji, &[row @ b'!'..=b'~', cell @ b'!'..=b'~', ..]) => (EUC_JP, vec![0x8f, row, cell], 2),
            (Set::Chinese, &[row @ b'!'..=b'~', cell @ b'!'..=b'~', ..]) => (GBK, vec![row, cell], 2),
            (Set::Korean, &[row @ b'!'..=b'~', cell @ b'!'..=b'~', ..]) => (EUC_KR, vec![row, cell], 2),
            _ => {
                text.push_str(&String::from_utf8_lossy(&octets[..1]));
                return 1;
            }
        };
        let euc: Vec<u8> = euc.into_iter().map(|octet| octet | 0x80).collect();
        text.push_str(&charset.decode_without_bom_handling(&euc).0);
        len
    }

    /// Follows the shift that `octets` begins with, if any, and returns its length.
    fn shift(&mut self, octets: &[u8]) -> Option<usize> {
        let (set, len) = match octets {
            [SHIFT_OUT, ..] => (self.after_shift_out, 1),
            [SHIFT_IN, ..] => (Set::Ascii, 1),
            [ESCAPE, b'(', b'B' | b'J' | b'H', ..] => (Set::Ascii, 3),
            [ESCAPE, b'(', b'I', ..] => (Set::Katakana, 3),
            [ESCAPE, b'$', b'@' | b'B', ..] => (Set::Kanji, 3),
            [ESCAPE, b'$', b'A', ..] => (Set::Chinese, 3),
            [ESCAPE, b'$', b'(', b'B' | b'O' | b'Q', ..] => (Set::Kanji, 4),
            [ESCAPE, b'$', b'(', b'C', ..] => (Set::Korean, 4),
            [ESCAPE, b'$', b'(', b'D', ..] => (Set::RareKanji, 4),
            [ESCAPE, b'&', b'@', ..] => (self.current, 3),
            [ESCAPE, b'$', b')', b'C', ..] => {
                self.after_shift_out = Set::Korean;
                (self.current, 4)
            }
            _ => return None,
        };
        self.current = set;
        Some(len)
    }
}

/// Whether a line goes on in the set that the line before left open. Some writers mean that, and others have only
/// forgotten to shift back.
fn goes_on_in_pairs(octets: &[u8]) -> bool {
    let (run, after) = octets.split_at(octets.iter().take_while(|octet| octet.is_ascii_graphic()).count());
    // Rows `!`, `$` and `%` have punctuation and kana, which no Japanese sentence does without.
    let has_kana = || run.chunks(2).any(|pair| matches!(pair[0], b'!' | b'$' | b'%'));
    run.len().is_multiple_of(2)
        && match after {
            [ESCAPE, b'(', ..] | [SHIFT_IN, ..] => true,
            [] | [b'\r' | b'\n', ..] => has_kana() && !(run.starts_with(b"<") && run.ends_with(b">")),
            _ => false,
        }
}
