//! Operators, brackets, quotation marks and the names of fields. An error says what is not understood.
//!
//! From the tightest: `NOT` and `-`, `AND`, `OR`, a space. So `a b OR c` reads as in Gmail, and `a AND b OR c` as in notmuch.

use super::leaf::Node;
use super::values::{Ending, FIELD_NAMES, value};

/// In characters.
const LONGEST: usize = 10_000;
const DEEPEST: usize = 40;
const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
/// Other programs have these.
const FOREIGN_OPERATORS: [&str; 4] = ["XOR", "NEAR", "ADJ", "AROUND"];

type Parsed = Result<Node, String>;

pub(super) fn parse(text: &str) -> Parsed {
    if text.chars().count() > LONGEST {
        return Err(format!("it is longer than {LONGEST} characters"));
    }
    let mut parser = Parser { rest: text, depth: 0 };
    let root = parser.sequence("")?;
    if parser.rest.is_empty() { Ok(root) } else { Err("a ) has no ( before it".into()) }
}

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

impl<'t> Parser<'t> {
    /// What follows up to a space, a bracket or a quotation mark.
    fn word(&self) -> &'t str {
        let is_end = |sign: char| sign.is_whitespace() || matches!(sign, '(' | ')') || QUOTES.contains(&sign);
        self.rest.split(is_end).next().unwrap_or_default()
    }

    fn take_operator(&mut self, name: &str) -> bool {
        self.rest = self.rest.trim_start();
        let is_there = self.word() == name;
        self.rest = &self.rest[if is_there { name.len() } else { 0 }..];
        is_there
    }

    fn is_at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.is_empty() || self.rest.starts_with(')')
    }

    /// `field` is that before the brackets around it, or empty.
    fn sequence(&mut self, field: &str) -> Parsed {
        let mut members = Vec::new();
        while !self.is_at_end() {
            let mut alternatives = vec![self.conjunction(field, "")?];
            while self.take_operator("OR") {
                alternatives.push(self.conjunction(field, "OR")?);
            }
            members.push(Node::Any(alternatives));
        }
        match (members.is_empty(), self.depth) {
            (true, 0) if self.rest.is_empty() => Err("there is nothing to look for; * finds every message".into()),
            (true, 1..) => Err("a ( has nothing after it".into()),
            _ => Ok(Node::All(members)),
        }
    }

    fn conjunction(&mut self, field: &str, after: &str) -> Parsed {
        let mut members = vec![self.operand(field, after)?];
        while self.take_operator("AND") {
            members.push(self.operand(field, "AND")?);
        }
        Ok(Node::All(members))
    }

    /// `after` is the operator before it, or empty.
    fn operand(&mut self, field: &str, after: &str) -> Parsed {
        if self.is_at_end() {
            return Err(format!("{after} has nothing after it"));
        }
        if self.depth == DEEPEST {
            return Err(format!("it is nested more than {DEEPEST} deep"));
        }
        self.depth += 1;
        let word = self.word();
        let node = match self.rest.strip_prefix('-') {
            _ if matches!(word, "OR" | "AND") => Err(format!("{word} has nothing before it")),
            _ if FOREIGN_OPERATORS.contains(&word.split('/').next().unwrap_or_default()) => {
                Err(format!("{word} is no operator here; put it in quotation marks to look for the word"))
            }
            _ if self.take_operator("NOT") => self.operand(field, "NOT").map(|inner| Node::Not(inner.into())),
            Some(rest) if rest.is_empty() || rest.starts_with(|next: char| next.is_whitespace() || next == '-') => {
                Err(format!("\"{word}\" is not understood: a - must stand right before what it leaves out"))
            }
            Some(rest) => {
                self.rest = rest;
                self.operand(field, "-").map(|inner| Node::Not(inner.into()))
            }
            None => self.field().and_then(|own| self.value(own.unwrap_or(field))),
        };
        self.depth -= 1;
        node
    }

    /// A URL, a time of day and "Re:" before a space name none.
    fn field(&mut self) -> Result<Option<&'static str>, String> {
        let name =
            self.rest.split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '_').next().unwrap_or_default();
        let Some(after) = self.rest[name.len()..].strip_prefix([':', '：']) else { return Ok(None) };
        let is_plain_text = !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || after.chars().next().is_none_or(|next| next.is_whitespace() || "/\\:)".contains(next));
        match FIELD_NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name)) {
            Some(known) => {
                self.rest = after;
                if self.is_at_end() { Err(format!("{known}: has nothing after it")) } else { Ok(Some(known)) }
            }
            None if is_plain_text => Ok(None),
            None => Err(format!("{name}: is no field; there are {}:", FIELD_NAMES.join(":, "))),
        }
    }

    fn value(&mut self, field: &str) -> Parsed {
        if let Some(inside) = self.rest.strip_prefix('(') {
            self.rest = inside;
            let node = self.sequence(field)?;
            self.rest = self.rest.strip_prefix(')').ok_or("a ( is never closed")?;
            return Ok(node);
        }
        if let Some(inside) = self.rest.strip_prefix(QUOTES) {
            let (text, rest) = inside.split_once(QUOTES).ok_or("a quotation mark is never closed")?;
            self.rest = rest.strip_prefix('*').unwrap_or(rest);
            let is_open = rest.starts_with('*') || text.ends_with('*');
            return value(field, text.trim_end_matches('*'), if is_open { Ending::Open } else { Ending::Whole });
        }
        let word = self.word();
        self.rest = &self.rest[word.len()..];
        match word.strip_suffix('*') {
            _ if word.contains(['{', '}', '|']) => {
                Err(format!("\"{word}\" is not understood; write OR between alternatives"))
            }
            _ if word.split(',').filter(|piece| piece.contains('@')).count() > 1 => {
                Err(format!("\"{word}\" is not understood; write OR between alternatives"))
            }
            _ if word.trim_end_matches('?').contains('?') && !word.contains(['/', '=']) => {
                Err(format!("\"{word}\" is not understood: a ? stands for no letter"))
            }
            _ if field == "in" && word == "anywhere" => Ok(Node::All(Vec::new())),
            Some("") if field.is_empty() => Ok(Node::All(Vec::new())),
            Some(start) if !start.is_empty() => value(field, start, Ending::Open),
            _ => value(field, word, Ending::AsTyped),
        }
    }
}
