//! [Quoted-printable](https://www.rfc-editor.org/rfc/rfc2045#section-6.7).
//! The decoder is ours because the crates' decoders drop 8-bit octets, ESC or a bare CR.

use std::ops::Range;

use quoted_printable::{InputMode, Options};

use super::byte_table;
use super::bytes::find_in_word;

const NOT_HEX: u8 = 0xff;
const HEX: [u8; 256] = byte_table!(|byte| match (byte as char).to_digit(16) {
    Some(digit) => digit as u8,
    None => NOT_HEX,
});

/// The octets of `encoded`, and the offset of the first `=` that begins no escape and so stands for itself.
pub(crate) fn decode(encoded: &[u8]) -> (Vec<u8>, Option<usize>) {
    let mut out = Vec::with_capacity(encoded.len());
    let mut bad_escape = None;
    let mut rest = encoded;
    loop {
        match *rest {
            [] => return (out, bad_escape),
            [b'=', high, low, ref tail @ ..] if HEX[high as usize] | HEX[low as usize] != NOT_HEX => {
                out.push(HEX[high as usize] << 4 | HEX[low as usize]);
                rest = tail;
            }
            [b'=', b'\r', b'\n', ref tail @ ..] | [b'=', b'\n', ref tail @ ..] => rest = tail,
            [b'=', ref tail @ ..] => {
                let padding = tail.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
                rest = match tail[padding..] {
                    [] => &[],
                    [b'\n', ref next_line @ ..] => next_line,
                    _ => {
                        bad_escape.get_or_insert(encoded.len() - rest.len());
                        out.push(b'=');
                        tail
                    }
                };
            }
            _ => {
                let len = copy_literal(rest, &mut out);
                let (literal, tail) = rest.split_at(len);
                rest = tail;
                if !tail.starts_with(b"=") {
                    let line = literal.strip_suffix(b"\r").filter(|_| !tail.is_empty()).unwrap_or(literal);
                    let start = out.len() - len;
                    out.drain(start + without_padding(line).len()..start + line.len());
                    out.extend(rest.split_off_first());
                }
            }
        }
    }
}

/// Copies what stands before the first `=` or LF, and returns its length. Most runs are too short for `memchr` to pay.
#[inline(always)]
fn copy_literal(encoded: &[u8], out: &mut Vec<u8>) -> usize {
    let (start, (words, last)) = (out.len(), encoded.as_chunks());
    for &word in words {
        out.extend_from_slice(&word);
        if let Some(place) = find_in_word(word, *b"=\n") {
            out.truncate(out.len() - word.len() + place);
            return out.len() - start;
        }
    }
    out.extend(last.iter().take_while(|byte| !b"=\n".contains(byte)));
    out.len() - start
}

/// White space at the end of a line was added in transit, since a writer must encode its own.
fn without_padding(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last + 1)]
}

/// The offset of the first `=` that begins no escape, found without holding the decoded text.
pub(crate) fn find_bad_escape(encoded: &[u8]) -> Option<usize> {
    let mut start = 0;
    while start < encoded.len() {
        let len = cut_after(&encoded[start..], 64 << 10);
        if let (_, Some(offset)) = decode(&encoded[start..][..len]) {
            return Some(start + offset);
        }
        start += len;
    }
    None
}

/// The length of a front of `encoded`, `least` bytes or a little more, that ends in no escape, padding or CR.
pub(crate) fn cut_after(encoded: &[u8], least: usize) -> usize {
    let is_unfinished = |front: &[u8]| matches!(front, [.., b'=', _] | [.., b'=' | b' ' | b'\t' | b'\r']);
    (least..encoded.len()).find(|&len| !is_unfinished(&encoded[..len])).unwrap_or(encoded.len())
}

/// Encodes `octets` so that they come back exactly. Only `line_end` becomes a line break; any other CR or LF is escaped.
pub(crate) fn encode(octets: &[u8], line_end: &str) -> Vec<u8> {
    let mut lines = Vec::new();
    let mut start = 0;
    for end in memchr::memmem::find_iter(octets, line_end).chain([octets.len()]) {
        let options = Options::default().input_mode(InputMode::Binary).line_length_limit(74);
        let line = quoted_printable::encode_with_options(&octets[start..end], options);
        lines.extend(line.split("\r\n").map(guard_start));
        start = end + line_end.len();
    }
    lines.join(line_end).into_bytes()
}

/// No line may look like a delimiter, an mbox separator or the end of an SMTP message.
fn guard_start(line: &str) -> String {
    match line.as_bytes() {
        [first @ b'-', b'-', ..] | [first @ b'.'] | [first @ b'F', b'r', b'o', b'm', b' ', ..] => {
            format!("={first:02X}{}", &line[1..])
        }
        _ => line.into(),
    }
}

/// Replaces ranges of the decoded text, given in order, and encodes again only the lines that they touch.
pub(crate) fn splice(encoded: &[u8], splices: &[(Range<usize>, Vec<u8>)], line_end: &str) -> Vec<u8> {
    let (mut out, mut splices) = (Vec::with_capacity(encoded.len()), splices.iter().peekable());
    // The new text of the touched lines so far, and the decoded offset up to which it has taken the old.
    let (mut touched, mut taken, mut start) = (Vec::new(), 0, 0);
    for line in encoded.split_inclusive(|&byte| byte == b'\n') {
        let text = decode(line).0;
        let end = start + text.len();
        if taken <= start && splices.peek().is_none_or(|(range, _)| range.start >= end) {
            out.extend_from_slice(line);
        } else {
            taken = taken.max(start);
            while let Some((range, new)) = splices.next_if(|(range, _)| range.start < end) {
                touched.extend([&text[taken.min(range.start) - start..range.start - start], new].concat());
                taken = range.end;
            }
            if taken <= end {
                touched.extend_from_slice(&text[taken - start..]);
                out.extend(encode(&std::mem::take(&mut touched), line_end));
                if line.ends_with(b"\n") && !out.ends_with(b"\n") {
                    out.extend(["=", line_end].concat().bytes());
                }
            }
        }
        start = end;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_at_the_end_of_a_line_goes_unless_it_is_encoded() {
        assert_eq!(decode(b"a \t\r\nb=20 \n \nc = \r\n d ").0, b"a\r\nb \n\nc  d");
    }

    #[test]
    fn no_octet_is_lost() {
        assert_eq!(decode(b"a=3Db=\r\n=e9\xff\x1b\r.\n=  \r\r\nc="), (b"a=b\xe9\xff\x1b\r.\nc".to_vec(), None));
        assert_eq!(decode(b"a=zz==41"), (b"a=zz=A".to_vec(), Some(1)));
    }

    #[test]
    fn a_splice_leaves_the_other_lines_alone() {
        let spliced = splice(b"a=\nb =2E\nc=\nde\n=46", &[(6..8, b"\n--".to_vec())], "\n");
        assert_eq!(spliced.escape_ascii().to_string(), r"a=\nb =2E\nc=\n\n=2D-\n=46");
        let mut random = fastrand::Rng::with_seed(10);
        for _ in 0..3000 {
            let octets: Vec<u8> = (0..random.usize(1..300)).map(|_| b"aaaaa-=\r\n\xe9"[random.usize(..10)]).collect();
            let mut cuts = [(); 4].map(|()| random.usize(..octets.len()));
            cuts.sort_unstable();
            let splices = [(cuts[0]..cuts[1], b"x".repeat(random.usize(..90))), (cuts[2]..cuts[3], b"y".to_vec())];
            let expected =
                [&octets[..cuts[0]], &splices[0].1, &octets[cuts[1]..cuts[2]], b"y", &octets[cuts[3]..]].concat();
            assert_eq!(decode(&splice(&encode(&octets, "\r\n"), &splices, "\r\n")), (expected, None));
        }
    }

    #[test]
    fn any_octets_come_back_in_short_ascii_lines() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..1000 {
            let octets: Vec<u8> = (0..random.usize(..300)).map(|_| b"ab =\t\r\n\xe9."[random.usize(..9)]).collect();
            let encoded = encode(&octets, ["\r\n", "\n"][round % 2]);
            assert!(encoded.is_ascii() && encoded.split(|&byte| byte == b'\n').all(|line| line.len() <= 77));
            assert_eq!(decode(&encoded), (octets, None));
        }
    }
}
