//! What a repair must not change: the root, the parts, and the target of every link that has one.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::base::diag::{Error, Limits, Result};
use crate::message::mime::{Budget, Message, Part};
use crate::page::chromium::Lookup;
use crate::page::resolve::{Link, MatchLevel, Page};

/// How to recognize a part after an edit.
#[derive(Clone, Copy)]
pub(super) enum Identity {
    /// The edit moves nothing.
    Place,
    /// The edit changes no body.
    Content,
    /// The edit changes no body but for its encoding and its line ends.
    Words,
}

pub(super) struct Meaning {
    identity: Identity,
    root: Option<u64>,
    leaves: Vec<u64>,
    links: HashSet<(u64, usize, u64)>,
    /// Those of them that Chromium loads.
    shown: HashSet<(u64, usize, u64)>,
}

impl Meaning {
    pub(super) fn of(page: &Page<'_>, identity: Identity) -> Self {
        let name = |part: Part<'_>| match identity {
            Identity::Place => part.index() as u64,
            _ if part.is_container() => 0,
            Identity::Content => FixedState::default().hash_one(part.raw_body()),
            Identity::Words => {
                let without_line_ends =
                    Vec::from_iter(part.body().iter().copied().filter(|octet| !b"\r\n".contains(octet)));
                FixedState::default().hash_one((part.media_type(), without_line_ends))
            }
        };
        let names: Vec<u64> = page.message().parts().map(name).collect();
        let mut leaves: Vec<u64> =
            page.message().parts().filter(|part| !part.is_container()).map(|part| names[part.index()]).collect();
        leaves.sort_unstable();
        let name_link =
            |link: Link<'_>| Some((names[link.source().index()], link.site_index(), names[link.target()?.index()]));
        let (links, lookup) = (page.own_links().filter_map(name_link).collect(), Lookup::of(page));
        let shown = page.own_links().filter(|&link| lookup.finds(link)).filter_map(name_link).collect();
        Self { identity, root: page.root().map(|root| names[root.index()]), leaves, links, shown }
    }

    pub(super) fn is_kept_in(&self, bytes: &[u8], limits: &Limits, budget: &Budget) -> Result<bool> {
        budget.spend_work(bytes.len())?;
        let Ok(message) = Message::parse_with(bytes, *limits) else { return Ok(false) };
        let after = match message.resolve_within(MatchLevel::default(), budget) {
            Ok(page) => Self::of(&page, self.identity),
            Err(error @ Error::Limit { .. }) => return Err(error),
            Err(_) => return Ok(false),
        };
        let keeps_links = after.links.is_superset(&self.links) && after.shown.is_superset(&self.shown);
        Ok(after.root == self.root && after.leaves == self.leaves && keeps_links)
    }
}
