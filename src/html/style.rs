//! The stylesheet that we put first into a page.
//!
//! It is a cascade layer, and the first. So its plain rules yield to any of the sender's, and its important ones to none.

use crate::layout::Block;

/// Goes around a mail's own markup, and is the frame of whatever that positions.
pub(crate) const BODY_START: &str = "<main data-mhtml=body>";
pub(crate) const BODY_END: &str = "</main>";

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

/// What goes into the `<head>` of the page that shows `blocks`.
pub(crate) fn head(blocks: &[Block<'_>]) -> String {
    let mut rules = String::new();
    if blocks.iter().any(Block::is_panel) {
        rules += PANELS;
    }
    if has_header(blocks) {
        rules += AROUND_HEADER;
    }
    if rules.is_empty() { rules } else { format!("<style>@layer{{{rules}}}</style>") }
}

pub(crate) fn has_header(blocks: &[Block<'_>]) -> bool {
    matches!(blocks.first(), Some(Block::Header(_)))
}
