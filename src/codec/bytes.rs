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
