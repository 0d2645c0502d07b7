//! Dark mode. A page that has no rules for it gets each colour as a pair, `light-dark(its own, ours)`.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Write;

use cssparser::{ParseError, Parser, Token};

use super::color::{Color, Role};
use crate::base::codec::find_ignore_case;
use crate::base::diag::names::named_enum;
use crate::page::scan::{Document, tokens};

named_enum! {
    /// The colours of the screen that a view is for.
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum ColorScheme as "colour scheme" {
        /// Light, whatever the reader's system has.
        Light = "light",
        /// Dark, whatever the reader's system has.
        Dark = "dark",
        /// Those of the reader's system.
        Auto = "auto",
    }
}

impl ColorScheme {
    /// As the property `color-scheme` has it.
    pub(super) fn in_css(self) -> &'static str {
        if self == Self::Auto { "light dark" } else { self.name() }
    }

    /// `text` with each test of `prefers-color-scheme` replaced by one that gives this scheme's answer.
    pub(super) fn answer_queries(self, text: &str) -> Cow<'_, str> {
        let (mut answered, mut rest) = (String::new(), text);
        while let Some(start) = find_ignore_case(rest, "prefers-color-scheme").filter(|_| self != Self::Auto) {
            let Some((test, after)) = rest[start..].split_once(')') else { break };
            let holds = find_ignore_case(test, "dark").is_some() == (self == Self::Dark);
            answered.extend([&rest[..start], if holds { "min-width:0)" } else { "max-width:0)" }]);
            rest = after;
        }
        if answered.is_empty() { text.into() } else { (answered + rest).into() }
    }
}

/// A picture is not darkened, so what stands on one keeps the sender's colours, which these two properties hand down.
const ON_PICTURE: &str = "color-scheme:light;color:var(--mhtml-ink,#000);";
const UNDER_PICTURE: &str = "background-color:var(--mhtml-paper,#fff);";

/// Adapts a list of declarations that the filter has written. All that it adds is ours.
pub(super) fn adapt(declarations: &[(String, String)], out: &mut String) {
    let is_picture = |(name, value): &(String, String)| {
        name.starts_with("background") && (value.contains("url(") || value.contains("var(--mhtml-"))
    };
    let has_picture = declarations.iter().any(is_picture);
    if has_picture {
        out.extend([ON_PICTURE, UNDER_PICTURE]);
    }
    for (name, value) in declarations {
        let (role, handed_down) = match &**name {
            "color" | "-webkit-text-fill-color" => (Role::Text, "--mhtml-ink"),
            "background" | "background-color" | "background-image" => (Role::Ground, "--mhtml-paper"),
            name if name.starts_with("border")
                && (name.ends_with("color")
                    || name.matches('-').count() < 2 && !name.ends_with("radius") && !name.ends_with("width")) =>
            {
                (Role::Line, "")
            }
            _ => {
                out.extend([name, ":", value, ";"]);
                continue;
            }
        };
        out.extend([name, ":"]);
        let original = write_pairs(&mut Parser::new(value), role, name != "background-image", out);
        out.push(';');
        match original {
            Some(color) if !handed_down.is_empty() => out.extend([handed_down, ":", &color, ";"]),
            None if name == "background" && has_picture => out.push_str(UNDER_PICTURE),
            _ => {}
        }
    }
}

/// Copies a value with its colours as pairs. Returns the last one that is in no gradient.
fn write_pairs(parser: &mut Parser<'_>, role: Role, takes_color: bool, out: &mut String) -> Option<String> {
    let mut last = None;
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace().cloned() else { return last };
        if let Token::Function(name) = &token
            && name.ends_with("gradient")
        {
            out.push_str(parser.slice_from(start));
            let _ = parser.parse_nested_block(|stops| Ok::<_, ParseError<()>>(write_pairs(stops, role, false, out)));
            out.push(')');
            continue;
        }
        if matches!(token, Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock) {
            let _ = parser.parse_nested_block(|inside| {
                while inside.next().is_ok() {}
                Ok::<_, ParseError<()>>(())
            });
        }
        let text = parser.slice_from(start);
        // Pages in quirks mode may leave out the `#`.
        let is_bare = takes_color && text.len() == 6 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        let text = if is_bare { &format!("#{text}") } else { text };
        let is_computed = takes_color
            && role != Role::Line
            && ["var(", "color", "lab(", "lch(", "okl", "hwb(", "light-dark("]
                .iter()
                .any(|start| text.starts_with(start));
        let dark = match Color::parse(text) {
            Some(color) => color.for_dark(role).to_string(),
            None if is_computed && !text.starts_with("var(--mhtml-") => {
                if role == Role::Text { "CanvasText" } else { "Canvas" }.into()
            }
            None => {
                out.push_str(text);
                continue;
            }
        };
        let _ = write!(out, "light-dark({text},{dark})");
        last = Some(text.into());
    }
}

/// Rules that say again what a page's `bgcolor` and the like say, so that they can be adapted. They yield to all others.
pub(super) fn rules_for_attributes(document: &Document<'_>) -> String {
    let (mut found, mut tokens) = (BTreeSet::new(), document.tokens());
    while let Some((token, _)) = tokens.next() {
        let tokens::Token::Start(tag) = token else { continue };
        let (attribute, property) = match &*tag.name {
            "font" => ("color", "color"),
            "table" | "tbody" | "thead" | "tfoot" | "tr" | "td" | "th" => ("bgcolor", "background-color"),
            _ => continue,
        };
        found.extend(tokens.attribute(attribute).map(|value| (attribute, property, value)));
    }
    let mut rules = String::from(":where(mark){background:yellow;color:black}");
    for (attribute, property, value) in found {
        let Some(color) = Color::from_attribute(&value) else { continue };
        let element = if attribute == "color" { "font" } else { ":is(table,tbody,thead,tfoot,tr,td,th)" };
        let _ = write!(rules, ":where({element}[{attribute}=");
        let _ = cssparser::serialize_string(&value, &mut rules);
        let _ = write!(rules, "]){{{property}:{color}}}");
    }
    rules
}

/// For elements whose picture is in their `background` attribute. `scope` is the selector of the page's box.
pub(super) fn rule_for_pictures(scope: &str) -> String {
    format!("{scope} :where([background]){{{ON_PICTURE}{UNDER_PICTURE}}}")
}
