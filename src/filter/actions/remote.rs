//! The actions `block-remote` and `proxy-remote`.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use foldhash::{HashMap, HashSet};

use super::charsets;
use super::content::{attached_files, open_documents, settle_types, take_out_other_versions};
use super::hazards::{self, Danger};
use crate::base::codec::find_ignore_case;
use crate::base::diag::Result;
use crate::base::uri::{self, Base};
use crate::edit::repair::{ContentIds, is_legal_id, label_holder};
use crate::filter::plan::Plan;
use crate::filter::treatment::{Blocking, Remote, Treatment};
use crate::message::mime::write::Edits;
use crate::message::mime::{Budget, COST_OF_PARSING, PartSet, media};
use crate::page::resolve::{Link, LinkStatus, Page, ResolvedDocument};
use crate::page::rewrite;
use crate::page::scan::LinkKind;
use crate::reading::trackers;
use crate::write::markup::repeats::PLACEHOLDER;

/// What follows a placeholder, before the URL that it stands for in base64url. No client asks for a fragment.
const BLOCKED_MARK: &str = "#blocked-";

/// The URL that `block-remote` took from a link, given the [text](crate::Link::text) that the link now has.
pub fn blocked_url(link: &str) -> Option<String> {
    let encoded = uri::split_fragment(link).1.strip_prefix(BLOCKED_MARK).filter(|_| uri::is_inline(link))?;
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()
}

/// A link's new URL with its splice, apart from the URL itself.
const MEMORY_FOR_A_REPLACEMENT: usize = 384;

/// Changes the links for which `plan` has the treatment `wanted`.
pub(super) fn edits<'p>(page: &'p Page<'p>, plan: &Plan<'_>, wanted: Treatment, budget: &Budget) -> Result<Edits<'p>> {
    let mut edits = Edits::new(page.message());
    settle_types(page, &mut edits);
    let blocks_all = wanted == Treatment::Block && plan.blocks(Blocking::All);
    if blocks_all {
        take_out_other_versions(page, &mut edits);
    }
    let files = if blocks_all { attached_files(page) } else { PartSet::default() };
    let mut ids = ContentIds::new(page.message(), is_legal_id);
    let mut replacements = Vec::new();
    for resolved in open_documents(page) {
        let is_page = blocks_all && resolved.document.syntax.is_page();
        let mut cut = if is_page { hazards::find(resolved, budget)? } else { Vec::new() };
        // An attached file runs only when it is opened, and is of no use without its scripts.
        cut.retain(|hazard| {
            hazard.danger == Danger::Loads || (hazard.danger == Danger::Runs && !files.contains(resolved.part))
        });
        let new_urls = new_urls(page, resolved, plan, wanted, &mut ids, budget)?;
        replacements.push((resolved, new_urls, cut));
    }
    ids.write(&mut edits);
    for (resolved, mut new_urls, cut) in replacements {
        budget.check_time()?;
        let document = &resolved.document;
        let is_cut = |site: usize| {
            let start = document.sites[site].range.start;
            cut.get(cut.partition_point(|hazard| hazard.span.end <= start))
                .is_some_and(|hazard| hazard.span.start <= start)
        };
        let new_url = |site: usize| {
            new_urls.remove(&site).or_else(|| new_cid_url(resolved.link(site), &ids)).filter(|_| !is_cut(site))
        };
        let mut splices = rewrite::url_splices(document, new_url);
        splices.extend(rewrite::ascii_splices(
            document,
            &Vec::from_iter(cut.iter().map(|hazard| (hazard.span.clone(), " "))),
        ));
        if charsets::may_read_otherwise(resolved) {
            edits.set_content_type(resolved.part, None, &[("charset", Some(document.charset.name()))]);
        } else if splices.is_empty() {
            continue;
        }
        budget.take_memory(2 * (resolved.part.raw_body().len() + splices.new_len()))?;
        edits.splice_body(resolved.part, document.source(), splices);
    }
    Ok(edits)
}

/// By site. A link to a part of the message gets none here, but its part gets an id in `ids`.
fn new_urls<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    plan: &Plan<'_>,
    wanted: Treatment,
    ids: &mut ContentIds<'_>,
    budget: &Budget,
) -> Result<HashMap<usize, String>> {
    let blocks_all = wanted == Treatment::Block && plan.blocks(Blocking::All);
    let is_remote = |&link: &Link<'_>| {
        link.status() == LinkStatus::Remote || is_remote_without_its_label(link) || is_on_a_file_server(link)
    };
    let looks_for_trackers = plan.blocks(Blocking::Trackers) && resolved.links().any(|link| is_remote(&link));
    let trackers = if looks_for_trackers { trackers::find(page, resolved, budget)? } else { HashSet::default() };
    let has_base = blocks_all && find_ignore_case(resolved.document.text(), "<base").is_some();
    let mut new_urls = HashMap::default();
    for link in resolved.links() {
        if blocks_all && !is_remote(&link) && may_load_unseen(page, link, has_base) {
            budget.take_memory(MEMORY_FOR_A_REPLACEMENT)?;
            new_urls.insert(
                link.site_index(),
                if link.kind() == LinkKind::Image { PLACEHOLDER } else { "about:blank" }.into(),
            );
        }
        if !is_remote(&link) {
            continue;
        }
        let url = link.absolute_url().unwrap_or_default();
        budget.spend_work(url.len() * COST_OF_PARSING)?;
        let remote = Remote {
            url: &url,
            is_picture: link.kind() == LinkKind::Image,
            is_tracker: trackers.contains(&link.site_index()),
            is_ambiguous: link.text().contains('\\'),
        };
        if plan.treatment(&remote) != wanted {
            continue;
        }
        budget.take_memory(MEMORY_FOR_A_REPLACEMENT + 2 * url.len())?;
        match (label_holder(link), plan.proxy.filter(|_| wanted == Treatment::Proxy)) {
            (Some(holder), _) => _ = ids.choose(holder),
            (None, Some(proxy)) => _ = new_urls.insert(link.site_index(), proxy.url_for(&url)),
            (None, None) => _ = new_urls.insert(link.site_index(), placeholder(&remote)),
        }
    }
    Ok(new_urls)
}

/// Whether a link that does not name the network itself may lead a client there. `has_base` says that the page has a
/// `<base>` anywhere, which a client may honour where we did not.
pub(super) fn may_load_unseen(page: &Page<'_>, link: Link<'_>, has_base: bool) -> bool {
    let text = uri::without_breaks(uri::trim(link.text()));
    match (link.kind(), link.status()) {
        // Office and Internet Explorer load from properties of their own.
        (LinkKind::Reference, _) => link.site().is_css() && link.target().is_none() && uri::is_remote(&link.url()),
        (LinkKind::Hyperlink, _) => false,
        // Nothing is loaded for a picture or a font, whatever it holds.
        (LinkKind::Image | LinkKind::Icon | LinkKind::Font | LinkKind::Media, LinkStatus::Inline) => false,
        (_, LinkStatus::Inline) => !uri::has_scheme(&text, &["about:"]),
        // Only pages have their hazards cut out.
        (LinkKind::Frame | LinkKind::Object, LinkStatus::Matched) => link.other_part().is_some_and(|target| {
            let media_type = target.detected_media_type();
            page.html_document(target).is_none()
                && (media_type.contains("xml") || !media::is_shown_in_frame(&media_type))
        }),
        (_, LinkStatus::Missing) if uri::is_absolute(text.as_bytes()) => {
            let is_drive = text.as_bytes().get(1) == Some(&b':');
            !is_drive && !uri::has_scheme(&text, &["cid:", "file:"])
        }
        (_, LinkStatus::Missing) => has_base,
        _ => false,
    }
}

/// Few clients look at Content-Location, and the others would load such a part from the network.
fn is_remote_without_its_label(link: Link<'_>) -> bool {
    let is_remote_as_written = || {
        let has_base_element = link.resolved().document.facts.base_href.is_some();
        let url =
            if has_base_element { link.url() } else { Base::this_message().resolve(link.text(), encoding_rs::UTF_8) };
        uri::is_remote(&url) || link.text().trim_start().starts_with('\\')
    };
    link.kind().is_resource() && link.other_part().is_some() && is_remote_as_written()
}

/// Windows fetches it, and sends the reader's login along.
pub(super) fn is_on_a_file_server(link: Link<'_>) -> bool {
    let text = uri::trim(link.text()).replace('\\', "/").to_ascii_lowercase();
    let path = text.strip_prefix("file:").unwrap_or(&text);
    let has_host = path.starts_with("////") || (path.starts_with("//") && !path.starts_with("///"));
    link.status() == LinkStatus::Missing && link.kind().is_resource() && has_host
}

fn placeholder(remote: &Remote<'_>) -> String {
    let stand_in = if remote.is_picture { PLACEHOLDER } else { "about:blank" };
    [stand_in, BLOCKED_MARK, &BASE64_URL_SAFE_NO_PAD.encode(remote.url)].concat()
}

fn new_cid_url(link: Link<'_>, ids: &ContentIds<'_>) -> Option<String> {
    // The part may have a new id, which every link that loads it or names the old one must follow.
    let must_follow = link.kind().is_resource() || uri::has_scheme(uri::trim(link.text()), &["cid:"]);
    let id = ids.chosen(label_holder(link)?).filter(|_| must_follow && link.other_part().is_some())?;
    Some(uri::cid_url(id) + link.fragment())
}
