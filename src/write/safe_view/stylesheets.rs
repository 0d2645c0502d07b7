//! Gathers a page's stylesheets, linked and imported, with a ticket for each URL that may load.

use std::ops::Range;

use cssparser::{ParseError, Parser};
use foldhash::HashSet;

use super::confinement::Scope;
use super::tickets::Tickets;
use crate::base::diag::{Error, Limit, Result};
use crate::message::mime::{Budget, COST_OF_PARSING, Part};
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::{LinkKind, Syntax};
use crate::write::markup::repeats::{self, SharedPictures};

/// An at-rule that a whole sheet stands in: `media`, `supports` or `layer`, and what follows that name.
pub(super) type Enclosure = (&'static str, String);

#[derive(Default)]
pub(super) struct Sheet {
    /// Unfiltered.
    pub(super) css: String,
    pub(super) within: Vec<Enclosure>,
    pub(super) scope: Scope,
}

pub(super) struct Stylesheets<'a, 'p> {
    page: &'p Page<'p>,
    pub(super) tickets: &'a mut Tickets<'p>,
    /// A sheet is copied for each page that uses it, and its media queries for each sheet under them.
    pub(super) budget: &'a Budget,
    /// The pictures that the page holds once.
    pub(super) shared: SharedPictures<'p>,
    pub(super) sheets: Vec<Sheet>,
    /// Of the markup in hand.
    pub(super) scope: Scope,
    importing: Vec<usize>,
    seen: HashSet<(usize, Vec<Enclosure>, Scope)>,
    /// Each instance of a component repeats its `<style>`.
    seen_in_shadows: HashSet<(&'p str, Vec<Enclosure>, Scope)>,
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
            Sheet { css: format!("{}{url})}}{uses}", repeats::definition_start(picture)), ..Sheet::default() }
        };
        let (sheets, importing, seen) = (shared.iter().map(define).collect(), Vec::new(), HashSet::default());
        Self {
            page,
            tickets,
            budget,
            shared,
            sheets,
            scope: Scope::All,
            importing,
            seen,
            seen_in_shadows: HashSet::default(),
        }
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

    pub(super) fn add_linked(&mut self, link: Link<'p>, media: Vec<Enclosure>) -> Result<()> {
        let sheet = link.other_part().and_then(|part| self.page.document(part));
        let Some(sheet) = sheet.filter(|sheet| sheet.document.syntax == Syntax::Css) else { return Ok(()) };
        let (index, len) = (sheet.part.index(), sheet.document.text().len());
        self.budget.spend_work(size_of_media(&media))?;
        if self.importing.contains(&index) || !self.seen.insert((index, media.clone(), self.scope)) {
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
        media: Vec<Enclosure>,
    ) -> Result<()> {
        self.budget.spend_work(size_of_media(&media))?;
        let text = resolved.document.text();
        if matches!(self.scope, Scope::Shadow(_))
            && !self.seen_in_shadows.insert((&text[range.clone()], media.clone(), self.scope))
        {
            return Ok(());
        }
        let is_import = |link: &Link<'_>| link.kind() == LinkKind::Stylesheet && link.other_part().is_some();
        let mut copied = range.start;
        for import in resolved.links_in(&range).filter(is_import) {
            // Layers rank by their first mention, which may stand before or between the imports.
            let before = text.get(copied..import.site().range.start).unwrap_or_default();
            let statements = before.split_inclusive(';').filter(|one| one.contains("@layer") && !one.contains('{'));
            self.sheets.push(Sheet { css: statements.collect(), within: media.clone(), scope: self.scope });
            copied = import.site().range.end;
            let after = text.get(copied..range.end).unwrap_or_default();
            let condition: String = after.chars().take(400).take_while(|&character| character != ';').collect();
            self.add_linked(import, [media.clone(), enclosures(&condition)].concat())?;
        }
        let css = self.with_tickets(resolved, range);
        self.sheets.push(Sheet { css, within: media, scope: self.scope });
        Ok(())
    }
}

/// `condition` is what follows the URL of an `@import`.
fn enclosures(condition: &str) -> Vec<Enclosure> {
    let mut parser = Parser::new(condition.trim_start_matches(['"', '\'', ')', ' ']));
    let is_anonymous = parser.try_parse(|parser| parser.expect_ident_matching("layer")).is_ok();
    let mut argument_of = |name: &str| {
        parser.try_parse(|parser| parser.expect_function_matching(name)).ok()?;
        let rest = parser.parse_nested_block(|inside| {
            let start = inside.position();
            while inside.next().is_ok() {}
            Ok::<_, ParseError<()>>(inside.slice_from(start).to_owned())
        });
        rest.ok()
    };
    let layer = argument_of("layer").or(is_anonymous.then(String::new));
    let supports = argument_of("supports").map(|test| format!("({test})"));
    let start = parser.position();
    while parser.next().is_ok() {}
    let media = Some(parser.slice_from(start).trim().to_owned()).filter(|queries| !queries.is_empty());
    let all = [("media", media), ("supports", supports), ("layer", layer)];
    all.into_iter().filter_map(|(name, prelude)| Some((name, prelude?))).collect()
}

fn size_of_media(media: &[Enclosure]) -> usize {
    media.iter().map(|(_, query)| (32 + query.len()) * COST_OF_PARSING).sum()
}
