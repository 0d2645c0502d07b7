//! A .docx whose whole content is one MHTML file, which Word imports when it opens the document (`altChunk`). Web
//! applications export so.

use std::io::Read;

use super::container::{Allowance, Archive};
use super::xml::Element;

/// Such a document has next to nothing of its own.
const LONGEST_DOCUMENT: u64 = 64 << 10;

/// The path of that file.
pub(super) fn find(archive: &Archive, allowance: &Allowance) -> Option<String> {
    let read = |path: &str| {
        let mut xml = Vec::new();
        archive.read(archive.files.get(path)?, allowance).ok()?.take(LONGEST_DOCUMENT).read_to_end(&mut xml).ok()?;
        Element::read(&xml).ok()
    };
    let mut chunks = archive
        .files
        .keys()
        .filter(|path| [".mht", ".mhtml"].iter().any(|end| path.to_ascii_lowercase().ends_with(end)));
    let (chunk, None) = (chunks.next()?, chunks.next()) else { return None };
    let document = read("word/document.xml")?;
    let is_only_chunk = |body: &Element| {
        body.children.iter().filter(|child| child.name == "altChunk").count() == 1 && !has_content(body)
    };
    document.child("body").is_some_and(is_only_chunk).then(|| chunk.clone())
}

fn has_content(element: &Element) -> bool {
    !element.text.trim().is_empty()
        || matches!(&*element.name, "drawing" | "pict" | "object")
        || element.children.iter().any(has_content)
}
