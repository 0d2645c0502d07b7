//! Which parts are stored on their own, in a folder or a WARC file, and under what names.

use percent_encoding::utf8_percent_encode;

use super::Converter;
use crate::mime::{Part, media};
use crate::resolve::{Page, ResolvedDocument};
use crate::scan::{LinkKind, Syntax};
use crate::uri;

pub(super) fn document_extension(resolved: &ResolvedDocument<'_>) -> &'static str {
    match resolved.document.syntax {
        Syntax::Html | Syntax::Xhtml => "html",
        Syntax::Css => "css",
        Syntax::Svg => "svg",
    }
}

/// The parts that need an address: those that the bodies show or link to, at any remove, in the order of the input.
pub(super) fn linked_parts<'p>(options: &Converter, page: &'p Page<'p>) -> Vec<Part<'p>> {
    let message = page.message();
    let tops = message.message_tops();
    let mut pending: Vec<Part<'p>> =
        tops.flat_map(|top| &page.contents(top).body).map(|&index| message.part_at(index)).collect();
    let mut is_needed = vec![false; message.parts().len()];
    let mut is_seen = is_needed.clone();
    for part in pending.iter().filter(|part| !part.is_container() && !part.is_text()) {
        is_needed[part.index()] = true;
    }
    while let Some(part) = pending.pop() {
        let Some(resolved) = page.document(part).filter(|_| !std::mem::replace(&mut is_seen[part.index()], true))
        else {
            continue;
        };
        pending.extend(crate::layout::office::headers_part(page, resolved).map(|running| running.part));
        for link in resolved.links() {
            let is_used =
                link.kind() != LinkKind::Reference && (link.kind() != LinkKind::Script || options.allow_scripts);
            if let Some(target) = link.other_part().filter(|_| is_used) {
                is_needed[target.index()] = true;
                pending.push(target);
            }
        }
    }
    message.parts().filter(|part| is_needed[part.index()]).collect()
}

/// The extension is that of the media type, so that browsers and file managers take the file for what it is.
pub(super) fn stem_and_extension(part: Part<'_>) -> (String, String) {
    let from_location = || {
        let location = part.content_location().filter(|location| !uri::has_scheme(location, &["cid:"]))?;
        let segment = location.split(['?', '#']).next()?.rsplit(['/', '\\']).next()?;
        Some(crate::codec::charset::decode_short(&uri::unescape(segment.as_bytes()), None).into_owned())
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

pub(super) fn url_of(name: &str) -> String {
    utf8_percent_encode(name, uri::SEGMENT).to_string()
}
