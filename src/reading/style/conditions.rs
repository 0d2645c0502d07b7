//! Whether the condition of an `@media`, `@container` or `@supports` holds.

use cssparser::{ParseError, Parser, Token};

use super::values::{Length, dimension};

/// Where a page is taken to be shown.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    width: f32,
    height: f32,
    is_dark: bool,
    /// Every element counts as hovered over, focused and ticked.
    pub(super) is_touched: bool,
}

impl Screen {
    pub(crate) const DESKTOP: Self = Self { width: 1280.0, height: 720.0, is_dark: false, is_touched: false };
    /// Where a reader may see what a desktop does not show at first.
    pub(crate) const OTHERS: [Self; 3] = [
        Self { width: 375.0, height: 667.0, ..Self::DESKTOP },
        Self { is_dark: true, ..Self::DESKTOP },
        Self { is_touched: true, ..Self::DESKTOP },
    ];

    /// Whether any query of a list holds. An empty list does.
    pub(super) fn matches(self, queries: &str) -> bool {
        let query = |parser: &mut Parser<'_>| Ok::<_, ParseError<()>>(holds(parser, &|feature| self.has(feature)));
        queries.trim().is_empty()
            || Parser::new(queries).parse_comma_separated_ignoring_errors(query).contains(&Some(true))
    }

    /// `feature` is what stands between brackets, as `max-width: 600px` or `400px < width`. `None` if it is unknown.
    fn has(self, feature: &mut Parser<'_>) -> Option<bool> {
        let (mut terms, mut signs) = (Vec::new(), vec![String::new()]);
        while let Ok(token) = feature.next() {
            match token {
                Token::Colon => signs.last_mut()?.push(':'),
                Token::Delim(sign) => signs.last_mut()?.push(*sign),
                term => {
                    terms.push(term.clone());
                    signs.push(String::new());
                }
            }
        }
        if let ([Token::Ident(name), wanted, ..], true) = (&terms[..], signs.get(1).is_some_and(|sign| sign == ":")) {
            let name = name.to_ascii_lowercase().replace("-webkit-", "");
            return match (name.split_once('-'), wanted) {
                (_, Token::Ident(word)) => Some(word.eq_ignore_ascii_case(self.state(&name)?)),
                (Some(("min", name)), _) => Some(self.measure(name)? >= self.number(wanted)?),
                (Some(("max", name)), _) => Some(self.measure(name)? <= self.number(wanted)?),
                _ => Some(self.measure(&name)? == self.number(wanted)?),
            };
        }
        let numbers = terms.iter().map(|term| self.number(term)).collect::<Option<Vec<f32>>>()?;
        let is_true = |(pair, sign): (&[f32], &String)| {
            (sign.contains('=') && pair[0] == pair[1])
                || (sign.contains('<') && pair[0] < pair[1])
                || (sign.contains('>') && pair[0] > pair[1])
        };
        Some(numbers.windows(2).zip(&signs[1..]).all(is_true))
    }

    fn measure(self, name: &str) -> Option<f32> {
        match name.trim_start_matches("device-") {
            "width" | "inline-size" => Some(self.width),
            "height" | "block-size" => Some(self.height),
            "pixel-ratio" | "resolution" | "hover" | "pointer" | "color" => Some(1.0),
            _ => None,
        }
    }

    fn state(self, name: &str) -> Option<&'static str> {
        Some(match name.trim_start_matches("any-") {
            "orientation" if self.width > self.height => "landscape",
            "orientation" => "portrait",
            "prefers-color-scheme" if self.is_dark => "dark",
            "prefers-color-scheme" => "light",
            "prefers-reduced-motion" | "prefers-contrast" => "no-preference",
            "hover" => "hover",
            "pointer" => "fine",
            "forced-colors" | "scripting" => "none",
            _ => return None,
        })
    }

    fn number(self, term: &Token<'_>) -> Option<f32> {
        match term {
            Token::Ident(name) => self.measure(&name.to_ascii_lowercase()),
            Token::Number { value, .. } => Some(*value),
            Token::Dimension { value, unit, .. } => match dimension(*value, unit) {
                Length::Pixels(pixels) => Some(pixels),
                Length::Em(count) | Length::Rem(count) => Some(count * 16.0),
                _ => Some(if unit.eq_ignore_ascii_case("dpi") { value / 96.0 } else { *value }),
            },
            _ => None,
        }
    }
}

/// A browser of today supports all but what tells Firefox, Safari and Internet Explorer from it.
pub(super) fn is_supported(condition: &str) -> bool {
    let knows = |declaration: &mut Parser<'_>| {
        let start = declaration.position();
        while declaration.next().is_ok() {}
        let text = declaration.slice_from(start);
        Some(
            !["-moz-", "-ms-", "-apple-", "touch-callout", "overflow-scrolling"].iter().any(|mark| text.contains(mark)),
        )
    };
    holds(&mut Parser::new(condition), &knows) == Some(true)
}

/// Reads terms that are joined by `and` or `or`, to the end of `parser`. `test` judges a term in brackets.
fn holds(parser: &mut Parser<'_>, test: &dyn Fn(&mut Parser<'_>) -> Option<bool>) -> Option<bool> {
    let (mut terms, mut is_negated, mut needs_one) = (Vec::new(), false, false);
    while let Ok(token) = parser.next().cloned() {
        match token {
            Token::Ident(word) => match &*word.to_ascii_lowercase() {
                "not" => is_negated = true,
                "or" => needs_one = true,
                "and" | "only" => {}
                medium => terms.push(Some(matches!(medium, "all" | "screen"))),
            },
            Token::ParenthesisBlock => {
                let term = parser.parse_nested_block(|inner| {
                    let start = inner.state();
                    let is_group = inner
                        .next()
                        .is_ok_and(|first| *first == Token::ParenthesisBlock || *first == Token::Ident("not".into()));
                    inner.reset(&start);
                    Ok::<_, ParseError<()>>(if is_group { holds(inner, test) } else { test(inner) })
                });
                terms.push(term.ok().flatten());
            }
            Token::Function(name) => terms.push(name.eq_ignore_ascii_case("selector").then_some(true)),
            _ => terms.push(None),
        }
    }
    let whole =
        if terms.contains(&Some(needs_one)) { Some(needs_one) } else { (!terms.contains(&None)).then_some(!needs_one) };
    whole.map(|is_true| is_true != is_negated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_are_judged_for_a_desktop() {
        let holding = "|screen|not print|print, (min-width: 40em)|only screen and (400px <= width < 2000px)|(hover)|(not (width < 600px))";
        let failing = "print|(max-width:600px)|screen and (prefers-color-scheme: dark)|yahoo|not all and (min-width:1px)|(-ms-high-contrast: none)|not (odd: 1)";
        assert!(holding.split('|').all(|query| Screen::DESKTOP.matches(query)));
        assert_eq!(failing.split('|').find(|query| Screen::DESKTOP.matches(query)), None);
        assert!(
            is_supported("(display:grid) and (gap:1px)")
                && !is_supported("not (display:grid)")
                && !is_supported("(-moz-appearance:none)")
        );
    }
}
