//! Selectors as text: taken out of their lists and their nesting, and parted from what only a reader's actions decide.

use cssparser::{ParseError, Parser, Token};

use super::declaration::on_one_line;
use crate::reading::style::sheets::{block_text, skip};

/// The pseudo-classes that the markup alone decides.
const STRUCTURAL: [&str; 18] = [
    "any-link",
    "empty",
    "first-child",
    "first-of-type",
    "has",
    "is",
    "lang",
    "last-child",
    "last-of-type",
    "link",
    "not",
    "nth-child",
    "nth-last-child",
    "nth-last-of-type",
    "nth-of-type",
    "only-child",
    "only-of-type",
    "where",
];

/// What mail programs put around a mail or into it. Authors aim rules at these, which match nothing in the page itself.
const HOOKS: [&str; 16] = [
    "#outlook",
    ".externalclass",
    ".readmsgbody",
    "x-apple-data-detectors",
    "[data-og",
    "#messageviewbody",
    "#messagewebviewdiv",
    ".moz-text-html",
    "u+",
    "u~",
    ".a6s",
    ".abn",
    ".im",
    ".mso",
    "[owa]",
    ".yshortcuts",
];

/// Each selector of `list`, within each of `parents` if there are any.
pub(super) fn each_in(list: &str, parents: &[String]) -> Vec<String> {
    let own = Parser::new(list).parse_comma_separated_ignoring_errors(|one| {
        let start = one.position();
        skip(one).map(|()| on_one_line(one.slice_from(start))) as Result<String, ParseError<()>>
    });
    if parents.is_empty() {
        return own;
    }
    let parent = if let [only] = parents { only.clone() } else { format!(":is({})", parents.join(",")) };
    let nested = |own: String| match own.strip_prefix('&') {
        Some(rest) if !rest.contains('&') => Vec::from_iter(parents.iter().map(|parent| format!("{parent}{rest}"))),
        _ if own.contains('&') => vec![own.replace('&', &format!(":is({parent})"))],
        _ => Vec::from_iter(parents.iter().map(|parent| format!("{parent} {own}"))),
    };
    own.into_iter().flat_map(nested).collect()
}

/// A selector without its states, such as `:hover`, and its pseudo-elements.
pub(super) struct AtRest {
    pub(super) selector: String,
    pub(super) had_state: bool,
    pub(super) had_pseudo_element: bool,
}

pub(super) fn at_rest(selector: &str) -> AtRest {
    let mut rest = AtRest { selector: String::new(), had_state: false, had_pseudo_element: false };
    let (mut parser, mut copied) = (Parser::new(selector), 0);
    while let Ok(token) = parser.next_including_whitespace() {
        if *token != Token::Colon {
            continue;
        }
        let start = parser.position().byte_index() - 1;
        let has_two_colons = parser.try_parse(Parser::expect_colon).is_ok();
        let (name, arguments) = match parser.next_including_whitespace().cloned() {
            Ok(Token::Ident(name)) => (name.to_ascii_lowercase(), ""),
            Ok(Token::Function(name)) => (name.to_ascii_lowercase(), block_text(&mut parser)),
            _ => continue,
        };
        if has_two_colons || matches!(&*name, "before" | "after" | "first-line" | "first-letter") {
            rest.had_pseudo_element = true;
        } else if name == "root" || (STRUCTURAL.contains(&&*name) && !has_state(arguments)) {
            continue;
        } else {
            rest.had_state = true;
        }
        rest.selector += &selector[copied..start];
        copied = parser.position().byte_index();
        if rest.selector.chars().next_back().is_none_or(|last| " >+~".contains(last)) {
            rest.selector.push('*');
        }
    }
    rest.selector += &selector[copied..];
    rest
}

/// At any depth of brackets.
fn has_state(selectors: &str) -> bool {
    selectors.split(':').skip(1).any(|rest| {
        let name = rest.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '-').next().unwrap_or_default();
        !STRUCTURAL.iter().chain(&["root"]).any(|known| known.eq_ignore_ascii_case(name))
    })
}

pub(super) fn is_for_a_mail_program(selector: &str) -> bool {
    let selector = selector.to_ascii_lowercase().replace(" +", "+").replace(" ~", "~");
    let is_whole = |(at, hook): (usize, &str)| {
        let goes_on = selector[at + hook.len()..].starts_with(|next: char| next.is_ascii_alphanumeric() || next == '-');
        if hook.starts_with('u') { at == 0 } else { !goes_on || matches!(hook, "[data-og" | ".mso") }
    };
    HOOKS.iter().any(|hook| selector.match_indices(hook).any(is_whole))
}
