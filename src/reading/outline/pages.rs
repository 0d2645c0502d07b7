//! A block of HTML with all that a reader gets to from it: its sheets, its frames, and the pages that were saved with it.

use std::collections::VecDeque;
use std::ops::Range;

use super::builder::Builder;
use super::from_html;
use super::model::Kind;
use crate::base::diag::Result;
use crate::message::mime::{Budget, PartSet};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::tree::Tree;
use crate::reading::layout::office;
use crate::reading::style::{Cascade, Styles};

/// Is lent the styles of each page that is read, so that it need not read the stylesheets again.
pub(crate) type Borrower<'a, 'p> = &'a dyn Fn(&'p ResolvedDocument<'p>, &Styles<'_>, &Budget) -> Result<()>;

pub(super) struct PageReader<'a, 'p> {
    pub(super) page: &'p Page<'p>,
    pub(super) cascade: Cascade,
    /// Only the article of a page, if it has one.
    pub(super) wants_article: bool,
    pub(super) seen: PartSet,
    pub(super) borrower: Option<Borrower<'a, 'p>>,
    pub(super) budget: &'a Budget,
}

impl<'p> PageReader<'_, 'p> {
    pub(super) fn add(&mut self, first: &'p ResolvedDocument<'p>, out: &mut Builder<'p>) -> Result<()> {
        let sheets = office::sheets(self.page, first);
        let mut pending: VecDeque<_> =
            sheets.iter().map(|(_, sheet)| *sheet).chain(sheets.is_empty().then_some(first)).collect();
        while let Some(resolved) = pending.pop_front() {
            if !self.seen.insert(resolved.part) {
                continue;
            }
            if let Some((name, _)) = sheets.iter().find(|(_, sheet)| sheet.part == resolved.part) {
                let outer = out.begin(Kind::Heading(2));
                out.flow(name);
                out.begin(outer);
            }
            let running = office::headers_and_footers(self.page, resolved, self.budget)?;
            running
                .iter()
                .try_for_each(|running| self.add_ranges(running.resolved, Some(&running.headers), out).map(drop))?;
            pending.extend(self.add_ranges(resolved, None, out)?);
            running
                .iter()
                .try_for_each(|running| self.add_ranges(running.resolved, Some(&running.footers), out).map(drop))?;
        }
        Ok(())
    }

    /// Adds `ranges` of a page, or all of it, and then the pages in its `srcdoc` attributes. Returns the other parts to add.
    fn add_ranges(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        ranges: Option<&[Range<usize>]>,
        out: &mut Builder<'p>,
    ) -> Result<Vec<&'p ResolvedDocument<'p>>> {
        let (document, budget) = (&resolved.document, self.budget);
        budget.spend_on_parsing(resolved.part, document.text().len())?;
        let further = {
            let _scope = budget.memory_scope();
            let tree = Tree::new(document, document.whole(), budget)?;
            let styles = Styles::new(self.page, resolved, &tree, self.cascade, budget)?;
            self.borrower.map_or(Ok(()), |borrower| borrower(resolved, &styles, budget))?;
            let article = if self.wants_article && ranges.is_none() { article_in(&styles, budget)? } else { None };
            let whole = [document.whole()];
            let further = from_html::add(
                self.page,
                resolved,
                &styles,
                ranges.or(article.as_deref()).unwrap_or(&whole),
                out,
                budget,
            )?;
            if article.is_some() { Vec::new() } else { further }
        };
        if out.outline.text.len() > u32::MAX as usize / 4 {
            return Err(budget.too_much_work());
        }
        let (inline, mut others): (Vec<&ResolvedDocument<'_>>, Vec<_>) =
            further.into_iter().partition(|framed| framed.part == resolved.part);
        let mut known = foldhash::HashSet::default();
        for framed in inline
            .into_iter()
            .filter(|&framed| !std::ptr::eq(framed, resolved) && known.insert(std::ptr::from_ref(framed)))
        {
            // A frame in a `srcdoc` may name the part that it stands in.
            if self.page.document(resolved.part).is_none_or(|own| !std::ptr::eq(own, framed)) {
                others.extend(self.add_ranges(framed, None, out)?);
            }
        }
        Ok(others)
    }
}

#[cfg(feature = "article")]
use super::article::find as article_in;

#[cfg(not(feature = "article"))]
fn article_in(_: &Styles<'_>, _: &Budget) -> Result<Option<Vec<Range<usize>>>> {
    Ok(None)
}
