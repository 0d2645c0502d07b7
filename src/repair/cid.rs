//! Gives each linked part a Content-ID, and rewrites the links to it.

use foldhash::HashMap;

use super::change::{ChangeKind, Proposal};
use crate::codec::stable_hash;
use crate::diag::quoted;
use crate::mime::{ContentField, Part};
use crate::resolve::{Link, MatchRule, Page, named_id};
use crate::rewrite;
use crate::uri::{self, label};

/// The part whose label a link reaches: its target, or the nested multipart/related that the target is the root of.
pub(super) fn label_holder(link: Link<'_>) -> Option<Part<'_>> {
    let (source, mut holder) = (link.source().index(), link.target()?);
    while let Some(aggregate) = holder.aggregate().filter(|aggregate| !aggregate.subtree().contains(&source)) {
        holder = aggregate;
    }
    Some(holder)
}

pub(super) fn write_id(proposal: &mut Proposal<'_>, part: Part<'_>, id: &[u8]) {
    proposal.edits.set_field(part, ContentField::Id.name(), [b"<", id, b">"].concat());
    proposal.note(ChangeKind::ContentId, part, format!("Content-ID is now {}", quoted(&String::from_utf8_lossy(id))));
}

pub(super) fn is_legal_id(id: &[u8]) -> bool {
    (1..900).contains(&id.len()) && id.iter().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(byte))
}

/// Mail clients look for an id anywhere in the message, in any case, and often without undoing escapes.
fn is_plain_id(id: &[u8]) -> bool {
    is_legal_id(id) && uri::cid_url(id).len() == "cid:".len() + id.len()
}

/// The id that a part has, or that its `cid:` location means.
fn present_id(part: Part<'_>) -> Option<Vec<u8>> {
    let in_location = || named_id(&part.location_octets()?).map(|id| uri::unescape(id).into_owned());
    part.field(ContentField::Id).map(label::bare_id).or_else(in_location)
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
    let key = |part: Part<'_>, id: &[u8]| (part.message_top().index(), id.to_ascii_lowercase());
    let mut owners: HashMap<_, usize> = HashMap::default();
    for part in message.parts() {
        if let Some(id) = present_id(part) {
            *owners.entry(key(part, &id)).or_default() += 1;
        }
    }
    let mut unique = None;
    let mut ids: HashMap<usize, Vec<u8>> = HashMap::default();
    for holder in page.links().filter(|&link| needs_cid(link) && !is_exact_cid(link)).filter_map(label_holder) {
        ids.entry(holder.index()).or_insert_with(|| {
            let present = present_id(holder).filter(|id| is_plain_id(id) && owners.get(&key(holder, id)) == Some(&1));
            let id = present.unwrap_or_else(|| {
                let unique = unique.get_or_insert_with(|| stable_hash(message.input()));
                format!("part{}.{unique:016x}@mhtml.invalid", holder.index()).into_bytes()
            });
            if holder.field(ContentField::Id).and_then(label::bracketed_id).as_deref() != Some(&id) {
                write_id(&mut proposal, holder, &id);
                rename_start(&mut proposal, holder, &id);
            }
            id
        });
    }
    for resolved in page.own_documents() {
        let mut count = 0;
        let splices = rewrite::url_splices(&resolved.document, |site| {
            let link = resolved.link(site);
            let id = ids.get(&label_holder(link)?.index()).filter(|_| needs_cid(link) || is_exact_cid(link))?;
            let url = uri::cid_url(id)
                + if is_exact_cid(link) || named_id(link.text().as_bytes()).is_none() { link.fragment() } else { "" };
            (url != link.text()).then_some(url).inspect(|_| count += 1)
        });
        if count > 0 {
            proposal.edits.splice_body(resolved.part, resolved.document.source(), splices);
            proposal.note(ChangeKind::Links, resolved.part, format!("links rewritten to cid: URLs ({count})"));
        }
    }
    proposal
}

/// A `start` parameter follows its part to a new id.
fn rename_start(proposal: &mut Proposal<'_>, part: Part<'_>, id: &[u8]) {
    let names_it = |related: &Part<'_>| {
        related.parameter("start").is_some_and(|start| {
            Some(label::bare_id(start.as_bytes())) == part.field(ContentField::Id).map(label::bare_id)
        })
    };
    if let Some(related) = part.aggregate().filter(|related| names_it(related) && related.root() == part.root()) {
        proposal.edits.set_content_type(
            related,
            None,
            &[("start", Some(&format!("<{}>", String::from_utf8_lossy(id))))],
        );
    }
}
