//! The rules of one scope, filed so that an element meets only those that may match it.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use selectors::parser::{Combinator, Component, Selector};

use super::matching::Dialect;
use super::values::Declaration;
use crate::page::scan::tree::Node;

/// A hash of a tag name, a class or an id, whatever its case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

/// A Bloom filter of keys.
#[derive(Clone, Copy, Default)]
pub(super) struct KeyBits([u64; 8]);

impl Key {
    fn new(mark: u8, name: &str) -> Self {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0000_01b3);
        Self(name.bytes().fold(step(0xcbf2_9ce4_8422_2325, mark), step))
    }

    /// With how telling it is.
    fn of(component: &Component<Dialect>) -> Option<(u8, Self)> {
        match component {
            Component::ID(id) => Some((2, Self::new(b'#', &id.0))),
            Component::Class(class) => Some((1, Self::new(b'.', &class.0))),
            Component::LocalName(tag) => Some((0, Self::new(b'<', &tag.lower_name.0))),
            _ => None,
        }
    }

    pub(super) fn each_of(element: Node<'_>, mut take: impl FnMut(Self)) {
        take(Self::new(b'<', element.name()));
        if element.attribute_count() > 0 {
            element.attribute("class").split_ascii_whitespace().for_each(|class| take(Self::new(b'.', class)));
            Some(element.attribute("id")).filter(|id| !id.is_empty()).iter().for_each(|id| take(Self::new(b'#', id)));
        }
    }
}

/// Whether each selector of a list plainly names a class or an id that is not `present`. It reads no further than is simple.
pub(super) fn names_only_absent(selectors: &str, present: &HashSet<Key>) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | 0x80..);
    let (bytes, mut at, mut depth, mut is_absent) = (selectors.as_bytes(), 0, 0_usize, false);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'.' | b'#' if depth == 0 && !is_absent => {
                let start = at;
                at += bytes[at..].iter().take_while(|byte| is_in_name(byte)).count();
                let is_whole = !matches!(bytes.get(at), Some(b'\\' | 0));
                is_absent = is_whole && !present.contains(&Key::new(byte, &selectors[start..at]));
            }
            b',' if depth == 0 && !std::mem::take(&mut is_absent) => return false,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'"' | b'\'' => match bytes[at..].iter().position(|&next| next == byte || next == b'\\') {
                Some(len) if bytes[at + len] == byte => at += len + 1,
                _ => return false,
            },
            b'\\' => at += 1,
            b'/' | b'@' | b';' => return false,
            _ => {}
        }
    }
    is_absent
}

impl KeyBits {
    pub(super) fn add(&mut self, key: Key) {
        self.0[(key.0 >> 40) as usize % 8] |= 1 << ((key.0 >> 32) % 64);
    }

    pub(super) fn may_have(self, others: Self) -> bool {
        self.0.iter().zip(others.0).fold(0, |lacking, (own, other)| lacking | (other & !own)) == 0
    }
}

/// `T` is what the rule declares.
pub(super) struct Rule<T = Rc<[Declaration]>> {
    pub(super) selector: Selector<Dialect>,
    /// What the element's ancestors must have among them.
    pub(super) ancestors: KeyBits,
    pub(super) declarations: T,
    /// While the sheets are read, its layer's number; after that, its layer's rank.
    pub(super) layer: usize,
}

/// The lists have places in `all`, which is in the order of the sheets.
#[derive(Default)]
pub(super) struct Rules<T = Rc<[Declaration]>> {
    pub(super) all: Vec<Rule<T>>,
    pub(super) by_key: HashMap<Key, Vec<usize>>,
    pub(super) for_any: Vec<usize>,
    pub(super) for_host: Vec<usize>,
    pub(super) for_slotted: Vec<usize>,
}

impl<T: Clone> Rules<T> {
    /// Leaves the rule out if it names what no element of the page has, as most rules of a saved page do.
    pub(super) fn add(&mut self, selector: &Selector<Dialect>, declarations: &T, layer: usize, present: &HashSet<Key>) {
        let mut components = selector.iter();
        let (mut subject, mut is_for_host, mut ancestors, mut combinator) = (None, false, KeyBits::default(), None);
        loop {
            for component in components.by_ref() {
                match (Key::of(component), combinator) {
                    (Some((_, key)), _) if !present.contains(&key) => return,
                    (Some(found), None) if subject.is_none_or(|(rank, _)| rank < found.0) => subject = Some(found),
                    (Some((_, key)), Some(Combinator::Child | Combinator::Descendant)) => ancestors.add(key),
                    (None, None) => is_for_host |= matches!(component, Component::Host(_)),
                    _ => {}
                }
            }
            combinator = components.next_sequence();
            match combinator {
                Some(Combinator::PseudoElement | Combinator::Part) => return,
                Some(_) => {}
                None => break,
            }
        }
        let list = match subject {
            _ if selector.is_slotted() => &mut self.for_slotted,
            _ if is_for_host => &mut self.for_host,
            Some((_, key)) => self.by_key.entry(key).or_default(),
            None => &mut self.for_any,
        };
        list.push(self.all.len());
        self.all.push(Rule { selector: selector.clone(), ancestors, declarations: declarations.clone(), layer });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_passed_over_only_if_none_of_its_selectors_can_match() {
        let present = HashSet::from_iter([Key::new(b'.', "here"), Key::new(b'.', "md:wide")]);
        for absent in
            [".gone", "#here", ".here > p.gone, .gone:not(.here, a)", "[title=',']  .gone", r".md\:wide .gone"]
        {
            assert!(names_only_absent(absent, &present), "{absent}");
        }
        for may_match in
            [".HERE", ".gone, p", "p, .gone", ":not(.gone)", "[href$='.gone']", r".md\:wide", "p /* .gone */", ""]
        {
            assert!(!names_only_absent(may_match, &present), "{may_match}");
        }
    }
}
