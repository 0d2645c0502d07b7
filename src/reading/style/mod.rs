//! Computed style: one [cascade](https://www.w3.org/TR/css-cascade-5/#cascade-sort) over a page's `<style>` elements, its
//! `style` attributes and its saved stylesheets, for the few properties that decide what is read.

mod computed;
mod conditions;
pub(crate) mod inlining;
mod matching;
mod rules;
mod shadow;
mod sheets;
mod values;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use computed::Cascaded;
pub(crate) use computed::Style;
pub(crate) use conditions::Screen;
use foldhash::{HashMap, HashSet};
use matching::{MOST_STEPS, Subject, Surroundings};
use rules::{Key, Rules};
use selectors::Element;
use selectors::matching::{self as engine, SelectorCaches};
pub(crate) use shadow::Shadows;
use sheets::SheetReader;
use values::{Declaration, PROPERTY_COUNT};
pub(crate) use values::{Display, Family, Numbering, Raise, WhiteSpace, WordList};

use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::Document;
use crate::page::scan::tokens::without_cdata;
use crate::page::scan::tree::{Node, Tree};

/// One step through the tree or one comparison, in units of work.
const COST_OF_A_STEP: usize = 2;
/// A newsletter has the same few `style` attributes over and over.
const MOST_REMEMBERED: usize = 2048;

/// Which of a page's CSS counts.
#[derive(Clone, Copy)]
pub(crate) enum Cascade {
    Whole(Screen),
    /// Only the `style` attributes, whose cost no page can multiply.
    AttributesOnly,
}

impl Default for Cascade {
    fn default() -> Self {
        Self::Whole(Screen::DESKTOP)
    }
}

/// For a caller that cannot fail: if the stylesheets take `read` past the budget, it reads once more without them.
pub(crate) fn with_fallback<T: Default>(page: &Page<'_>, read: impl Fn(Cascade, &Budget) -> Result<T>) -> T {
    let plainly = |_| read(Cascade::AttributesOnly, &Budget::for_one_pass(page.message()));
    read(Cascade::default(), &page.budget()).or_else(plainly).unwrap_or_default()
}

/// Of two declarations the greater wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_important: bool,
    /// The page outranks a shadow root, but for what is important.
    is_of_stronger_scope: bool,
    is_in_attribute: bool,
    layer: usize,
    specificity: u32,
    order: usize,
}

/// The declaration that leads so far, for each property.
struct Leaders {
    values: Cascaded,
    ranks: [Rank; PROPERTY_COUNT],
}

impl Leaders {
    /// `rank` is that of a declaration that is not important.
    fn offer(leaders: &mut Option<Self>, declarations: &[Declaration], rank: Rank) {
        let important = Rank {
            is_important: true,
            is_of_stronger_scope: !rank.is_of_stronger_scope,
            layer: usize::MAX - rank.layer,
            ..rank
        };
        for &Declaration { property, value, is_important } in declarations {
            let Self { values, ranks } = leaders.get_or_insert_with(|| Self {
                values: [None; PROPERTY_COUNT],
                ranks: [Rank::default(); PROPERTY_COUNT],
            });
            let (place, rank) = (property as usize, if is_important { important } else { rank });
            if rank >= ranks[place] {
                (values[place], ranks[place]) = (Some(value), rank);
            }
        }
    }
}

/// The styles of one tree. Each is computed when a walk comes to its element, and none is kept.
pub(crate) struct Styles<'t> {
    around: Surroundings<'t>,
    /// By the place of a shadow root. `None` is the page itself.
    scopes: HashMap<Option<usize>, Rc<Rules>>,
    is_quirky: bool,
    budget: &'t Budget,
    caches: RefCell<SelectorCaches>,
    /// Those of the element in hand.
    own_keys: RefCell<Vec<Key>>,
    attributes: RefCell<HashMap<Box<str>, Vec<Declaration>>>,
}

/// The CSS in a range of a page or a stylesheet.
type Sheet<'p> = (&'p ResolvedDocument<'p>, Range<usize>);

impl<'t> Styles<'t> {
    /// `tree` is of `resolved`.
    pub(crate) fn new<'p>(
        page: &'p Page<'p>,
        resolved: &'p ResolvedDocument<'p>,
        tree: &'t Tree<'t>,
        cascade: Cascade,
        budget: &'t Budget,
    ) -> Result<Self> {
        let around = Surroundings { tree, shadows: Shadows::new(tree), is_touched: false, steps: 0.into() };
        let (scopes, caches, own_keys, attributes) = Default::default();
        let mut styles =
            Self { around, scopes, is_quirky: is_quirky(&resolved.document), budget, caches, own_keys, attributes };
        let Cascade::Whole(screen) = cascade else { return Ok(styles) };
        styles.around.is_touched = screen.is_touched;
        let sheets = styles.sheets(page, resolved, screen);
        let mut present = HashSet::default();
        if !sheets.is_empty() {
            let elements = [tree.root()].into_iter().chain(tree.root().descendants()).filter(|node| node.is_element());
            elements.for_each(|element| Key::each_of(element, |key| _ = present.insert(key)));
            budget.take_memory(present.len() * 4 * size_of::<Key>())?;
        }
        // Each copy of a component has the same sheets.
        let mut known: HashMap<Vec<Cow<'_, str>>, Rc<Rules>> = HashMap::default();
        for (scope, sheets) in sheets {
            let name = |(sheet, range): &Sheet<'p>| -> Cow<'p, str> {
                if sheet.part == resolved.part {
                    sheet.document.text()[range.clone()].into()
                } else {
                    sheet.part.key().to_string().into()
                }
            };
            let names = Vec::from_iter(sheets.iter().map(name));
            if !known.contains_key(&names) {
                let mut reader = SheetReader::new(page, screen, &present, budget);
                first_and_last_copies(&names)
                    .into_iter()
                    .try_for_each(|place| reader.read(sheets[place].0, sheets[place].1.clone()))?;
                known.insert(names.clone(), Rc::new(reader.finish()));
            }
            styles.scopes.insert(scope, known[&names].clone());
        }
        Ok(styles)
    }

    /// The sheets of each scope that apply to `screen`, in order.
    fn sheets<'p>(
        &self,
        page: &'p Page<'p>,
        resolved: &'p ResolvedDocument<'p>,
        screen: Screen,
    ) -> HashMap<Option<usize>, Vec<Sheet<'p>>> {
        let (tree, mut sheets) = (self.around.tree, HashMap::<_, Vec<_>>::default());
        let has_any = tree.has_element("style") || tree.has_element("link");
        for node in
            tree.root().descendants().take_while(|_| has_any).filter(|node| matches!(node.name(), "style" | "link"))
        {
            let template = node.ancestors().find(|outer| outer.name() == "template");
            let is_off = node.has_attribute("disabled") || node.has_word("rel", "alternate");
            let is_css = node.attribute("type").trim().is_empty()
                || node.attribute("type").trim().eq_ignore_ascii_case("text/css");
            if template.is_some_and(|template| !self.around.shadows.is_root(template))
                || is_off
                || !is_css
                || !screen.matches(&node.attribute("media"))
            {
                continue;
            }
            let own = node.children().map(|text| (resolved, without_cdata(resolved.document.text(), text.span())));
            let linked =
                sheets::linked_sheet(page, resolved, &node.span()).map(|sheet| (sheet, sheet.document.whole()));
            sheets.entry(template.map(Node::place)).or_default().extend(own.chain(linked));
        }
        sheets
    }

    pub(crate) fn tree(&self) -> &'t Tree<'t> {
        self.around.tree
    }

    /// The children of `element` as they are shown: a host's are those of its shadow root, and a slot's those that fill it.
    pub(crate) fn shown_children(&self, element: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        let (tree, shadows) = (self.around.tree, &self.around.shadows);
        let filling = shadows.filled.get(&element.place());
        let parent = shadows.roots.get(&element.place()).map_or(element, |&root| tree.node(root));
        let own = parent.children().take_while(move |_| filling.is_none());
        own.chain(filling.into_iter().flatten().map(move |&place| tree.node(place)))
    }

    /// `parent` is the style of the element that it is shown in.
    pub(crate) fn of(&self, element: Node<'t>, parent: &Style) -> Result<Style> {
        let (mut leaders, mut keys) = (None, parent.keys);
        if !self.scopes.is_empty() {
            let mut own = self.own_keys.borrow_mut();
            own.clear();
            Key::each_of(element, |key| own.push(key));
            own.iter().for_each(|&key| keys.add(key));
            self.offer_rules(element, &own, parent, &mut leaders)?;
        }
        if element.has_attribute("style") {
            let (text, mut remembered) = (element.attribute("style"), self.attributes.borrow_mut());
            let rank = Rank { is_of_stronger_scope: true, is_in_attribute: true, ..Rank::default() };
            if remembered.len() >= MOST_REMEMBERED {
                remembered.clear();
            }
            let declarations = match remembered.get(&*text) {
                Some(known) => known,
                None => remembered.entry((*text).into()).or_insert(sheets::declarations_in(&text)),
            };
            Leaders::offer(&mut leaders, declarations, rank);
        }
        self.budget.spend_work(element.span().len())?;
        let mut style = Style::new(element, parent, leaders.as_ref().map(|leaders| &leaders.values), self.is_quirky);
        style.keys = keys;
        Ok(style)
    }

    fn offer_rules(
        &self,
        element: Node<'t>,
        keys: &[Key],
        parent: &Style,
        leaders: &mut Option<Leaders>,
    ) -> Result<()> {
        let (Surroundings { tree, shadows, steps, .. }, mut caches) = (&self.around, self.caches.borrow_mut());
        let mut context = matching::context(&mut caches, self.is_quirky);
        let subject = Subject { node: element, around: &self.around };
        let mut offer = |root: Option<Node<'t>>, rules: &Rules, places: &[usize], is_own_scope: bool| {
            context.current_host = root.and_then(Node::parent).map(|host| Subject { node: host, ..subject }.opaque());
            steps.set(steps.get() + places.len());
            for (order, rule) in
                places.iter().map(|&place| (place, &rules.all[place])).take_while(|_| steps.get() < MOST_STEPS)
            {
                if (!is_own_scope || parent.keys.may_have(rule.ancestors))
                    && engine::matches_selector(&rule.selector, 0, None, &subject, &mut context)
                {
                    let rank = Rank {
                        is_of_stronger_scope: is_own_scope,
                        layer: rule.layer,
                        specificity: rule.selector.specificity(),
                        order,
                        ..Rank::default()
                    };
                    steps.set(steps.get() + rule.declarations.len());
                    Leaders::offer(leaders, &rule.declarations, rank);
                }
            }
        };
        let scope = |root: Option<Node<'t>>| self.scopes.get(&root.map(Node::place)).map(|rules| (root, &**rules));
        if let Some((root, rules)) = scope(shadows.root_around(element)) {
            offer(root, rules, &rules.for_any, true);
            keys.iter().filter_map(|key| rules.by_key.get(key)).for_each(|places| offer(root, rules, places, true));
        }
        if let Some((root, rules)) = shadows.roots.get(&element.place()).and_then(|&root| scope(Some(tree.node(root))))
        {
            offer(root, rules, &rules.for_host, false);
        }
        if let Some((root, rules)) =
            shadows.slots.get(&element.place()).and_then(|&slot| scope(shadows.root_around(tree.node(slot))))
        {
            offer(root, rules, &rules.for_slotted, false);
        }
        match steps.take() {
            MOST_STEPS.. => Err(self.budget.too_much_work()),
            steps => self.budget.spend_work(steps * COST_OF_A_STEP),
        }
    }
}

/// The places of the sheets that count, by their `names`. A long page may repeat one in each section, and then the first copy orders
/// the layers, the last wins, and those between only cost time.
fn first_and_last_copies(names: &[Cow<'_, str>]) -> BTreeSet<usize> {
    let mut places = HashMap::<&str, [usize; 2]>::default();
    names.iter().enumerate().for_each(|(place, name)| places.entry(name).or_insert([place; 2])[1] = place);
    places.into_values().flatten().collect()
}

/// By the [doctype](https://html.spec.whatwg.org/multipage/parsing.html#the-initial-insertion-mode).
fn is_quirky(document: &Document<'_>) -> bool {
    let is_old = |doctype: &str| {
        let doctype = doctype.to_ascii_lowercase();
        let is_loose = doctype.contains("html 4.01 transitional") || doctype.contains("html 4.01 frameset");
        !doctype.contains("html")
            || (is_loose && !doctype.contains(".dtd"))
            || ["html 4.0 t", "html 4.0 f", "html 3", "html 2", "w3 html", "ietf"]
                .iter()
                .any(|old| doctype.contains(old))
    };
    !document.syntax.is_xml() && document.doctype().is_none_or(is_old)
}
