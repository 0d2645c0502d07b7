//! The words that stand for a form's controls, which the view does not keep.

use crate::page::scan::tokens::{Token, Tokenizer};
use crate::reading::controls::{self, Choice};

/// Of the `<input>` that has just been read.
pub(super) fn of_input(tokens: &Tokenizer<'_>) -> Option<String> {
    let kind = tokens.attribute("type").unwrap_or_default();
    match controls::tick(&kind, tokens.attribute("checked").is_some()) {
        Some(tick) => Some(tick.into()),
        None => controls::in_brackets(&tokens.attribute(controls::shown_attribute(&kind)?)?),
    }
}

/// A control whose content is not shown as it stands, while that is read.
pub(super) enum Open {
    Select(Choice),
    Suggestions,
    /// With what it shows.
    Gauge(String),
}

impl Open {
    /// `name` is that of the tag that has just been read.
    pub(super) fn new(name: &str, tokens: &Tokenizer<'_>) -> Option<Self> {
        let attributes = |name: &str| tokens.attribute(name).map(String::from);
        match name {
            "select" => Some(Self::Select(Choice::new(&attributes))),
            "datalist" => Some(Self::Suggestions),
            "progress" | "meter" => Some(Self::Gauge(controls::share(&attributes))),
            _ => None,
        }
    }

    /// Returns whether the token, whose text is `source`, belongs to it. Any other ends it, so that an unclosed one hides nothing.
    pub(super) fn take(&mut self, token: &Token<'_>, source: &str, tokens: &Tokenizer<'_>) -> bool {
        let is_inner = |name: &str| matches!(name, "option" | "optgroup" | "hr" | "font" | "b" | "i");
        match (token, self) {
            (Token::Start(tag), Self::Select(choice)) if tag.name == "option" => {
                choice.begin_option(&|name| tokens.attribute(name).map(String::from))
            }
            (Token::Start(tag), _) => return is_inner(&tag.name),
            (Token::End(name), _) => return is_inner(name),
            (Token::Text, Self::Select(choice)) => choice.add_text(&htmlize::unescape(source)),
            _ => {}
        }
        true
    }

    pub(super) fn into_words(self) -> String {
        let value = match self {
            Self::Select(choice) => choice.chosen(),
            Self::Suggestions => String::new(),
            Self::Gauge(share) => share,
        };
        controls::in_brackets(&value).unwrap_or_default()
    }
}
