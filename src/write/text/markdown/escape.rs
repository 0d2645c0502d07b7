//! The sender's text in Markdown, where it stays text, also for a reader that allows raw HTML.

use std::fmt::Write;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What would end an address, or a table's cell.
const IN_URL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'(').add(b')').add(b'\\').add(b'|').add(b'`');

/// A quoted string that has no tag or link in it for a program that knows no front matter.
pub(super) fn yaml(value: &str) -> String {
    let mut quoted = String::from('"');
    for (place, letter) in value.char_indices() {
        let rest = &value[place + letter.len_utf8()..];
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '<' if begins_with_address(rest) => quoted.push(letter),
            '(' if !value[..place].ends_with(']') => quoted.push(letter),
            '<' | '(' | '\u{fffe}' | '\u{ffff}' => _ = write!(quoted, "\\u{:04X}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

fn begins_with_address(text: &str) -> bool {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || "@.-_+".contains(letter));
    rest.starts_with('>') && text[..text.len() - rest.len()].contains('@')
}

pub(super) fn url(url: &str) -> String {
    let encoded = utf8_percent_encode(url, IN_URL).to_string();
    let mut escaped = String::with_capacity(encoded.len());
    for (place, letter) in encoded.char_indices() {
        if begins_reference(&encoded[place..]) { escaped.push_str("&amp;") } else { escaped.push(letter) }
    }
    escaped
}

fn begins_reference(text: &str) -> bool {
    text.strip_prefix('&').is_some_and(|rest| {
        rest.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '#').starts_with(';')
    })
}

/// More backticks than stand in a row in `code`.
pub(super) fn fence(code: &str, least: usize) -> String {
    "`".repeat(least.max(1 + code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)))
}

/// `line_break` is what a line feed becomes.
pub(super) fn write_text(text: &str, line_break: &str, out: &mut String) {
    for (place, letter) in text.char_indices() {
        let (last, next) = (out.chars().next_back(), text[place + letter.len_utf8()..].chars().next());
        let is_line_start = matches!(last, None | Some('\n'));
        let is_after_number = || {
            matches!(out.trim_end_matches(|digit: char| digit.is_ascii_digit()).chars().next_back(), None | Some('\n'))
        };
        let is_special = match letter {
            // Code may follow, and not every reader counts backticks past a backslash.
            '`' => next.is_some(),
            '\\' | '*' | '[' | ']' | '|' | '~' | '{' | '}' => true,
            '_' => !(last.is_some_and(char::is_alphanumeric) && next.is_some_and(char::is_alphanumeric)),
            '#' => last.is_none_or(char::is_whitespace),
            '>' | '-' | '+' | '=' | ':' => is_line_start,
            '.' | ')' => !is_line_start && next.is_none_or(char::is_whitespace) && is_after_number(),
            _ => false,
        };
        match letter {
            _ if is_special => out.extend(['\\', letter]),
            // Not every reader takes a backslash before these.
            '<' => out.push_str("&lt;"),
            '`' => out.push_str("&#96;"),
            '&' if next.is_none() || begins_reference(&text[place..]) => out.push_str("&amp;"),
            '\n' => out.push_str(line_break),
            // An indented line would be code.
            ' ' | '\t' if is_line_start || last == Some('\u{a0}') => out.push('\u{a0}'),
            _ => out.push(letter),
        }
    }
}
