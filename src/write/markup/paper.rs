//! Rules with which a browser's own Print loses no line: of a box that scrolls, a locked page, or what a mail hides from print.
//!
//! Our PDF needs none of them, since it can measure.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::css_texts;
use crate::page::resolve::{Page, ResolvedDocument};

/// Each costs the browser a look at the whole page.
const MOST_SELECTORS: usize = 200;
/// Of the mentions of a property in one stylesheet.
const MOST_LOOKED_AT: usize = 10_000;
/// In bytes: how far before a declaration the start of its rule is looked for.
const LONGEST_RULE: usize = 2000;

const GROWS: &str = "overflow:visible!important;height:auto!important;max-height:none!important;contain:none!important";
const IN_FLOW: &str = "position:relative!important;inset:auto!important";

/// For every page: the roots, our boxes, and what a `style` attribute holds back.
pub(super) static GENERAL_RULES: LazyLock<String> = LazyLock::new(|| {
    let styled = |declarations: &[&str]| {
        let tests = declarations
            .iter()
            .flat_map(|one| [":", ": "].map(|colon| format!("[style*=\"{}\" i]", one.replace(':', colon))));
        Vec::from_iter(tests).join(",")
    };
    let scrolls =
        styled(&["overflow:auto", "overflow:scroll", "overflow-x:auto", "overflow-y:auto", "overflow-y:scroll"]);
    format!(
        "*{{text-wrap-mode:wrap!important;page:auto!important}}html,body{{{GROWS}}}{}{}{{{IN_FLOW}}}\
         ::details-content{{content-visibility:visible!important}}\
         blockquote blockquote blockquote{{margin-inline:1% 0!important;padding-inline:1% 0!important}}",
        released(&scrolls),
        styled(&["position:fixed"]),
    )
});

fn released(selectors: &str) -> String {
    format!(":is({selectors}),:has(:is({selectors})){{{GROWS};{IN_FLOW}}}")
}

/// The rules against those of the page's stylesheets. They have the sender's selectors, so they are no safer than those.
pub(crate) fn rules_for<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> String {
    let [mut scrolling, mut fixed, mut hidden] = <[BTreeSet<&str>; 3]>::default();
    for css in css_texts::of(page, resolved) {
        scrolling.extend(selectors_with(css, "overflow", &["auto", "scroll"]));
        fixed.extend(selectors_with(css, "position", &["fixed"]));
        for block in print_blocks(css).take(if page.message().is_mail() { MOST_SELECTORS } else { 0 }) {
            hidden.extend(selectors_with(block, "display", &["none"]).chain(selectors_with(
                block,
                "visibility",
                &["hidden"],
            )));
        }
    }
    let rule = |selectors: BTreeSet<&str>, make: fn(&str) -> String| {
        let list = Vec::from_iter(selectors.into_iter().take(MOST_SELECTORS)).join(",");
        if list.is_empty() { list } else { make(&list) }
    };
    let rules = rule(scrolling, released)
        + &rule(fixed, |list| format!(":is({list}){{{IN_FLOW}}}"))
        + &rule(hidden, |list| format!(":is({list}){{display:revert!important;visibility:visible!important}}"));
    if rules.is_empty() { rules } else { format!("@media print{{{rules}}}") }
}

/// The selectors of the rules in which a property that begins with `name` has one of `values`. `text` may be HTML.
fn selectors_with<'t>(text: &'t str, name: &'t str, values: &'t [&str]) -> impl Iterator<Item = &'t str> {
    memchr::memmem::find_iter(text.as_bytes(), name).take(MOST_LOOKED_AT).filter_map(move |at| {
        let rest = &text[at + name.len()..];
        let value = rest.strip_prefix("-x").or(rest.strip_prefix("-y")).unwrap_or(rest).trim_start_matches(' ');
        let value = value.strip_prefix(':')?.trim_start_matches(' ');
        values.iter().find(|known| value.starts_with(**known))?;
        let before = &text[text.floor_char_boundary(at.saturating_sub(LONGEST_RULE))..at];
        let head = before[..=before.rfind(['{', '}', '<'])?].strip_suffix('{')?;
        let start = head.rfind(['{', '}', ';', '<', '/']).map_or(0, |end| end + 1);
        let selector = match head[start..].strip_prefix("!--") {
            Some(rest) => rest,
            None if head[..start].ends_with('<') => head[start..].split_once('>')?.1,
            None => &head[start..],
        };
        let is_paired = |open: char, close: char| selector.matches(open).count() == selector.matches(close).count();
        let is_whole = is_paired('(', ')') && is_paired('[', ']') && selector.matches('"').count().is_multiple_of(2);
        (is_whole && !selector.contains(['@', '\\', '\'', '|']) && !selector.contains("url(")).then(|| selector.trim())
    })
}

/// What stands in each `@media print`, with the brace before it.
fn print_blocks(css: &str) -> impl Iterator<Item = &str> {
    css.split("@media").skip(1).filter_map(|rest| {
        let (query, _) = rest.split_once('{')?;
        let mut depth = 0_usize;
        let end = rest.find(|sign| {
            depth = (depth + usize::from(sign == '{')).saturating_sub(usize::from(sign == '}'));
            sign == '}' && depth == 0
        });
        (query.contains("print") && !query.contains("screen"))
            .then(|| &rest[query.len()..end.unwrap_or(rest.len()).max(query.len())])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_are_found_in_stylesheets_and_not_in_attributes() {
        let html = "<style type=a>a>b{overflow-y: auto}/* c */d{x:y;overflow:scroll}e{overflow:hidden}</style><p style=overflow:auto>";
        assert_eq!(Vec::from_iter(selectors_with(html, "overflow", &["auto", "scroll"])), ["a>b", "d"]);
        assert_eq!(Vec::from_iter(print_blocks("@media print{a{b:c}}d{}@media screen{e{}}")), ["{a{b:c}"]);
    }
}
