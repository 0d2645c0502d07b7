//! The words of text/enriched ([RFC 1896](https://www.rfc-editor.org/rfc/rfc1896)) and of text/richtext, which came before it.

/// The longest command with its brackets.
const LONGEST_COMMAND: usize = 63;

pub(super) fn to_plain(source: &str, is_richtext: bool) -> String {
    let source = source.replace("\r\n", "\n");
    let (mut text, mut rest) = (String::with_capacity(source.len()), &*source);
    let (mut hidden_depth, mut nofill_depth) = (0_i32, 0_i32);
    while !rest.is_empty() {
        let line_ends = if nofill_depth == 0 { rest.bytes().take_while(|&byte| byte == b'\n').count() } else { 0 };
        let (len, shown) = match command(rest) {
            _ if rest.starts_with("<<") && !is_richtext => (2, "<"),
            Some(name) => {
                let step = if name.starts_with('/') { -1 } else { 1 };
                match name.trim_start_matches('/') {
                    "param" | "comment" => hidden_depth = (hidden_depth + step).max(0),
                    "nofill" => nofill_depth = (nofill_depth + step).max(0),
                    _ => {}
                }
                (name.len() + "<>".len(), meaning(&name, &text))
            }
            None if line_ends > 0 => match line_ends {
                _ if text.ends_with('\n') && is_richtext => (line_ends, ""),
                // One line end is a space, and each further one a line end.
                2.. if !is_richtext => (line_ends, &rest[1..line_ends]),
                _ => (line_ends, " "),
            },
            None => (rest.ceil_char_boundary(1), &rest[..rest.ceil_char_boundary(1)]),
        };
        text.push_str(if hidden_depth == 0 { shown } else { "" });
        rest = &rest[len..];
    }
    text
}

/// The name of the command that `text` begins with, in lower case.
fn command(text: &str) -> Option<String> {
    let inside = text.strip_prefix('<')?;
    let len = inside
        .bytes()
        .take(LONGEST_COMMAND)
        .position(|byte| !(byte.is_ascii_alphanumeric() || b"/-".contains(&byte)))?;
    (len > 0 && inside[len..].starts_with('>')).then(|| inside[..len].to_ascii_lowercase())
}

fn meaning(command: &str, text_so_far: &str) -> &'static str {
    let is_in_line = !text_so_far.is_empty() && !text_so_far.ends_with('\n');
    match command.trim_start_matches('/') {
        "lt" => "<",
        "nl" | "np" => "\n",
        "center" | "flushleft" | "flushright" | "flushboth" | "paraindent" | "excerpt" | "nofill" | "paragraph"
            if is_in_line =>
        {
            "\n"
        }
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_go_and_words_stay() {
        let enriched = "<Color><param>red</param>a\r\nb</color>\r\n\r\n<<c> <a@b><nofill>d\ne</nofill>";
        assert_eq!(to_plain(enriched, false), "a b\n<c> <a@b>\nd\ne\n");
        assert_eq!(to_plain("<bold>a</bold>\nb<nl>\n<lt>c<comment>d</comment>", true), "a b\n<c");
    }
}
