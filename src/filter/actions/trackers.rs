//! Which links load something that nobody is meant to see.

use foldhash::HashSet;

use crate::base::diag::Result;
use crate::message::mime::{Budget, media};
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::tokens::is_conditional;
use crate::page::scan::tree::{Node, Tree};
use crate::page::scan::{LinkKind, style};
use crate::reading::hidden::Hidden;

/// What the counting scripts of mailing services are called.
const TELLING_NAMES: [&str; 9] = ["open", "opens", "opened", "pixel", "beacon", "track", "tracker", "tracking", "trk"];

/// The sites of the pixels, hidden pictures, icons and background sounds in a page.
pub(super) fn find<'p>(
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
        let _scope = budget.memory_scope();
        budget.take_memory(Tree::memory_for(document.text()))?;
        let tree = Tree::new(document, document.whole());
        let mut search =
            Search { resolved, hidden: Hidden::new(page, resolved, tree.root(), budget)?, found: Vec::new() };
        search.inside(tree.root(), false);
        found.extend(search.found.into_iter().map(|site| first_site + site));
        for srcdoc in &document.facts.srcdocs {
            pending.extend(
                resolved.inline_frame(srcdoc).map(|frame| (frame, first_site + document.sites_in(srcdoc).start)),
            );
        }
    }
    Ok(found)
}

struct Search<'p> {
    resolved: &'p ResolvedDocument<'p>,
    hidden: Hidden,
    found: Vec<usize>,
}

impl Search<'_> {
    fn inside(&mut self, parent: Node<'_>, is_hidden: bool) {
        let document = &self.resolved.document;
        for node in parent.children() {
            match node.name() {
                "#comment" if is_conditional(&document.text()[node.span()]) => {
                    self.inside(Tree::new(document, node.span()).root(), is_hidden);
                }
                name if name.starts_with('#') => {}
                _ => self.element(node, is_hidden || self.hidden.has_everywhere(node)),
            }
        }
    }

    fn element(&mut self, element: Node<'_>, is_hidden: bool) {
        let is_unseen = is_hidden || is_speck(element) || element.name() == "bgsound";
        let links = self.resolved.links_in(&element.span()).filter(|link| link.kind().is_resource());
        let trackers = links.filter(|&link| is_unseen || link.kind() == LinkKind::Icon || is_counter(element, link));
        self.found.extend(trackers.map(|link| link.site_index()));
        self.inside(element, is_hidden);
    }
}

/// Whether an element has no area, or is tiny in each direction that it states. A thin line across the page is a rule.
fn is_speck(element: Node<'_>) -> bool {
    let size = |name: &str| {
        let declared = |property: &str| style::declared(element.attribute("style"), property);
        let own =
            declared(name).or_else(|| Some(element.attribute(name).into()).filter(|size: &String| !size.is_empty()));
        let sizes = own.map(|own| style::pixels(&own).unwrap_or(f32::INFINITY)).into_iter();
        sizes.chain(declared(&format!("max-{name}")).and_then(|most| style::pixels(&most))).reduce(f32::min)
    };
    let stated = || [size("width"), size("height")].into_iter().flatten();
    stated().any(|size| size == 0.0) || stated().reduce(f32::max).is_some_and(|longest| longest <= 3.0)
}

/// Whether a picture of no stated size or meaning has the address of a counter.
fn is_counter(element: Node<'_>, link: Link<'_>) -> bool {
    let is_stated =
        |name: &str| !element.attribute(name).is_empty() || style::declared(element.attribute("style"), name).is_some();
    element.name() == "img" && !["width", "height", "alt"].into_iter().any(is_stated) && has_telling_path(&link.url())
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
