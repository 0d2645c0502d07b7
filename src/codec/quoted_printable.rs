//! Quoted-printable. The decoder is ours because the crates' decoders drop 8-bit octets, ESC or a bare CR.

use super::{byte_table, replace};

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
                let (literal, tail) = rest.split_at(memchr::memchr(b'=', rest).unwrap_or(rest.len()));
                out.extend_from_slice(literal);
                rest = tail;
            }
        }
    }
}

/// Encodes `octets` so that they come back exactly. Only `line_end` becomes a line break; any other CR or LF is escaped.
pub(crate) fn encode(octets: &[u8], line_end: &str) -> Vec<u8> {
    let mut lines = Vec::new();
    let mut start = 0;
    for end in memchr::memmem::find_iter(octets, line_end).chain([octets.len()]) {
        let line = quoted_printable::encode_binary(&octets[start..end]);
        lines.push(replace(&line, b"\r\n", line_end.as_bytes()));
        start = end + line_end.len();
    }
    lines.join(line_end.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_octet_is_lost() {
        assert_eq!(decode(b"a=3Db=\r\n=e9\xff\x1b\r \n=  \r\r\nc="), (b"a=b\xe9\xff\x1b\r \nc".to_vec(), None));
        assert_eq!(decode(b"a=zz==41"), (b"a=zz=A".to_vec(), Some(1)));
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
