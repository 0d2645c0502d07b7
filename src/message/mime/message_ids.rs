//! The lists in In-Reply-To and References ([RFC 5322, 3.6.4](https://www.rfc-editor.org/rfc/rfc5322#section-3.6.4)).

use crate::base::codec::words;

/// The ids without their brackets. Old mailers put words and the author's address between them, and some fold or encode the
/// field anywhere.
pub(super) fn message_ids(value: &[u8]) -> Vec<String> {
    let is_encoded = value.trim_ascii_start().starts_with(b"=?");
    let text = if is_encoded { words::to_text(value, None).into() } else { crate::base::uri::from_octets(value) };
    let mut pieces = text.split('<');
    let mut before = pieces.next().unwrap_or_default();
    if before.len() == text.len() {
        let words = text.split([' ', '\t', '\r', '\n', ',']).filter(|word| !word.is_empty());
        let has_no_sentence = words.clone().all(|word| word.contains('@'));
        let is_id = |word: &&str| word.contains('@') && (has_no_sentence || is_made_by_a_program(word));
        return words.filter(is_id).map(String::from).collect();
    }
    let mut ids = Vec::new();
    for (inside, after) in pieces.filter_map(|piece| piece.split_once('>')) {
        let id: String = inside.split_ascii_whitespace().collect();
        let is_address = (ends_in_a_name(before) || after.starts_with("'s")) && !is_made_by_a_program(&id);
        ids.extend((!id.is_empty() && !is_address).then_some(id));
        before = after;
    }
    ids
}

/// Ids have a time or a counter in them, and few addresses do.
fn is_made_by_a_program(id: &str) -> bool {
    let local = id.split('@').next().unwrap_or_default();
    local.bytes().filter(u8::is_ascii_digit).count() >= 6 && local.len() > 11
}

/// Whether an address follows `words`, as after "Message from Ann", and no id, as after "Ann's message of Monday".
fn ends_in_a_name(words: &str) -> bool {
    const BEFORE_AN_ID: [&str; 12] =
        ["of", "on", "at", "dated", "message", "message-id", "id", "msg", "mail", "article", "posting", "vom"];
    let (mut is_name, mut is_in_sentence, mut depth) = (false, false, 0_usize);
    for word in words.to_ascii_lowercase().split_ascii_whitespace() {
        let is_comment = depth > 0 || word.starts_with('(');
        depth = (depth + word.matches('(').count()).saturating_sub(word.matches(')').count());
        let bare = word.trim_matches(|letter: char| !letter.is_alphanumeric());
        if is_comment || bare.is_empty() {
            continue;
        }
        let is_time = bare.contains(':') && bare.starts_with(|first: char| first.is_ascii_digit());
        is_in_sentence = bare != "from" && (is_in_sentence || is_time || BEFORE_AN_ID.contains(&bare));
        is_name = !is_in_sentence;
    }
    is_name || depth > 0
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
            "Message from Ann Lee <ann@x> of \"Mon, 2 Mar 2026 10:00:00 CET.\" <a@x> <b@y>",
            "Message from ann@x of Monday <a@x> <b@y>; from Bo <bo@y> on Mon, Mar 2",
            "<ann@x>'s message of \"2 Mar 2026\" <a@x> (Bo <bo@y>'s message) <b@y> \"Cy\" <cy@z>",
            " =?utf-8?q?<a@x>_<b?= =?utf-8?q?@y>?=",
        ] {
            assert_eq!(message_ids(value.as_bytes()), ["a@x", "b@y"], "{value}");
        }
    }

    #[test]
    fn a_sentence_keeps_only_what_a_program_has_made() {
        assert!(message_ids(b"ann@x's message of Monday").is_empty());
        assert_eq!(message_ids(b"Ann wrote <20260302100000.GA1@x>"), ["20260302100000.GA1@x"]);
    }
}
