//! Selectors, confined to one page's own elements.

use std::fmt::Write;

use cssparser::{ParseError, Parser, Token};

use super::allowed;
use super::confinement::{Confinement, Scope};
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
        let subject = write(selector, confinement, true, out)?;
        let test = match confinement.scope {
            Scope::Page => ":where(:not([data-mhtml-in]))".into(),
            Scope::Shadow(number) if !subject.is_outside => format!(":where([data-mhtml-in=\"{number}\"])"),
            _ => return Ok(()),
        };
        out.insert_str(subject.end, &test);
        Ok(())
    });
    written.map(drop)
}

/// The element that a selector is about.
struct Subject {
    /// Where its tests end in the output, and any pseudo-element begins.
    end: usize,
    /// It is a shadow root's host, or fills one of its slots.
    is_outside: bool,
}

/// Whether `name`, after a colon, is a pseudo-element in the spelling of CSS 2.
fn is_old_pseudo_element(name: &str) -> bool {
    ["before", "after", "first-line", "first-letter"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// `has_types` is false in arguments such as `en-US`, which are no selectors.
fn write(
    parser: &mut Parser<'_>,
    confinement: &Confinement,
    has_types: bool,
    out: &mut String,
) -> Result<Subject, ParseError<()>> {
    let (mut previous, mut subject, mut pseudo_element) =
        (Token::Comma, Subject { end: out.len(), is_outside: false }, None);
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else {
            return Ok(Subject { end: pseudo_element.unwrap_or(subject.end), ..subject });
        };
        let is_space = matches!(token, Token::WhiteSpace(_) | Token::Comment(_));
        subject.is_outside &= is_space || !matches!(previous, Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~'));
        if previous == Token::Colon && matches!(&token, Token::Colon) {
            pseudo_element.get_or_insert(out.len() - 1);
        }
        if previous == Token::Colon && matches!(&token, Token::Ident(name) if is_old_pseudo_element(name)) {
            pseudo_element.get_or_insert(out.len() - 1);
        }
        if let (Token::Ident(name) | Token::Function(name), Token::Colon, Scope::Shadow(number)) =
            (&token, &previous, confinement.scope)
            && matches!(&**name, "host" | "slotted")
        {
            out.truncate(out.trim_end_matches(':').len());
            let _ = write!(out, "{}:where([data-mhtml-{name}=\"{number}\"]", if &**name == "host" { "" } else { " " });
            if matches!(token, Token::Function(_)) {
                out.push_str(":is(");
                parser.parse_nested_block(|arguments| write(arguments, confinement, true, out))?;
                out.push(')');
            }
            out.push(')');
            (previous, pseudo_element, subject) = (token, None, Subject { end: out.len(), is_outside: true });
            continue;
        }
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
                let has_types = ["is", "where", "not", "has"].iter().any(|known| name.eq_ignore_ascii_case(known));
                parser.parse_nested_block(|arguments| write(arguments, confinement, has_types, out))?;
                out.push(')');
            }
            (Token::Ident(name), ..) if has_types && previous != Token::Colon && allowed::is_custom(name) => {
                let _ = write!(out, "span:where([data-mhtml-tag=\"{}\"])", name.to_ascii_lowercase());
            }
            (Token::SquareBracketBlock, ..) => {
                out.push('[');
                parser.parse_nested_block(|test| write_attribute_test(test, confinement, out))?;
                out.push(']');
            }
            (Token::Delim('|'), ..) => refuse()?,
            _ => write_token(&token, parser.slice_from(start), out)?,
        }
        subject.end = if is_space { subject.end } else { out.len() };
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
