//! Searching, replacing and hashing octets.

use memchr::memmem;

/// A constant array with the value of an expression for each byte.
macro_rules! byte_table {
    (|$byte:ident| $value:expr) => {{
        let $byte = 0_u8;
        let mut table = [$value; 256];
        let mut index = 1;
        while index < 256 {
            let $byte = index as u8;
            table[index] = $value;
            index += 1;
        }
        table
    }};
}

pub(crate) use byte_table;

#[inline]
pub(crate) fn starts_with_ignore_case(text: impl AsRef<[u8]>, prefix: &str) -> bool {
    text.as_ref().get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Where `needle`, which is not empty, first stands in `text`, in any ASCII case.
pub(crate) fn find_ignore_case(text: impl AsRef<[u8]>, needle: &str) -> Option<usize> {
    let (text, first) = (text.as_ref(), *needle.as_bytes().first()?);
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text)
        .find(|&at| starts_with_ignore_case(&text[at..], needle))
}

pub(crate) fn replace(octets: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(octets.len());
    let mut copied = 0;
    for at in memmem::find_iter(octets, old) {
        replaced.extend_from_slice(&octets[copied..at]);
        replaced.extend_from_slice(new);
        copied = at + old.len();
    }
    replaced.extend_from_slice(&octets[copied..]);
    replaced
}

/// A file's content without the byte order mark and the blank lines that editors put on top.
pub(crate) fn without_leading_blanks(content: &[u8]) -> &[u8] {
    content.strip_prefix(b"\xef\xbb\xbf").unwrap_or(content).trim_ascii_start()
}

/// Text with each line end, whatever it is, as CRLF.
pub(crate) fn with_crlf(text: &[u8]) -> Vec<u8> {
    replace(&replace(&replace(text, b"\r\n", b"\n"), b"\r", b"\n"), b"\n", b"\r\n")
}

/// A digest that is the same on every run and platform (FNV-1a), for names that must be reproducible.
pub(crate) fn stable_hash(octets: &[u8]) -> u64 {
    octets.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &octet| (hash ^ u64::from(octet)).wrapping_mul(0x100_0000_01b3))
}

/// The place of the first of `wanted` in eight bytes, which are all compared at once.
#[inline(always)]
pub(crate) fn find_in_word<const N: usize>(word: [u8; 8], wanted: [u8; N]) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    // Taking 1 from a zero byte sets its top bit. That can spoil only the bytes after it.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    let found =
        wanted.iter().fold(0, |found, &byte| found | zeros(u64::from_le_bytes(word) ^ (ONES * u64::from(byte))));
    (found != 0).then(|| found.trailing_zeros() as usize / 8)
}

/// Like `memchr`, which takes longer to start than a short value or text takes to read.
#[inline(always)]
pub(crate) fn find_near(wanted: u8, bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    while at < 32
        && let Some(&word) = bytes[at..].first_chunk()
    {
        if let Some(place) = find_in_word(word, [wanted]) {
            return Some(at + place);
        }
        at += 8;
    }
    let rest = &bytes[at..];
    if rest.len() < 8 { rest.iter().position(|&byte| byte == wanted) } else { memchr::memchr(wanted, rest) }
        .map(|place| at + place)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_byte_is_found_wherever_it_stands() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let bytes: Vec<u8> = (0..random.usize(..60)).map(|_| random.u8(..20) ^ (random.u8(..2) << 7)).collect();
            assert_eq!(super::find_near(1, &bytes), memchr::memchr(1, &bytes));
        }
    }
}
