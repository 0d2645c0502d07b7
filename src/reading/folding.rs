//! Text as a search compares it.

use icu_normalizer::DecomposingNormalizerBorrowed;

use crate::base::codec::nfc;

/// Without case and accents.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    // Normalizing is slow, and most of most texts is ASCII. A mark may belong to the letter before it.
    while let Some(other) = rest.bytes().position(|byte| !byte.is_ascii()) {
        let end = rest[other..].find(|letter: char| letter.is_ascii()).map_or(rest.len(), |len| other + len);
        folded.push_str(&rest[..other.saturating_sub(1)]);
        folded.push_str(&nfc(&plain_letters(&rest[other.saturating_sub(1)..end])));
        rest = &rest[end..];
    }
    folded.push_str(rest);
    folded.make_ascii_lowercase();
    folded
}

fn plain_letters(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(text.chars()).flat_map(char::to_lowercase) {
        match letter {
            // Accents, vowel points and invisible marks. The marks of Japanese and of Indic scripts make other letters.
            '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{64b}'..='\u{65f}' => {}
            '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            _ => plain.push(letter),
        }
    }
    plain
}
