//! Which parts are stored on their own, in a folder or a WARC file, and under what names.

use percent_encoding::utf8_percent_encode;

use super::Converter;
use crate::base::uri;
use crate::message::mime::{Part, media};
use crate::page::resolve::{Page, ResolvedDocument, Route};
use crate::page::scan::Syntax;
use crate::reading::layout::{Block, Layout};

pub(in crate::write) fn document_extension(resolved: &ResolvedDocument<'_>) -> &'static str {
    match resolved.document.syntax {
        Syntax::Html | Syntax::Xhtml => "html",
        Syntax::Css => "css",
        Syntax::Svg => "svg",
    }
}

/// The parts that need an address: those that the layout shows or links to, at any remove, in the order of the input.
pub(in crate::write) fn linked_parts<'p>(
    options: &Converter,
    page: &'p Page<'p>,
    layout: &Layout<'p>,
) -> Vec<Part<'p>> {
    let (mut pages, mut parts) = (Vec::new(), Vec::new());
    for block in &layout.blocks {
        match block {
            Block::Html(resolved) => pages.push(resolved.part),
            Block::Picture(part) => parts.push(*part),
            _ => {}
        }
    }
    let steps =
        page.reach(pages.into_iter().chain(parts.clone()), Route::Opened { with_scripts: options.allow_scripts });
    // Word's page headers are written into the page.
    parts
        .extend(steps.into_iter().filter(|step| !step.link.is_page_rule()).filter_map(|step| step.link.part_to_load()));
    parts.sort_unstable_by_key(Part::key);
    parts.dedup();
    parts
}

/// The extension is that of the media type, so that browsers and file managers take the file for what it is.
pub(in crate::write) fn stem_and_extension(part: Part<'_>) -> (String, String) {
    let from_location = || {
        let location = part.content_location().filter(|location| !uri::has_scheme(location, &["cid:"]))?;
        let segment = location.split(['?', '#']).next()?.rsplit(['/', '\\']).next()?;
        Some(crate::base::codec::charset::decode_short(&uri::unescape(segment.as_bytes()), None).into_owned())
    };
    let name = part.file_name().or_else(from_location).unwrap_or_default();
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let (stem, own) = name.rsplit_once('.').filter(|(_, own)| own.len() <= 8).unwrap_or((name, ""));
    let media_type = part.detected_media_type();
    // text/plain is what mailers call any text that they do not know, such as a patch.
    let keeps_own = media_type == "text/plain" && !own.is_empty() && media::from_file_name(name).is_none();
    let extension =
        media::extension(&media_type).filter(|_| !keeps_own).unwrap_or(if own.is_empty() { "bin" } else { own });
    (if stem.is_empty() { format!("part-{}", part.id()) } else { stem.to_owned() }, extension.to_owned())
}

pub(in crate::write) fn url_of(name: &str) -> String {
    utf8_percent_encode(name, uri::SEGMENT).to_string()
}
