//! The action `banner`. Copies that a reply quotes are taken out, so a thread has each banner once, and in its place.

mod around;
mod html;
mod text;

use around::Around;
use foldhash::HashSet;

use crate::base::diag::Result;
use crate::base::uri;
use crate::filter::banner::{Banner, Edge};
use crate::message::mime::structure::Version;
use crate::message::mime::write::{Edits, Entity};
use crate::message::mime::{Budget, ContentField, Disposition, Part, PartKind, PartSet};
use crate::page::resolve::Page;
use crate::reading::layout::parts_of_version;

/// Puts the words of the banners into each version of the body.
pub(super) fn words<'p>(page: &'p Page<'p>, banners: &[(Edge, &Banner)], budget: &Budget) -> Result<Edits<'p>> {
    let (message, mut edits) = (page.message(), Edits::new(page.message()));
    // Anything beside ciphertext keeps some clients from decrypting it.
    if message.top().is_encrypted() {
        return Ok(edits);
    }
    let mut hosts: Vec<(Part<'p>, Around<'_>)> = Vec::new();
    for version in [Version::Html, Version::Text] {
        let is_host = |part: &Part<'_>| {
            page.is_own(*part)
                && (part.media_type() == "text/plain" || page.html_document(*part).is_some())
                && !part.is_container()
        };
        let texts = Vec::from_iter(parts_of_version(page, message.top(), version).into_iter().filter(is_host));
        for &(edge, banner) in banners {
            let host = if edge == Edge::Top { texts.first() } else { texts.last() }.copied().unwrap_or(message.top());
            let place = hosts.iter().position(|(own, _)| *own == host).unwrap_or(hosts.len());
            hosts.resize_with(hosts.len().max(place + 1), || (host, Around::default()));
            hosts[place].1.add(edge, banner);
        }
    }
    let all = Vec::from_iter(banners.iter().map(|(_, banner)| *banner));
    for (host, around) in hosts {
        budget.spend_work(host.raw_body().len().saturating_mul(all.len()))?;
        budget.take_memory(host.raw_body().len().saturating_mul(3))?;
        let is_done = match page.html_document(host) {
            Some(resolved) => html::add(page, resolved, &around, &all, &mut edits),
            None => host.media_type() == "text/plain" && text::add(host, &around, &all, &mut edits),
        };
        if !is_done {
            around.add_as_parts(host, &mut edits);
        }
    }
    Ok(edits)
}

/// Puts the pictures of the banners beside the pages that [`words`] has put them into.
pub(super) fn pictures<'p>(page: &'p Page<'p>, banners: &[(Edge, &Banner)]) -> Edits<'p> {
    let mut edits = Edits::new(page.message());
    let pictures = || banners.iter().flat_map(|(_, banner)| &banner.pictures);
    let mut hosts = HashSet::default();
    for resolved in page.own_documents() {
        let lacking: HashSet<&str> =
            resolved.links().filter(|link| !link.is_strict()).map(|link| link.text()).collect();
        let (host, mut ids) = (resolved.part.aggregate().unwrap_or(resolved.part), HashSet::default());
        let wanted = pictures()
            .filter(|picture| lacking.contains(&*uri::cid_url(picture.id.as_bytes())) && ids.insert(&picture.id));
        let parts = Vec::from_iter(wanted.map(|picture| {
            let part = Entity::default().field(ContentField::Id.name(), &format!("<{}>", picture.id));
            part.file(&picture.name, None, Disposition::Inline, &picture.octets)
        }));
        if !parts.is_empty() && hosts.insert(host.index()) {
            edits.add_parts(host, PartKind::Related, Vec::new(), parts);
        }
    }
    // The picture of a quoted copy would now show as an attachment.
    let linked: PartSet = page.own_links().filter_map(|link| link.target()).collect();
    for part in page.message().parts().filter(|part| part.aggregate().is_some() && part.aggregate() == part.parent()) {
        let is_ours =
            || pictures().any(|picture| picture.octets.len() == part.size() && *picture.octets == *part.body());
        if !part.is_container() && !linked.contains(part) && is_ours() {
            edits.remove_part(part);
        }
    }
    edits
}
