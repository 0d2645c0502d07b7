//! [base64](https://www.rfc-editor.org/rfc/rfc2045#section-6.8) as mail has it:
//! wrapped, sometimes unpadded, concatenated or dirty.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};

use crate::base::diag::FindingCode;

const CONFIG: GeneralPurposeConfig = GeneralPurposeConfig::new()
    .with_decode_allow_trailing_bits(true)
    .with_decode_padding_mode(DecodePaddingMode::Indifferent);

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static ENGINE: LazyLock<base64::engine::Simd> = LazyLock::new(|| base64::engine::Simd::standard(CONFIG));
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static ENGINE: LazyLock<base64::engine::GeneralPurpose> =
    LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, CONFIG));

/// Appends `octets` as one padded line.
pub(crate) fn encode(octets: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + octets.len().div_ceil(3) * 4, 0);
    let written = ENGINE.encode_slice(octets, &mut out[start..]).unwrap_or(0);
    out.truncate(start + written);
}

/// `octets` in lines of 76, with no line end after the last.
pub(crate) fn encode_lines(octets: &[u8], line_end: &str) -> Vec<u8> {
    let mut line = Vec::new();
    encode(octets, &mut line);
    line.chunks(76).collect::<Vec<_>>().join(line_end.as_bytes())
}

/// Appends every octet that `encoded` holds, whatever its damage.
pub(crate) fn decode(encoded: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    // encodify reads wrapped lines four times as fast as stripping them first, but refuses any damage.
    if encodify::base64::LENIENT.decode_append(encoded, out).is_err() {
        out.truncate(start);
        decode_damaged(encoded, out);
    }
}

fn decode_damaged(encoded: &[u8], out: &mut Vec<u8>) {
    let mut symbols = Vec::new();
    for run in encoded.split(|&byte| byte == b'=') {
        symbols.clear();
        symbols.extend(run.iter().filter(|&&byte| is_symbol(byte)));
        if symbols.len() % 4 == 1 {
            symbols.pop();
        }
        // Only symbols are left, in a number that decodes.
        let _ = ENGINE.decode_vec(&symbols, out);
    }
}

/// The length of a front of `encoded`, `least` bytes or a little more, after which the rest decodes on its own.
pub(crate) fn cut_after(encoded: &[u8], least: usize) -> usize {
    let (front, rest) = encoded.split_at(least.min(encoded.len()));
    let last_run = &front[memchr::memrchr(b'=', front).map_or(0, |padding| padding + 1)..];
    let mut symbols = last_run.iter().filter(|&&byte| is_symbol(byte)).count();
    for (&byte, offset) in rest.iter().zip(front.len()..) {
        if symbols.is_multiple_of(4) || byte == b'=' {
            return offset;
        }
        symbols += usize::from(is_symbol(byte));
    }
    encoded.len()
}

/// Free of branches, so that loops over it become vector instructions.
fn is_symbol(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'/') < 11) | (byte == b'+')
}

fn all_symbols(bytes: &[u8]) -> bool {
    bytes.iter().fold(0, |strays, &byte| strays | u8::from(!is_symbol(byte))) == 0
}

/// Moves up to about `most` bytes of whole, clean lines from the front of `encoded` to `out`, without their line ends.
///
/// What it appends is a multiple of four symbols and nothing else, so it is safe anywhere in a URL, and the rest of
/// `encoded` decodes on its own. Returns false when the front is not that regular; the last line never is.
pub(crate) fn take_clean_lines(encoded: &mut &[u8], most: usize, out: &mut Vec<u8>) -> bool {
    let body = encoded.trim_ascii_end();
    let block = &body[..body.len().saturating_sub(4).min(most)];
    let start = out.len();
    let taken = match memchr::memchr(b'\n', block) {
        Some(newline) => match (block[..newline].trim_ascii_end().len(), newline + 1) {
            // Constant sizes let the compiler copy a line with a few moves.
            (76, 78) => copy_lines(block, 76, 78, out),
            (76, 77) => copy_lines(block, 76, 77, out),
            (width, stride) if width > 0 && width % 4 == 0 => copy_lines(block, width, stride, out),
            _ => 0,
        },
        None if block.len() < 128 => 0,
        None => {
            out.extend_from_slice(&block[..block.len() / 4 * 4]);
            out.len() - start
        }
    };
    if taken == 0 || !all_symbols(&out[start..]) {
        out.truncate(start);
        return false;
    }
    *encoded = &encoded[taken..];
    true
}

#[inline(always)]
fn copy_lines(block: &[u8], width: usize, stride: usize, out: &mut Vec<u8>) -> usize {
    let line_end = &block[width..stride];
    out.reserve(block.len());
    let mut taken = 0;
    for line in block.chunks_exact(stride) {
        if line[width..] != *line_end {
            break;
        }
        out.extend_from_slice(&line[..width]);
        taken += stride;
    }
    taken
}

/// Appends `encoded` as it is, if it is one clean, padded line.
pub(crate) fn take_last_line(encoded: &[u8], out: &mut Vec<u8>) -> bool {
    let line = encoded.trim_ascii();
    let symbols = line.strip_suffix(b"==").or_else(|| line.strip_suffix(b"=")).unwrap_or(line);
    let is_clean = line.len().is_multiple_of(4) && line.len() <= 1024 && all_symbols(symbols);
    if is_clean {
        out.extend_from_slice(line);
    }
    is_clean
}

/// Where plain text begins that a mailing list has put after the end of `encoded`.
pub(crate) fn find_footer(encoded: &[u8]) -> Option<usize> {
    let is_clean =
        |line: &[u8]| all_symbols(line.strip_suffix(b"==").or_else(|| line.strip_suffix(b"=")).unwrap_or(line));
    let (mut start, mut end_of_data) = (0, None);
    for line in encoded.split_inclusive(|&byte| byte == b'\n') {
        let ink = line.trim_ascii();
        if !is_clean(ink) {
            let footer = end_of_data.or((ink.starts_with(b"--") || ink.starts_with(b"__")).then_some(start))?;
            let has_more_data = encoded[footer..]
                .split(|&byte| byte == b'\n')
                .any(|line| line.len() >= 60 && is_clean(line.trim_ascii()));
            return (!has_more_data && !encoded[..footer].trim_ascii().is_empty()).then_some(footer);
        }
        start += line.len();
        let ends_data = ink.is_empty() || ink.ends_with(b"=");
        end_of_data = if ink.len() >= 60 && !ends_data { None } else { end_of_data.or(ends_data.then_some(start)) };
    }
    None
}

/// The first damage in `encoded`, and its offset.
pub(crate) fn find_damage(encoded: &[u8]) -> Option<(FindingCode, usize)> {
    let (mut rest, mut symbols) = (encoded, 0_usize);
    // The last symbol is left for the loop below, which notes its place.
    while let Some((block, after)) = rest
        .split_first_chunk::<128>()
        .filter(|(_, after)| after.first_chunk::<3>().is_some_and(|next| next.iter().any(|&byte| is_symbol(byte))))
    {
        let count =
            |is_it: fn(u8) -> bool| block.iter().fold(0_u8, |count, &byte| count.wrapping_add(is_it(byte).into()));
        let own = count(is_symbol);
        if usize::from(own + count(|byte| (byte == b'\r') | (byte == b'\n'))) < block.len() {
            break;
        }
        (rest, symbols) = (after, symbols + usize::from(own));
    }
    let (mut last_symbol, mut padded) = (0, false);
    for (&byte, offset) in rest.iter().zip(encoded.len() - rest.len()..) {
        if is_symbol(byte) {
            if padded {
                return Some((FindingCode::Base64InnerPadding, offset));
            }
            symbols += 1;
            last_symbol = offset;
        } else if byte == b'=' {
            padded = true;
        } else if !byte.is_ascii_whitespace() {
            return Some((FindingCode::Base64StrayCharacter, offset));
        }
    }
    (symbols % 4 == 1).then_some((FindingCode::Base64Truncated, last_symbol))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(encoded: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        decode(encoded, &mut out);
        out
    }

    #[test]
    fn damage_is_read_past_and_located() {
        for (encoded, octets, damage) in [
            ("QUJD\r\nRA==\r\n", "ABCD", None),
            ("QUJDRA", "ABCD", None),
            ("QU*JD", "ABC", Some((FindingCode::Base64StrayCharacter, 2))),
            ("QQ==\nQg==", "AB", Some((FindingCode::Base64InnerPadding, 5))),
            ("QUJDR", "ABC", Some((FindingCode::Base64Truncated, 4))),
        ] {
            assert_eq!(decoded(encoded.as_bytes()), octets.as_bytes());
            assert_eq!(find_damage(encoded.as_bytes()), damage, "{encoded}");
        }
    }

    #[test]
    fn every_path_gives_the_same_octets() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let octets: Vec<u8> = (0..random.usize(..400)).map(|_| random.u8(..)).collect();
            let mut encoded = encode_lines(&octets, ["\r\n", "\n", "\r\r\n", ""][random.usize(..4)]);
            assert_eq!(decoded(&encoded), octets);
            for _ in 0..random.usize(..3) {
                encoded.insert(random.usize(..=encoded.len()), b"=\"<A \n"[random.usize(..6)]);
            }
            let mut expected = Vec::new();
            decode_damaged(&encoded, &mut expected);
            assert_eq!(decoded(&encoded), expected);

            let (mut rest, mut passed) = (&encoded[..], Vec::new());
            while take_clean_lines(&mut rest, 200, &mut passed) {}
            assert!(passed.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)));
            assert_eq!([decoded(&passed), decoded(rest)].concat(), expected);
            if take_last_line(rest, &mut passed) {
                assert_eq!(ENGINE.decode(&passed).unwrap(), expected);
            }
        }
    }
}
