//! A banner in plain text.

use encoding_rs::{ISO_2022_JP, UTF_8};

use super::around::Around;
use crate::base::codec::{Decoding, charset};
use crate::filter::banner::{Banner, letters};
use crate::message::mime::Part;
use crate::message::mime::write::Edits;

/// Returns false, and changes nothing, if the text's charset cannot have the banners and cannot be changed either.
pub(super) fn add(part: Part<'_>, around: &Around<'_>, all: &[&Banner], edits: &mut Edits<'_>) -> bool {
    let (mut body, label) = (part.body(), part.charset_label());
    let charset::Choice { mut decoding, is_guess } = charset::choose(&body, label.clone());
    let is_ascii = around.above.iter().chain(&around.below).all(|banner| banner.text.is_ascii());
    let is_labelled_utf8 = label.and_then(|label| Decoding::named(&label)) == Some(Decoding::Web(UTF_8));
    let fits = match decoding {
        Decoding::Web(own) => {
            (is_ascii && (own.is_ascii_compatible() || own == ISO_2022_JP)) || (own == UTF_8 && is_labelled_utf8)
        }
        Decoding::Legacy(_) => false,
    };
    if !fits {
        // Clients read raw octets in a subject or a file name by the label of the body, so that label must stay.
        let has_raw_header = part.message().parts().any(|part| str::from_utf8(part.raw_header()).is_err());
        if is_guess || has_raw_header {
            return false;
        }
        (body, decoding) = (decoding.decode(&body).into_owned().into_bytes().into(), Decoding::Web(UTF_8));
        edits.set_content_type(part, None, &[("charset", Some("utf-8"))]);
    }
    let has_crlf =
        memchr::memchr(b'\n', &body).map_or(part.message().line_end() != "\n", |end| body[..end].ends_with(b"\r"));
    let line_end = if has_crlf { "\r\n" } else { "\n" };
    let is_flowed = part.parameter("format").is_some_and(|format| format.eq_ignore_ascii_case("flowed"));
    let written = |banner: &Banner| -> String {
        let stuffing = |line: &str| if is_flowed && line.starts_with([' ', '>']) { " " } else { "" };
        banner.text.lines().flat_map(|line| [stuffing(line), line.trim_end(), line_end]).collect()
    };
    let mut lines =
        Vec::from_iter(body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&body).split_inclusive(|&byte| byte == b'\n'));
    all.iter().for_each(|banner| remove_copies(banner, decoding, &mut lines));
    let mut text: Vec<u8> = around.above.iter().flat_map(|banner| (written(banner) + line_end).into_bytes()).collect();
    text.extend(lines.concat());
    if !around.below.is_empty() && !text.ends_with(b"\n") {
        text.extend(line_end.bytes());
    }
    text.extend(around.below.iter().flat_map(|banner| (line_end.to_owned() + &written(banner)).into_bytes()));
    edits.set_body(part, &text);
    true
}

/// Takes out each run of whole lines that says just what `banner` says, with the blank line that set it off.
fn remove_copies(banner: &Banner, decoding: Decoding, lines: &mut Vec<&[u8]>) {
    let wanted = letters_of_text(&banner.text);
    let said = |line: &[u8]| letters_of_text(&decoding.decode(line));
    let is_blank = |line: &&[u8]| line.iter().all(|byte| byte.is_ascii_whitespace() || *byte == b'>');
    // How many lines from the first a copy takes.
    let copy_len = |lines: &[&[u8]]| {
        let mut rest = &*wanted;
        for (count, line) in lines.iter().enumerate().take(2 * wanted.len()) {
            let own = said(line);
            rest = rest.strip_prefix(&own).filter(|_| count > 0 || !own.is_empty())?;
            if rest.is_empty() {
                return Some(count + 1);
            }
        }
        None
    };
    let (mut kept, mut rest) = (Vec::new(), &lines[..]);
    while let [line, others @ ..] = rest {
        match copy_len(rest) {
            Some(len) if rest.get(len).is_some_and(is_blank) => rest = &rest[len + 1..],
            Some(len) => {
                kept.pop_if(|last| is_blank(last));
                rest = &rest[len..];
            }
            None => {
                kept.push(*line);
                rest = others;
            }
        }
    }
    *lines = kept;
}

/// Without what clients add when they make a plain version: the addresses of links, and the names of pictures.
fn letters_of_text(text: &str) -> String {
    let mut rest = text;
    let mut said = String::new();
    while let Some((start, end)) = [("<http", '>'), ("<mailto:", '>'), ("[cid:", ']'), ("[image:", ']')]
        .iter()
        .filter_map(|(opening, closing)| rest.find(opening).map(|start| (start, *closing)))
        .min()
        .filter(|_| rest.len() < 2000)
    {
        said.extend(letters(&rest[..start]));
        rest = rest[start..].split_once(end).map_or("", |(_, after)| after);
    }
    said.chars().chain(letters(rest)).collect()
}
