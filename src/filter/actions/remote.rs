//! The actions `block-remote` and `proxy-remote`.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use foldhash::{HashMap, HashSet};

use super::content::{open_documents, settle_types};
use super::{charsets, trackers};
use crate::base::diag::Result;
use crate::base::uri::{self, Base};
use crate::edit::repair::{ContentIds, is_legal_id, label_holder};
use crate::filter::plan::Plan;
use crate::filter::treatment::{Blocking, Remote, Treatment};
use crate::message::mime::write::Edits;
use crate::message::mime::{Budget, COST_OF_PARSING};
use crate::page::resolve::{Link, LinkStatus, Page};
use crate::page::rewrite;
use crate::page::scan::LinkKind;
use crate::write::markup::repeats::PLACEHOLDER;

/// What follows a placeholder, before the URL that it stands for in base64url. No client asks for a fragment.
const BLOCKED_MARK: &str = "#blocked-";

/// The URL that `block-remote` took from a link, given the [text](crate::Link::text) that the link now has.
pub fn blocked_url(link: &str) -> Option<String> {
    let encoded = uri::split_fragment(link).1.strip_prefix(BLOCKED_MARK).filter(|_| uri::is_inline(link))?;
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()
}

/// Changes the links for which `plan` has the treatment `wanted`.
pub(super) fn edits<'p>(page: &'p Page<'p>, plan: &Plan<'_>, wanted: Treatment, budget: &Budget) -> Result<Edits<'p>> {
    let mut edits = Edits::new(page.message());
    settle_types(page, &mut edits);
    let mut ids = ContentIds::new(page.message(), is_legal_id);
    let mut replacements = Vec::new();
    for resolved in open_documents(page) {
        let trackers =
            if plan.blocks(Blocking::Trackers) { trackers::find(page, resolved, budget)? } else { HashSet::default() };
        let mut new_urls = HashMap::default();
        for link in resolved.links().filter(|&link| {
            link.status() == LinkStatus::Remote || is_remote_without_its_label(link) || is_on_a_file_server(link)
        }) {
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
            match (label_holder(link), plan.proxy.filter(|_| wanted == Treatment::Proxy)) {
                (Some(holder), _) => _ = ids.choose(holder),
                (None, Some(proxy)) => _ = new_urls.insert(link.site_index(), proxy.url_for(&url)),
                (None, None) => _ = new_urls.insert(link.site_index(), placeholder(&remote)),
            }
        }
        replacements.push((resolved, new_urls));
    }
    ids.write(&mut edits);
    for (resolved, mut new_urls) in replacements {
        budget.check_time()?;
        let new_url = |site: usize| new_urls.remove(&site).or_else(|| new_cid_url(resolved.link(site), &ids));
        let splices = rewrite::url_splices(&resolved.document, new_url);
        if charsets::may_read_otherwise(resolved) {
            edits.set_content_type(resolved.part, None, &[("charset", Some(resolved.document.charset.name()))]);
        } else if splices.is_empty() {
            continue;
        }
        edits.splice_body(resolved.part, resolved.document.source(), splices);
    }
    Ok(edits)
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
fn is_on_a_file_server(link: Link<'_>) -> bool {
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
