//! Gathers a page's stylesheets, linked and imported, with a ticket for each URL that may load.

use std::ops::Range;

use foldhash::HashSet;

use super::tickets::Tickets;
use crate::base::diag::{Error, Limit, Result};
use crate::message::mime::{Budget, COST_OF_PARSING, Part};
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::{LinkKind, Syntax};
use crate::write::markup::repeats::{self, SharedPictures};

/// Unfiltered CSS, and the media queries that it stands under.
pub(super) type Sheet = (String, Vec<String>);

pub(super) struct Stylesheets<'a, 'p> {
    page: &'p Page<'p>,
    pub(super) tickets: &'a mut Tickets<'p>,
    /// A sheet is copied for each page that uses it, and its media queries for each sheet under them.
    pub(super) budget: &'a Budget,
    /// The pictures that the page holds once.
    pub(super) shared: SharedPictures<'p>,
    pub(super) sheets: Vec<Sheet>,
    importing: Vec<usize>,
    seen: HashSet<(usize, Vec<String>)>,
}

impl<'a, 'p> Stylesheets<'a, 'p> {
    pub(super) fn new(
        page: &'p Page<'p>,
        resolved: &'p ResolvedDocument<'p>,
        tickets: &'a mut Tickets<'p>,
        budget: &'a Budget,
    ) -> Self {
        let shared =
            if tickets.is_served(resolved.part) { SharedPictures::new() } else { repeats::find(page, resolved) };
        let define = |(key, &picture): (&usize, &Part<'p>)| {
            let (url, marked) = (tickets.for_part(picture, ""), format!("[data-mhtml-picture=\"{key}\"]"));
            let uses = match repeats::fits_in_property(picture) {
                true => format!(
                    "img{marked}{{content:var(--mhtml-{key})}}{marked}:not(img){{background-image:var(--mhtml-{key})}}"
                ),
                false => String::new(),
            };
            (format!("{}{url})}}{uses}", repeats::definition_start(picture)), Vec::new())
        };
        let (sheets, importing, seen) = (shared.iter().map(define).collect(), Vec::new(), HashSet::default());
        Self { page, tickets, budget, shared, sheets, importing, seen }
    }

    /// The CSS in `range` with its tickets. The filter drops the other URLs.
    pub(super) fn with_tickets(&mut self, resolved: &'p ResolvedDocument<'p>, range: Range<usize>) -> String {
        let (text, mut css, mut copied) = (resolved.document.text(), String::new(), range.start);
        for link in resolved.links_in(&range) {
            let ticket = || Some((link.site().range.clone(), self.tickets.for_resource(link)?));
            if let Some((replaced, new)) = repeats::as_property(link, copied..range.end, &self.shared).or_else(ticket) {
                css.extend([&text[copied..replaced.start], &new]);
                copied = replaced.end;
            }
        }
        css + &text[copied..range.end]
    }

    pub(super) fn add_linked(&mut self, link: Link<'p>, media: Vec<String>) -> Result<()> {
        let sheet = link.other_part().and_then(|part| self.page.document(part));
        let Some(sheet) = sheet.filter(|sheet| sheet.document.syntax == Syntax::Css) else { return Ok(()) };
        let (index, len) = (sheet.part.index(), sheet.document.text().len());
        self.budget.spend_work(size_of_media(&media))?;
        if self.importing.contains(&index) || !self.seen.insert((index, media.clone())) {
            return Ok(());
        }
        let most = self.page.message().limits().document_nesting();
        if self.importing.len() >= most {
            return Err(Error::limit(Limit::Nesting, most, sheet.part.id()));
        }
        self.budget.spend_on_parsing(sheet.part, len)?;
        self.importing.push(index);
        self.add(sheet, 0..len, media)?;
        self.importing.pop();
        Ok(())
    }

    /// Adds the stylesheet in `range`, after those that it imports.
    pub(super) fn add(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        range: Range<usize>,
        media: Vec<String>,
    ) -> Result<()> {
        self.budget.spend_work(size_of_media(&media))?;
        for import in
            resolved.links_in(&range).filter(|link| link.kind() == LinkKind::Stylesheet && link.other_part().is_some())
        {
            let after = resolved.document.text().get(import.site().range.end..range.end).unwrap_or_default();
            let condition: String = after.chars().take(200).take_while(|&character| character != ';').collect();
            let condition = condition.trim_start_matches(['"', '\'', ')', ' ']).trim();
            let is_media =
                !condition.is_empty() && !condition.starts_with("layer") && !condition.starts_with("supports");
            self.add_linked(import, media.iter().cloned().chain(is_media.then(|| condition.to_owned())).collect())?;
        }
        let css = self.with_tickets(resolved, range);
        self.sheets.push((css, media));
        Ok(())
    }
}

fn size_of_media(media: &[String]) -> usize {
    media.iter().map(|query| (32 + query.len()) * COST_OF_PARSING).sum()
}
