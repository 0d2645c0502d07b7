//! Makes labels legal, and equal to their links at the strict level. No body changes.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::change::{ChangeKind, Proposal};
use super::cid::{label_holder, note_id};
use super::ids::{is_legal_id, set_id};
use crate::base::diag::quoted;
use crate::base::uri::{self, Base, label};
use crate::message::mime::{ContentField, Part};
use crate::page::chromium::{self, Lookup};
use crate::page::resolve::{Link, MatchRule, Page, ResolvedDocument, Scope, label_url, named_id};

fn write_location(proposal: &mut Proposal<'_>, part: Part<'_>, octets: &[u8]) {
    proposal.edits.set_field(
        part,
        ContentField::Location.name(),
        label::to_field(octets, None, part.message().line_end()),
    );
    proposal.note(ChangeKind::Location, part, format!("Content-Location is now {}", quoted(&uri::from_octets(octets))));
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum LabelKind {
    Location,
    Id,
}

/// One of the two labels of one part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LabelSlot {
    part: usize,
    kind: LabelKind,
}

/// What the links to a part ask of one of its labels.
struct WantedLabel {
    octets: Vec<u8>,
    /// The label in the form in which it is compared.
    compared: Vec<u8>,
    /// The part that has the first such link.
    source: usize,
    /// Some link needs another label, or is served by the present one.
    is_contested: bool,
}

fn wanted_by(link: Link<'_>, holder: Part<'_>) -> (LabelSlot, WantedLabel) {
    let (resolved, site) = (link.resolved(), link.site_index());
    let source = resolved.part.index();
    let is_contested = link.is_strict() || link.rule() == Some(MatchRule::WiderScope);
    let text = uri::split_fragment(uri::trim(link.text())).0;
    if uri::has_scheme(text, &["cid:", "mid:"]) {
        let in_mid = || text.split_once('/').map(|(_, id)| id.as_bytes());
        let id = uri::unescape(named_id(text.as_bytes()).or_else(in_mid).unwrap_or_default()).into_owned();
        let slot = LabelSlot { part: holder.index(), kind: LabelKind::Id };
        return (slot, WantedLabel { octets: id.clone(), compared: id, source, is_contested });
    }
    let wire = uri::without_fragment(resolved.strict_base.resolve(link.text(), resolved.document.query_charset(site)));
    let octets =
        label::spell_like(&resolved.document.link_octets(site), &wire, &resolved.strict_base, &holder.label_base());
    let slot = LabelSlot { part: holder.index(), kind: LabelKind::Location };
    (slot, WantedLabel { octets, compared: wire.as_bytes().to_vec(), source, is_contested })
}

fn wanted_labels(page: &Page<'_>) -> BTreeMap<LabelSlot, WantedLabel> {
    let (mut labels, chromium) = (BTreeMap::<LabelSlot, WantedLabel>::new(), Lookup::of(page));
    for link in page.own_links().filter(|link| link.other_part().is_some()) {
        let Some(holder) = label_holder(link) else { continue };
        let (slot, mut wanted) = wanted_by(link, holder);
        wanted.is_contested |= slot.kind == LabelKind::Location && chromium.finds_by_location(link);
        match labels.get_mut(&slot) {
            Some(first) => first.is_contested |= wanted.is_contested || wanted.compared != first.compared,
            None => _ = labels.insert(slot, wanted),
        }
    }
    labels
}

/// Keeps the labels that can be given. Two parts that differ only in a label's fragment cannot both have the URL without it.
fn keep_grantable(page: &Page<'_>, labels: &mut BTreeMap<LabelSlot, WantedLabel>) {
    #[derive(PartialEq, Eq, Hash)]
    struct Claim {
        scope: Scope,
        kind: LabelKind,
        label: Vec<u8>,
    }
    let claim = |slot: &LabelSlot, wanted: &WantedLabel| Claim {
        scope: Scope::of(page.message().part_at(slot.part)),
        kind: slot.kind,
        label: wanted.compared.clone(),
    };
    let mut claimants: HashMap<Claim, usize> = HashMap::default();
    for (slot, wanted) in labels.iter() {
        *claimants.entry(claim(slot, wanted)).or_default() += 1;
    }
    labels.retain(|slot, wanted| {
        let can_be_written = slot.kind == LabelKind::Location || is_legal_id(&wanted.octets);
        can_be_written && !wanted.is_contested && claimants[&claim(slot, wanted)] == 1
    });
}

/// A location that gives a document, by the standard, the base that its writer meant.
fn location_for_base(resolved: &ResolvedDocument<'_>) -> Option<Vec<u8>> {
    let needs_it =
        resolved.base != resolved.strict_base && resolved.links().any(|link| link.rule() == Some(MatchRule::OtherBase));
    let url = resolved.base.as_str();
    let is_own = label_url(resolved.part, &resolved.part.label_base()).is_some_and(|own| own == url);
    let is_usable =
        needs_it && !is_own && resolved.document.facts.base_href.is_none() && !uri::has_scheme(url, &["thismessage:"]);
    // The base may be another part's location, which a query sets it apart from.
    let url = url.split(['?', '#']).next().filter(|_| is_usable)?;
    Some(format!("{url}?part={}", resolved.part.id()).into_bytes())
}

pub(super) fn match_links<'p>(page: &'p Page<'p>) -> Proposal<'p> {
    let mut labels = wanted_labels(page);
    let mut proposal = Proposal::new(page.message());
    let mut relocated = HashSet::default();
    for resolved in page.own_documents() {
        let is_linked_to = labels.contains_key(&LabelSlot { part: resolved.part.index(), kind: LabelKind::Location });
        if !is_linked_to && let Some(location) = location_for_base(resolved) {
            write_location(&mut proposal, resolved.part, &location);
            relocated.insert(resolved.part.index());
        }
    }
    keep_grantable(page, &mut labels);
    relocated.extend(labels.keys().filter(|slot| slot.kind == LabelKind::Location).map(|slot| slot.part));
    for (slot, wanted) in &labels {
        let part = page.message().part_at(slot.part);
        match slot.kind {
            LabelKind::Id => {
                set_id(&mut proposal.edits, part, &wanted.octets);
                note_id(&mut proposal, part, &wanted.octets);
            }
            // A document's location is the base of its links, so they wait for the round after it has changed.
            LabelKind::Location if relocated.contains(&wanted.source) || loses_address(part, &wanted.octets) => {}
            LabelKind::Location => write_location(&mut proposal, part, &wanted.octets),
        }
    }
    proposal
}

/// Whether a new label would take from a page the address that its links out of the message depend on.
fn loses_address(part: Part<'_>, label: &[u8]) -> bool {
    let is_absolute = |label: &[u8]| Base::new(&uri::from_octets(label)).is_some();
    part.is_text() && !is_absolute(label) && part.location_octets().is_some_and(|old| is_absolute(&old))
}

pub(super) fn make_legal<'p>(page: &'p Page<'p>) -> Proposal<'p> {
    let mut proposal = Proposal::new(page.message());
    let chromium = Lookup::of(page);
    let found = page.own_links().filter(|&link| chromium.finds_by_location(link));
    let in_use: HashSet<usize> =
        found.flat_map(|link| [Some(link.source()), link.target()]).flatten().map(|part| part.index()).collect();
    for part in page.message().parts() {
        if let Some(field) = part.field(ContentField::Location).filter(|field| !label::is_legal_field(field)) {
            // Chromium reads no RFC 2047 words, so a label that it needs is escaped.
            let escaped = chromium::location_of(part).filter(|_| in_use.contains(&part.index()));
            let octets = escaped.map_or_else(|| label::location(label::unquote(field)), |url| url.into_bytes().into());
            if !octets.is_empty() {
                write_location(&mut proposal, part, &octets);
            }
        }
    }
    Proposal { is_cosmetic: true, ..proposal }
}
