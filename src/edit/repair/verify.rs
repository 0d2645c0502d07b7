//! What a repair must not change: the root, the parts, and the target of every link that has one.

use foldhash::HashSet;

use crate::base::diag::{Error, Limits, Result};
use crate::message::mime::{Budget, Message, Part};
use crate::page::resolve::{MatchLevel, Page};

/// How to recognize a part after an edit.
#[derive(Clone, Copy)]
pub(super) enum Identity {
    /// The edit moves nothing.
    Place,
    /// The edit changes no body.
    Content,
}

pub(super) struct Meaning {
    identity: Identity,
    root: Option<u64>,
    leaves: Vec<u64>,
    links: HashSet<(u64, usize, u64)>,
}

impl Meaning {
    pub(super) fn of(page: &Page<'_>, identity: Identity) -> Self {
        let name = |part: Part<'_>| match identity {
            Identity::Place => part.index() as u64,
            Identity::Content if part.is_container() => 0,
            Identity::Content => {
                std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), part.raw_body())
            }
        };
        let names: Vec<u64> = page.message().parts().map(name).collect();
        let mut leaves: Vec<u64> =
            page.message().parts().filter(|part| !part.is_container()).map(|part| names[part.index()]).collect();
        leaves.sort_unstable();
        let links = page
            .links()
            .filter_map(|link| Some((names[link.source().index()], link.site_index(), names[link.target()?.index()])));
        Self { identity, root: page.root().map(|root| names[root.index()]), leaves, links: links.collect() }
    }

    pub(super) fn is_kept_in(&self, bytes: &[u8], limits: &Limits, budget: &Budget) -> Result<bool> {
        budget.spend_work(bytes.len())?;
        let Ok(message) = Message::parse_with(bytes, *limits) else { return Ok(false) };
        let after = match message.resolve_within(MatchLevel::default(), budget) {
            Ok(page) => Self::of(&page, self.identity),
            Err(error @ Error::Limit { .. }) => return Err(error),
            Err(_) => return Ok(false),
        };
        Ok(after.root == self.root && after.leaves == self.leaves && after.links.is_superset(&self.links))
    }
}
