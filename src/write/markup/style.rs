//! The stylesheet that we put first into a page.
//!
//! It is a cascade layer, and the first. So its plain rules yield to any of the sender's, and its important ones to none.

use std::collections::BTreeSet;

use super::{colors, paper};
use crate::page::resolve::Page;
use crate::reading::layout::{Block, own_blocks};

/// The element around a mail's own markup, which is the frame of whatever that positions. The sender's tags of this
/// name are dropped.
pub(crate) const BODY: &str = "mhtml-body";
pub(crate) const BODY_START: &str = "<mhtml-body>";
/// A parser ignores its end tag while a paragraph or an item is open.
pub(crate) const BODY_END: &str = "</li></dd></dt></li><div></div></mhtml-body>";

const VIEWPORT: &str = r#"<meta name="viewport" content="width=device-width">"#;

/// Takes the sender's rules off what is inside our panels.
const PANELS: &str = "[data-mhtml=panel] *{all:revert!important}\
[data-mhtml=panel] b{display:inline-block!important;min-width:5em!important}\
[data-mhtml=panel]::before,[data-mhtml=panel]::after,[data-mhtml=panel] ::before,[data-mhtml=panel] ::after,\
[data-mhtml=panel]::first-line,[data-mhtml=panel] ::first-line{all:unset!important}";

/// Our panels stand in the sender's `<body>`. That gets no box, so no rule for it can hide or move them, and the mail's box
/// takes over its look. The root must have a box, so all that could do harm is taken from it.
const AROUND_BODY: &str = "html{display:block!important;position:static!important;float:none!important;\
overflow:visible!important;margin:0!important;border:0!important;padding:0 8px!important;width:auto!important;\
height:auto!important;min-width:0!important;max-width:none!important;max-height:none!important;aspect-ratio:auto!important;\
opacity:1!important;transform:none!important;translate:none!important;rotate:none!important;scale:none!important;\
offset:none!important;filter:none!important;mask:none!important;clip-path:none!important;mix-blend-mode:normal!important;\
contain:none!important;container:none!important;content:normal!important;content-visibility:visible!important;\
columns:auto!important;writing-mode:horizontal-tb!important;align-content:normal!important;justify-items:normal!important;\
scroll-snap-type:none!important;zoom:1!important;-webkit-box-reflect:unset!important}\
html::first-line,html::first-letter{all:unset!important}head,head *{display:none!important}\
html::before,html::after,body::before,body::after{content:none!important}\
body{margin:0;display:contents!important;zoom:1!important;content:normal!important;writing-mode:inherit!important}\
mhtml-body{all:inherit!important;display:flow-root!important;position:relative!important;inset:auto!important;\
z-index:0!important;float:none!important;transform:translate(0)!important;margin-block:0!important;height:auto!important;\
max-height:none!important;overflow:visible!important}";

/// Without this, a picture that does not load shrinks to its `alt`, or becomes a square if it has only a width.
const KEEPS_SIZE: &str = "img[width]:not([hidden]){display:inline-block}\
img[width]:not([src],[srcset],[height],[style*=height]){max-height:4em}";

/// What a desktop page needs on paper and on a phone. A limit in percent would let a table crush its icons.
const NARROW: &str = ":root{--mhtml-room:calc(100vw - 16px)}img,video,table,div{max-width:var(--mhtml-room)}\
img[style*=height]{object-fit:contain}body{overflow-wrap:break-word}pre{white-space:pre-wrap;overflow-wrap:anywhere}\
pre,nobr,div,p{text-wrap-mode:wrap!important}";

/// The box of a sanitized page, and what stands for its `<html>` and `<body>`.
const BOX_ON_PAPER: &str = "[data-mhtml=box],td[class$=_view]>div,td[class$=_view]>div>div\
{display:flow-root!important;contain:none!important;overflow:visible!important;height:auto!important}";

/// The colour scheme of the page that shows `blocks`: that of its own HTML, if it has any.
pub(crate) fn color_scheme<'p>(page: &'p Page<'p>, blocks: &[Block<'p>]) -> String {
    let first = own_blocks(blocks).find_map(|(_, block)| block.page());
    root_scheme(first.map_or("light dark", |resolved| colors::scheme(page, resolved)))
}

pub(crate) fn root_scheme(scheme: &str) -> String {
    format!("<style>:root{{color-scheme:{scheme}!important}}</style>")
}

/// What goes into the `<head>` of the page that shows `blocks`. With `has_body` one of them stands in a [`BODY`].
pub(crate) fn head(page: &Page<'_>, blocks: &[Block<'_>], has_body: bool) -> String {
    // Plain text brings no rules to guard against, and wraps by itself.
    if blocks.iter().all(|block| block.page().is_none()) {
        return VIEWPORT.into();
    }
    let is_mail = page.message().is_mail();
    let rules = [(blocks.iter().any(Block::is_panel), PANELS), (has_body, AROUND_BODY), (is_mail, KEEPS_SIZE)];
    let rules: String = rules.into_iter().filter_map(|(is_needed, rules)| is_needed.then_some(rules)).collect();
    // A saved page that was made for phones needs no help there.
    let is_for_phones =
        !is_mail && blocks.iter().filter_map(Block::page).any(|resolved| resolved.document.facts.has_viewport);
    let media = if is_for_phones { "print" } else { "print,(max-width:800px)" };
    let (pictures, paper) = (wide_picture_rules(blocks), &*paper::GENERAL_RULES);
    format!(
        "{VIEWPORT}<style>@layer{{{rules}@media {media}{{{NARROW}{pictures}}}@media print{{{paper}{BOX_ON_PAPER}}}}}</style>"
    )
}

/// Whether the sender's page must be kept from our panels.
pub(crate) fn needs_body(page: &Page<'_>, blocks: &[Block<'_>]) -> bool {
    matches!(blocks.first(), Some(Block::Header(_))) || (page.message().is_mail() && blocks.iter().any(Block::is_panel))
}

/// Each shrinks in the shape that its attributes give it. `height:auto` would give a spacer its own shape, and a picture
/// that does not load that of a square.
fn wide_picture_rules(blocks: &[Block<'_>]) -> String {
    let sizes: BTreeSet<_> =
        blocks.iter().filter_map(Block::page).flat_map(|resolved| &resolved.document.facts.wide_pictures).collect();
    let rule = |&(width, height): &(u32, Option<u32>)| {
        let test = |name: &str, value: u32| format!(":is([{name}=\"{value}\"],[{name}=\"{value}px\"])");
        let height = height.filter(|height| *height > 2)?;
        let selector = test("width", width) + &test("height", height);
        Some(format!("img{selector}{{max-height:calc(var(--mhtml-room)*{height}/{width})}}"))
    };
    sizes.into_iter().filter_map(rule).collect()
}

/// For where no link can open a tab, a sheet or a frame's other page: all of them, one after the other.
pub(crate) const WITHOUT_TABS: &str = "<style>[data-mhtml=sheet],[data-mhtml=frame]>section{height:auto!important}\
[data-mhtml=sheet]>h2,[data-mhtml=frame]>section,.mhtml-tab{display:block!important}\
.mhtml-tab{position:static!important;height:100vh!important}[data-mhtml=tabs],.mhtml-tabs{display:none!important}</style>";
