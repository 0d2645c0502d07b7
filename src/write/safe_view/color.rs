//! Colours, and their counterparts for a dark screen.
//!
//! Every text gets at least `DIMMEST_TEXT` and every background at most `BRIGHTEST_GROUND` of
//! [relative luminance](https://www.w3.org/TR/WCAG22/#dfn-relative-luminance). So whichever two meet, their contrast is
//! over 4.5 to 1, and nobody has to know which do.

use std::fmt;

use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{Parser, Token};

const DIMMEST_TEXT: f32 = 0.42;
const BRIGHTEST_GROUND: f32 = 0.042;

#[derive(Clone, Copy)]
pub(super) struct Color {
    /// From 0 to 1.
    channels: [f32; 3],
    alpha: f32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Text,
    Ground,
    Line,
}

impl Color {
    fn from_octets((red, green, blue): (u8, u8, u8), alpha: f32) -> Self {
        Self { channels: [red, green, blue].map(|octet| f32::from(octet) / 255.0), alpha }
    }

    /// A name, `#…`, `rgb()` or `hsl()`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser::new(text);
        match parser.next().ok()?.clone() {
            Token::Ident(name) if name.eq_ignore_ascii_case("windowtext") => Self::parse("black"),
            Token::Ident(name) if name.eq_ignore_ascii_case("window") => Self::parse("white"),
            Token::Ident(name) => parse_named_color(&name).ok().map(|octets| Self::from_octets(octets, 1.0)),
            Token::Hash(digits) | Token::IDHash(digits) => parse_hash_color(digits.as_bytes())
                .ok()
                .map(|(red, green, blue, alpha)| Self::from_octets((red, green, blue), alpha)),
            Token::Function(name) => {
                Self::from_function(&name.to_ascii_lowercase(), text.split_once('(')?.1.trim_end_matches(')'))
            }
            _ => None,
        }
    }

    fn from_function(name: &str, arguments: &str) -> Option<Self> {
        let arguments: Vec<&str> = arguments.split([' ', ',', '/']).filter(|argument| !argument.is_empty()).collect();
        let share = |place: usize, whole: f32| {
            let text = arguments.get(place)?.trim_end_matches("deg");
            let (digits, whole) = text.strip_suffix('%').map_or((text, whole), |digits| (digits, 100.0));
            digits.parse::<f32>().ok().filter(|number| number.is_finite()).map(|number| number / whole)
        };
        let channels = match name {
            "rgb" | "rgba" => [share(0, 255.0)?, share(1, 255.0)?, share(2, 255.0)?],
            "hsl" | "hsla" => {
                // https://www.w3.org/TR/css-color-4/#hsl-to-rgb
                let (hue, saturation, light) = (share(0, 30.0)?, share(1, 100.0)?, share(2, 100.0)?);
                let channel = |offset: f32| (offset + hue).rem_euclid(12.0);
                [0.0, 8.0, 4.0]
                    .map(channel)
                    .map(|k| light - saturation * light.min(1.0 - light) * (k - 3.0).min(9.0 - k).clamp(-1.0, 1.0))
            }
            _ => return None,
        };
        Some(Self {
            channels: channels.map(|channel| channel.clamp(0.0, 1.0)),
            alpha: share(3, 1.0).unwrap_or(1.0).clamp(0.0, 1.0),
        })
    }

    /// The value of `bgcolor` and the like, of which browsers
    /// [make a colour](https://html.spec.whatwg.org/multipage/common-microsyntaxes.html#rules-for-parsing-a-legacy-colour-value) whatever it is.
    pub(super) fn from_attribute(value: &str) -> Option<Self> {
        let value =
            Some(value.trim()).filter(|value| !value.is_empty() && !value.eq_ignore_ascii_case("transparent"))?;
        let digits: Vec<u32> =
            value.trim_start_matches('#').chars().take(128).map(|digit| digit.to_digit(16).unwrap_or(0)).collect();
        let len = digits.len().div_ceil(3).max(1);
        let digit = |channel: usize, place: usize| digits.get(channel * len + place).copied().unwrap_or(0) as u8;
        let octet =
            |channel: usize| if len == 1 { digit(channel, 0) } else { digit(channel, 0) * 16 + digit(channel, 1) };
        Self::parse(value).or(Some(Self::from_octets((octet(0), octet(1), octet(2)), 1.0)))
    }

    fn luminance(self) -> f32 {
        let linear =
            |channel: f32| if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) };
        self.channels.into_iter().zip([0.2126, 0.7152, 0.0722]).map(|(channel, weight)| linear(channel) * weight).sum()
    }

    /// Mixed with white or black until it has that luminance.
    fn with_luminance(self, wanted: f32) -> Self {
        let other = if wanted > self.luminance() { 1.0 } else { 0.0 };
        let mixed =
            |share: f32| Self { channels: self.channels.map(|channel| channel + (other - channel) * share), ..self };
        let (mut too_little, mut enough) = (0.0, 1.0);
        for _ in 0..10 {
            let share = (too_little + enough) / 2.0;
            if (mixed(share).luminance() < wanted) == (other == 1.0) { too_little = share } else { enough = share }
        }
        mixed(enough)
    }

    /// What was darkest becomes lightest, and hues stay.
    pub(super) fn for_dark(self, role: Role) -> Self {
        let (luminance, [red, green, blue]) = (self.luminance(), self.channels);
        let is_grey = red.max(green).max(blue) - red.min(green).min(blue) < 0.2;
        let opaque = Self { alpha: if self.alpha < 0.1 { self.alpha } else { 1.0 }, ..self };
        match role {
            Role::Text if luminance >= DIMMEST_TEXT => opaque,
            Role::Text => opaque.with_luminance(if is_grey { 2.0 * DIMMEST_TEXT - luminance } else { DIMMEST_TEXT }),
            Role::Ground if luminance <= BRIGHTEST_GROUND => self,
            Role::Ground => self.with_luminance((0.006 + (1.0 - luminance) * 0.08).min(BRIGHTEST_GROUND)),
            Role::Line if luminance > 0.5 => self.with_luminance(if luminance > 0.95 { 0.006 } else { 0.06 }),
            Role::Line => self.with_luminance(luminance.max(0.2)),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue, alpha] = [self.channels[0], self.channels[1], self.channels[2], self.alpha]
            .map(|share| (share * 255.0).round() as u8);
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")?;
        if alpha < 255 { write!(formatter, "{alpha:02x}") } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_notation_is_read() {
        for text in ["Teal", "#008080", "rgb(0, 128, 128)", "rgba(0% 50.2% 50.2% / 1)", "hsl(180deg 100% 25.1%)"] {
            assert_eq!(Color::parse(text).unwrap().to_string(), "#008080", "{text}");
        }
        assert_eq!(
            ["008080", "chucknorris"].map(|value| Color::from_attribute(value).unwrap().to_string()),
            ["#008080", "#c00000"]
        );
    }

    #[test]
    fn any_text_can_be_read_on_any_ground() {
        let luminances = |role: Role| {
            let dark = move |number: u32| Color::parse(&format!("#{number:03x}")).unwrap().for_dark(role).to_string();
            (0..0x1000).map(move |number| Color::parse(&dark(number)).unwrap().luminance())
        };
        let (text, ground) = (luminances(Role::Text).fold(1.0, f32::min), luminances(Role::Ground).fold(0.0, f32::max));
        assert!((text + 0.05) / (ground + 0.05) > 4.5, "{text} {ground}");
    }
}
