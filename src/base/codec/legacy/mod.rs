//! The charsets that mail has and browsers do not, so that encoding_rs lacks them.

mod hz;
mod iso_2022;
mod utf7;

use mac_encoding::Encoding as Mac;
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Legacy {
    Utf7,
    Hz,
    Iso2022Kr,
    /// With its extensions, and with the faults that browsers do not forgive.
    Iso2022Jp,
    /// By the number of its code page.
    Dos(u16),
    Mac(Mac),
}

impl Legacy {
    /// By the number that Windows has for it.
    pub(super) fn from_code_page(number: u16) -> Option<Self> {
        Some(match number {
            65000 => Self::Utf7,
            52936 => Self::Hz,
            50225 => Self::Iso2022Kr,
            50220..=50222 => Self::Iso2022Jp,
            10004 => Self::Mac(Mac::Arabic),
            10005 => Self::Mac(Mac::Hebrew),
            10006 => Self::Mac(Mac::Greek),
            10010 => Self::Mac(Mac::Romanian),
            10021 => Self::Mac(Mac::Thai),
            10029 => Self::Mac(Mac::CentralEuropean),
            10079 => Self::Mac(Mac::Icelandic),
            10081 => Self::Mac(Mac::Turkish),
            10082 => Self::Mac(Mac::Croatian),
            _ => DECODING_TABLE_CP_MAP.get(&number).map(|_| Self::Dos(number))?,
        })
    }

    pub(super) fn is_seven_bit(self) -> bool {
        !matches!(self, Self::Dos(_) | Self::Mac(_))
    }

    pub(crate) fn decode(self, octets: &[u8]) -> String {
        let mut text = String::with_capacity(octets.len());
        self.read(octets, |piece, _| text.push_str(piece));
        text
    }

    /// Where each of `offsets`, which rise, of the decoded text stands in `octets`.
    pub(crate) fn source_offsets(self, octets: &[u8], offsets: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut offsets, mut found) = (offsets.peekable(), Vec::new());
        let (mut written, mut read) = (0, 0);
        self.read(octets, |piece, len| {
            while offsets.next_if(|&offset| offset <= written).is_some() {
                found.push(read);
            }
            written += piece.len();
            read += len;
        });
        found.extend(offsets.map(|_| octets.len()));
        found
    }

    /// Gives `take` each character, or a few, with the number of octets that it took.
    fn read(self, mut rest: &[u8], mut take: impl FnMut(&str, usize)) {
        let (mut shifts, mut is_in_hz) = (iso_2022::Shifts::new(self == Self::Iso2022Kr), false);
        let mut piece = String::new();
        while let Some(&first) = rest.first() {
            piece.clear();
            let len = match self {
                Self::Utf7 => utf7::read(rest, &mut piece),
                Self::Hz => hz::read(rest, &mut is_in_hz, &mut piece),
                Self::Iso2022Kr | Self::Iso2022Jp => shifts.read(rest, &mut piece),
                Self::Dos(_) | Self::Mac(_) => {
                    self.push_single(first, &mut piece);
                    1
                }
            };
            take(&piece, len);
            rest = &rest[len..];
        }
    }

    fn push_single(self, octet: u8, text: &mut String) {
        match self {
            _ if octet.is_ascii() => text.push(octet.into()),
            Self::Mac(page) => text.push_str(&page.decode(&[octet])),
            Self::Dos(number) => {
                let character = DECODING_TABLE_CP_MAP.get(&number).and_then(|page| page.decode_char_checked(octet));
                text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
            }
            _ => text.push(char::REPLACEMENT_CHARACTER),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_charset_is_read() {
        assert_eq!(Legacy::Utf7.decode(b"Empf+AOQ-nger 1 +- 1 +ZeVnLA."), "Empfänger 1 + 1 日本.");
        assert_eq!(Legacy::Hz.decode(b"a~~ ~{CwLl~}~\nb ~{Cw\nc"), "a~ 明天b 明\nc");
        assert_eq!(Legacy::Iso2022Kr.decode(b"\x1b$)Ca \x0e3;@O\x0f b\x0e3;\nc"), "a 내일 b내\nc");
        assert_eq!(Legacy::Dos(850).decode(b"Gr\x94\xe1e"), "Größe");
        assert_eq!(Legacy::Mac(Mac::CentralEuropean).decode(b"P\xde\x92li\xe4"), "Příliš");
    }

    #[test]
    fn the_faults_of_iso_2022_jp_are_read_past() {
        let decode = |octets: &[u8]| Legacy::Iso2022Jp.decode(octets);
        assert_eq!(decode(b"\x1b$B2q\x1b(B\x1b$B5D\x1b(B"), "会議");
        assert_eq!(decode(b"\x1b$B2q\r\nHere\r\n"), "会\r\nHere\r\n");
        assert_eq!(decode(b"\x1b$B2q\r\n5D\x1b(B."), "会\r\n議.");
        assert_eq!(decode(b"\x1b$B2q\r\n5D$N\r\n\r\n$N"), "会\r\n議の\r\n\r\nの");
        assert_eq!(decode(b"\x1b(I1\x1b(B\x0e2\x0f\xb3\x1b$(C3;"), "ｱｲｳ내");
    }

    #[test]
    fn offsets_lead_back_to_the_source() {
        assert_eq!(Legacy::Hz.source_offsets(b"~{Cw~}<a>", [0, 4, 5, 6].into_iter()), [0, 7, 8, 9]);
    }
}
