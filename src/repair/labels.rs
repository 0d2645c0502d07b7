//! Makes labels legal, and equal to their links at the strict level. No body changes.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::change::{ChangeKind, Proposal};
use super::cid::{is_legal_id, label_holder, write_id};
use crate::diag::quoted;
use crate::mime::{ContentField, Part};
use crate::resolve::{Link, MatchRule, Page, ResolvedDocument, Scope, label_base, label_url, named_id};
use crate::uri::{self, Base, label};

fn write_location(proposal: &mut Proposal<'_>, part: Part<'_>, octets: &[u8]) {
    proposal.edits.set_field(part, ContentField::Location.name(), label::to_field(octets, part.message().line_end()));
    proposal.note(ChangeKind::Location, part, format!("Content-Location is now {}", quoted(&uri::from_octets(octets))));
}

/// What the links to one part ask of one of its two labels.
struct WantedLabel {
    label: Vec<u8>,
    /// The label in the form in which it is compared.
    key: Vec<u8>,
    source: usize,
    /// Some link needs another label, or is served by the present one.
    is_contested: bool,
}

fn wish_of(link: Link<'_>, holder: Part<'_>) -> (bool, WantedLabel) {
    let (resolved, site) = (link.resolved(), link.site_index());
    let is_contested = link.is_strict() || link.rule() == Some(MatchRule::WiderScope);
    let wish = |label: Vec<u8>, key: Vec<u8>| WantedLabel { label, key, source: resolved.part.index(), is_contested };
    if uri::has_scheme(uri::trim(link.text()), &["cid:", "mid:"]) {
        let text = uri::split_fragment(uri::trim(link.text())).0;
        let id = named_id(text.as_bytes())
            .or_else(|| Some(text.split_once('/')?.1.as_bytes()))
            .map(uri::unescape)
            .unwrap_or_default();
        return (true, wish(id.to_vec(), id.to_vec()));
    }
    let wire = uri::without_fragment(resolved.strict_base.resolve(link.text(), resolved.document.query_charset(site)));
    let label =
        label::spell_like(&resolved.document.link_octets(site), &wire, &resolved.strict_base, &label_base(holder));
    (false, wish(label, wire.as_bytes().to_vec()))
}

/// A location that gives a document, by the standard, the base that its writer meant.
fn location_for_base(resolved: &ResolvedDocument<'_>) -> Option<Vec<u8>> {
    let needs_it =
        resolved.base != resolved.strict_base && resolved.links().any(|link| link.rule() == Some(MatchRule::OtherBase));
    let url = resolved.base.as_str();
    let is_own = label_url(resolved.part, &label_base(resolved.part)).is_some_and(|own| own == url);
    let is_usable =
        needs_it && !is_own && resolved.document.facts.base_href.is_none() && !uri::has_scheme(url, &["thismessage:"]);
    // The base may be another part's location, which a query sets it apart from.
    let url = url.split(['?', '#']).next().filter(|_| is_usable)?;
    Some(format!("{url}?part={}", resolved.part.id()).into_bytes())
}

pub(super) fn match_links<'p>(page: &'p Page<'p>) -> Proposal<'p> {
    let message = page.message();
    let mut wishes: BTreeMap<(usize, bool), WantedLabel> = BTreeMap::new();
    for link in page.links().filter(|link| link.other_part().is_some()) {
        let Some(holder) = label_holder(link) else { continue };
        let (is_id, wish) = wish_of(link, holder);
        match wishes.get_mut(&(holder.index(), is_id)) {
            Some(first) => first.is_contested |= wish.is_contested || wish.key != first.key,
            None => _ = wishes.insert((holder.index(), is_id), wish),
        }
    }
    let mut proposal = Proposal::new(message);
    let mut relocated = HashSet::default();
    for resolved in page.own_documents().iter().filter(|resolved| !wishes.contains_key(&(resolved.part.index(), false)))
    {
        if let Some(location) = location_for_base(resolved) {
            write_location(&mut proposal, resolved.part, &location);
            relocated.insert(resolved.part.index());
        }
    }
    // Two parts that differ only in a label's fragment cannot both have the URL without it.
    let claim =
        |index: usize, is_id: bool, wish: &WantedLabel| (Scope::of(message.part_at(index)), is_id, wish.key.clone());
    let mut claimants: HashMap<_, usize> = HashMap::default();
    for (&(index, is_id), wish) in &wishes {
        *claimants.entry(claim(index, is_id, wish)).or_default() += 1;
    }
    wishes.retain(|&(index, is_id), wish| {
        !wish.is_contested && claimants[&claim(index, is_id, wish)] == 1 && (!is_id || is_legal_id(&wish.label))
    });
    relocated.extend(wishes.keys().filter(|key| !key.1).map(|key| key.0));
    for (&(index, is_id), wish) in &wishes {
        let part = message.part_at(index);
        // A document's location is the base of its links, so they wait for the round after it has changed.
        if is_id {
            write_id(&mut proposal, part, &wish.label);
        } else if !relocated.contains(&wish.source) && !loses_address(part, &wish.label) {
            write_location(&mut proposal, part, &wish.label);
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
    for part in page.message().parts() {
        if let Some(field) = part.field(ContentField::Location).filter(|field| !label::is_legal_field(field)) {
            let octets = label::location(label::unquote(field));
            if !octets.is_empty() {
                write_location(&mut proposal, part, &octets);
            }
        }
    }
    proposal
}
