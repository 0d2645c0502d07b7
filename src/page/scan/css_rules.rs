//! Cuts CSS after each block at its top level, several times as fast as tokenizing it. Most rules of a saved page have no link
//! and match no element, and so need not be tokenized at all.

use std::ops::Range;

use crate::base::codec::byte_table;

/// Of open brackets.
const DEEPEST: usize = 16;

/// A stretch that a tokenizer reads alone as it does in its place.
pub(crate) struct Stretch {
    pub(crate) span: Range<usize>,
    /// What is between the braces that end it. `None` for the rest of the text, once that cannot be cut for certain.
    pub(crate) block: Option<Range<usize>>,
    /// That block holds no other.
    pub(crate) is_flat: bool,
}

pub(crate) fn stretches(css: &str) -> impl Iterator<Item = Stretch> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = Stretch { span: start..css.len(), block: None, is_flat: false };
        let stretch = (start < css.len()).then(|| through_block(css.as_bytes(), start).unwrap_or(rest))?;
        start = stretch.span.end;
        Some(stretch)
    })
}

fn through_block(css: &[u8], start: usize) -> Option<Stretch> {
    const IS_TELLING: [bool; 256] =
        byte_table!(|byte| matches!(byte, b'{' | b'}' | b'(' | b')' | b'[' | b']' | b'"' | b'\'' | b'\\' | b'/'));
    let (mut awaited, mut depth, mut braces, mut block_start, mut at) = ([0; DEEPEST], 0, 0, 0, start);
    loop {
        at += css.get(at..)?.iter().position(|&byte| IS_TELLING[usize::from(byte)])? + 1;
        match css[at - 1] {
            b'\\' => at += 1,
            b'/' if css.get(at) == Some(&b'*') => at += memchr::memmem::find(&css[at + 1..], b"*/")? + 3,
            quote @ (b'"' | b'\'') => at += len_of_string(&css[at..], quote)?,
            b'(' if may_open_bare_url(css, at) => at += len_of_plain_argument(&css[at..])?,
            opening @ (b'{' | b'(' | b'[') => {
                block_start = if depth == 0 { at } else { block_start };
                braces += usize::from(opening == b'{');
                *awaited.get_mut(depth)? = if opening == b'(' { b')' } else { opening + (b'}' - b'{') };
                depth += 1;
            }
            b'}' if depth == 1 && awaited[0] == b'}' => {
                return Some(Stretch { span: start..at, block: Some(block_start..at - 1), is_flat: braces == 1 });
            }
            closing => depth -= usize::from(depth > 0 && awaited[depth - 1] == closing),
        }
    }
}

/// With its closing quote. `None` at a line end, which may or may not end it.
fn len_of_string(rest: &[u8], quote: u8) -> Option<usize> {
    let mut len = 0;
    loop {
        len += memchr::memchr2(quote, b'\\', rest.get(len..)?)? + 1;
        if rest[len - 1] == quote {
            return memchr::memchr3(b'\n', b'\r', b'\x0c', &rest[..len]).is_none().then_some(len);
        }
        len += 1;
    }
}

/// Whether the bracket before `at` may follow `url`, in any spelling, and have no string after it.
fn may_open_bare_url(css: &[u8], at: usize) -> bool {
    /// As in `\000075` CR LF `rl`.
    const LONGEST_ESCAPED_END: usize = 11;
    let name = &css[(at - 1).saturating_sub(LONGEST_ESCAPED_END)..at - 1];
    let is_escaped =
        name.iter().rfind(|byte| !byte.is_ascii_alphanumeric() && !byte.is_ascii_whitespace()) == Some(&b'\\');
    (is_escaped || name.last_chunk().is_some_and(|end: &[u8; 3]| end.eq_ignore_ascii_case(b"url")))
        && !matches!(css[at..].trim_ascii_start(), [b'"' | b'\'', ..])
}

/// With its closing bracket. `None` if a URL and a function's argument would end in different places.
fn len_of_plain_argument(rest: &[u8]) -> Option<usize> {
    const IS_TELLING: [bool; 256] =
        byte_table!(|byte| matches!(byte, b'{' | b'(' | b')' | b'[' | b'"' | b'\'' | b'\\' | b'*'));
    let end = rest.iter().position(|&byte| IS_TELLING[usize::from(byte)])?;
    (rest[end] == b')').then_some(end + 1)
}

#[cfg(test)]
mod tests {
    use cssparser::{ParseError, Parser, Token};

    use super::*;

    fn ends_of_blocks(css: &str) -> Vec<usize> {
        let (mut parser, mut ends) = (Parser::new(css), Vec::new());
        while let Ok(token) = parser.next() {
            if *token == Token::CurlyBracketBlock {
                let _ = parser.parse_nested_block(|_| Ok::<_, ParseError<()>>(()));
                ends.push(parser.position().byte_index());
            }
        }
        ends
    }

    #[test]
    fn a_sheet_is_cut_after_each_block() {
        let css = r#"@import "}";a{b:url(c;d)}/*}*/@media e{f[g='}']{}}h{"#;
        let found = stretches(css).map(|one| (&css[one.span], one.block.map(|block| &css[block]), one.is_flat));
        let first = (r#"@import "}";a{b:url(c;d)}"#, Some("b:url(c;d)"), true);
        let second = ("/*}*/@media e{f[g='}']{}}", Some("f[g='}']{}"), false);
        assert_eq!(Vec::from_iter(found), [first, second, ("h{", None, false)]);
    }

    #[test]
    fn every_cut_is_where_the_tokenizer_ends_a_block() {
        let pieces = Vec::from_iter(
            "{|}|a{|}|}|(|)|[|]|\"|'|\\|/*|*/|/|url(|URL( |\\75 rl(|ur\\6c\r\n(|xurl(|\n| |;|é|41".split('|'),
        );
        let (mut random, mut cuts) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..50_000 {
            let css: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let ends = Vec::from_iter(stretches(&css).filter(|one| one.block.is_some()).map(|one| one.span.end));
            assert!(ends_of_blocks(&css).starts_with(&ends), "{css:?}");
            cuts += ends.len();
        }
        assert!(cuts > 1000, "{cuts}");
    }
}
