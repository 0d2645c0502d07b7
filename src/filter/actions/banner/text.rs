//! A banner in plain text.

use encoding_rs::{ISO_2022_JP, UTF_8};

use super::around::Around;
use crate::base::codec::{Decoding, charset};
use crate::filter::banner::Banner;
use crate::message::mime::Part;
use crate::message::mime::write::Edits;
use crate::reading::quotes;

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
    let mut lines = lines_of(body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&body), decoding);
    all.iter().for_each(|banner| remove_copies(banner, around, decoding, &mut lines));
    let mut text: Vec<u8> = around.above.iter().flat_map(|banner| (written(banner) + line_end).into_bytes()).collect();
    text.extend(lines.iter().flat_map(|line| line.octets));
    if !around.below.is_empty() && !text.ends_with(b"\n") {
        text.extend(line_end.bytes());
    }
    text.extend(around.below.iter().flat_map(|banner| (line_end.to_owned() + &written(banner)).into_bytes()));
    edits.set_body(part, &text);
    true
}

#[derive(Clone, Copy)]
struct Line<'t> {
    octets: &'t [u8],
    is_quoted: bool,
}

fn lines_of(body: &[u8], decoding: Decoding) -> Vec<Line<'_>> {
    let text = decoding.decode(body);
    let line_at = |offset: usize| text[..offset].split_inclusive('\n').count();
    let history = quotes::foldable_in_text(&text).map_or(0..0, |span| line_at(span.start)..line_at(span.end));
    let lines = body.split_inclusive(|&byte| byte == b'\n').enumerate();
    lines
        .map(|(number, octets)| Line { octets, is_quoted: octets.starts_with(b">") || history.contains(&number) })
        .collect()
}

/// Takes out each run of whole lines that says just what `banner` says, with the blank line that set it off. It must be
/// quoted, or stand where the banner is about to. Anywhere else the words are the sender's own.
fn remove_copies(banner: &Banner, around: &Around<'_>, decoding: Decoding, lines: &mut Vec<Line<'_>>) {
    let wanted = letters_of_text(banner, &banner.text);
    let said = |line: &Line<'_>| letters_of_text(banner, &decoding.decode(line.octets));
    let is_blank = |line: &Line<'_>| line.octets.iter().all(|byte| byte.is_ascii_whitespace() || *byte == b'>');
    // How many lines from the first a copy takes.
    let copy_len = |lines: &[Line<'_>]| {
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
        let is_ours = |&len: &usize| {
            line.is_quoted
                || (kept.is_empty() && around.above.contains(&banner))
                || (rest[len..].iter().all(is_blank) && around.below.contains(&banner))
        };
        match copy_len(rest).filter(is_ours) {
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

/// Without what clients add when they make a plain version of `banner`: the addresses of its links, and the names of its pictures.
fn letters_of_text(banner: &Banner, text: &str) -> String {
    let (has_link, has_picture) =
        (banner.html.contains("href=") || banner.text.contains(['@', '/']), banner.html.contains("<img"));
    let added = [
        ("<http", '>', has_link),
        ("<mailto:", '>', has_link),
        ("[cid:", ']', has_picture),
        ("[image:", ']', has_picture),
    ];
    let (mut rest, mut said) = (text, String::new());
    while let Some((start, end)) = added
        .iter()
        .filter(|(.., may_be_added)| *may_be_added)
        .filter_map(|(opening, closing, _)| rest.find(opening).map(|start| (start, *closing)))
        .min()
        .filter(|_| rest.len() < 2000)
    {
        said.extend(banner.letters_in(&rest[..start]));
        rest = rest[start..].split_once(end).map_or("", |(_, after)| after);
    }
    said.chars().chain(banner.letters_in(rest)).collect()
}
