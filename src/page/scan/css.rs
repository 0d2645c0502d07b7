//! Where links stand in CSS.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

use super::css_rules::stretches;
use super::{LinkKind, Site, UrlSyntax};
use crate::base::codec::{byte_table, find_ignore_case};
use crate::base::uri;

/// What the tokens read so far say of the next URL.
#[derive(Clone, Copy)]
struct Context {
    /// `None` where a URL is only a name, as in `@namespace`.
    kind: Option<LinkKind>,
    syntax: UrlSyntax,
    /// Inside `url(…)` or `image-set(…)`, or right after `@import`.
    strings_are_urls: bool,
}

const DECLARATION: Context = Context { kind: Some(LinkKind::Image), syntax: UrlSyntax::Css, strings_are_urls: false };

/// Stops once `sites` has more than `most`.
pub(super) fn scan(css: &str, sites: &mut Vec<Site>, most: usize) {
    if !may_have_links(css) {
        return;
    }
    for span in stretches(css).map(|stretch| stretch.span).filter(|span| may_have_links(&css[span.clone()])) {
        let (first, rule) = (sites.len(), &css[span.clone()]);
        scan_block(&mut Parser::new(rule), rule, DECLARATION, sites, most);
        sites[first..]
            .iter_mut()
            .for_each(|site| site.range = span.start + site.range.start..span.start + site.range.end);
    }
}

/// Most style attributes and many stylesheets have no link, and a search is far cheaper than tokenizing them.
fn may_have_links(css: &str) -> bool {
    let bytes = css.as_bytes();
    const IS_TELLING: [u8; 256] = byte_table!(|byte| matches!(byte, b'(' | b'@' | b'\\' | b'"' | b'\'') as u8);
    // Starting two searches takes longer than reading a short attribute.
    if bytes.len() < 64 && bytes.iter().fold(0, |found, &byte| found | IS_TELLING[usize::from(byte)]) == 0 {
        return false;
    }
    memchr::memchr3_iter(b'(', b'@', b'\\', bytes).any(|at| match bytes[at] {
        b'(' => at >= 3 && [b"url", b"set"].iter().any(|name| bytes[at - 3..at].eq_ignore_ascii_case(*name)),
        b'@' => matches!(bytes.get(at + 1), Some(b'i' | b'I' | b'p' | b'P')),
        _ => true,
    }) || (memchr::memchr2(b'"', b'\'', bytes).is_some() && css.contains("--"))
}

/// Recurses once for each open bracket, which cssparser stops at 75.
fn scan_block(parser: &mut Parser<'_>, css: &str, outer: Context, sites: &mut Vec<Site>, most: usize) {
    let mut context = outer;
    let mut is_first = true;
    while sites.len() <= most {
        parser.skip_whitespace();
        let start = parser.position().byte_index();
        let Ok(token) = parser.next_including_whitespace_and_comments() else { return };
        let was_first = std::mem::replace(&mut is_first, false);
        let mut inner = None;
        match token {
            Token::Semicolon | Token::CDO | Token::CDC => (context, is_first) = (outer, true),
            Token::Ident(property) if was_first => context = for_property(property, context),
            Token::AtKeyword(name) => context = for_rule(name),
            Token::UnquotedUrl(url) | Token::QuotedString(url) => {
                let url = url.clone();
                let span = start..parser.position().byte_index();
                let is_string = css[start..].starts_with(['"', '\'']);
                // `image-set(var(--name))` loads a string that a custom property holds.
                let is_url = !is_string
                    || context.strings_are_urls
                    || (context.syntax == UrlSyntax::CssMask && names_network(&url));
                if let Some(kind) = context.kind.filter(|_| is_url && !url.is_empty()) {
                    let mut site = Site::new(inside_marks(css, span, is_string), kind, context.syntax);
                    site.unescaped = (css[site.range.clone()] != *url).then(|| (*url).into());
                    sites.push(site);
                }
                context = after_url(context, outer);
            }
            Token::Function(name) => {
                let is_url = name.eq_ignore_ascii_case("url");
                // A function such as `var()` hands its strings on, and only these two name something else.
                let hands_on = context.strings_are_urls
                    && !["type", "supports"].iter().any(|other| name.eq_ignore_ascii_case(other));
                inner = Some(Context {
                    strings_are_urls: is_url || hands_on || find_ignore_case(&**name, "image-set").is_some(),
                    ..context
                });
                context = after_url(context, outer);
            }
            Token::CurlyBracketBlock => {
                inner = Some(if context.kind == Some(LinkKind::Font) { context } else { DECLARATION });
                (context, is_first) = (outer, true);
            }
            Token::ParenthesisBlock | Token::SquareBracketBlock => {
                inner = Some(Context { strings_are_urls: false, ..context });
            }
            _ => {}
        }
        if let Some(inner) = inner {
            let _ = parser.parse_nested_block(|block| {
                scan_block(block, css, inner, sites, most);
                Ok::<(), ParseError<()>>(())
            });
        }
    }
}

fn names_network(string: &str) -> bool {
    let url = uri::without_breaks(uri::trim(string));
    uri::is_remote(&url) || matches!(url.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..])
}

/// An `@import` has one URL; what follows is its conditions.
fn after_url(context: Context, outer: Context) -> Context {
    if context.kind == Some(LinkKind::Stylesheet) { Context { kind: None, ..outer } } else { context }
}

fn for_rule(name: &str) -> Context {
    match name.to_ascii_lowercase().as_str() {
        "import" => Context { kind: Some(LinkKind::Stylesheet), strings_are_urls: true, ..DECLARATION },
        "font-face" => Context { kind: Some(LinkKind::Font), ..DECLARATION },
        "function" => Context { syntax: UrlSyntax::CssMask, ..DECLARATION },
        _ => Context { kind: None, ..DECLARATION },
    }
}

fn for_property(name: &str, context: Context) -> Context {
    let starts_with = |prefix: &str| crate::base::codec::starts_with_ignore_case(name, prefix);
    if starts_with("mso-") || starts_with("behavior") {
        Context { kind: Some(LinkKind::Reference), ..context }
    } else if [
        "--",
        "initial-value",
        "result",
        "mask",
        "-webkit-mask",
        "filter",
        "clip-path",
        "fill",
        "stroke",
        "marker",
    ]
    .into_iter()
    .any(starts_with)
    {
        Context { syntax: UrlSyntax::CssMask, ..context }
    } else {
        context
    }
}

/// The span of a string or `url(…)` token without its quotes, brackets and padding.
fn inside_marks(css: &str, token: Range<usize>, is_string: bool) -> Range<usize> {
    let text = &css[token.clone()];
    let (opening, closing) = if is_string { (1, &text[..1]) } else { (text.find('(').map_or(0, |at| at + 1), ")") };
    let rest = if is_string { &text[opening..] } else { text[opening..].trim_ascii_start() };
    let inner = rest.strip_suffix(closing).unwrap_or(rest);
    let start = token.end - rest.len();
    start..start + if is_string { inner.len() } else { inner.trim_ascii_end().len() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_spelling_and_nothing_else() {
        let css = r#"@namespace url(n); @import /* c */ "a" supports(content: "n"); @font-face{src:url(b) format("n")}
            p{content:"n"; background:\75rl( c\)d ), -webkit-image-set("e" type("n"), URL('f') 2x)} /* url(n) */"#;
        let mut sites = Vec::new();
        scan(css, &mut sites, usize::MAX);
        let found: Vec<_> =
            sites.iter().map(|site| (site.kind.name(), site.text(css), &css[site.range.clone()])).collect();
        let expected = [
            ("stylesheet", "a", "a"),
            ("font", "b", "b"),
            ("image", "c)d", r"c\)d"),
            ("image", "e", "e"),
            ("image", "f", "f"),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn finds_a_string_that_a_variable_can_make_a_url() {
        let found = |css: &str| {
            let mut sites = Vec::new();
            scan(css, &mut sites, usize::MAX);
            sites.iter().map(|site| site.text(css).to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(found("--a:'http://a/'; --b:'words'; content:'http://n/'; --c:'//c/'"), ["http://a/", "//c/"]);
        assert_eq!(found("@property --a{initial-value:'https://a/'}"), ["https://a/"]);
        assert_eq!(found("@function --f(--a:'//a/'){result:'//b/'}"), ["//a/", "//b/"]);
        assert_eq!(found("background:image-set(var(--none,'a') 1x)"), ["a"]);
    }
}
