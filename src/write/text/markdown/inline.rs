//! Links, pictures, code and emphasis within a block.

use super::escape::{self, write_text};
use super::places::Places;
use crate::base::diag::Result;
use crate::reading::outline::{Picture, Role, Source, Span};

/// Where the spans stand.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub(super) is_in_cell: bool,
    /// A heading, or the head of a table.
    pub(super) is_bold_anyway: bool,
}

impl Setting {
    fn line_break(self) -> &'static str {
        if self.is_in_cell { "<br>" } else { "  \n" }
    }
}

pub(super) fn write<'p>(
    spans: &[Span<'_, 'p>],
    setting: Setting,
    places: &mut Places<'_, 'p>,
    out: &mut String,
) -> Result<()> {
    let mut rest = spans;
    while let Some(first) = rest.first() {
        let same_link;
        (same_link, rest) = rest.split_at(rest.iter().take_while(|span| span.look.link == first.look.link).count());
        let next = rest.first().and_then(|span| span.text.chars().next());
        let Some(url) = first.look.link.map(|id| places.url_of(id)).transpose()?.flatten() else {
            write_styled(same_link, setting, next, false, places, out)?;
            continue;
        };
        let target = escape::url(&url);
        if matches!(same_link, [only] if only.text == url && !only.look.is_struck)
            && target == url
            && url.contains("://")
        {
            out.extend(["<", &url, ">"]);
            continue;
        }
        open_bracket(out);
        write_styled(same_link, setting, Some(']'), true, places, out)?;
        out.extend(["](", &target, ")"]);
        // One link cannot hold another.
        for url in same_link.iter().filter_map(|span| remote_url(span.picture?)) {
            out.extend([" ([picture](", &url, "))"]);
        }
    }
    Ok(())
}

/// An exclamation mark before it would make a picture of a link.
fn open_bracket(out: &mut String) {
    if out.ends_with('!') {
        out.insert(out.len() - 1, '\\');
    }
    out.push('[');
}

fn remote_url(picture: &Picture<'_>) -> Option<String> {
    let Some(Source::Remote(link)) = picture.source else { return None };
    Some(escape::url(&link.absolute_url()?))
}

/// `next` is the character after the spans.
fn write_styled<'p>(
    spans: &[Span<'_, 'p>],
    setting: Setting,
    next: Option<char>,
    is_in_link: bool,
    places: &mut Places<'_, 'p>,
    out: &mut String,
) -> Result<()> {
    // Marks that touch each other are read in different ways, so each piece has only one kind.
    let marks = |span: &Span<'_, '_>| match span.look {
        look if look.is_struck => "~~",
        look if look.role == Role::Code => "`",
        look => ["", "*", "**", "***"]
            [2 * usize::from(look.is_strong && !setting.is_bold_anyway) + usize::from(look.is_emphasized)],
    };
    let is_text = |span: &Span<'_, '_>| matches!(span.look.role, Role::Words | Role::Code);
    let mut pieces =
        spans.chunk_by(|one, other| is_text(one) && is_text(other) && marks(one) == marks(other)).peekable();
    while let Some(piece) = pieces.next() {
        let next = pieces.peek().map_or(next, |after| after[0].text.chars().next());
        let text: String = piece.iter().map(|span| span.text).collect();
        match (piece[0].picture, marks(&piece[0])) {
            (Some(picture), _) => write_picture(picture, &text, is_in_link, places, out)?,
            _ if piece[0].look.role == Role::Mark && !is_in_link => out.push_str(&text),
            (_, "") => write_text(&text, setting.line_break(), out),
            (_, "`") => write_code(&text, setting, out),
            (_, marks) => write_marked(&text, marks, next, setting, out),
        }
    }
    Ok(())
}

/// A picture that is only on the web is a link, so that no preview loads it.
fn write_picture<'p>(
    picture: &Picture<'p>,
    words: &str,
    is_in_link: bool,
    places: &mut Places<'_, 'p>,
    out: &mut String,
) -> Result<()> {
    match (places.file_of(picture)?, remote_url(picture).filter(|_| !is_in_link)) {
        (Some(url), _) => {
            out.push_str("![");
            write_text(&picture.description.replace(char::is_control, ""), " ", out);
            out.extend(["](", &escape::url(&url), ")"]);
        }
        (None, Some(url)) => {
            open_bracket(out);
            write_text(&words[1..words.len() - 1], " ", out);
            out.extend(["](", &url, ")"]);
        }
        (None, None) => write_text(words, " ", out),
    }
    Ok(())
}

fn write_code(text: &str, setting: Setting, out: &mut String) {
    for (place, line) in text.split('\n').enumerate() {
        out.push_str(if place > 0 { setting.line_break() } else { "" });
        // A reader that cut the cell at this bar would take the rest for markup.
        let is_unsafe = setting.is_in_cell && line.contains('|') && line.contains(['<', '\\', '[']);
        if is_unsafe || line.trim().is_empty() || out.ends_with('`') {
            write_text(line, "", out);
        } else {
            let (fence, space) = (escape::fence(line, 1), if line.contains('`') { " " } else { "" });
            out.extend([
                &fence,
                space,
                &line.replace('|', if setting.is_in_cell { "\\|" } else { "|" }),
                space,
                &fence,
            ]);
        }
    }
}

/// Marks count only between a letter and anything, or between punctuation and a space. So punctuation that stands between
/// two words is left outside them, as it often does in Chinese.
fn write_marked(text: &str, marks: &str, next: Option<char>, setting: Setting, out: &mut String) {
    let is_open_space = |beside: Option<char>| {
        beside.is_none_or(|beside| {
            beside.is_whitespace() || beside.is_ascii_punctuation() || "—–…“”‘’、。，：；！？（）「」".contains(beside)
        })
    };
    let is_punctuation = |letter: char| !letter.is_alphanumeric();
    let mut words = text.trim_start();
    if words.len() == text.len() && !is_open_space(out.chars().next_back()) {
        words = words.trim_start_matches(is_punctuation);
    }
    let (before, rest) = text.split_at(text.len() - words.len());
    words = words.trim_end();
    if words.len() == rest.len() && !is_open_space(next) {
        words = words.trim_end_matches(is_punctuation);
    }
    write_text(before, setting.line_break(), out);
    let marks = if words.is_empty() || out.ends_with(&marks[..1]) { "" } else { marks };
    out.push_str(marks);
    write_text(words, setting.line_break(), out);
    out.push_str(marks);
    write_text(&rest[words.len()..], setting.line_break(), out);
}
