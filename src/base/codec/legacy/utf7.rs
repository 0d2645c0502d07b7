//! [UTF-7](https://www.rfc-editor.org/rfc/rfc2152), in which Exchange writes its bounces.

/// Appends the character or the run of base64 that `octets` begins with, and returns its length.
pub(super) fn read(octets: &[u8], text: &mut String) -> usize {
    let mut len = 1;
    if let [b'+', run @ ..] = octets {
        len += run.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).count();
        len += usize::from(octets.get(len) == Some(&b'-'));
    }
    match &octets[..len] {
        [single] if single.is_ascii() => text.push(char::from(*single)),
        run => text.push_str(&encodify::utf7::MAIL.lenient().decode_lossy(run)),
    }
    len
}
