//! Holds messages to a selection. Each of its conditions is a query, or a list.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::entry::Entry;
use super::fingerprint::Fingerprint;
use super::query::{self, Matcher, Node, fact};
use super::selection::{LeftOut, Listed, Selection};
use crate::source::Flag;

/// How much of a message must be known. Reading more costs more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    /// What its mailbox knows.
    Place,
    Header,
    Body,
    /// The text of its attachments too.
    Files,
}

pub(super) struct Judge<'s> {
    /// In the order of their reasons.
    conditions: Vec<(LeftOut, Depth, Matcher)>,
    lists: Vec<Tally<'s>>,
}

/// A list, and which of its rows have named a message.
struct Tally<'s> {
    list: &'s Listed,
    is_wanted: bool,
    is_found: Vec<AtomicBool>,
}

impl<'s> Judge<'s> {
    pub(super) fn new(selection: &'s Selection) -> Self {
        let any = |texts: &[String], node: fn(&str) -> Node| {
            (!texts.is_empty()).then(|| Node::Any(texts.iter().map(|text| node(text)).collect()))
        };
        let (since, until) = (selection.since.as_ref(), selection.until.as_ref());
        let flags = [
            (
                LeftOut::Deleted,
                Depth::Place,
                selection.skips_deleted.then(|| fact::exactly(fact::NOT, Flag::Deleted.name())),
            ),
            (LeftOut::Folder, Depth::Place, any(&selection.folders, query::place)),
            (LeftOut::Person, Depth::Header, any(&selection.people, query::person)),
            (LeftOut::Undated, Depth::Header, since.or(until).map(|_| fact::exactly(fact::HAS, "date"))),
            (LeftOut::Date, Depth::Header, since.map(|bound| bound.after())),
            (LeftOut::Date, Depth::Header, until.map(|bound| bound.until())),
        ];
        let flags = flags.into_iter().filter_map(|(reason, depth, node)| Some((reason, depth, Matcher(node?))));
        let queries = selection.queries.iter().map(|query| Matcher(query.root.clone()));
        let queries =
            queries.map(|one| (LeftOut::Query, if one.needs_files() { Depth::Files } else { Depth::Body }, one));
        let lists =
            [(&selection.only, true), (&selection.except, false)].into_iter().filter_map(|(list, is_wanted)| {
                let list = list.as_ref()?;
                Some(Tally { list, is_wanted, is_found: list.names.iter().map(|_| AtomicBool::new(false)).collect() })
            });
        Self { conditions: flags.chain(queries).collect(), lists: lists.collect() }
    }

    /// What it takes to judge a message in full. `None` if all are wanted.
    pub(super) fn depth(&self) -> Option<Depth> {
        self.conditions.iter().map(|(_, depth, _)| *depth).chain(self.lists.first().map(|_| Depth::Body)).max()
    }

    pub(super) fn has_lists(&self) -> bool {
        !self.lists.is_empty()
    }

    /// Whether a message may be left out by what is known at `depth`. A list must see every message, to tell which rows name none.
    pub(super) fn can_tell_at(&self, depth: Depth) -> bool {
        !self.has_lists() && self.conditions.iter().any(|(_, own, _)| *own == depth)
    }

    /// Judges by the conditions that need no more than `depth`.
    pub(super) fn judge_at(&self, depth: Depth, entry: &Entry, text: &str) -> Result<(), LeftOut> {
        let mut conditions = self.conditions.iter().filter(|(_, own, _)| *own <= depth);
        let broken = conditions.find(|(.., matcher)| !matcher.fits(std::slice::from_ref(entry), text));
        broken.map_or(Ok(()), |(reason, ..)| Err(*reason))
    }

    /// Judges in full. A list may know the mail by any of `fingerprints`.
    pub(super) fn judge(&self, entry: &Entry, text: &str, fingerprints: &[Fingerprint]) -> Result<(), LeftOut> {
        let mut fits_lists = true;
        for Tally { list, is_wanted, is_found } in &self.lists {
            let rows = list.rows.naming(entry, fingerprints);
            rows.iter().filter_map(|&row| is_found.get(row)).for_each(|mark| mark.store(true, Relaxed));
            fits_lists &= rows.is_empty() != *is_wanted;
        }
        self.judge_at(Depth::Files, entry, text).and(if fits_lists { Ok(()) } else { Err(LeftOut::List) })
    }

    /// The rows of its lists that have named no message.
    pub(super) fn rows_not_found(&self) -> Vec<String> {
        let rows = self.lists.iter().flat_map(|tally| tally.list.names.iter().zip(&tally.is_found));
        rows.filter(|(_, is_found)| !is_found.load(Relaxed)).map(|(name, _)| name.clone()).collect()
    }
}
