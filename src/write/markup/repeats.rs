//! Pictures that are used so often that a `data:` URL for each use would bloat the page.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use crate::message::mime::Part;
use crate::page::resolve::{Link, Page, ResolvedDocument, Route};
use crate::page::scan::LinkKind;

/// Repeats of one picture up to this size stay plain `<img src="data:…">`, which every tool understands.
const MODEST: usize = 256 << 10;

/// A transparent pixel, for an `<img>` that gets its picture from CSS.
pub(crate) const PLACEHOLDER: &str = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

/// The pictures that a page holds once, as the custom properties `--mhtml-KEY`, by their keys.
pub(crate) type SharedPictures<'p> = BTreeMap<usize, Part<'p>>;

/// The picture of a link that CSS could supply instead.
fn shareable(link: Link<'_>) -> Option<Part<'_>> {
    let site = link.site();
    let is_plain = site.kind == LinkKind::Image
        && !site.is_hidden
        && !site.is_lazy
        && site.html_depth <= 1
        && link.fragment().is_empty();
    link.other_part().filter(|_| is_plain).map(Part::for_browsers)
}

/// The picture of a link, if CSS supplies it.
pub(crate) fn shared_picture<'p>(link: Link<'p>, shared: &SharedPictures<'_>) -> Option<Part<'p>> {
    (!shared.is_empty()).then(|| shareable(link))?.filter(|picture| shared.contains_key(&picture.key()))
}

/// The pictures that a page and its stylesheets should hold once.
pub(crate) fn find<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> SharedPictures<'p> {
    let mut uses: Vec<Part<'p>> = resolved.links().filter_map(shareable).collect();
    let mut seen = HashSet::default();
    for step in page.reach_from(resolved, Route::Stylesheets) {
        let sheet = page.document(step.target).filter(|_| seen.insert(step.target.key()));
        uses.extend(sheet.into_iter().flat_map(ResolvedDocument::links).filter_map(shareable));
    }
    uses.sort_unstable_by_key(Part::key);
    let is_bloating =
        |same: &&[Part<'_>]| same.len() > 2 && (same.len() - 1).saturating_mul(same[0].raw_body().len()) > MODEST;
    uses.chunk_by(|a, b| a == b).filter(is_bloating).map(|same| (same[0].key(), same[0])).collect()
}

/// Chromium drops a custom property of more than 2 MiB.
pub(crate) fn fits_in_property(picture: Part<'_>) -> bool {
    picture.raw_body().len() < 1_400_000
}

/// The CSS that holds a picture once, up to its URL; `)}` follows that. A custom property reaches into shadow trees and
/// stylesheets. A rule reaches only the page's own `<img>` elements.
pub(crate) fn definition_start(picture: Part<'_>) -> String {
    match fits_in_property(picture) {
        true => format!(":root{{--mhtml-{}:url(", picture.key()),
        false => format!("img[data-mhtml-picture=\"{}\"]{{content:url(", picture.key()),
    }
}

/// For a link in CSS to a shared picture: the `url(…)` within `bounds`, and the `var(…)` to put in its place.
pub(crate) fn as_property(
    link: Link<'_>,
    bounds: Range<usize>,
    shared: &SharedPictures<'_>,
) -> Option<(Range<usize>, String)> {
    let picture = shared_picture(link, shared).filter(|&picture| link.site().is_css() && fits_in_property(picture))?;
    let function = url_function(link.resolved().document.text(), bounds, &link.site().range)?;
    Some((function, format!("var(--mhtml-{})", picture.key())))
}

/// The whole `url(…)` around a link's text, if it is written plainly within `bounds`.
fn url_function(text: &str, bounds: Range<usize>, link: &Range<usize>) -> Option<Range<usize>> {
    let is_padding = |padding: &str| matches!(padding.trim(), "" | "\"" | "'" | "&quot;");
    let (before, opening) = text[bounds.start..link.start].rsplit_once('(')?;
    let (closing, _) = text.get(link.end..bounds.end)?.split_once(')')?;
    let name = before.len().checked_sub(3).filter(|&name| before.as_bytes()[name..].eq_ignore_ascii_case(b"url"))?;
    (is_padding(opening) && is_padding(closing)).then(|| bounds.start + name..link.end + closing.len() + 1)
}
