//! An outline as CommonMark with GitHub's tables. Whatever the sender wrote stays text, also where raw HTML is allowed.

use std::fmt::Write;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::base::diag::Result;
use crate::message::mime::Date;
use crate::reading::outline::{Content, Outline, Span};
use crate::write::markup::Sink;

/// What would end an address, or a table's cell.
const IN_URL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'(').add(b')').add(b'\\').add(b'|').add(b'`');

pub(super) fn write(outline: &Outline, sink: &mut Sink<'_>) -> Result<()> {
    // Even when it is empty, since a body that began with a rule would be taken for it.
    sink.write("---\n")?;
    for (name, value) in &outline.fields {
        let date = value.parse::<Date>().ok().filter(|_| *name == "Date").map(|date| date.to_string());
        sink.write(&format!("{}: {}\n", name.to_lowercase().replace('-', "_"), yaml(date.as_ref().unwrap_or(value))))?;
    }
    sink.write("---\n\n")?;
    outline.write_lines(render, |line| sink.write(line))?;
    sink.flush()
}

/// A quoted string that has no tag or link in it for a program that knows no front matter.
fn yaml(value: &str) -> String {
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

fn render(content: &Content) -> String {
    match content {
        Content::Heading(level, spans) => format!("{} {}", "#".repeat(*level), inline(spans)),
        Content::Paragraph(spans) => inline(spans),
        Content::Preformatted(text) => {
            let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            format!("{0}\n{text}\n{0}", "`".repeat(3.max(longest + 1)))
        }
        Content::Table(rows) => {
            let row = |cells: &Vec<Vec<Span>>| {
                cells.iter().fold("|".to_owned(), |row, cell| row + " " + &inline(cell) + " |")
            };
            let mut lines: Vec<String> = rows.iter().map(row).collect();
            lines.insert(1.min(lines.len()), "|".to_owned() + &" --- |".repeat(rows.first().map_or(0, Vec::len)));
            lines.join("\n")
        }
        Content::Rule => "***".into(),
    }
}

fn inline(spans: &[Span]) -> String {
    let mut out = String::new();
    for same_link in spans.chunk_by(|one, other| one.style.link == other.style.link) {
        let Some(url) = same_link[0].style.link.as_deref() else {
            write_emphasized(same_link, &mut out);
            continue;
        };
        let target = utf8_percent_encode(url, IN_URL).to_string();
        let text: String = same_link.iter().map(|span| &*span.text).collect();
        if text.trim_end() == url && target == url {
            out.extend(["<", url, ">"]);
        } else {
            // An exclamation mark would make a picture of it.
            if out.ends_with('!') {
                out.insert(out.len() - 1, '\\');
            }
            out.push('[');
            write_emphasized(same_link, &mut out);
            out.truncate(out.trim_end().len());
            out.push_str("](");
            target.char_indices().for_each(|(place, letter)| write_letter_of_url(letter, &target[place..], &mut out));
            out.push(')');
        }
        write_text(&text[text.trim_end().len()..], &mut out);
    }
    out
}

fn write_letter_of_url(letter: char, from_here: &str, out: &mut String) {
    if begins_reference(from_here) { out.push_str("&amp;") } else { out.push(letter) }
}

fn begins_reference(text: &str) -> bool {
    text.strip_prefix('&').is_some_and(|rest| {
        rest.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '#').starts_with(';')
    })
}

/// Stars count only at the edge of a word, so emphasis within one is left out.
fn write_emphasized(spans: &[Span], out: &mut String) {
    for (place, Span { text, style }) in spans.iter().enumerate() {
        let words = text.trim_end();
        let is_apart = |edge: Option<char>, beside: Option<char>| {
            let is_punctuation = |letter: char| letter.is_ascii_punctuation() && letter != '*';
            beside.is_none_or(|beside| {
                beside.is_whitespace() || (is_punctuation(beside) && edge.is_some_and(char::is_alphanumeric))
            })
        };
        let next =
            text[words.len()..].chars().chain(spans.get(place + 1).and_then(|next| next.text.chars().next())).next();
        let before = out.chars().next_back().filter(|&last| last != '[');
        let can_mark = !words.is_empty()
            && !words.starts_with(char::is_whitespace)
            && is_apart(words.chars().next(), before)
            && is_apart(words.chars().next_back(), next);
        let stars =
            "*".repeat(if can_mark { 2 * usize::from(style.is_strong) + usize::from(style.is_emphasized) } else { 0 });
        out.push_str(&stars);
        write_text(words, out);
        out.push_str(&stars);
        write_text(&text[words.len()..], out);
    }
}

fn write_text(text: &str, out: &mut String) {
    for (place, letter) in text.char_indices() {
        let (last, next) = (out.chars().next_back(), text[place + letter.len_utf8()..].chars().next());
        let is_line_start = matches!(last, None | Some('\n'));
        let is_after_number = || {
            matches!(out.trim_end_matches(|digit: char| digit.is_ascii_digit()).chars().next_back(), None | Some('\n'))
        };
        let is_special = match letter {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '{' | '}' => true,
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
            '&' if next.is_none() || begins_reference(&text[place..]) => out.push_str("&amp;"),
            '\n' => out.push_str("  \n"),
            // An indented line would be code.
            ' ' | '\t' if is_line_start || last == Some('\u{a0}') => out.push('\u{a0}'),
            _ => out.push(letter),
        }
    }
}
