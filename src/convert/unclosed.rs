//! The elements that a page leaves open, which would swallow or hide what we put after it.

use std::borrow::Cow;

use crate::scan::tokens::{Token, is_void};

#[derive(Default)]
pub(super) struct Unclosed<'t>(Vec<Cow<'t, str>>);

impl<'t> Unclosed<'t> {
    pub(super) fn note(&mut self, token: &Token<'t>) {
        // The parser ends these by itself, or the caller does.
        let needs_no_end = |name: &str| {
            matches!(
                name,
                "html"
                    | "head"
                    | "body"
                    | "template"
                    | "noscript"
                    | "p"
                    | "li"
                    | "dd"
                    | "dt"
                    | "tr"
                    | "td"
                    | "th"
                    | "option"
            )
        };
        match token {
            Token::Start(tag) if !tag.is_self_closed && !is_void(&tag.name) && !needs_no_end(&tag.name) => {
                self.0.push(tag.name.clone())
            }
            Token::End(name) => {
                if let Some(distance) = self.0.iter().rev().take(64).position(|open| open == name) {
                    self.0.remove(self.0.len() - 1 - distance);
                }
            }
            _ => {}
        }
    }

    /// An end tag that closes nothing is ignored, so one too many does no harm.
    pub(super) fn end_tags(self) -> String {
        self.0.iter().rev().map(|name| format!("</{name}>")).collect()
    }
}
