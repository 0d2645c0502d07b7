//! Reads stylesheets into [`Rules`]: their imports, conditions, layers and nested rules.

use std::ops::Range;
use std::rc::Rc;

use cssparser::{Delimiter, ParseError, Parser, Token};
use foldhash::{HashMap, HashSet};
use selectors::SelectorList;
use selectors::parser::ParseRelative;

use super::conditions::{Screen, is_supported};
use super::matching::Dialect;
use super::rules::{Key, Rule, Rules, names_only_absent};
use super::values::{Declaration, read_declaration};
use crate::base::diag::Result;
use crate::message::mime::{Budget, COST_OF_PARSING, Part};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::LinkKind;
use crate::page::scan::css_rules::{Stretch, stretches};

pub(super) const DEEPEST_IMPORT: usize = 8;
const DEEPEST_LAYER: usize = 8;
/// Matching recurses once for each of these in a selector.
const MOST_SIBLING_STEPS: usize = 64;
/// A nested selector holds its parent's several times over. Its size so counted, in bytes.
const HEAVIEST_SELECTOR: usize = 1 << 16;

/// What the text of a sheet stands in.
#[derive(Clone, Copy)]
struct Scope<'s, 'p> {
    sheet: &'p ResolvedDocument<'p>,
    /// Where the CSS begins in the sheet's text.
    offset: usize,
    layer: usize,
    /// The selectors of the rule around, with their weight.
    parent: Option<(&'s SelectorList<Dialect>, usize)>,
}

pub(super) struct SheetReader<'r, 'p> {
    page: &'p Page<'p>,
    screen: Screen,
    present: &'r HashSet<Key>,
    budget: &'r Budget,
    rules: Rules,
    /// For each layer, its own number after those of the layers around it. The first stands for no layer.
    layers: Vec<Vec<usize>>,
    named_layers: HashMap<(usize, String), usize>,
    /// The sheets that are being read, outermost first.
    importing: Vec<Part<'p>>,
}

/// One statement of a sheet or a block, as far as its block or its semicolon.
pub(super) struct Statement<'i> {
    pub(super) span: Range<usize>,
    pub(super) text: &'i str,
    declarations: Vec<Declaration>,
    pub(super) has_block: bool,
}

impl<'i> Statement<'i> {
    /// Of an at-rule: its name in lower case, and its prelude.
    pub(super) fn at_rule(&self) -> Option<(String, &'i str)> {
        at_rule(self.text)
    }
}

fn at_rule(text: &str) -> Option<(String, &str)> {
    let text = text.strip_prefix('@')?;
    let end = text.find(|letter: char| !letter.is_ascii_alphabetic() && letter != '-').unwrap_or(text.len());
    Some((text[..end].to_ascii_lowercase(), &text[end..]))
}

fn without_front_comments(css: &str) -> &str {
    let mut parser = Parser::new(css);
    parser.skip_whitespace();
    &css[parser.position().byte_index()..]
}

/// What follows the URL of an `@import`.
pub(super) struct ImportTerms<'i> {
    /// Empty for a layer without a name.
    pub(super) layer: Option<String>,
    pub(super) supports: Option<String>,
    pub(super) media: &'i str,
}

impl<'i> ImportTerms<'i> {
    pub(super) fn of(prelude: &'i str) -> Self {
        let mut parser = Parser::new(prelude);
        let _ = parser.expect_url_or_string();
        let argument = |parser: &mut Parser<'_>, name: &str| {
            parser.try_parse(|parser| parser.expect_function_matching(name)).ok()?;
            Some(block_text(parser).to_owned())
        };
        let is_anonymous = parser.try_parse(|parser| parser.expect_ident_matching("layer")).is_ok();
        let layer = if is_anonymous { Some(String::new()) } else { argument(&mut parser, "layer") };
        let supports = argument(&mut parser, "supports").map(|condition| format!("({condition})"));
        Self { layer, supports, media: &prelude[parser.position().byte_index()..] }
    }
}

/// The content of the block or function that `parser` has just opened.
pub(super) fn block_text<'i>(parser: &mut Parser<'i>) -> &'i str {
    let text = parser.parse_nested_block(|inner| {
        let start = inner.position();
        skip(inner).map(|()| inner.slice_from(start))
    });
    text.unwrap_or_default()
}

/// The stylesheet that the `<link>` or `@import` in `span` reaches.
pub(super) fn linked_sheet<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    span: &Range<usize>,
) -> Option<&'p ResolvedDocument<'p>> {
    page.document(resolved.links_in(span).find(|link| link.kind() == LinkKind::Stylesheet)?.other_part()?)
}

pub(super) fn skip(parser: &mut Parser<'_>) -> Result<(), ParseError<()>> {
    while parser.next().is_ok() {}
    Ok(())
}

/// Leaves `parser` before the content of the statement's block, if it has one.
pub(super) fn next_statement<'i>(parser: &mut Parser<'i>, has_declarations: bool) -> Option<Statement<'i>> {
    let (start, is_at_rule) = loop {
        parser.skip_whitespace();
        let start = parser.state();
        match parser.next().ok()? {
            Token::CDO | Token::CDC if !has_declarations => {}
            first => break (start, matches!(first, Token::AtKeyword(_))),
        }
    };
    parser.reset(&start);
    let ends = if has_declarations || is_at_rule {
        Delimiter::CurlyBracketBlock | Delimiter::Semicolon
    } else {
        Delimiter::CurlyBracketBlock
    };
    let declarations = parser.parse_until_before(ends, |text| {
        if has_declarations { read_declaration(text) } else { skip(text).map(|()| Vec::new()) }
    });
    let (text, span) =
        (parser.slice_from(start.position()), start.position().byte_index()..parser.position().byte_index());
    let has_block = matches!(parser.next(), Ok(Token::CurlyBracketBlock));
    Some(Statement {
        span,
        text,
        declarations: declarations.ok().filter(|_| !has_block).unwrap_or_default(),
        has_block,
    })
}

pub(super) fn is_too_deep_to_match(selectors: &str) -> bool {
    let steps = selectors.bytes().filter(|byte| b"+~".contains(byte)).count();
    steps > MOST_SIBLING_STEPS * (1 + usize::from(!selectors.contains('(')) * 4)
}

/// Those of a `style` attribute.
pub(super) fn declarations_in(attribute: &str) -> Vec<Declaration> {
    let mut parser = Parser::new(attribute);
    std::iter::from_fn(|| next_statement(&mut parser, true)).flat_map(|statement| statement.declarations).collect()
}

impl<'r, 'p> SheetReader<'r, 'p> {
    pub(super) fn new(page: &'p Page<'p>, screen: Screen, present: &'r HashSet<Key>, budget: &'r Budget) -> Self {
        let (rules, named_layers, importing) = Default::default();
        Self { page, screen, present, budget, rules, layers: vec![Vec::new()], named_layers, importing }
    }

    /// Reads the CSS in `range` of a page or a stylesheet.
    pub(super) fn read(&mut self, sheet: &'p ResolvedDocument<'p>, range: Range<usize>) -> Result<()> {
        self.read_into(sheet, range, 0)
    }

    fn read_into(&mut self, sheet: &'p ResolvedDocument<'p>, range: Range<usize>, layer: usize) -> Result<()> {
        self.budget.spend_work(range.len().saturating_mul(COST_OF_PARSING / 4))?;
        self.list_of_rules(range.len(), Scope { sheet, offset: range.start, layer, parent: None })
    }

    /// Reads `len` bytes that are in no style rule. A rule that can match nothing is not even tokenized.
    fn list_of_rules(&mut self, len: usize, scope: Scope<'_, 'p>) -> Result<()> {
        let css = &scope.sheet.document.text()[scope.offset..][..len];
        let from = |start: usize| Scope { offset: scope.offset + start, ..scope };
        for Stretch { span, block, is_flat } in stretches(css) {
            let prelude = block.as_ref().map_or("", |block| without_front_comments(&css[span.start..block.start - 1]));
            if let Some((name, terms)) = at_rule(prelude).filter(|_| !prelude.contains(';'))
                && let Some(block) = block
            {
                let inner = self.scope_inside(&name, terms, from(block.start))?;
                inner.map_or(Ok(()), |inner| self.list_of_rules(block.len(), inner))?;
            } else if !is_flat || !names_only_absent(prelude, self.present) {
                self.statements(&mut Parser::new(&css[span.clone()]), from(span.start))?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Rules {
        // A layer's own rules outrank those of the layers in it.
        let mut order = Vec::from_iter(0..self.layers.len());
        order.sort_by_cached_key(|&layer| [&self.layers[layer][..], &[usize::MAX]].concat());
        let mut ranks = vec![0; order.len()];
        order.into_iter().enumerate().for_each(|(rank, layer)| ranks[layer] = rank);
        let mut rules = self.rules;
        rules.all.iter_mut().for_each(|rule| rule.layer = ranks[rule.layer]);
        rules
    }

    fn statements(&mut self, parser: &mut Parser<'_>, scope: Scope<'_, 'p>) -> Result<()> {
        let mut declarations = Vec::new();
        while let Some(mut statement) = next_statement(parser, scope.parent.is_some()) {
            declarations.append(&mut statement.declarations);
            if statement.text.starts_with('@') || statement.has_block {
                self.add(std::mem::take(&mut declarations), scope)?;
                if statement.text.starts_with('@') {
                    self.at_rule(&statement, parser, scope)
                } else {
                    self.style_rule(statement.text, parser, scope)
                }?;
            }
        }
        self.add(declarations, scope)
    }

    fn block(&mut self, parser: &mut Parser<'_>, scope: Scope<'_, 'p>) -> Result<()> {
        let mut outcome = Ok(());
        let _ = parser.parse_nested_block(|block| {
            outcome = self.statements(block, scope);
            skip(block)
        });
        outcome
    }

    fn add(&mut self, declarations: Vec<Declaration>, scope: Scope<'_, 'p>) -> Result<()> {
        let Some((selectors, weight)) = scope.parent.filter(|_| !declarations.is_empty()) else { return Ok(()) };
        self.budget.spend_work(weight + selectors.len() * size_of::<Rule>())?;
        let (declarations, before): (Rc<[Declaration]>, _) = (declarations.into(), self.rules.all.len());
        selectors
            .slice()
            .iter()
            .for_each(|selector| self.rules.add(selector, &declarations, scope.layer, self.present));
        self.budget.take_memory((self.rules.all.len() - before) * 4 * size_of::<Rule>())
    }

    fn style_rule(&mut self, prelude: &str, parser: &mut Parser<'_>, scope: Scope<'_, 'p>) -> Result<()> {
        let count = prelude.bytes().filter(|byte| b"&,".contains(byte)).count();
        let weight = prelude.len() + scope.parent.map_or(0, |(_, outer)| outer.saturating_mul(2 + count));
        if weight > HEAVIEST_SELECTOR || is_too_deep_to_match(prelude) {
            return Ok(());
        }
        let relation = if scope.parent.is_some() { ParseRelative::ForNesting } else { ParseRelative::No };
        let Ok(own) = Parser::new(prelude).parse_entirely(|text| SelectorList::parse(&Dialect, text, relation)) else {
            return Ok(());
        };
        let selectors = scope.parent.map_or_else(|| own.clone(), |(outer, _)| own.replace_parent_selector(outer));
        self.block(parser, Scope { parent: Some((&selectors, weight)), ..scope })
    }

    fn at_rule(&mut self, statement: &Statement<'_>, parser: &mut Parser<'_>, scope: Scope<'_, 'p>) -> Result<()> {
        let Some((name, prelude)) = statement.at_rule() else { return Ok(()) };
        match (&*name, statement.has_block) {
            (_, true) => self.scope_inside(&name, prelude, scope)?.map_or(Ok(()), |inner| self.block(parser, inner)),
            ("layer", false) => prelude.split(',').try_for_each(|name| self.layer(scope.layer, name).map(drop)),
            ("import", false) => self.import(statement, prelude, scope),
            _ => Ok(()),
        }
    }

    /// `None` if the block of this at-rule does not apply.
    fn scope_inside<'s>(&mut self, name: &str, prelude: &str, scope: Scope<'s, 'p>) -> Result<Option<Scope<'s, 'p>>> {
        let applies = match name {
            "media" => self.screen.matches(prelude),
            // No box is measured, so a container counts as wide as the screen.
            "container" => prelude.find('(').is_some_and(|start| self.screen.matches(&prelude[start..])),
            "supports" => is_supported(prelude),
            "layer" => return Ok(Some(Scope { layer: self.layer(scope.layer, prelude)?, ..scope })),
            _ => false,
        };
        Ok(applies.then_some(scope))
    }

    /// The number of the layer `name` within `outer`. An empty name makes a new one.
    fn layer(&mut self, outer: usize, name: &str) -> Result<usize> {
        name.trim().split('.').try_fold(outer, |outer, step| {
            let (new, known) = (self.layers.len(), self.named_layers.get(&(outer, step.into())).copied());
            if known.is_some() || self.layers[outer].len() >= DEEPEST_LAYER {
                return Ok(known.unwrap_or(outer));
            }
            self.budget.spend_work(256).and_then(|()| self.budget.take_memory(256))?;
            self.layers.push([&self.layers[outer][..], &[new]].concat());
            self.named_layers.extend((!step.is_empty()).then(|| ((outer, step.into()), new)));
            Ok(new)
        })
    }

    fn import(&mut self, statement: &Statement<'_>, prelude: &str, scope: Scope<'_, 'p>) -> Result<()> {
        let span = scope.offset + statement.span.start..scope.offset + statement.span.end;
        let Some(sheet) = linked_sheet(self.page, scope.sheet, &span) else { return Ok(()) };
        let terms = ImportTerms::of(prelude);
        let layer = terms.layer.map_or(Ok(scope.layer), |name| self.layer(scope.layer, &name))?;
        let applies =
            terms.supports.is_none_or(|condition| is_supported(&condition)) && self.screen.matches(terms.media);
        if !applies || self.importing.contains(&sheet.part) || self.importing.len() >= DEEPEST_IMPORT {
            return Ok(());
        }
        self.importing.push(sheet.part);
        let outcome = self.read_into(sheet, sheet.document.whole(), layer);
        self.importing.pop();
        outcome
    }
}
