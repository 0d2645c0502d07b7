//! Whether a page can stand on a dark canvas.

use super::css_texts;
use crate::base::codec::find_ignore_case;
use crate::page::resolve::{Page, ResolvedDocument};

/// The value of `color-scheme` under which a page's text can be read.
///
/// Rules for dark mode count on a dark canvas, whether or not a mail asks for one. A page that asks for one and has no
/// such rules may well set its text in black.
pub(crate) fn scheme<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> &'static str {
    let declared = &resolved.document.facts.color_schemes;
    match (declared.contains("light"), declared.contains("dark")) {
        (false, true) => "dark",
        (_, true) if has_dark_rules(page, resolved) => "light dark",
        (_, false) if has_dark_rules(page, resolved) && page.message().is_mail() => "light dark",
        _ => "light",
    }
}

fn has_dark_rules<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> bool {
    css_texts::of(page, resolved).any(|css| find_ignore_case(css, "prefers-color-scheme").is_some())
}
