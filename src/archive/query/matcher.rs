//! Holds a message that is in hand to a query, with no index.

use std::convert::Infallible;

use super::fact::{self, HAS};
use super::leaf::{Field, Leaf, Node, Occurrence};
use super::terms::each_term;
use crate::archive::entry::Entry;

pub(in crate::archive) struct Matcher(pub(in crate::archive) Node);

impl Matcher {
    /// Whether the answer depends on what attachments say.
    pub(in crate::archive) fn needs_files(&self) -> bool {
        let unsearched = fact::exactly(HAS, "unsearched");
        self.0.leaves().into_iter().any(|(leaf, _)| {
            leaf.fields.iter().any(|field| matches!(field, Field::Text | Field::FileName))
                || leaf.steps.iter().any(|step| step.from.starts_with(fact::FILE_NAME))
                || matches!(&unsearched, Node::Leaf(other) if other == leaf)
        })
    }

    /// For each of the query's leaves, whether the message has it. The arguments are those of [`each_term`].
    pub(in crate::archive) fn leaves_in(&self, copies: &[Entry], text: &str) -> Vec<bool> {
        let leaves = self.0.leaves();
        let mut found = Vec::from_iter(leaves.iter().map(|(leaf, _)| vec![Vec::new(); leaf.steps.len()]));
        let needs_text = leaves.iter().any(|(leaf, _)| leaf.fields.contains(&Field::Text));
        each_term(copies, if needs_text { text } else { "" }, &mut |term, field, position| {
            for ((leaf, _), found) in
                leaves.iter().zip(&mut found).filter(|((leaf, _), _)| leaf.fields.contains(&field))
            {
                let steps = leaf.steps.iter().zip(found).filter(|(step, _)| step.has(term));
                steps.for_each(|(_, found)| found.push(Occurrence { field, message: 0, position }));
            }
        });
        let has = |((leaf, _), mut found): (&(&Leaf, bool), Vec<Vec<Occurrence>>)| {
            let Ok(marks) = leaf.marks::<Infallible>(1, |step| Ok(std::mem::take(&mut found[step])));
            marks[0]
        };
        leaves.iter().zip(found).map(has).collect()
    }

    pub(in crate::archive) fn fits_with(&self, has_leaves: &[bool]) -> bool {
        let leaves = self.0.leaves();
        let has =
            |wanted: &Leaf| leaves.iter().zip(has_leaves).any(|((leaf, _), &has)| has && std::ptr::eq(*leaf, wanted));
        let Ok(marks) = self.0.marks::<Infallible>(1, &mut |leaf| Ok(vec![has(leaf)]));
        marks[0]
    }

    pub(in crate::archive) fn fits(&self, copies: &[Entry], text: &str) -> bool {
        self.fits_with(&self.leaves_in(copies, text))
    }

    /// Whether a copy with these leaves fits, or could help another copy of its message to.
    pub(in crate::archive) fn is_of_use(&self, has_leaves: &[bool]) -> bool {
        self.fits_with(has_leaves)
            || self.0.leaves().iter().zip(has_leaves).any(|((_, is_wanted), has)| *is_wanted && *has)
    }
}
