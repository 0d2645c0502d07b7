//! Which declarations each element gets in its `style`, and which rules must stay rules.
//!
//! An attribute outranks every rule that is not important. So where a rule that stays, such as one for phones, outranked
//! one that is inlined, it becomes important; and an inlined declaration that outranked such a rule becomes so too.

use cssparser::Parser;
use foldhash::{HashMap, HashSet};
use selectors::SelectorList;
use selectors::matching::{SelectorCaches, matches_selector};
use selectors::parser::ParseRelative;

use super::declaration::{Variables, Written};
use super::selector::{at_rest, is_for_a_mail_program};
use super::sheet::{Entry, Rule};
use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::scan::tree::{Node, Tree};
use crate::reading::style::matching::{self, Dialect, MOST_STEPS, Subject, Surroundings};
use crate::reading::style::rules::{Key, Rules};
use crate::reading::style::sheets::is_too_deep_to_match;
use crate::reading::style::{COST_OF_A_STEP, Rank, Shadows};

/// What becomes of an entry of the sheets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// It has matched no element so far.
    Unmatched,
    Inlined,
    Stays,
}

/// A rule as the elements meet it.
#[derive(Clone, Copy, Default)]
struct Candidate {
    entry: usize,
    specificity: u32,
    /// It applies whatever the screen and the reader do.
    is_unconditional: bool,
    is_for_pseudo_element: bool,
}

/// A declaration that an element meets.
struct Offer<'e> {
    declaration: &'e Written,
    rank: Rank,
    is_inlined: bool,
}

pub(super) struct Cascade<'e, 't> {
    entries: &'e [Entry],
    fates: Vec<Fate>,
    /// For each element, the rules that match it.
    matched: Vec<(Node<'t>, Vec<Candidate>)>,
    /// The families of properties that become important in the rules that stay.
    promoted: HashSet<String>,
}

impl<'e, 't> Cascade<'e, 't> {
    pub(super) fn new(entries: &'e [Entry], tree: &'t Tree<'t>, is_quirky: bool, budget: &Budget) -> Result<Self> {
        let (root, body) = (tree.root(), tree.body());
        let elements =
            Vec::from_iter([root, body].into_iter().chain(body.descendants()).filter(|node| node.is_element()));
        let (matched, promoted) = Default::default();
        let mut cascade = Self { entries, fates: vec![Fate::Unmatched; entries.len()], matched, promoted };
        let rules = cascade.file_rules(&elements);
        let around = Surroundings { tree, shadows: Shadows::new(tree), is_touched: false, steps: 0.into() };
        let mut caches = SelectorCaches::default();
        for element in elements {
            let (subject, mut places) = (Subject { node: element, around: &around }, rules.for_any.clone());
            Key::each_of(element, |key| places.extend(rules.by_key.get(&key).into_iter().flatten()));
            places.sort_unstable();
            places.dedup();
            budget.spend_work(places.len() * COST_OF_A_STEP)?;
            let mut context = matching::context(&mut caches, is_quirky);
            places.retain(|&place| matches_selector(&rules.all[place].selector, 0, None, &subject, &mut context));
            match around.steps.take() {
                MOST_STEPS.. => return Err(budget.too_much_work()),
                steps => budget.spend_work(steps * COST_OF_A_STEP)?,
            }
            let candidates = Vec::from_iter(places.into_iter().map(|place| rules.all[place].declarations));
            cascade.note(element, candidates, budget)?;
        }
        Ok(cascade)
    }

    /// A rule that we cannot judge stays.
    fn file_rules(&mut self, elements: &[Node<'t>]) -> Rules<Candidate> {
        let parse = |text: &str| {
            let list = Parser::new(text).parse_entirely(|text| SelectorList::parse(&Dialect, text, ParseRelative::No));
            list.ok().filter(|_| !is_too_deep_to_match(text))?.slice().first().cloned()
        };
        let (mut rules, mut present) = (Rules::default(), HashSet::default());
        elements.iter().for_each(|&element| Key::each_of(element, |key| _ = present.insert(key)));
        for (place, entry) in self.entries.iter().enumerate() {
            let Some((rule, rest)) = entry.rule().map(|rule| (rule, at_rest(&rule.selector))) else { continue };
            let Some(selector) = parse(&rest.selector) else {
                self.fates[place] = Fate::Stays;
                continue;
            };
            let candidate = Candidate {
                entry: place,
                specificity: parse(&rule.selector).map_or(selector.specificity(), |whole| whole.specificity()),
                is_unconditional: entry.conditions.is_empty() && !rest.had_state && !rest.had_pseudo_element,
                is_for_pseudo_element: rest.had_pseudo_element,
            };
            rules.add(&selector, &candidate, rule.layer, &present);
        }
        rules
    }

    fn note(&mut self, element: Node<'t>, mut candidates: Vec<Candidate>, budget: &Budget) -> Result<()> {
        for candidate in &candidates {
            self.fates[candidate.entry] = if candidate.is_unconditional { Fate::Inlined } else { Fate::Stays };
        }
        candidates.retain(|candidate| !candidate.is_for_pseudo_element);
        let own = Written::all_in(&element.attribute("style"));
        let offers = self.offers(&candidates, &own);
        let lens = offers.iter().map(|offer| offer.declaration.value.len() + offers.len());
        budget.spend_work(lens.sum::<usize>() * COST_OF_A_STEP)?;
        let outranks_inlined = |(place, offer): &(usize, &Offer<'_>)| {
            let is_rival = |lower: &Offer<'_>| lower.is_inlined && lower.declaration.overlaps(offer.declaration);
            !offer.is_inlined && offers[..*place].iter().any(is_rival)
        };
        let families = offers.iter().enumerate().filter(outranks_inlined).map(|(_, offer)| offer.declaration.family());
        let families = Vec::from_iter(families.map(String::from));
        self.promoted.extend(families);
        self.matched.push((element, candidates));
        Ok(())
    }

    /// From the weakest to the strongest. `own` is the element's attribute.
    fn offers<'o>(&self, candidates: &[Candidate], own: &'o [Written]) -> Vec<Offer<'o>>
    where
        'e: 'o,
    {
        let mut offers = Vec::new();
        let mut add = |declarations: &'o [Written], rank: Rank, is_inlined: bool| {
            let important = Rank { is_important: true, layer: usize::MAX - rank.layer, ..rank };
            offers.extend(declarations.iter().map(|declaration| Offer {
                declaration,
                rank: if declaration.is_important { important } else { rank },
                is_inlined,
            }));
        };
        for &Candidate { entry, specificity, is_unconditional, .. } in candidates {
            if let Some(rule) = self.entries[entry].rule() {
                let rank = Rank { layer: rule.layer, specificity, order: entry, ..Rank::default() };
                add(&rule.declarations, rank, is_unconditional);
            }
        }
        add(own, Rank { is_in_attribute: true, ..Rank::default() }, true);
        offers.sort_by_key(|offer| offer.rank);
        offers
    }

    /// Whether a rule stays. `is_named_for_outlook` says whether a conditional comment may have what it selects.
    pub(super) fn keeps(&self, place: usize, rule: &Rule, is_named_for_outlook: impl Fn(&str) -> bool) -> bool {
        match self.fates[place] {
            Fate::Stays => true,
            _ if is_for_a_mail_program(&rule.selector) => true,
            Fate::Inlined => false,
            Fate::Unmatched => rule.is_own || is_named_for_outlook(&rule.selector),
        }
    }

    /// A declaration as it stands in a rule that stays.
    pub(super) fn in_kept_rule(&self, declaration: &Written) -> Written {
        let is_important = declaration.is_important || self.promoted.contains(declaration.family());
        Written { is_important, ..declaration.clone() }
    }

    /// The new `style` of each element that needs one. Gmail knows no `var()`, so that is filled in; but it also stays
    /// if the rules that stay change the custom properties. `kept` is their text.
    pub(super) fn styles(&self, kept: &str, budget: &Budget) -> Result<Vec<(Node<'t>, String)>> {
        let are_variables_live = kept.contains("{--") || kept.contains(";--");
        let (mut styles, mut variables) = (Vec::new(), HashMap::<usize, Variables>::default());
        for (element, candidates) in &self.matched {
            let own = Written::all_in(&element.attribute("style"));
            let winners = self.winners(&self.offers(candidates, &own));
            let inherited = element.parent().and_then(|parent| variables.get(&parent.place())).cloned();
            let in_scope = inherited.unwrap_or_default().with(winners.iter());
            let mut written = Vec::new();
            for declaration in winners {
                if declaration.is_custom() {
                    budget.spend_work(in_scope.len())?;
                    written.extend((are_variables_live || kept.contains("var(")).then_some(declaration));
                    continue;
                }
                let filled = in_scope.fill(&declaration.value).map(|value| Written { value, ..declaration.clone() });
                let keeps_own = filled.is_none() || are_variables_live;
                written.extend(filled.into_iter().chain(keeps_own.then_some(declaration)));
            }
            let style = Vec::from_iter(written.iter().map(Written::to_string)).join(";");
            budget.spend_work(style.len() * COST_OF_A_STEP)?;
            if style != Vec::from_iter(own.iter().map(Written::to_string)).join(";") {
                styles.push((*element, style));
            }
            variables.insert(element.place(), in_scope);
        }
        Ok(styles)
    }

    /// What one rule declares twice is a fallback for older programs, and stays twice.
    fn winners(&self, offers: &[Offer<'_>]) -> Vec<Written> {
        let mut winners = Vec::new();
        for (place, offer) in offers.iter().enumerate().filter(|(_, offer)| offer.is_inlined) {
            let (declaration, weaker, stronger) = (offer.declaration, &offers[..place], &offers[place + 1..]);
            if stronger
                .iter()
                .any(|other| other.is_inlined && other.declaration.name == declaration.name && other.rank != offer.rank)
            {
                continue;
            }
            let is_rival = |other: &&Offer<'_>| !other.is_inlined && other.declaration.overlaps(declaration);
            let must_hold_out =
                weaker.iter().filter(is_rival).any(|other| self.in_kept_rule(other.declaration).is_important)
                    && !stronger.iter().any(|other| is_rival(&other));
            let is_important = must_hold_out || (declaration.is_important && offer.rank.is_in_attribute);
            winners.push(Written { is_important, ..declaration.clone() });
        }
        winners
    }
}
