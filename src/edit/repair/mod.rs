//! Puts right what keeps strict readers from a message's parts, and leaves every other byte alone.

mod browser;
mod change;
mod cid;
mod ids;
mod labels;
mod structure;
mod verify;

use change::Proposal;
pub use change::{Change, ChangeKind};
#[cfg(feature = "filter")]
pub(crate) use cid::label_holder;
#[cfg(feature = "filter")]
pub(crate) use ids::{ContentIds, is_legal_id};
use verify::{Identity, Meaning};

use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Limit, Result};
use crate::message::mime::write::Signatures;
use crate::message::mime::{Budget, Message, Part};
use crate::page::resolve::{MatchLevel, Page};

named_enum! {
    /// What a [`Repairer`] may change.
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum Fix as "fix" {
        /// Labels become legal and match at the strict level. No body changes.
        Labels = "labels",
        /// Links become `cid:` URLs, and their parts are gathered into a well-formed multipart/related.
        Cid = "cid",
        /// A saved page that Chrome and Edge would show blank or garbled is written as they need it. Mail stays as it is.
        Browser = "browser",
    }
}

/// The result of [`Repairer::repair`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repaired {
    /// The message. It equals the input if there are no changes.
    pub bytes: Vec<u8>,
    /// What was done.
    pub changes: Vec<Change>,
    /// The message needs repair, but was left as it is because that would break a signature.
    pub is_withheld: bool,
    /// How many links reach their part at the compatible level but still not at the strict one.
    pub tolerant_link_count: usize,
    #[cfg_attr(not(feature = "filter"), allow(dead_code, reason = "only the filter asks"))]
    pub(crate) broken: Signatures,
}

/// Repairs messages. Each change is verified: one that would give any link another target, or take from a saved
/// page what Chromium shows of it, is not made.
///
/// ```
/// # let bytes = std::fs::read("samples/broken.eml")?;
/// let repaired = mhtml::Repairer::new().repair(&mhtml::Message::parse(&bytes)?)?;
/// for change in &repaired.changes {
///     println!("{change}");
/// }
/// assert_eq!(repaired.tolerant_link_count, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Repairer {
    fixes: Vec<Fix>,
    pub(crate) spared: Signatures,
    /// Whether a message is changed for cosmetic reasons alone.
    pub(crate) is_pedantic: bool,
}

struct Pass {
    fix: Fix,
    propose: for<'p> fn(&'p Page<'p>) -> Proposal<'p>,
    /// How to recognize a part afterwards.
    identity: Identity,
}

/// In the order in which they are tried.
const PASSES: [Pass; 6] = [
    Pass { fix: Fix::Browser, propose: browser::flatten, identity: Identity::Words },
    Pass { fix: Fix::Cid, propose: cid::link_by_id, identity: Identity::Place },
    Pass { fix: Fix::Cid, propose: structure::gather, identity: Identity::Content },
    Pass { fix: Fix::Cid, propose: structure::put_root_first, identity: Identity::Content },
    Pass { fix: Fix::Labels, propose: labels::match_links, identity: Identity::Place },
    Pass { fix: Fix::Labels, propose: labels::make_legal, identity: Identity::Place },
];

enum Round {
    Changed { bytes: Vec<u8>, changes: Vec<Change>, broken: Signatures },
    Withheld,
    Done,
}

impl Default for Repairer {
    fn default() -> Self {
        Self { fixes: Fix::ALL.into(), spared: Signatures::ALL, is_pedantic: true }
    }
}

impl Repairer {
    /// A repairer that applies every [`Fix`], and breaks no signature.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies only these fixes.
    pub fn fixes(self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        Self { fixes: fixes.into_iter().collect(), ..self }
    }

    /// Repairs even what an S/MIME, PGP or DKIM signature covers.
    pub fn break_signatures(self, break_signatures: bool) -> Self {
        Self { spared: if break_signatures { Signatures::NONE } else { Signatures::ALL }, ..self }
    }

    /// Repairs `message`. A second repair of the result changes nothing.
    ///
    /// # Errors
    /// Those of [`Message::resolve`], and [`Error::Invalid`] if a body is [absent](Part::is_absent).
    pub fn repair(&self, message: &Message<'_>) -> Result<Repaired> {
        self.repair_within(message, &Budget::new(message))
    }

    pub(crate) fn repair_within(&self, message: &Message<'_>, budget: &Budget) -> Result<Repaired> {
        if let Some(part) = message.parts().find(Part::is_absent) {
            return Err(Error::invalid(
                "message",
                format!("the body of part {} is absent, and would be lost", part.id()),
            ));
        }
        let (mut bytes, mut changes, mut broken) = (message.original().into_owned(), Vec::new(), Signatures::NONE);
        // Each round makes one kind of change, and a chain of imports needs a round for each link in it.
        let nesting = message.limits().document_nesting();
        let mut rounds_left = nesting + 2 * PASSES.len();
        loop {
            let _scope = budget.memory_scope();
            let current = message.parse_alike(&bytes)?;
            budget.spend_work(bytes.len())?;
            let page = current.resolve_within(MatchLevel::default(), budget)?;
            match self.round(&page, self.is_pedantic || !changes.is_empty(), budget)? {
                Round::Changed { .. } if rounds_left == 0 => {
                    return Err(Error::limit(Limit::Nesting, nesting, message.top().id()));
                }
                Round::Changed { bytes: changed, changes: more, broken: also_broken } => {
                    broken = broken | also_broken;
                    changes.extend(more);
                    bytes = changed;
                    rounds_left -= 1;
                }
                Round::Withheld => {
                    let (bytes, tolerant_link_count) = (
                        message.original().into_owned(),
                        count_tolerant(&message.resolve_within(MatchLevel::default(), budget)?),
                    );
                    let (changes, broken) = (Vec::new(), Signatures::NONE);
                    return Ok(Repaired { bytes, changes, is_withheld: true, tolerant_link_count, broken });
                }
                Round::Done => {
                    let tolerant_link_count = count_tolerant(&page);
                    return Ok(Repaired { bytes, changes, is_withheld: false, tolerant_link_count, broken });
                }
            }
        }
    }

    /// Makes the first change that is needed and keeps the message's meaning.
    fn round(&self, page: &Page<'_>, takes_cosmetic: bool, budget: &Budget) -> Result<Round> {
        for pass in PASSES.iter().filter(|pass| self.fixes.contains(&pass.fix)) {
            budget.check_time()?;
            let Proposal { edits, changes, is_cosmetic } = (pass.propose)(page);
            if edits.is_empty() || (is_cosmetic && !takes_cosmetic) {
                continue;
            }
            let broken = edits.broken_signatures();
            if broken.has_any_of(self.spared) {
                return Ok(Round::Withheld);
            }
            let bytes = edits.apply();
            if bytes != page.message().input()
                && Meaning::of(page, pass.identity).is_kept_in(&bytes, page.message().limits(), budget)?
            {
                return Ok(Round::Changed { bytes, changes, broken });
            }
        }
        Ok(Round::Done)
    }
}

fn count_tolerant(page: &Page<'_>) -> usize {
    page.own_links().filter(|link| link.target().is_some() && !link.is_strict()).count()
}
