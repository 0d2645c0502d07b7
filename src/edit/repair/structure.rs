//! Gathers linked parts into a multipart/related with its root first and its `type` given.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::change::{ChangeKind, Proposal};
use super::cid::label_holder;
use crate::message::mime::structure::Version;
use crate::message::mime::write::multipart;
use crate::message::mime::{ContentField, Part, PartKind};
use crate::page::resolve::{MatchRule, Page};
use crate::reading::layout;

/// The smallest part that holds both.
fn common_ancestor<'m>(a: Part<'m>, b: Part<'m>) -> Part<'m> {
    [a].into_iter().chain(a.ancestors()).find(|outer| outer.subtree().contains(&b.index())).unwrap_or(a)
}

/// For each part that needs a multipart/related around it, or is one, the parts that move in with it.
fn plan<'p>(page: &'p Page<'p>) -> BTreeMap<usize, Vec<Part<'p>>> {
    let message = page.message();
    let strays = page.own_links().filter(|link| link.rule() == Some(MatchRule::WiderScope));
    let strays: Vec<_> = strays.filter_map(|link| Some((link.source(), label_holder(link)?))).collect();
    let tops: HashSet<usize> = strays.iter().map(|(source, _)| source.message_top().index()).collect();
    let texts = tops
        .into_iter()
        .flat_map(|top| layout::parts_of_version(page, message.part_at(top), Version::Html))
        .filter(|part| part.is_text() && page.is_own(*part));
    let stays: HashSet<usize> = texts
        .filter(|text| text.file_name().is_none() || page.root() == Some(*text))
        .map(|text| text.index())
        .collect();
    let can_move = |source: Part<'_>, holder: Part<'_>| {
        !stays.contains(&holder.index()) && !holder.subtree().contains(&source.index())
    };
    let moving: HashSet<usize> =
        strays.iter().filter(|pair| can_move(pair.0, pair.1)).map(|pair| pair.1.index()).collect();

    // A stylesheet that moves has its own links seen to in the next round, from its new place.
    let mut hosts: BTreeMap<usize, Part<'p>> = BTreeMap::new();
    for &(source, holder) in strays.iter().filter(|(source, _)| !moving.contains(&source.index())) {
        let host =
            hosts.entry(holder.index()).or_insert(if moving.contains(&holder.index()) { source } else { holder });
        *host = common_ancestor(*host, source);
    }
    let mut plan: BTreeMap<usize, Vec<Part<'p>>> = BTreeMap::new();
    for (holder, host) in hosts {
        let host = std::iter::successors(Some(host), Part::aggregate).last().unwrap_or(host);
        plan.entry(host.index()).or_default().extend(moving.contains(&holder).then(|| message.part_at(holder)));
    }
    plan
}

pub(super) fn gather<'p>(page: &'p Page<'p>) -> Proposal<'p> {
    let message = page.message();
    let mut proposal = Proposal::new(message);
    let mut removed: Vec<Part<'_>> = Vec::new();
    // Inner hosts first, since two can end at the same offset.
    for (host, guests) in plan(page).into_iter().rev() {
        let host = message.part_at(host);
        let is_whole_family = |parent: &Part<'_>| {
            parent.media_type() == "multipart/mixed"
                && parent.field(ContentField::Type).is_some()
                && guests.iter().all(|guest| guest.parent() == Some(*parent))
                && parent.children().take(guests.len() + 2).count() == guests.len() + 1
                && guests.iter().all(|guest| guest.root().is_none() || guest.index() > host.index())
        };
        match (host.boundary().filter(|_| host.kind() == PartKind::Related), host.parent().filter(is_whole_family)) {
            (Some(boundary), _) => {
                let end = host.children().last().map_or(host.body_span().end, |last| last.span().end);
                proposal
                    .edits
                    .splices
                    .insert(end, multipart::delimited(&as_written(&guests), &boundary, page.message().line_end()));
            }
            (None, Some(parent)) => {
                proposal.edits.set_content_type(
                    parent,
                    Some("multipart/related"),
                    &[("type", Some(&host.media_type()))],
                );
                proposal.note(ChangeKind::Structure, parent, "multipart/mixed is now multipart/related".into());
                continue;
            }
            (None, None) => wrap(&mut proposal, host, &guests),
        }
        for &guest in &guests {
            proposal.note(
                ChangeKind::Structure,
                guest,
                format!("moved into a multipart/related with part {}", host.id()),
            );
        }
        removed.extend(guests);
    }
    remove(&mut proposal, removed);
    proposal
}

fn as_written<'p>(parts: &[Part<'p>]) -> Vec<&'p [u8]> {
    parts.iter().map(|part| &part.message().input()[part.span()]).collect()
}

fn wrap(proposal: &mut Proposal<'_>, host: Part<'_>, guests: &[Part<'_>]) {
    proposal.edits.wrap(host, PartKind::Related, &[], &as_written(guests));
    proposal.note(ChangeKind::Structure, host, "put inside a new multipart/related".into());
}

/// Cuts parts out, and with them any multipart that they leave empty.
fn remove(proposal: &mut Proposal<'_>, mut parts: Vec<Part<'_>>) {
    let mut children_left: HashMap<usize, usize> = HashMap::default();
    while let Some(part) = parts.pop() {
        // A range inside another one does no harm.
        proposal.edits.splices.replace(part.delimited_span(), "");
        if let Some(parent) = part.parent() {
            let left = children_left.entry(parent.index()).or_insert_with(|| parent.children().count());
            *left = left.saturating_sub(1);
            parts.extend((*left == 0).then_some(parent));
        }
    }
}

pub(super) fn put_root_first<'p>(page: &'p Page<'p>) -> Proposal<'p> {
    let mut proposal = Proposal::new(page.message());
    let mut moved = 0..0;
    for related in page
        .message()
        .parts()
        .filter(|part| part.kind() == PartKind::Related && part.field(ContentField::Type).is_some())
    {
        let (Some(start), Some(first)) = (related.start(), related.children().next()) else { continue };
        // What moves is copied as it is, so its inside waits for the next round.
        if moved.contains(&related.index()) {
            continue;
        }
        let media_type = start.media_type();
        let mut parameters = Vec::new();
        if !related.parameter("type").is_some_and(|declared| declared.eq_ignore_ascii_case(&media_type)) {
            parameters.push(("type", Some(&*media_type)));
            proposal.note(ChangeKind::Structure, related, format!("the type parameter is now {media_type}"));
        }
        if related.has_dangling_start() {
            parameters.push(("start", None));
            proposal.note(
                ChangeKind::Structure,
                related,
                "the start parameter, which named no part, is removed".into(),
            );
        }
        if !parameters.is_empty() {
            proposal.edits.set_content_type(related, None, &parameters);
        }
        if start != first && moved.end <= related.index() {
            proposal
                .edits
                .splices
                .insert(first.delimited_span().start, &page.message().input()[start.delimited_span()]);
            proposal.edits.splices.replace(start.delimited_span(), "");
            proposal.note(ChangeKind::Structure, start, "the root is now the first part".into());
            moved = start.subtree();
        }
    }
    Proposal { is_cosmetic: moved.is_empty(), ..proposal }
}
