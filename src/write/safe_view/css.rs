//! The CSS filter. It writes the CSS anew from tokens that it knows, so what it does not understand is not passed on.

use cssparser::{Delimiter, ParseError, Parser, Token};

use super::confinement::Confinement;
use super::css_tokens::{Filtered, is_plain_name, refuse, write_token};
use super::stylesheets::Enclosure;
use super::{allowed, dark, selectors};

/// Which URLs a value may hold besides tickets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Urls {
    None,
    /// `url(#id)`, in the properties that draw with an SVG element.
    Local,
    /// In `image-set()` a string is a URL, and `var()` could supply one.
    Strings,
}

/// A stylesheet, inside each of the at-rules.
pub(super) fn stylesheet(css: &str, within: &[Enclosure], confinement: &Confinement) -> String {
    let mut out = String::with_capacity(css.len());
    for (name, text) in within {
        out.extend(["@", name, " "]);
        if prelude(name, &mut Parser::new(&confinement.with_scheme(text)), confinement, &mut out).is_err() {
            return String::new();
        }
        out.push('{');
    }
    rules(&mut Parser::new(&confinement.with_scheme(css)), confinement, true, &mut out);
    out + &"}".repeat(within.len())
}

/// The value of a `style` attribute.
pub(super) fn declarations(css: &str, confinement: &Confinement) -> String {
    let mut out = String::with_capacity(css.len());
    declaration_list(&mut Parser::new(css), confinement, &mut out);
    out
}

/// The value of an SVG attribute such as `fill`.
pub(super) fn paint(css: &str, confinement: &Confinement) -> Option<String> {
    let mut out = String::new();
    value(&mut Parser::new(css), Urls::Local, confinement, &mut out).ok().map(|()| out)
}

fn rules(parser: &mut Parser<'_>, confinement: &Confinement, has_selectors: bool, out: &mut String) {
    loop {
        let (before, start) = (parser.state(), out.len());
        let kept = match parser.next() {
            Err(_) => return,
            Ok(Token::CDO | Token::CDC | Token::Semicolon) => continue,
            Ok(Token::AtKeyword(name)) => at_rule(&name.to_ascii_lowercase(), parser, confinement, out),
            Ok(_) => {
                parser.reset(&before);
                let prelude = parser.parse_until_before(Delimiter::CurlyBracketBlock, |prelude| match has_selectors {
                    true => selectors::list(prelude, confinement, out),
                    false => value(prelude, Urls::None, confinement, out),
                });
                block(parser, prelude, out, |block, out| declaration_list(block, confinement, out))
            }
        };
        if kept.is_err() {
            out.truncate(start);
        }
    }
}

fn at_rule(name: &str, parser: &mut Parser<'_>, confinement: &Confinement, out: &mut String) -> Filtered {
    let is_known = match name {
        "media" | "supports" | "container" | "layer" => true,
        // Their names are global, so they could restyle the host page.
        "font-face" | "keyframes" => confinement.is_main,
        _ => false,
    };
    let prelude = parser.parse_until_before(Delimiter::CurlyBracketBlock | Delimiter::Semicolon, |inside| {
        out.extend(["@", name]);
        if is_known { prelude(name, inside, confinement, out) } else { refuse() }
    });
    if name == "layer" && parser.try_parse(Parser::expect_semicolon).is_ok() {
        return prelude.map(|()| out.push(';'));
    }
    block(parser, prelude, out, |block, out| match name {
        "font-face" => declaration_list(block, confinement, out),
        _ => rules(block, confinement, name != "keyframes", out),
    })
}

/// What stands between an at-rule's name and its block. The names of layers are global, so they get the prefix.
fn prelude(name: &str, parser: &mut Parser<'_>, confinement: &Confinement, out: &mut String) -> Filtered {
    if name != "layer" {
        return value(parser, Urls::None, confinement, out);
    }
    while let Ok(token) = parser.next() {
        match token {
            Token::Ident(layer) if is_plain_name(layer) && out.ends_with('.') => out.push_str(layer),
            Token::Ident(layer) if is_plain_name(layer) => out.extend([" ", &confinement.name(layer)]),
            Token::Delim('.') => out.push('.'),
            Token::Comma => out.push(','),
            _ => return refuse(),
        }
    }
    Ok(())
}

/// Moves past the block of a rule, and writes it if the rule's prelude was kept.
fn block(
    parser: &mut Parser<'_>,
    prelude: Filtered,
    out: &mut String,
    content: impl FnOnce(&mut Parser<'_>, &mut String),
) -> Filtered {
    if !matches!(parser.next(), Ok(Token::CurlyBracketBlock)) {
        return refuse();
    }
    parser.parse_nested_block(|block| {
        prelude?;
        out.push('{');
        content(block, out);
        out.push('}');
        Ok(())
    })
}

fn declaration_list(parser: &mut Parser<'_>, confinement: &Confinement, out: &mut String) {
    let mut to_adapt = Vec::new();
    while !parser.is_exhausted() {
        let start = out.len();
        if parser.parse_until_after(Delimiter::Semicolon, |one| declaration(one, confinement, out)).is_err() {
            out.truncate(start);
        } else if confinement.is_adapted
            && let Some((name, value)) = out.split_off(start).split_once(':')
        {
            let name = if name.starts_with("--") { name.into() } else { name.to_ascii_lowercase() };
            to_adapt.push((name, value[..value.len() - ";".len()].to_owned()));
        }
    }
    dark::adapt(&to_adapt, out);
}

fn declaration(parser: &mut Parser<'_>, confinement: &Confinement, out: &mut String) -> Filtered {
    let name = parser.expect_ident_cloned()?;
    parser.expect_colon()?;
    let is_one_of = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
    // These run code, or give a name that the host page shares.
    if !is_plain_name(&name)
        || is_one_of(&["behavior", "-ms-behavior", "-moz-binding", "view-transition-name", "anchor-name"])
        || (confinement.color_scheme.is_some() && is_one_of(&["color-scheme"]))
    {
        return refuse();
    }
    out.extend([&name, ":"]);
    let urls = if is_one_of(&["fill", "stroke", "clip-path"]) { Urls::Local } else { Urls::None };
    value(parser, urls, confinement, out)?;
    out.push(';');
    Ok(())
}

fn value(parser: &mut Parser<'_>, urls: Urls, confinement: &Confinement, out: &mut String) -> Filtered {
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else { return Ok(()) };
        let (inner, closing) = match &token {
            Token::UnquotedUrl(url) => {
                write_url(url, urls, confinement, out);
                continue;
            }
            Token::QuotedString(url) if urls == Urls::Strings => {
                write_url(url, urls, confinement, out);
                continue;
            }
            Token::Function(name) if name.eq_ignore_ascii_case("url") => {
                let url =
                    parser.parse_nested_block(|argument| Ok::<_, ParseError<()>>(argument.expect_string_cloned()?))?;
                write_url(&url, urls, confinement, out);
                continue;
            }
            Token::Function(name) => {
                let name = name.to_ascii_lowercase();
                let inner = match name.as_str() {
                    "image-set" | "-webkit-image-set" => Urls::Strings,
                    "type" => Urls::None,
                    _ if urls != Urls::Strings && is_plain_name(&name) && allowed::is_harmless_function(&name) => urls,
                    _ => return refuse(),
                };
                out.extend([&name, "("]);
                (inner, ')')
            }
            Token::ParenthesisBlock => {
                out.push_str(" (");
                (urls, ')')
            }
            Token::SquareBracketBlock => {
                out.push('[');
                (urls, ']')
            }
            _ => {
                write_token(&token, parser.slice_from(start), out)?;
                continue;
            }
        };
        parser.parse_nested_block(|block| value(block, inner, confinement, out))?;
        out.push(closing);
    }
}

/// A URL that may not load becomes `none`, so that the colour beside it in a shorthand stays.
fn write_url(url: &str, urls: Urls, confinement: &Confinement, out: &mut String) {
    match url.strip_prefix('#') {
        Some(id) if urls == Urls::Local && is_plain_name(id) => out.extend(["url(#", &confinement.name(id), ")"]),
        _ if confinement.secret.is_ticket(url) => out.extend(["url(", url, ")"]),
        _ => out.push_str("none "),
    }
}

#[cfg(test)]
mod tests {
    use super::super::secret::Secret;
    use super::*;

    fn filtered(css: &str, prefix: Option<&str>) -> String {
        stylesheet(css, &[], &Confinement::new(Secret::new(), prefix.map(Into::into)))
    }

    #[test]
    fn the_look_is_kept() {
        let css =
            "<!-- @media (max-width:600px){td[class=a]>b:not(.c){color:rgb(1,2,3) !important;font:12px/1 'A'}} -->";
        assert_eq!(
            filtered(css, None),
            r#"@media  (max-width:600px){td[class="a"]>b:not(.c){color:rgb(1,2,3) !important;font:12px/1 "A";}}"#
        );
    }

    #[test]
    fn nothing_loads() {
        for css in [
            r"@import 'evil'; @namespace url(evil); a{background:#fff \75rl(evil)}",
            "a{b:image-set('evil' 1x); c:src('evil'); d:expression(evil); e:var(--a,url('evil'))}",
            "a{b:image-set(var(--evil) 1x)} @font-face{src:url(evil)} a{@import 'evil'}",
            "a{b:url(ev il); & b{c:url(evil)}} @property --a{initial-value:url(evil)}",
        ] {
            assert!(!filtered(css, None).contains("evil"), "{}", filtered(css, None));
        }
        assert_eq!(filtered("a{b:url/**/(x);content:'</style>'}", None), r#"a{b:url  (x);content:"\3c /style>";}"#);
    }

    #[test]
    fn layers_keep_their_order_under_names_of_the_page() {
        assert_eq!(
            filtered("@layer a,b.c;@layer a{p{x:y}}", Some("m")),
            "@layer m-a, m-b.c;@layer m-a{.m_view p{x:y;}}"
        );
    }

    #[test]
    fn a_shadow_root_reaches_its_own_elements_its_host_and_what_fills_its_slots() {
        let shadow =
            Confinement { scope: super::super::confinement::Scope::Shadow(1), ..Confinement::new(Secret::new(), None) };
        assert_eq!(
            stylesheet("p::before ,:host(.a),:host>x-y,::slotted(b){x:y}", &[], &shadow)
                .replace("data-mhtml-", "")
                .replace('"', ""),
            "p:where([in=1])::before ,:where([host=1]:is(.a)),:where([host=1])>span:where([tag=x-y]):where([in=1]), :where([slotted=1]:is(b)){x:y;}"
        );
    }

    #[test]
    fn a_prefix_confines_every_selector() {
        assert_eq!(
            filtered(
                "body>.a,#b:not(.c),:root [class~=d]{x:y} ~p{x:y} a,+p{x:y} & p{x:y} @keyframes k{to{x:y}}",
                Some("m")
            ),
            r#".m_view .m_body>.m-a,.m_view #m-b:not(.m-c),.m_view .m_html [class~="m-d"]{x:y;}"#
        );
    }
}
