//! The lists in In-Reply-To and References ([RFC 5322, 3.6.4](https://www.rfc-editor.org/rfc/rfc5322#section-3.6.4)).

use crate::base::codec::words;

/// The ids without their brackets. Old mailers put words between them, and some fold or encode the field anywhere.
pub(super) fn message_ids(value: &[u8]) -> Vec<String> {
    let is_encoded = value.trim_ascii_start().starts_with(b"=?");
    let text = if is_encoded { words::to_text(value, None).into() } else { crate::base::uri::from_octets(value) };
    if !text.contains('<') {
        let words = text.split([' ', '\t', '\r', '\n', ',']);
        return words.filter(|word| word.contains('@')).map(String::from).collect();
    }
    let bracketed = text.split('<').skip(1).filter_map(|rest| rest.split_once('>'));
    bracketed.map(|(id, _)| id.split_ascii_whitespace().collect::<String>()).filter(|id| !id.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_found_however_they_are_written() {
        for value in [
            " <a@x> <b@y>",
            "<a@x>,<b@\r\n y>",
            "Your message of Monday <a@x> (and) <> <b@y> <cut@",
            "a@x b@y",
            " =?utf-8?q?<a@x>_<b?= =?utf-8?q?@y>?=",
        ] {
            assert_eq!(message_ids(value.as_bytes()), ["a@x", "b@y"], "{value}");
        }
    }
}
