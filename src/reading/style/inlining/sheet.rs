//! A page's stylesheets as one flat list, with imports followed and nesting undone.

use std::ops::Range;
use std::rc::Rc;

use cssparser::Parser;
use indexmap::IndexSet;

use super::declaration::{Written, on_one_line};
use super::selector;
use crate::base::diag::Result;
use crate::message::mime::{Budget, COST_OF_PARSING, Part};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::style::sheets::{
    DEEPEST_IMPORT, ImportTerms, Statement, block_text, linked_sheet, next_statement, skip,
};

/// A rule with one selector, or an at-rule that selects nothing.
pub(super) struct Entry {
    /// The at-rules around it, outermost first, such as `@media print`.
    pub(super) conditions: Rc<[String]>,
    pub(super) content: Content,
}

impl Entry {
    pub(super) fn rule(&self) -> Option<&Rule> {
        match &self.content {
            Content::Rule(rule) => Some(rule),
            Content::AtRule { .. } => None,
        }
    }
}

pub(super) enum Content {
    Rule(Rule),
    /// With the name by which a value must call for it, if it is a font or an animation.
    AtRule {
        text: String,
        name: Option<String>,
    },
}

pub(super) struct Rule {
    pub(super) selector: String,
    pub(super) declarations: Rc<[Written]>,
    pub(super) layer: usize,
    /// It stands in the page itself, and not in a sheet that other pages may share.
    pub(super) is_own: bool,
}

#[derive(Clone)]
struct Scope<'p> {
    sheet: &'p ResolvedDocument<'p>,
    /// Where the CSS begins in the sheet's text.
    offset: usize,
    conditions: Rc<[String]>,
    /// With those around it, and dots between them.
    layer: String,
    selectors: Rc<[String]>,
}

impl Scope<'_> {
    fn under(&self, at_rule: &str, condition: &str) -> Self {
        let condition = on_one_line(condition);
        let always_holds =
            at_rule == "media" && ["", "all", "screen", "only screen"].contains(&&*condition.to_lowercase());
        let own = (!always_holds).then(|| format!("@{at_rule} {condition}"));
        Self { conditions: self.conditions.iter().cloned().chain(own).collect(), ..self.clone() }
    }
}

pub(super) struct Sheets<'r, 'p> {
    page: &'p Page<'p>,
    budget: &'r Budget,
    pub(super) entries: Vec<Entry>,
    /// The `@import` rules of sheets that the message lacks.
    pub(super) imports: Vec<String>,
    layers: IndexSet<String>,
    importing: Vec<Part<'p>>,
}

impl<'r, 'p> Sheets<'r, 'p> {
    pub(super) fn new(page: &'p Page<'p>, budget: &'r Budget) -> Self {
        let (entries, imports, layers, importing) = Default::default();
        Self { page, budget, entries, imports, layers, importing }
    }

    /// Reads the CSS in `range` of a page or a stylesheet, which applies to `media`.
    pub(super) fn read(&mut self, sheet: &'p ResolvedDocument<'p>, range: Range<usize>, media: &str) -> Result<()> {
        let (conditions, layer, selectors) = Default::default();
        self.read_in(range, Scope { sheet, offset: 0, conditions, layer, selectors }.under("media", media))
    }

    fn read_in(&mut self, range: Range<usize>, scope: Scope<'p>) -> Result<()> {
        self.budget.spend_work(range.len().saturating_mul(COST_OF_PARSING))?;
        let (offset, css) = (range.start, &scope.sheet.document.text()[range]);
        self.statements(&mut Parser::new(css), &Scope { offset, ..scope })
    }

    fn statements(&mut self, parser: &mut Parser<'_>, scope: &Scope<'p>) -> Result<()> {
        let mut declarations = Vec::new();
        while let Some(statement) = next_statement(parser, !scope.selectors.is_empty()) {
            if !statement.has_block && !statement.text.starts_with('@') {
                declarations.extend(Written::read(statement.text));
                continue;
            }
            self.add_rules(std::mem::take(&mut declarations), scope)?;
            if let Some((name, prelude)) = statement.at_rule() {
                self.at_rule(&statement, &name, prelude, parser, scope)?;
                continue;
            }
            let outer_len: usize = scope.selectors.iter().map(|outer| outer.len() + 8).sum();
            let copies = 1 + statement.text.matches(['&', ',']).count();
            self.budget
                .spend_work((outer_len + statement.text.len() * scope.selectors.len()).saturating_mul(copies))?;
            let selectors: Rc<[String]> = selector::each_in(statement.text, &scope.selectors).into();
            self.block(parser, &Scope { selectors, ..scope.clone() })?;
        }
        self.add_rules(declarations, scope)
    }

    fn block(&mut self, parser: &mut Parser<'_>, scope: &Scope<'p>) -> Result<()> {
        let mut outcome = Ok(());
        let _ = parser.parse_nested_block(|block| {
            outcome = self.statements(block, scope);
            skip(block)
        });
        outcome
    }

    fn add_rules(&mut self, declarations: Vec<Written>, scope: &Scope<'p>) -> Result<()> {
        let declarations: Rc<[Written]> = declarations.into();
        let layer = self.layers.get_index_of(&scope.layer).unwrap_or(usize::MAX);
        for selector in scope.selectors.iter().filter(|_| !declarations.is_empty()) {
            self.budget.spend_work(selector.len() + size_of::<Entry>())?;
            let is_own = scope.sheet.document.syntax.is_page();
            let rule = Rule { selector: selector.clone(), declarations: declarations.clone(), layer, is_own };
            self.entries.push(Entry { conditions: scope.conditions.clone(), content: Content::Rule(rule) });
        }
        Ok(())
    }

    fn at_rule(
        &mut self,
        statement: &Statement<'_>,
        name: &str,
        prelude: &str,
        parser: &mut Parser<'_>,
        scope: &Scope<'p>,
    ) -> Result<()> {
        match (name, statement.has_block) {
            ("media" | "supports" | "container", true) => return self.block(parser, &scope.under(name, prelude)),
            ("layer", true) => {
                let scope = self.in_layer(scope, prelude);
                return self.block(parser, &scope);
            }
            ("layer", false) => prelude.split(',').for_each(|name| _ = self.in_layer(scope, name)),
            ("import", false) => return self.import(statement, prelude, scope),
            (_, true) => {
                let block = block_text(parser);
                let family = || Written::all_in(block).into_iter().find(|one| one.name == "font-family");
                let called = match name {
                    "font-face" => family().map(|family| family.value),
                    _ => name.ends_with("keyframes").then(|| prelude.into()),
                };
                let content = Content::AtRule {
                    text: format!("{}{{{}}}", on_one_line(statement.text), on_one_line(block)),
                    name: called.map(|name| name.trim().trim_matches(['"', '\'']).to_lowercase()),
                };
                self.entries.push(Entry { conditions: scope.conditions.clone(), content });
            }
            (_, false) => {}
        }
        Ok(())
    }

    /// Layers rank in the order in which they are first named.
    fn in_layer(&mut self, scope: &Scope<'p>, name: &str) -> Scope<'p> {
        let name = if name.trim().is_empty() { &self.layers.len().to_string() } else { name.trim() };
        let layer = format!("{}.{name}", scope.layer);
        self.layers.insert(layer.clone());
        Scope { layer, ..scope.clone() }
    }

    fn import(&mut self, statement: &Statement<'_>, prelude: &str, scope: &Scope<'p>) -> Result<()> {
        let span = scope.offset + statement.span.start..scope.offset + statement.span.end;
        let Some(sheet) = linked_sheet(self.page, scope.sheet, &span) else {
            self.imports.push(on_one_line(statement.text) + ";");
            return Ok(());
        };
        if self.importing.contains(&sheet.part) || self.importing.len() >= DEEPEST_IMPORT {
            return Ok(());
        }
        let terms = ImportTerms::of(prelude);
        let scope = terms.layer.map_or_else(|| scope.clone(), |name| self.in_layer(scope, &name));
        let scope = terms.supports.map_or_else(|| scope.clone(), |condition| scope.under("supports", &condition));
        self.importing.push(sheet.part);
        let outcome = self.read_in(sheet.document.whole(), Scope { sheet, ..scope.under("media", terms.media) });
        self.importing.pop();
        outcome
    }
}
