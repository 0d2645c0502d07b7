//! The tokens of RTF.

pub(super) enum Token<'a> {
    Open,
    Close,
    /// A control word with its number, or a control symbol.
    Control(&'a [u8], Option<i32>),
    /// Text in the code page of its font.
    Octet(u8),
    Binary(&'a [u8]),
}

pub(super) fn tokens(mut rest: &[u8]) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        loop {
            return Some(match *rest.split_off_first()? {
                b'{' => Token::Open,
                b'}' => Token::Close,
                b'\\' => control(&mut rest)?,
                b'\r' | b'\n' | 0 => continue,
                octet => Token::Octet(octet),
            });
        }
    })
}

fn control<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    let name_len = rest.iter().take_while(|octet| octet.is_ascii_alphabetic()).count();
    let name = rest.split_off(..name_len.max(1))?;
    match name {
        [literal @ (b'\\' | b'{' | b'}')] => return Some(Token::Octet(*literal)),
        b"'" => {
            let digits = str::from_utf8(rest.split_off(..2)?).unwrap_or_default();
            return Some(Token::Octet(u8::from_str_radix(digits, 16).unwrap_or(b'?')));
        }
        _ if name_len == 0 => return Some(Token::Control(name, None)),
        _ => {}
    }
    let sign_len = usize::from(matches!(rest, [b'-', b'0'..=b'9', ..]));
    let digits =
        rest.split_off(..sign_len + rest[sign_len..].iter().take_while(|octet| octet.is_ascii_digit()).count())?;
    let number: Option<i32> = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    *rest = rest.strip_prefix(b" ").unwrap_or(rest);
    match (name, number.and_then(|len| usize::try_from(len).ok())) {
        (b"bin", Some(len)) => rest.split_off(..len).map(Token::Binary),
        _ => Some(Token::Control(name, number)),
    }
}
