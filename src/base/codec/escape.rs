//! Escapes that keep text text.

use std::borrow::Cow;
use std::fmt::Write;

/// For HTML text and for attribute values in either quote.
pub(crate) fn html(text: &str) -> Cow<'_, str> {
    // Without a branch for each byte, the compiler looks at many at once.
    let is_plain = !text.bytes().fold(false, |found, byte| found | matches!(byte, b'&' | b'<' | b'>' | b'"' | b'\''));
    if is_plain { text.into() } else { htmlize::escape_all_quotes(text) }
}

/// For a URL in CSS, quoted or not, also inside a `<style>` element.
pub(crate) fn css_url(url: &str) -> Cow<'_, str> {
    let is_special = |character: char| character <= ' ' || "\"'()\\<>\x7f".contains(character);
    if !url.contains(is_special) {
        return url.into();
    }
    let mut escaped = String::with_capacity(url.len() + 16);
    for character in url.chars() {
        if is_special(character) {
            let _ = write!(escaped, "\\{:06x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_that_ends_a_url_or_a_style_element_is_left() {
        assert_eq!(super::css_url("a)b</style>"), r"a\000029b\00003c/style\00003e");
    }
}
