//! The action `block-remote`.

use super::charsets;
use super::content::{open_documents, settle_types};
use crate::diag::Result;
use crate::html::repeats::PLACEHOLDER;
use crate::mime::Budget;
use crate::mime::write::Edits;
use crate::repair::{ContentIds, is_legal_id, label_holder};
use crate::resolve::{Link, LinkStatus, Page};
use crate::rewrite;
use crate::scan::LinkKind;
use crate::uri::{self, Base};

pub(super) fn edits<'p>(page: &'p Page<'p>, budget: &Budget) -> Result<Edits<'p>> {
    let mut edits = Edits::new(page.message());
    settle_types(page, &mut edits);
    let mut ids = ContentIds::new(page.message(), is_legal_id);
    for link in
        open_documents(page).flat_map(|resolved| resolved.links()).filter(|&link| is_remote_without_its_label(link))
    {
        if let Some(holder) = label_holder(link) {
            ids.choose(holder);
        }
    }
    ids.write(&mut edits);
    for resolved in open_documents(page) {
        budget.check_time()?;
        let splices = rewrite::url_splices(&resolved.document, |site| new_url(resolved.link(site), &ids));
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

fn new_url(link: Link<'_>, ids: &ContentIds<'_>) -> Option<String> {
    if link.status() == LinkStatus::Remote {
        return Some(if link.kind() == LinkKind::Image { PLACEHOLDER } else { "about:blank" }.to_owned());
    }
    // The part may have a new id, which every link that loads it or names the old one must follow.
    let must_follow = link.kind().is_resource() || uri::has_scheme(uri::trim(link.text()), &["cid:"]);
    let id = ids.chosen(label_holder(link)?).filter(|_| must_follow && link.other_part().is_some())?;
    Some(uri::cid_url(id) + link.fragment())
}
