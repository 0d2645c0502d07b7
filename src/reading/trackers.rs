//! Which links load something that nobody is meant to see.

use std::ops::Range;

use foldhash::HashSet;

use crate::base::diag::Result;
use crate::message::mime::{Budget, media};
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::LinkKind;
use crate::page::scan::tokens::is_conditional;
use crate::page::scan::tree::{Node, Tree};
use crate::reading::style::{Cascade, Screen, Style, Styles};

/// What the counting scripts of mailing services are called.
const TELLING_NAMES: [&str; 9] = ["open", "opens", "opened", "pixel", "beacon", "track", "tracker", "tracking", "trk"];

/// The sites of the pixels, hidden pictures, icons and background sounds in a page.
pub(crate) fn find<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    budget: &Budget,
) -> Result<HashSet<usize>> {
    let mut found = HashSet::default();
    // A `srcdoc` has sites of its own, which the page around it has too, from the given one on.
    let mut pending = vec![(resolved, 0)];
    while let Some((resolved, first_site)) = pending.pop() {
        let document = &resolved.document;
        if !document.syntax.is_page() || document.sites.is_empty() {
            continue;
        }
        budget.spend_on_parsing(resolved.part, document.text().len())?;
        found.extend(sites_in(page, resolved, document.whole(), budget)?.into_iter().map(|site| first_site + site));
        for srcdoc in &document.facts.srcdocs {
            pending.extend(
                resolved.inline_frame(srcdoc).map(|frame| (frame, first_site + document.sites_in(srcdoc).start)),
            );
        }
    }
    Ok(found)
}

/// Newsletters have pictures of their own for phones and dark mode, so a tracker is what no screen shows.
fn sites_in<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    range: Range<usize>,
    budget: &Budget,
) -> Result<HashSet<usize>> {
    let _scope = budget.memory_scope();
    let tree = Tree::new(&resolved.document, range, budget)?;
    let on = |screen: Screen| -> Result<Search<'p>> {
        let _scope = budget.memory_scope();
        let mut search = Search { resolved, found: HashSet::default(), comments: Vec::new() };
        search.element(
            &Styles::new(page, resolved, &tree, Cascade::Whole(screen), budget)?,
            tree.root(),
            &Style::initial(),
            false,
        )?;
        Ok(search)
    };
    let Search { mut found, comments, .. } = on(Screen::DESKTOP)?;
    for screen in Screen::OTHERS {
        if !found.is_empty() && (tree.has_element("style") || tree.has_element("link")) {
            let there = on(screen)?.found;
            found.retain(|site| there.contains(site));
        }
    }
    // A comment holds no comment that has markup, so this recursion is shallow.
    for comment in comments {
        found.extend(sites_in(page, resolved, comment, budget)?);
    }
    Ok(found)
}

/// The search on one screen.
struct Search<'p> {
    resolved: &'p ResolvedDocument<'p>,
    found: HashSet<usize>,
    /// The conditional comments that have links.
    comments: Vec<Range<usize>>,
}

impl Search<'_> {
    fn element<'t>(&mut self, styles: &Styles<'t>, element: Node<'t>, parent: &Style, is_hidden: bool) -> Result<()> {
        let style = styles.of(element, parent)?;
        // What the head loads is not hidden by that.
        let is_hidden = is_hidden || (style.hides_all() && element.name() != "head");
        let is_unseen = is_hidden || !style.is_visible || is_speck(&style) || element.name() == "bgsound";
        let links = self.resolved.links_in(&element.span()).filter(|link| link.kind().is_resource());
        let trackers =
            links.filter(|&link| is_unseen || link.kind() == LinkKind::Icon || is_counter(element, &style, link));
        self.found.extend(trackers.map(|link| link.site_index()));
        let resolved = self.resolved;
        for child in element.children().filter(|child| resolved.links_in(&child.extent()).next().is_some()) {
            if child.is_element() {
                self.element(styles, child, &style, is_hidden)?;
            } else if child.name() == "#comment" && is_conditional(&self.resolved.document.text()[child.span()]) {
                self.comments.push(child.span());
            }
        }
        Ok(())
    }
}

/// Whether an element has no area, or is tiny in each direction that it states. A thin line across the page is a rule.
fn is_speck(style: &Style) -> bool {
    let stated = || [style.width, style.height].into_iter().flatten();
    stated().any(|size| size == 0.0) || stated().reduce(f32::max).is_some_and(|longest| longest <= 3.0)
}

/// Whether a picture of no stated size or meaning has the address of a counter.
fn is_counter(element: Node<'_>, style: &Style, link: Link<'_>) -> bool {
    let has_size = [style.width, style.height].iter().any(Option::is_some);
    element.name() == "img" && !has_size && element.attribute("alt").is_empty() && has_telling_path(&link.url())
}

fn has_telling_path(url: &str) -> bool {
    let address = url.split('?').next().unwrap_or_default().to_ascii_lowercase();
    let segments: Vec<&str> = address.split('/').skip(3).collect();
    // A folder's name says little of a file that calls itself a picture.
    let looked_at = match media::from_file_name(&address) {
        Some("image/gif" | "image/png") => 1,
        Some(other) if other.starts_with("image/") => 0,
        _ => segments.len(),
    };
    segments
        .iter()
        .rev()
        .take(looked_at)
        .any(|segment| TELLING_NAMES.contains(&segment.split('.').next().unwrap_or_default()))
}
