//! Which pictures say something, and where each is to be had.

use super::builder::{Builder, Gap};
use super::model::{Picture, Source};
use crate::base::uri;
use crate::message::mime::Part;
use crate::page::resolve::{Link, LinkStatus, ResolvedDocument};
use crate::page::scan::tree::Node;
use crate::page::scan::{LinkKind, UrlSyntax};
use crate::reading::layout::office::Vml;
use crate::reading::style::Style;

pub(super) fn add<'p>(resolved: &'p ResolvedDocument<'p>, img: Node<'_>, style: &Style, out: &mut Builder<'p>) {
    out.gap(Gap::Word);
    let links = resolved.links_in(&img.span()).filter(|link| link.kind() == LinkKind::Image && !link.site().is_css());
    // A lazy picture's real address outranks its placeholder, and then what was saved outranks what was not.
    let link = links.min_by_key(|link| {
        (!link.site().is_lazy, link.other_part().is_none(), link.site().syntax != UrlSyntax::Attribute)
    });
    let source = link.and_then(|link| match link.status() {
        LinkStatus::Matched => link.other_part().map(|part| Source::Part(part.for_browsers())),
        LinkStatus::Inline if uri::has_scheme(uri::trim(link.text()), &["data:image/"]) => Some(Source::Data(link)),
        LinkStatus::Remote => Some(Source::Remote(link)),
        _ => None,
    });
    let (part, description) =
        (link.and_then(|link| link.other_part()), Vec::from_iter(img.attribute("alt").split_whitespace()).join(" "));
    let sizes = || [style.width, style.height].into_iter().flatten();
    let is_named_file = part.is_some_and(|part| part.file_name().is_some());
    // An empty `alt` marks an ornament, but editors give one to the photographs that people paste too.
    let is_at_hand = matches!(source, Some(Source::Part(_) | Source::Data(_)));
    let is_large = sizes().reduce(f32::min).map_or(is_at_hand, |least| least >= 100.0);
    let is_ornament = img.has_attribute("alt") && description.is_empty() && !is_named_file && !is_large;
    let is_beacon = !is_at_hand
        && description.is_empty()
        && sizes().next().is_none()
        && link.is_some_and(|link| link.text().contains('?'));
    let is_speck = sizes().any(|size| size <= 3.0) && !link.is_some_and(|link| link.site().is_lazy);
    if !is_ornament && !is_beacon && !is_speck {
        let name = part.map_or_else(|| link.as_ref().map(Link::text).map(last_segment).unwrap_or_default(), name_of);
        let is_named = description.is_empty() || is_named_file;
        out.add_picture(Picture { description, source }, if is_named { &name } else { "" });
    }
}

/// Those that Office keeps in a conditional comment.
pub(super) fn add_from_comment<'p>(resolved: &'p ResolvedDocument<'p>, comment: Node<'_>, out: &mut Builder<'p>) {
    let end = resolved.document.text().floor_char_boundary(comment.span().end + "-->".len());
    Vml::new(resolved).in_comment(comment.span(), end).into_iter().for_each(|found| add_part(found.part, out));
}

pub(super) fn add_part<'p>(part: Part<'p>, out: &mut Builder<'p>) {
    out.add_picture(Picture { description: String::new(), source: Some(Source::Part(part)) }, &name_of(part));
}

fn name_of(part: Part<'_>) -> String {
    let name = part.file_name().or_else(|| Some(last_segment(&part.content_location()?))).unwrap_or_default();
    name[..name.floor_char_boundary(200)].into()
}

fn last_segment(url: &str) -> String {
    let segment = url.split(['?', '#']).next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    let is_name = segment.len() <= 60 && segment.contains('.') && !uri::has_scheme(url, &["cid:", "data:"]);
    if is_name { String::from_utf8_lossy(&uri::unescape(segment.as_bytes())).into() } else { String::new() }
}
