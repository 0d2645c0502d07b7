//! Plain text with format=flowed undone ([RFC 3676](https://www.rfc-editor.org/rfc/rfc3676#section-4.1)).

use super::enriched;
use crate::message::mime::Part;

/// The text of a part with LF line ends, flowed lines joined and the commands of enriched text gone.
pub(crate) fn read(part: Part<'_>) -> String {
    with_text(part, |text| text.replace("\r\n", "\n"))
}

/// Like [`read`], but with any line ends, which spares a copy of a text that needs no decoding.
pub(crate) fn with_text<T>(part: Part<'_>, take: impl FnOnce(&str) -> T) -> T {
    let has = |name: &str, value: &str| part.parameter(name).is_some_and(|found| found.eq_ignore_ascii_case(value));
    let octets = part.text_before_parts().map_or_else(|| part.body(), Into::into);
    let text = part.decode_text(&octets);
    match &*part.media_type() {
        "text/enriched" => take(&enriched::to_plain(&text, false)),
        "text/richtext" => take(&enriched::to_plain(&text, true)),
        _ if has("format", "flowed") => take(&unflow(&text, has("delsp", "yes"))),
        _ => take(&text),
    }
}

const DEEPEST_QUOTE: usize = 20;

/// The depth of a line's quoting, and the line without the marks.
pub(crate) fn unquote(mut line: &str) -> (usize, &str) {
    let mut depth = 0;
    while let Some(rest) = line.strip_prefix('>').filter(|_| depth < DEEPEST_QUOTE) {
        line = rest.strip_prefix(' ').unwrap_or(rest);
        depth += 1;
    }
    (depth, line)
}

fn unflow(text: &str, deletes_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let content = line.trim_start_matches('>');
        let depth = line.len() - content.len();
        let content = content.strip_prefix(' ').unwrap_or(content);
        if open_depth != Some(depth) || content == "-- " {
            joined.push_str(if open_depth.is_some() { "\n" } else { "" });
            joined.push_str(&line[..depth]);
            // Stuffing stays where it keeps a line from looking quoted.
            joined.push_str(if depth > 0 || content.starts_with('>') { " " } else { "" });
        }
        let is_flowed = content.ends_with(' ') && content != "-- ";
        joined.push_str(&content[..content.len() - usize::from(is_flowed && deletes_space)]);
        joined.push_str(if is_flowed { "" } else { "\n" });
        open_depth = is_flowed.then_some(depth);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flowed_lines_join_within_one_quote_depth() {
        assert_eq!(unflow("a \nb\n>c \n>d \n>>e\n From\n-- \nf", false), "a b\n> c d \n>> e\nFrom\n-- \nf\n");
        assert_eq!(unflow("日本 \n語", true), "日本語\n");
    }
}
