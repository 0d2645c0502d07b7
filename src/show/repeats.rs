//! Pictures that are used so often that a `data:` URL for each use would bloat the page.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::mime::Part;
use crate::resolve::{Link, Linked, Page};
use crate::scan::LinkKind;

/// Repeats of one picture up to this size stay plain `<img src="data:…">`, which every tool understands.
pub(crate) const MODEST: usize = 256 << 10;

/// A transparent pixel, for an `<img>` that gets its picture from CSS.
pub(crate) const PLACEHOLDER: &str = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

/// The picture of a link that CSS could supply instead.
fn shareable(link: Link<'_>) -> Option<Part<'_>> {
    let site = link.site();
    let is_plain =
        site.kind == LinkKind::Image && !site.is_hidden && site.html_depth <= 1 && link.fragment().is_empty();
    link.other_part().filter(|_| is_plain)
}

/// The picture of a link, if CSS supplies it.
pub(crate) fn shared_picture<'p>(link: Link<'p>, shared: &BTreeSet<usize>) -> Option<Part<'p>> {
    link.target().filter(|picture| shared.contains(&picture.index())).and_then(|_| shareable(link))
}

/// The indices of the pictures that a page and its stylesheets should hold once.
pub(crate) fn find<'p>(page: &'p Page<'p>, linked: &'p Linked<'p>) -> BTreeSet<usize> {
    let mut uses = Vec::new();
    let mut seen = HashSet::default();
    let mut pending = vec![linked];
    while let Some(linked) = pending.pop() {
        for link in linked.links() {
            if let Some(picture) = shareable(link) {
                uses.push(picture.index());
            } else if let Some(sheet) = link.other_part().filter(|_| link.kind() == LinkKind::Stylesheet) {
                pending.extend(page.document(sheet).filter(|_| seen.insert(sheet.index())));
            }
        }
    }
    let repeated_size =
        |index: usize, count: usize| (count - 1).saturating_mul(page.message().part_at(index).raw_body().len());
    uses.sort_unstable();
    let repeated =
        uses.chunk_by(|a, b| a == b).filter(|same| same.len() > 2 && repeated_size(same[0], same.len()) > MODEST);
    repeated.map(|same| same[0]).collect()
}
