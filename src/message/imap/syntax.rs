//! IMAP's lists and strings ([RFC 9051, 4](https://www.rfc-editor.org/rfc/rfc9051#section-4)).

pub(super) enum Value {
    Nil,
    /// A string of any kind, or a number.
    Text(Vec<u8>),
    List(Vec<Value>),
}

impl Value {
    /// Reads one value off the front of `input`. `None` if it is cut short, or has more than `levels` of lists.
    pub(super) fn read(input: &mut &[u8], levels: usize) -> Option<Self> {
        *input = input.trim_ascii_start();
        match input.first()? {
            b'(' => read_list(input, levels.checked_sub(1)?),
            b'"' => read_quoted(input),
            b'{' | b'~' => read_literal(input),
            _ => {
                let len = input.iter().position(|byte| b" ()\r\n".contains(byte)).filter(|&len| len > 0)?;
                let atom = input.split_off(..len)?;
                Some(if atom.eq_ignore_ascii_case(b"NIL") { Self::Nil } else { Self::Text(atom.into()) })
            }
        }
    }

    /// Empty unless it is a text.
    pub(super) fn text(&self) -> &[u8] {
        if let Self::Text(text) = self { text } else { &[] }
    }

    /// Empty unless it is a list.
    pub(super) fn list(&self) -> &[Self] {
        if let Self::List(values) = self { values } else { &[] }
    }
}

fn read_list(input: &mut &[u8], levels: usize) -> Option<Value> {
    let mut values = Vec::new();
    input.split_off_first();
    while !input.trim_ascii_start().starts_with(b")") {
        values.push(Value::read(input, levels)?);
    }
    *input = &input.trim_ascii_start()[1..];
    Some(Value::List(values))
}

fn read_quoted(input: &mut &[u8]) -> Option<Value> {
    let mut text = Vec::new();
    input.split_off_first();
    loop {
        match *input.split_off_first()? {
            b'"' => return Some(Value::Text(text)),
            b'\\' => text.push(*input.split_off_first()?),
            byte => text.push(byte),
        }
    }
}

/// `{3}`, a line end, and that many octets.
fn read_literal(input: &mut &[u8]) -> Option<Value> {
    let line = input.split_off(..=memchr::memchr(b'\n', input)?)?;
    let len: usize = str::from_utf8(line).ok()?.trim_matches(|edge: char| !edge.is_ascii_digit()).parse().ok()?;
    Some(Value::Text(input.split_off(..len)?.into()))
}
