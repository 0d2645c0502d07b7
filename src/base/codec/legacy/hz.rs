//! [HZ](https://www.rfc-editor.org/rfc/rfc1843): GB 2312 between `~{` and `~}`.

use encoding_rs::GBK;

/// Appends the character that `octets` begins with, if it is no shift, and returns its length.
pub(super) fn read(octets: &[u8], is_chinese: &mut bool, text: &mut String) -> usize {
    match *octets {
        [b'~', shift @ (b'{' | b'}'), ..] => *is_chinese = shift == b'{',
        [b'~', b'~', ..] => text.push('~'),
        [b'~', b'\n', ..] => {}
        [b'~', b'\r', b'\n', ..] => return 3,
        [row @ b'!'..=b'}', cell @ b'!'..=b'~', ..] if *is_chinese => {
            text.push_str(&GBK.decode_without_bom_handling(&[row | 0x80, cell | 0x80]).0);
        }
        _ => {
            *is_chinese &= octets[0] != b'\n';
            text.push_str(&String::from_utf8_lossy(&octets[..1]));
            return 1;
        }
    }
    2
}
