//! [uuencode](https://pubs.opengroup.org/onlinepubs/9799919799/utilities/uuencode.html), which carried files before MIME.

use std::ops::Range;

/// The file name in a line such as `begin 644 name`.
fn name_in(line: &[u8]) -> Option<&[u8]> {
    let rest = line.strip_prefix(b"begin ")?;
    let mode_len = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    let name = rest[mode_len..].strip_prefix(b" ")?.trim_ascii();
    ((1..=6).contains(&mode_len) && !name.is_empty()).then_some(name)
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// The name in the first `begin` line near the top of a body.
pub(crate) fn file_name(encoded: &[u8]) -> Option<&[u8]> {
    lines(&encoded[..encoded.len().min(4096)]).find_map(name_in)
}

fn is_end(line: &[u8]) -> bool {
    line.trim_ascii_end() == b"end"
}

/// Appends the octets of a line, unless it is no uuencode.
fn decode_line(line: &[u8], out: &mut Vec<u8>) -> bool {
    let sextet = |symbol: u8| symbol.wrapping_sub(b' ') & 0x3f;
    let Some((&count, symbols)) = line.trim_ascii_end().split_first() else { return true };
    let count = usize::from(sextet(count));
    // A symbol or two may follow as a checksum.
    if symbols.len() > count.div_ceil(3) * 4 + 2
        || !line.trim_ascii_end().iter().all(|byte| matches!(byte, b' '..=b'`'))
    {
        return false;
    }
    for start in (0..count).step_by(3) {
        // A zero is a space, which is often stripped from the end of a line.
        let symbol = |place: usize| symbols.get(start / 3 * 4 + place).map_or(0, |&symbol| sextet(symbol));
        let bits = (0..4).fold(0, |bits, place| bits << 6 | u32::from(symbol(place)));
        out.extend_from_slice(&bits.to_be_bytes()[1..=3.min(count - start)]);
    }
    true
}

/// The octets of a body in this transfer encoding, and the offset of its first damage.
pub(crate) fn decode(encoded: &[u8]) -> (Vec<u8>, Option<usize>) {
    let (mut out, mut damage) = (Vec::new(), None);
    let (mut is_before_begin, mut offset) = (file_name(encoded).is_some(), 0);
    for line in lines(encoded) {
        if is_before_begin {
            is_before_begin = name_in(line).is_none();
        } else if is_end(line) {
            return (out, damage);
        } else if !decode_line(line, &mut out) {
            damage.get_or_insert(offset);
        }
        offset += line.len();
    }
    (out, damage.or(Some(offset)))
}

/// Where whole files stand in a text, from `begin` to `end`. What is damaged or cut short stays text.
pub(crate) fn blocks(text: &[u8]) -> Vec<Range<usize>> {
    let (mut blocks, mut start, mut offset, mut scratch) = (Vec::new(), None, 0, Vec::new());
    for line in lines(text) {
        if name_in(line).is_some() {
            start = Some(offset);
        } else if is_end(line) {
            blocks.extend(start.take().map(|start| start..offset + line.len()));
        } else {
            scratch.clear();
            start = start.filter(|_| decode_line(line, &mut scratch));
        }
        offset += line.len();
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_block_counts_in_a_text() {
        let text = b"begin 10 minutes early\nor late\nend\nbegin 644 a\n#0V%T\nend\nbegin 644 b\n#0V%T\n";
        assert_eq!(Vec::from_iter(blocks(text).into_iter().map(|block| &text[block])), [b"begin 644 a\n#0V%T\nend\n"]);
    }

    #[test]
    fn stripped_spaces_come_back_and_damage_is_found() {
        assert_eq!(decode(b"\r\nbegin 644 a b\r\n$0V%T\r\n`\r\nend\r\n"), (b"Cat\0".to_vec(), None));
        assert_eq!(decode(b"begin 644 a\n#0V%T\nno code\n#0V%T\nend"), (b"CatCat".to_vec(), Some(18)));
        assert_eq!(decode(b"#0V%T\n"), (b"Cat".to_vec(), Some(6)));
    }
}
