//! A page with shadow roots, in the order in which it is shown.
//!
//! The view has no shadow roots. Attributes say where each element stood, and `selectors` holds the rules to them.

use std::ops::Range;

use foldhash::HashMap;

use super::confinement::Scope;
use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::resolve::ResolvedDocument;
use crate::page::scan::tree::{Node, Tree};
use crate::reading::style::Shadows;

/// Where markup stood. Shadow roots that have the same stylesheets have the same number.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub(super) scope: Scope,
    /// The root that its first element is the host of.
    pub(super) hosts: Option<usize>,
    /// The root whose slot its first element fills.
    pub(super) fills: Option<usize>,
}

impl Setting {
    /// The attributes for the next element.
    pub(super) fn take_attributes(&mut self) -> String {
        let inside = if let Scope::Shadow(number) = self.scope { Some(number) } else { None };
        let marks = [("in", inside), ("host", self.hosts.take()), ("slotted", self.fills.take())];
        marks.into_iter().filter_map(|(name, number)| Some(format!(" data-mhtml-{name}={}", number?))).collect()
    }
}

pub(super) enum Step {
    Markup(Range<usize>, Setting),
    End(String),
}

/// `None` if the page has no shadow root.
pub(super) fn steps(resolved: &ResolvedDocument<'_>, budget: &Budget) -> Result<Option<Vec<Step>>> {
    let document = &resolved.document;
    if !document.facts.has_template {
        return Ok(None);
    }
    let tree = Tree::new(document, document.whole(), budget)?;
    let shadows = Shadows::new(&tree);
    let Some(first) = tree.body().children().next().filter(|_| !shadows.roots.is_empty()) else { return Ok(None) };
    let (mut numbers, mut roots) = (HashMap::<Vec<&str>, usize>::default(), HashMap::<usize, usize>::default());
    let in_page = Setting { scope: Scope::Page, ..Setting::default() };
    let mut steps = vec![Step::Markup(0..first.span().start, in_page)];
    let mut pending = Vec::from_iter(tree.body().children().map(|node| Pending::Node(node, None)));
    pending.reverse();
    while let Some(next) = pending.pop() {
        let (node, fills) = match next {
            Pending::Node(node, _) if node.name() == "template" => continue,
            Pending::Node(node, fills) => (node, fills),
            Pending::End(node) => {
                steps.push(Step::End(node.name().into()));
                continue;
            }
        };
        let number = node.ancestors().find_map(|outer| roots.get(&outer.place()).copied());
        let root = shadows.roots.get(&node.place()).map(|&root| tree.node(root));
        let hosts = root.map(|root| {
            let sheets = root.descendants().filter(|inner| matches!(inner.name(), "style" | "link"));
            let count = numbers.len();
            let own = *numbers.entry(sheets.map(|sheet| &document.text()[sheet.extent()]).collect()).or_insert(count);
            *roots.entry(root.place()).or_insert(own)
        });
        budget.spend_work(root.map_or(0, |root| root.extent().len()))?;
        let setting = Setting { scope: number.map_or(Scope::Page, Scope::Shadow), hosts, fills };
        // The tokenizer reads what is in these by their start tag.
        let is_whole = matches!(node.name(), "svg" | "math") || node.children().any(|child| child.name() == "#raw");
        steps.push(Step::Markup(if is_whole { node.extent() } else { node.span() }, setting));
        pending.extend(node.is_element().then_some(Pending::End(node)));
        let start = pending.len();
        match shadows.filled.get(&node.place()) {
            _ if is_whole => {}
            Some(places) => pending.extend(places.iter().map(|&place| Pending::Node(tree.node(place), number))),
            None => pending.extend(root.unwrap_or(node).children().map(|child| Pending::Node(child, None))),
        }
        pending[start..].reverse();
    }
    Ok(Some(steps))
}

enum Pending<'t> {
    /// With the root whose slot it fills.
    Node(Node<'t>, Option<usize>),
    End(Node<'t>),
}
