//! Our tree as the crate `selectors` needs to see it.

use std::borrow::Borrow;
use std::cell::Cell;
use std::fmt;

use cssparser::{CowRcStr, ParseError, ToCss};
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::matching::{
    ElementSelectorFlags, MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};
use selectors::parser::{NonTSPseudoClass, PseudoElement, SelectorParseErrorKind};
use selectors::{Element, OpaqueElement, SelectorImpl};

use super::shadow::Shadows;
use crate::base::codec::stable_hash;
use crate::page::scan::tree::{Node, Tree};

/// The types that our selectors are made of, and their parser.
#[derive(Clone, Debug)]
pub(super) struct Dialect;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Name(pub(super) Box<str>);

/// A pseudo-class by what makes it match in a page at rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum State {
    Always,
    Never,
    /// Only what the reader does.
    Touched,
    Link,
    Checked,
    Attribute(&'static str),
    NoAttribute(&'static str),
    Language(Name),
}

/// Any pseudo-element. What it shows is no text of the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Generated;

impl SelectorImpl for Dialect {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = str;
    type BorrowedLocalName = str;
    type NonTSPseudoClass = State;
    type PseudoElement = Generated;
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl precomputed_hash::PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        stable_hash(self.0.as_bytes()) as u32
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

impl ToCss for State {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, ":{self:?}")
    }
}

impl ToCss for Generated {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        out.write_str("::generated")
    }
}

impl NonTSPseudoClass for State {
    fn is_active_or_hover(&self) -> bool {
        *self == Self::Touched
    }

    fn is_user_action_state(&self) -> bool {
        *self == Self::Touched
    }
}

impl PseudoElement for Generated {
    fn accepts_state_pseudo_classes(&self) -> bool {
        true
    }
}

type Parsed<T> = Result<T, ParseError<SelectorParseErrorKind>>;

fn unsupported<T>() -> Parsed<T> {
    Err(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement))
}

impl<'i> selectors::Parser<'i> for Dialect {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_slotted(&self) -> bool {
        true
    }

    fn parse_part(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_parent_selector(&self) -> bool {
        true
    }

    fn parse_host(&self) -> bool {
        true
    }

    /// An unknown one voids its whole rule, which is how authors aim a rule at one other browser.
    fn parse_non_ts_pseudo_class(&self, name: CowRcStr<'i>) -> Parsed<State> {
        Ok(match &*name.to_ascii_lowercase() {
            "defined" | "valid" | "read-only" => State::Always,
            "hover" | "active" | "focus" | "focus-within" | "focus-visible" | "target" => State::Touched,
            "link" | "any-link" | "-webkit-any-link" => State::Link,
            "checked" => State::Checked,
            "disabled" => State::Attribute("disabled"),
            "required" => State::Attribute("required"),
            "open" => State::Attribute("open"),
            "enabled" => State::NoAttribute("disabled"),
            "optional" => State::NoAttribute("required"),
            "visited"
            | "invalid"
            | "indeterminate"
            | "default"
            | "read-write"
            | "placeholder-shown"
            | "autofill"
            | "-webkit-autofill"
            | "fullscreen"
            | "-webkit-full-screen"
            | "modal"
            | "popover-open"
            | "in-range"
            | "out-of-range"
            | "user-invalid" => State::Never,
            _ => return unsupported(),
        })
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: CowRcStr<'i>,
        arguments: &mut cssparser::Parser<'i>,
        _: bool,
    ) -> Parsed<State> {
        let first = arguments.expect_ident_or_string()?.to_ascii_lowercase();
        while arguments.next().is_ok() {}
        match &*name.to_ascii_lowercase() {
            "lang" => Ok(State::Language(Name(first.into()))),
            "dir" => Ok(if first == "ltr" { State::Always } else { State::Never }),
            _ => unsupported(),
        }
    }

    fn parse_pseudo_element(&self, name: CowRcStr<'i>) -> Parsed<Generated> {
        if name.starts_with('-') && !name.starts_with("-webkit-") { unsupported() } else { Ok(Generated) }
    }
}

pub(super) fn context(caches: &mut SelectorCaches, is_quirky: bool) -> MatchingContext<'_, Dialect> {
    let quirks = if is_quirky { QuirksMode::Quirks } else { QuirksMode::NoQuirks };
    MatchingContext::new(
        MatchingMode::Normal,
        None,
        caches,
        quirks,
        NeedsSelectorFlags::No,
        MatchingForInvalidation::No,
    )
}

/// What all elements of a tree share while selectors are matched.
pub(super) struct Surroundings<'t> {
    pub(super) tree: &'t Tree<'t>,
    pub(super) shadows: Shadows,
    pub(super) is_touched: bool,
    /// The work done for the element in hand.
    pub(super) steps: Cell<usize>,
}

/// After so many steps for one element the tree seems to end, so that matching does.
pub(super) const MOST_STEPS: usize = 20_000_000;

#[derive(Clone, Copy)]
pub(super) struct Subject<'s> {
    pub(super) node: Node<'s>,
    pub(super) around: &'s Surroundings<'s>,
}

impl fmt::Debug for Subject<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.node.name())
    }
}

impl<'s> Subject<'s> {
    fn pay(&self, steps: usize) -> bool {
        self.around.steps.set(self.around.steps.get().saturating_add(steps));
        self.around.steps.get() < MOST_STEPS
    }

    fn at(&self, node: Node<'s>) -> Self {
        Self { node, ..*self }
    }

    /// The first of `nodes` that is an element.
    fn first_of(&self, nodes: impl Iterator<Item = Node<'s>>) -> Option<Self> {
        let mut paid = nodes.take_while(|_| self.pay(1));
        paid.find(|node| node.is_element() && !self.around.shadows.is_root(*node)).map(|node| self.at(node))
    }

    fn attribute_is(&self, name: &str, is_it: impl FnOnce(&str) -> bool) -> bool {
        let span = self.node.attribute_span(name);
        self.pay(1 + self.node.attribute_count() / 4 + span.as_ref().map_or(0, |span| span.len() / 8))
            && span.is_some_and(|span| is_it(&self.node.value_at(span)))
    }
}

impl Element for Subject<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.node.entry())
    }

    fn parent_element(&self) -> Option<Self> {
        self.first_of(self.node.parent().into_iter())
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        self.node.parent().is_some_and(|parent| self.around.shadows.is_root(parent))
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        Some(self.at(self.around.shadows.root_around(self.node)?.parent()?))
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        let parent = self.node.parent()?;
        let before = |node: Node<'_>| {
            let previous = self.around.tree.node(node.previous().place());
            let mut outward = std::iter::successors(Some(previous), |inner| inner.parent())
                .take_while(|outer| *outer != parent && self.pay(1));
            outward.find(|outer| outer.parent() == Some(parent))
        };
        self.first_of(std::iter::successors(before(self.node), |&node| before(node)))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.first_of(std::iter::successors(self.node.next_sibling(), |node| node.next_sibling()))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first_of(self.node.children())
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.pay(1) && self.node.name() == name
    }

    fn has_namespace(&self, _: &str) -> bool {
        false
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.node.name() == other.node.name()
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Name>,
        name: &Name,
        operation: &AttrSelectorOperation<&Name>,
    ) -> bool {
        self.attribute_is(&name.0, |value| operation.eval_str(value))
    }

    fn match_non_ts_pseudo_class(&self, state: &State, _: &mut MatchingContext<'_, Dialect>) -> bool {
        let has = |name: &str| self.attribute_is(name, |_| true);
        match state {
            State::Always | State::Never => self.pay(1) && *state == State::Always,
            State::Touched => self.around.is_touched,
            State::Link => self.is_link(),
            State::Checked => has("checked") || has("selected") || self.around.is_touched,
            State::Attribute(name) => has(name),
            State::NoAttribute(name) => !has(name),
            State::Language(wanted) => {
                let mut outward = std::iter::successors(Some(*self), Self::parent_element);
                let labelled = outward.find(|outer| outer.attribute_is("lang", |_| true));
                labelled.is_some_and(|outer| {
                    outer.attribute_is("lang", |own| own.to_ascii_lowercase().starts_with(&*wanted.0))
                })
            }
        }
    }

    fn match_pseudo_element(&self, _: &Generated, _: &mut MatchingContext<'_, Dialect>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_link(&self) -> bool {
        self.node.name() == "a" && self.pay(1 + self.node.attribute_count() / 4) && self.node.has_attribute("href")
    }

    fn is_html_slot_element(&self) -> bool {
        self.node.name() == "slot"
    }

    fn assigned_slot(&self) -> Option<Self> {
        Some(self.at(self.around.tree.node(*self.around.shadows.slots.get(&self.node.place())?)))
    }

    fn has_id(&self, id: &Name, case: CaseSensitivity) -> bool {
        self.attribute_is("id", |own| case.eq(own.as_bytes(), id.0.as_bytes()))
    }

    fn has_class(&self, class: &Name, case: CaseSensitivity) -> bool {
        self.attribute_is("class", |all| {
            all.split_ascii_whitespace().any(|own| case.eq(own.as_bytes(), class.0.as_bytes()))
        })
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn is_empty(&self) -> bool {
        self.node
            .children()
            .all(|child| self.pay(1) && (child.name() == "#comment" || self.around.shadows.is_root(child)))
    }

    fn is_root(&self) -> bool {
        self.node.parent().is_none()
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
