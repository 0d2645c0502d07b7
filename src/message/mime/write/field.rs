//! Header fields and their values.

use crate::base::codec::{Splices, words};
use crate::base::uri;
use crate::message::mime::{Disposition, parameters};

/// A whole field. `value` is folded already.
pub(crate) fn line(name: &str, value: impl AsRef<[u8]>, line_end: &str) -> Vec<u8> {
    [name.as_bytes(), b": ", value.as_ref(), line_end.as_bytes()].concat()
}

/// The value of the field `name`, folded between its words to fit in 78 columns.
pub(crate) fn fold(name: &str, value: &str, line_end: &str) -> String {
    let mut folded = String::new();
    let mut column = name.len() + ":".len();
    for word in value.split_ascii_whitespace() {
        if !folded.is_empty() {
            if column + 1 + word.len() > 78 {
                folded.push_str(line_end);
                column = 0;
            }
            folded.push(' ');
        }
        folded.push_str(word);
        column += 1 + word.len();
    }
    folded
}

/// Text for a field such as Subject: as it is if that is legal and can be folded, else as RFC 2047 words.
pub(crate) fn unstructured(text: &str) -> String {
    let is_plain = text.is_ascii()
        && !words::has_word(text.as_bytes())
        && text.split(' ').all(|word| (1..70).contains(&word.len()));
    if is_plain { text.into() } else { words::encode(text.as_bytes(), None).join("\r\n ") }
}

/// The Content-Disposition of a file called `name`.
pub(crate) fn disposition(disposition: Disposition, name: &str) -> String {
    let kind = disposition.name();
    if name.is_empty() {
        return kind.into();
    }
    let name = name.replace(char::is_control, "_");
    // Escaped, the name must fit in a line; its end has the extension.
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(300))..];
    if name.len() < 60 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" .-_".contains(&byte)) {
        return format!("{kind}; filename=\"{name}\"");
    }
    let escaped = percent_encoding::utf8_percent_encode(name, const { &uri::SEGMENT.add(b'@') });
    format!("{kind}; filename*=utf-8''{escaped}")
}

/// A Content-Type with another media type, if one is given, and with each parameter set, or removed by `None`.
/// The rest keeps its spelling.
pub(crate) fn changed_content_type(
    old: &[u8],
    media_type: Option<&str>,
    changes: &[(&str, Option<&str>)],
    line_end: &str,
) -> Vec<u8> {
    let mut splices = Splices::default();
    if let Some(media_type) = media_type {
        let old_type = parameters::main_value(old);
        let start = memchr::memmem::find(old, old_type).unwrap_or(0);
        splices.replace(start..start + old_type.len(), media_type);
    }
    for (name, value) in changes {
        let mut present = parameters::all(old).filter(|parameter| parameter.name.eq_ignore_ascii_case(name.as_bytes()));
        if let Some(value) = value {
            let parameter = format!("{name}=\"{value}\"");
            let separator = if old.ends_with(b";") { "" } else { ";" };
            match present.next() {
                Some(first) => splices.replace(first.span, parameter),
                None => splices.insert(old.len(), format!("{separator}{line_end} {parameter}")),
            }
        }
        for surplus in present {
            let semicolon = memchr::memrchr(b';', &old[..surplus.span.start]);
            splices.replace(semicolon.unwrap_or(surplus.span.start)..surplus.span.end, "");
        }
    }
    splices.apply(old)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_content_type_changes_only_where_it_is_asked_to() {
        let changes = [("a", Some("new")), ("b", None), ("d", Some("4"))];
        let changed = changed_content_type(b"A/B; a=1; A=2;b=x; c=\xe9", Some("c/d"), &changes, "\n");
        assert_eq!(changed, b"c/d; a=\"new\"; c=\xe9;\n d=\"4\"");
    }
}
