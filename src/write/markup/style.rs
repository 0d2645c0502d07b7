//! The stylesheet that we put first into a page.
//!
//! It is a cascade layer, and the first. So its plain rules yield to any of the sender's, and its important ones to none.

use std::collections::BTreeSet;

use super::colors;
use crate::page::resolve::Page;
use crate::reading::layout::{Block, own_blocks};

/// Goes around a mail's own markup, and is the frame of whatever that positions.
pub(crate) const BODY_START: &str = "<main data-mhtml=body>";
pub(crate) const BODY_END: &str = "</main>";

const VIEWPORT: &str = r#"<meta name="viewport" content="width=device-width">"#;

/// Takes the sender's rules off what is inside our panels.
const PANELS: &str = "[data-mhtml=panel] *{all:revert!important}\
[data-mhtml=panel] b{display:inline-block!important;min-width:5em!important}\
[data-mhtml=panel]::before,[data-mhtml=panel]::after,[data-mhtml=panel] ::before,[data-mhtml=panel] ::after,\
[data-mhtml=panel]::first-line,[data-mhtml=panel] ::first-line{all:unset!important}";

/// The header block stands in the sender's `<body>`, which must not hide or move it.
const AROUND_HEADER: &str = "html,body{display:block!important;position:static!important;overflow:visible!important;\
opacity:1!important;transform:none!important;filter:none!important;clip-path:none!important;contain:none!important;\
content-visibility:visible!important;zoom:1!important}\
html::before,html::after,body::before,body::after{content:none!important}\
[data-mhtml=body]{all:unset!important;display:flow-root!important;transform:translate(0)!important}";

/// What a desktop page needs on paper and on a phone. A limit in percent would let a table crush its icons.
const NARROW: &str = "img,video,table,div{max-width:calc(100vw - 16px)}img[style*=height]{object-fit:contain}\
body{overflow-wrap:break-word}pre{white-space:pre-wrap;overflow-wrap:anywhere}\
pre,nobr,div,p{text-wrap-mode:wrap!important}";

/// Paper does not scroll. A table of many columns holds data, which had better be broken than cut off.
/// Word names its page, which would leave the header block alone on the first.
const PAPER: &str = "@media print{*{text-wrap-mode:wrap!important;page:auto!important}\
table:has(td:nth-child(8)){table-layout:auto!important;overflow-wrap:anywhere;zoom:.7;[nowrap]{width:auto!important}}\
[data-mhtml=box]{contain:none!important;overflow:visible clip!important}}";

/// The colour scheme of the page that shows `blocks`: that of its own HTML, if it has any.
pub(crate) fn color_scheme<'p>(page: &'p Page<'p>, blocks: &[Block<'p>]) -> String {
    let first = own_blocks(blocks).find_map(|(_, block)| block.page());
    root_scheme(first.map_or("light dark", |resolved| colors::scheme(page, resolved)))
}

pub(crate) fn root_scheme(scheme: &str) -> String {
    format!("<style>:root{{color-scheme:{scheme}!important}}</style>")
}

/// What goes into the `<head>` of the page that shows `blocks`.
pub(crate) fn head(blocks: &[Block<'_>]) -> String {
    // Plain text brings no rules to guard against, and wraps by itself.
    if blocks.iter().all(|block| block.page().is_none()) {
        return VIEWPORT.into();
    }
    let mut rules = String::new();
    if blocks.iter().any(Block::is_panel) {
        rules += PANELS;
    }
    if has_header(blocks) {
        rules += AROUND_HEADER;
    }
    // A saved page that was made for phones needs no help there.
    let is_for_phones = !has_header(blocks)
        && blocks.iter().filter_map(Block::page).any(|resolved| resolved.document.facts.has_viewport);
    let media = if is_for_phones { "print" } else { "print,(max-width:800px)" };
    format!("{VIEWPORT}<style>@layer{{{rules}@media {media}{{{NARROW}{}}}{PAPER}}}</style>", wide_picture_rules(blocks))
}

pub(crate) fn has_header(blocks: &[Block<'_>]) -> bool {
    matches!(blocks.first(), Some(Block::Header(_)))
}

/// Each shrinks in the shape that its attributes give it, which for a spacer is not its own.
fn wide_picture_rules(blocks: &[Block<'_>]) -> String {
    let sizes: BTreeSet<_> =
        blocks.iter().filter_map(Block::page).flat_map(|resolved| &resolved.document.facts.wide_pictures).collect();
    let rule = |&(width, height): &(u32, Option<u32>)| {
        let shape = |height: u32| {
            format!(
                "&:is([height=\"{height}\"],[height=\"{height}px\"]){{height:auto!important;aspect-ratio:{width}/{height}}}"
            )
        };
        let shape = height.map(shape).unwrap_or_default();
        format!("img:is([width=\"{width}\"],[width=\"{width}px\"]){{max-width:min(100%,100vw - 16px);{shape}}}")
    };
    sizes.into_iter().map(rule).collect()
}
