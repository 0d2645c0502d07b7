//! The texts in which a page's rules can stand.

use foldhash::HashSet;

use crate::page::resolve::{Page, ResolvedDocument, Route};

/// Each stylesheet that the page reaches, once, and then its own markup.
pub(super) fn of<'p>(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> impl Iterator<Item = &'p str> {
    let sheets =
        page.reach_from(resolved, Route::Stylesheets).into_iter().filter_map(|step| page.document(step.target));
    let mut seen = HashSet::default();
    sheets.chain([resolved]).filter(move |one| seen.insert(one.part.key())).map(|one| one.document.text())
}
