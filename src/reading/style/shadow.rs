//! Shadow roots, as browsers save them: a `<template>` that stands for its parent's content, with slots for the rest.

use foldhash::HashMap;

use crate::page::scan::tree::{DEEPEST, Node, Tree};

/// All by the places of nodes.
#[derive(Default)]
pub(crate) struct Shadows {
    /// For each host, its template.
    pub(crate) roots: HashMap<usize, usize>,
    /// For each slot that is filled, its nodes.
    pub(crate) filled: HashMap<usize, Vec<usize>>,
    /// For each node that fills a slot, that slot.
    pub(super) slots: HashMap<usize, usize>,
}

impl Shadows {
    pub(crate) fn new(tree: &Tree<'_>) -> Self {
        let mut shadows = Self::default();
        if !tree.has_element("template") {
            return shadows;
        }
        // For each root, the first slot of each name.
        let mut named: HashMap<(usize, String), usize> = HashMap::default();
        for node in tree.body().descendants() {
            match (node.name(), node.parent()) {
                // Near the tree's greatest depth it is flat, so the slots would stand outside the root.
                ("template", Some(host))
                    if (node.has_attribute("shadowmode") || node.has_attribute("shadowrootmode"))
                        && node.ancestors().nth(DEEPEST - 2).is_none() =>
                {
                    shadows.roots.entry(host.place()).or_insert(node.place());
                }
                ("slot", _) if let Some(root) = shadows.root_around(node) => {
                    named.entry((root.place(), node.attribute("name").into())).or_insert(node.place());
                }
                _ => {}
            }
        }
        for (&host, &root) in &shadows.roots {
            for child in tree.node(host).children().filter(|child| child.place() != root && child.name() != "#comment")
            {
                if let Some(&slot) = named.get(&(root, child.attribute("slot").into())) {
                    shadows.filled.entry(slot).or_default().push(child.place());
                    shadows.slots.insert(child.place(), slot);
                }
            }
        }
        shadows
    }

    pub(super) fn is_root(&self, node: Node<'_>) -> bool {
        !self.roots.is_empty() && node.parent().is_some_and(|host| self.roots.get(&host.place()) == Some(&node.place()))
    }

    pub(super) fn root_around<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        node.ancestors()
            .take_while(|_| !self.roots.is_empty())
            .find(|outer| outer.name() == "template" && self.is_root(*outer))
    }
}
