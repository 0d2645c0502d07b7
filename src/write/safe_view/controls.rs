//! The words that stand for a form's controls, which the view does not keep.

use crate::page::scan::tokens::{Token, Tokenizer};
use crate::reading::controls;

/// Of the `<input>` that has just been read.
pub(super) fn of_input(tokens: &Tokenizer<'_>) -> Option<String> {
    let kind = tokens.attribute("type").unwrap_or_default();
    match controls::tick(&kind, tokens.attribute("checked").is_some()) {
        Some(tick) => Some(tick.into()),
        None => controls::in_brackets(&tokens.attribute(controls::shown_attribute(&kind)?)?),
    }
}

/// The `<select>` in hand.
pub(super) struct Choice {
    is_multiple: bool,
    options: Vec<(bool, String)>,
}

impl Choice {
    pub(super) fn new(tokens: &Tokenizer<'_>) -> Self {
        Self { is_multiple: tokens.attribute("multiple").is_some(), options: Vec::new() }
    }

    /// Returns whether the token, whose text is `source`, belongs to it. Any other ends it, so that an unclosed one hides nothing.
    pub(super) fn take(&mut self, token: &Token<'_>, source: &str, tokens: &Tokenizer<'_>) -> bool {
        match token {
            Token::Start(tag) if tag.name == "option" => {
                self.options.push((tokens.attribute("selected").is_some(), String::new()))
            }
            Token::Start(tag) => return matches!(&*tag.name, "optgroup" | "hr" | "font" | "b" | "i"),
            Token::End(name) => return matches!(&**name, "option" | "optgroup" | "font" | "b" | "i"),
            Token::Text => {
                self.options.last_mut().into_iter().for_each(|(_, text)| *text += &htmlize::unescape(source))
            }
            _ => {}
        }
        true
    }

    pub(super) fn into_words(self) -> String {
        controls::in_brackets(&controls::chosen(&self.options, self.is_multiple)).unwrap_or_default()
    }
}
