//! Single CSS tokens, written so that they mean to a browser what they meant to us.

use cssparser::{ParseError, ToCss, Token};

/// An error drops the declaration or rule that it is in.
pub(super) type Filtered = Result<(), ParseError<()>>;

pub(super) fn refuse() -> Filtered {
    Err(ParseError::custom(()))
}

pub(super) fn is_plain_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | 0x80..))
}

/// Writes a token that opens no block. Nothing that it writes can end a `<style>` element or join the next token.
pub(super) fn write_token(token: &Token<'_>, source: &str, out: &mut String) -> Filtered {
    match token {
        Token::WhiteSpace(_) | Token::Comment(_) => out.push_str(if out.ends_with(' ') { "" } else { " " }),
        Token::QuotedString(_) => out.push_str(&token.to_css_string().replace('<', "\\3c ")),
        Token::Delim('<') => out.push_str("< "),
        Token::Delim('\\' | '&' | '@') => return refuse(),
        Token::Ident(_) | Token::Hash(_) | Token::IDHash(_) | Token::Dimension { .. } if source.contains('\\') => {
            let escaped = token.to_css_string();
            if escaped.contains('<') {
                return refuse();
            }
            out.push_str(&escaped);
            // The space that ends a hex escape must not be taken for the one between two tokens.
            out.push_str(if escaped.ends_with(' ') { "/**/" } else { "" });
        }
        Token::Ident(_)
        | Token::Hash(_)
        | Token::IDHash(_)
        | Token::Dimension { .. }
        | Token::Number { .. }
        | Token::Percentage { .. }
        | Token::Delim(_)
        | Token::Colon
        | Token::Comma
        | Token::IncludeMatch
        | Token::DashMatch
        | Token::PrefixMatch
        | Token::SuffixMatch
        | Token::SubstringMatch => out.push_str(source),
        _ => return refuse(),
    }
    Ok(())
}
