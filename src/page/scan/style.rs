//! The few things that we ask of an element's CSS. It is no cascade: what it cannot tell counts as not set.

use cssparser::{Delimiter, ParseError, Parser};

use crate::base::codec::find_ignore_case;

/// The last value of `property` in a list of declarations, in lower case and without `!important`.
pub(crate) fn declared(declarations: &str, property: &str) -> Option<String> {
    find_ignore_case(declarations, property)?;
    let (mut parser, mut last) = (Parser::new(declarations), None);
    while !parser.is_exhausted() {
        last = parser.parse_until_after(Delimiter::Semicolon, |one| value_of(one, property)).ok().or(last);
    }
    last.map(|value| value.trim().to_ascii_lowercase())
}

fn value_of<'i>(declaration: &mut Parser<'i>, property: &str) -> Result<&'i str, ParseError<()>> {
    let skip = |parser: &mut Parser<'i>| {
        while parser.next().is_ok() {}
        Ok::<(), ParseError<()>>(())
    };
    declaration.expect_ident_matching(property)?;
    declaration.expect_colon()?;
    let start = declaration.position();
    declaration.parse_until_before(Delimiter::Bang, skip)?;
    let value = declaration.slice_from(start);
    skip(declaration).map(|()| value)
}

/// A length in pixels or with no unit, or zero in any.
pub(crate) fn pixels(value: &str) -> Option<f32> {
    let digits = value.trim().trim_end_matches(|last: char| last.is_ascii_alphabetic() || last == '%');
    let number: f32 = digits.parse().ok()?;
    (number == 0.0 || matches!(&value.trim()[digits.len()..], "" | "px")).then_some(number)
}

/// Whether the declarations keep an element and all in it from being seen.
pub(crate) fn hides(declarations: &str) -> bool {
    let is = |property: &str, value: &str| declared(declarations, property).is_some_and(|found| found == value);
    let is_zero = |property: &str| declared(declarations, property).and_then(|value| pixels(&value)) == Some(0.0);
    is("display", "none")
        || is("visibility", "hidden")
        || is_zero("opacity")
        || (is("overflow", "hidden") && ["max-height", "max-width", "height", "width"].into_iter().any(is_zero))
}

/// Whether a picture with these attributes is too small to show anything, as tracking pixels and spacers are.
pub(crate) fn is_pixel(width: &str, height: &str, declarations: &str) -> bool {
    let size = |property: &str, attribute: &str| pixels(&declared(declarations, property).unwrap_or(attribute.into()));
    [size("width", width), size("height", height), size("max-width", ""), size("max-height", "")]
        .into_iter()
        .flatten()
        .any(|size| size <= 3.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_hides_and_what_does_not() {
        assert!(["DISPLAY : None !important", "opacity:0.0", "max-height:0em;overflow:hidden"].into_iter().all(hides));
        assert!(!["display:none;display:block", "height:0", "mso-hide:all", "opacity:.5"].into_iter().any(hides));
    }

    #[test]
    fn a_semicolon_in_a_string_a_url_or_a_comment_ends_nothing() {
        assert!(
            !["content:';display:none'", "background:url(a;display:none;)", "/*;display:none;*/"]
                .into_iter()
                .any(hides)
        );
    }

    #[test]
    fn css_outranks_a_pictures_attributes() {
        assert!(is_pixel("1", "", "") && is_pixel("600", "", "width:1px"));
        assert!(!is_pixel("1", "", "width:100%") && !is_pixel("", "", "height:1.5in"));
    }
}
