//! Selectors, confined to one page's own elements.

use cssparser::{Parser, Token};

use super::confinement::Confinement;
use super::css_tokens::{Filtered, is_plain_name, refuse, write_token};

/// Under a prefix, each selector becomes a descendant of the page's box, which it therefore cannot reach itself.
pub(super) fn list(parser: &mut Parser<'_>, confinement: &Confinement, out: &mut String) -> Filtered {
    let start = out.len();
    let written = parser.parse_comma_separated(|selector| {
        out.push_str(if out.len() > start { "," } else { "" });
        selector.skip_whitespace();
        let first = selector.state();
        if matches!(selector.next(), Ok(Token::Delim('~' | '+' | '>')) | Err(_)) {
            return refuse();
        }
        selector.reset(&first);
        if let Some(prefix) = &confinement.prefix {
            out.extend([".", prefix, "_view "]);
        }
        write(selector, confinement, out)
    });
    written.map(drop)
}

fn write(parser: &mut Parser<'_>, confinement: &Confinement, out: &mut String) -> Filtered {
    let mut previous = Token::Comma;
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else { return Ok(()) };
        match (&token, &previous, &confinement.prefix) {
            (Token::Ident(name), Token::Delim('.'), _) => write_name(&confinement.name(name), out)?,
            (Token::IDHash(name), ..) => {
                out.push('#');
                write_name(&confinement.name(name), out)?;
            }
            (Token::Ident(name), Token::Colon, Some(prefix)) if name.eq_ignore_ascii_case("root") => {
                out.pop();
                out.extend([".", prefix, "_html"]);
            }
            (Token::Ident(name), _, Some(prefix))
                if ["html", "body"].iter().any(|root| name.eq_ignore_ascii_case(root)) =>
            {
                out.extend([".", prefix, "_", &name.to_ascii_lowercase()]);
            }
            (Token::Function(name), Token::Colon, _) if is_plain_name(name) && !name.eq_ignore_ascii_case("url") => {
                out.extend([name, "("]);
                parser.parse_nested_block(|arguments| write(arguments, confinement, out))?;
                out.push(')');
            }
            (Token::SquareBracketBlock, ..) => {
                out.push('[');
                parser.parse_nested_block(|test| write_attribute_test(test, confinement, out))?;
                out.push(']');
            }
            (Token::Delim('|'), ..) => return refuse(),
            _ => write_token(&token, parser.slice_from(start), out)?,
        }
        previous = token;
    }
}

fn write_name(name: &str, out: &mut String) -> Filtered {
    // A source with a backslash makes `write_token` serialize the name.
    write_token(&Token::Ident(name.into()), "\\", out)
}

/// Mail selects by `[class="a"]` as often as by `.a`, so those values get the prefix too.
fn write_attribute_test(parser: &mut Parser<'_>, confinement: &Confinement, out: &mut String) -> Filtered {
    let name = parser.expect_ident_cloned()?;
    write_name(&name, out)?;
    let operator = match parser.next() {
        Err(_) => return Ok(()),
        Ok(Token::Delim('=')) => "=",
        Ok(Token::IncludeMatch) => "~=",
        Ok(Token::DashMatch) => "|=",
        Ok(Token::PrefixMatch) => "^=",
        Ok(Token::SuffixMatch) => "$=",
        Ok(Token::SubstringMatch) => "*=",
        Ok(_) => return refuse(),
    };
    out.push_str(operator);
    let value = parser.expect_ident_or_string()?.clone();
    let is_prefixed =
        ["class", "id"].iter().any(|known| name.eq_ignore_ascii_case(known)) && !matches!(operator, "$=" | "*=");
    let value = if is_prefixed { confinement.names(&value) } else { (*value).into() };
    write_token(&Token::QuotedString((&*value).into()), "", out)?;
    if parser.try_parse(|flag| flag.expect_ident_matching("i")).is_ok() {
        out.push_str(" i");
    }
    Ok(())
}
