//! Declarations as their author wrote them, and the custom properties that their values name.

use std::fmt;
use std::rc::Rc;

use cssparser::{Parser, Token};
use foldhash::HashMap;

use crate::base::codec::find_ignore_case;
use crate::reading::style::sheets::next_statement;

/// In bytes. Properties that name each other twice over would double a value at each step.
const LONGEST_VALUE: usize = 64 << 10;
const MOST_SUBSTITUTIONS: usize = 200;

#[derive(Clone)]
pub(super) struct Written {
    /// In lower case, unless it is a custom property.
    pub(super) name: String,
    pub(super) value: String,
    pub(super) is_important: bool,
}

impl Written {
    pub(super) fn read(text: &str) -> Option<Self> {
        let text = on_one_line(text);
        let (name, value) = text.split_once(':')?;
        let important = value.rsplit_once('!').filter(|(_, word)| word.trim().eq_ignore_ascii_case("important"));
        Some(Self {
            name: if name.starts_with("--") { name.trim().into() } else { name.trim().to_ascii_lowercase() },
            value: important.map_or(value, |(value, _)| value).trim().into(),
            is_important: important.is_some(),
        })
    }

    pub(super) fn all_in(attribute: &str) -> Vec<Self> {
        let mut parser = Parser::new(attribute);
        std::iter::from_fn(|| next_statement(&mut parser, true)).filter_map(|one| Self::read(one.text)).collect()
    }

    pub(super) fn is_custom(&self) -> bool {
        self.name.starts_with("--")
    }

    /// What a shorthand and its longhands have in common, as `margin` for `margin-top`.
    pub(super) fn family(&self) -> &str {
        if self.name.starts_with('-') { &self.name } else { self.name.split('-').next().unwrap_or_default() }
    }

    /// Whether one of the two can set what the other sets.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let covers = |short: &str, long: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'));
        self.name == other.name
            || (!self.is_custom() && (covers(&self.name, &other.name) || covers(&other.name, &self.name)))
    }
}

impl fmt::Display for Written {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}{}", self.name, self.value, if self.is_important { " !important" } else { "" })
    }
}

/// Without its line ends, and without the comments that stand outside brackets.
pub(super) fn on_one_line(css: &str) -> String {
    let (mut parser, mut text, mut copied) = (Parser::new(css), String::new(), 0);
    while let Ok(token) = parser.next_including_whitespace_and_comments() {
        if let Token::Comment(comment) = token {
            let len = comment.len() + "/**/".len();
            let end = parser.position().byte_index();
            text += css.get(copied..end.saturating_sub(len)).unwrap_or_default();
            copied = end;
        }
    }
    text += &css[copied..];
    Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())).join(" ")
}

/// The custom properties that an element has or inherits.
#[derive(Clone, Default)]
pub(super) struct Variables(Rc<HashMap<String, Rc<str>>>);

impl Variables {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// With those among `declarations`, of which the last counts.
    pub(super) fn with<'d>(mut self, declarations: impl Iterator<Item = &'d Written> + Clone) -> Self {
        let own = declarations.filter(|one| one.is_custom());
        for one in own.clone() {
            Rc::make_mut(&mut self.0).insert(one.name.clone(), (*one.value).into());
        }
        // A child inherits a value with its `var()` filled in, whatever it sets itself.
        for one in own {
            if let Some(value) = self.0.get(&one.name).and_then(|value| self.fill(value)) {
                Rc::make_mut(&mut self.0).insert(one.name.clone(), value.into());
            }
        }
        self
    }

    /// `value` with each `var()` replaced. `None` if it has none, or one that has no value.
    pub(super) fn fill(&self, value: &str) -> Option<String> {
        find_ignore_case(value, "var(")?;
        let mut value = value.to_owned();
        for _ in 0..MOST_SUBSTITUTIONS {
            let Some(start) = find_ignore_case(&value, "var(") else { return Some(value.trim().into()) };
            let mut parser = Parser::new(&value[start..]);
            parser.next().ok()?;
            let arguments = crate::reading::style::sheets::block_text(&mut parser);
            let (name, fallback) =
                arguments.split_once(',').map_or((arguments, None), |(name, rest)| (name, Some(rest)));
            let found = self.0.get(name.trim()).map(|found| &**found).filter(|found| *found != "initial");
            let (new, end) = (found.or(fallback)?.trim().to_owned(), start + parser.position().byte_index());
            drop(parser);
            value.replace_range(start..end, &new);
            if value.len() > LONGEST_VALUE {
                break;
            }
        }
        None
    }
}
