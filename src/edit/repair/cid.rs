//! Gives each linked part a Content-ID, and rewrites the links to it.

use super::change::{ChangeKind, Proposal};
use super::ids::{ContentIds, is_plain_id};
use crate::base::diag::quoted;
use crate::base::uri;
use crate::message::mime::Part;
use crate::page::chromium::Lookup;
use crate::page::resolve::{Link, MatchRule, Page, named_id};
use crate::page::rewrite;

/// The part whose label a link reaches: its target, or the nested multipart/related that the target is the root of.
pub(crate) fn label_holder(link: Link<'_>) -> Option<Part<'_>> {
    let (source, mut holder) = (link.source().index(), link.target()?);
    while let Some(aggregate) = holder.aggregate().filter(|aggregate| !aggregate.subtree().contains(&source)) {
        holder = aggregate;
    }
    Some(holder)
}

pub(super) fn note_id(proposal: &mut Proposal<'_>, part: Part<'_>, id: &[u8]) {
    proposal.note(ChangeKind::ContentId, part, format!("Content-ID is now {}", quoted(&String::from_utf8_lossy(id))));
}

fn is_exact_cid(link: Link<'_>) -> bool {
    matches!(link.rule(), Some(MatchRule::ContentId | MatchRule::WiderScope))
        && named_id(uri::trim(link.text()).as_bytes()).is_some()
}

/// A hyperlink that is exact, and leads into its own page or to the web, works as it is.
fn needs_cid(link: Link<'_>) -> bool {
    let is_working_hyperlink = || !link.kind().is_resource() && uri::is_remote(&link.url());
    link.target().is_some() && !(link.is_strict() && (link.other_part().is_none() || is_working_hyperlink()))
}

pub(super) fn link_by_id<'p>(page: &'p Page<'p>) -> Proposal<'p> {
    let message = page.message();
    let mut proposal = Proposal::new(message);
    let (mut ids, chromium) = (ContentIds::new(message, is_plain_id), Lookup::of(page));
    let needs_cid = |link: Link<'_>| needs_cid(link) && !chromium.needs_location(link);
    for holder in page.own_links().filter(|&link| needs_cid(link) && !is_exact_cid(link)).filter_map(label_holder) {
        ids.choose(holder);
    }
    for (part, id) in ids.write(&mut proposal.edits) {
        note_id(&mut proposal, part, id);
    }
    for resolved in page.own_documents() {
        let mut count = 0;
        let splices = rewrite::url_splices(&resolved.document, |site| {
            let link = resolved.link(site);
            // A document that Chromium loads by its id has no base.
            if chromium.needs_location(link) {
                let url = link.full_url();
                let needs_base =
                    !uri::is_absolute(uri::trim(link.text()).as_bytes()) && ids.chosen(resolved.part).is_some();
                return needs_base.then(|| url.into_owned()).inspect(|_| count += 1);
            }
            let id = ids.chosen(label_holder(link)?).filter(|_| needs_cid(link) || is_exact_cid(link))?;
            let url = uri::cid_url(id)
                + if is_exact_cid(link) || named_id(link.text().as_bytes()).is_none() { link.fragment() } else { "" };
            (url != link.text()).then_some(url).inspect(|_| count += 1)
        });
        if count > 0 {
            rewrite::splice_document(&mut proposal.edits, resolved.part, &resolved.document, splices);
            proposal.note(ChangeKind::Links, resolved.part, format!("links rewritten to cid: URLs ({count})"));
        }
    }
    proposal
}
