//! Which elements nobody sees, such as the line that a newsletter has only for the list of mails.

use cssparser::{Delimiter, ParseError, Parser, Token};
use foldhash::HashSet;

use crate::message::mime::Budget;
use crate::page::resolve::{Page, ResolvedDocument, Route};
use crate::page::scan::style::{declared, hides, pixels};
use crate::page::scan::tree::Node;

/// What a page's stylesheets say, as far as they say it of a class or an id alone.
#[derive(Default)]
pub(crate) struct Hidden {
    /// Selectors such as `.a`, `#a` and `div.a`.
    selectors: HashSet<String>,
    /// The classes and ids that any rule may show again, other than on a phone.
    shown: HashSet<String>,
    shown_on_phone: HashSet<String>,
}

/// Where the rules that are being read hold.
#[derive(Clone, Copy, PartialEq)]
enum Medium {
    AnyScreen,
    Phone,
    Other,
}

impl Hidden {
    pub(crate) fn new<'p>(
        page: &'p Page<'p>,
        resolved: &'p ResolvedDocument<'p>,
        root: Node<'_>,
        budget: &Budget,
    ) -> crate::base::diag::Result<Self> {
        let mut hidden = Self::default();
        let is_for_screens = |node: &Node<'_>| matches!(node.attribute("media").trim(), "" | "all" | "screen");
        for css in
            root.descendants().filter(|node| node.name() == "style").filter(is_for_screens).flat_map(Node::children)
        {
            hidden.read_rules(&mut Parser::new(&css.text()), Medium::AnyScreen);
        }
        // A linked sheet may be for print, so it only vouches for what it shows.
        let mut seen = HashSet::default();
        for step in page.reach_from(resolved, Route::Stylesheets).iter().filter(|step| seen.insert(step.target.key())) {
            let Some(sheet) = page.document(step.target).filter(|_| !hidden.selectors.is_empty()) else { continue };
            budget.spend_on_parsing(sheet.part, sheet.document.text().len())?;
            hidden.read_rules(&mut Parser::new(sheet.document.text()), Medium::Other);
        }
        Ok(hidden)
    }

    fn read_rules(&mut self, parser: &mut Parser<'_>, medium: Medium) {
        while !parser.is_exhausted() {
            let start = parser.position();
            let _ = parser.parse_until_before(Delimiter::CurlyBracketBlock | Delimiter::Semicolon, skip);
            let prelude = parser.slice_from(start).rsplit("*/").next().unwrap_or_default();
            let prelude = prelude.trim().trim_start_matches("<!--").trim_start();
            if !matches!(parser.next(), Ok(Token::CurlyBracketBlock)) {
                continue;
            }
            let _ = parser.parse_nested_block(|block| {
                let start = block.position();
                if prelude.starts_with('@') {
                    let is_for_phone = medium == Medium::Phone || prelude.contains("max-");
                    self.read_rules(block, if is_for_phone { Medium::Phone } else { Medium::Other });
                }
                skip(block)?;
                if !prelude.starts_with('@') {
                    self.note_rule(prelude, block.slice_from(start), medium);
                }
                Ok::<(), ParseError<()>>(())
            });
        }
    }

    fn note_rule(&mut self, selectors: &str, declarations: &str, medium: Medium) {
        if hides(declarations) {
            self.selectors.extend(
                selectors.split(',').filter(|_| medium == Medium::AnyScreen).map(|selector| selector.trim().into()),
            );
        } else if ["display", "visibility", "opacity", "max-height", "animation"]
            .iter()
            .any(|name| declared(declarations, name).is_some())
        {
            let names = selectors.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
            let shown = if medium == Medium::Phone { &mut self.shown_on_phone } else { &mut self.shown };
            shown.extend(names.map(String::from));
        }
    }

    pub(crate) fn has(&self, element: Node<'_>) -> bool {
        let style = element.attribute("style");
        // Wrappers have no font size either, but what is in them sets its own.
        let is_tiny = || declared(style, "font-size").and_then(|size| pixels(&size)).is_some_and(|size| size <= 1.0);
        let is_bare = || element.name() != "img" && element.children().all(|child| child.name().starts_with('#'));
        self.is_switched_off(element) || (is_tiny() && is_bare())
    }

    /// Whether not even a phone or dark mode shows it, for which newsletters have pictures of their own.
    #[cfg(feature = "filter")]
    pub(crate) fn has_everywhere(&self, element: Node<'_>) -> bool {
        let may_be_shown = |(_, name): (char, &str)| self.shown.contains(name) || self.shown_on_phone.contains(name);
        self.is_switched_off(element) && !names_of(element).any(may_be_shown)
    }

    fn is_switched_off(&self, element: Node<'_>) -> bool {
        let style = element.attribute("style");
        let is_hidden_otherwise = || element.has_attribute("hidden") || self.is_hidden_by_rule(element);
        hides(style) || (declared(style, "display").is_none() && is_hidden_otherwise())
    }

    fn is_hidden_by_rule(&self, element: Node<'_>) -> bool {
        let mut names = names_of(element);
        let is_selected = |(mark, name): (char, &str)| {
            ["", element.name()]
                .iter()
                .filter(|tag| tag.len() <= 32)
                .any(|tag| self.selectors.contains(&format!("{tag}{mark}{name}")))
        };
        !self.selectors.is_empty()
            && names.clone().any(is_selected)
            && !names.any(|(_, name)| self.shown.contains(name))
    }
}

/// Its classes and its id, each with the mark that a selector has for it.
fn names_of(element: Node<'_>) -> impl Iterator<Item = (char, &str)> + Clone {
    let classes = element.attribute("class").split_ascii_whitespace().map(|class| ('.', class));
    classes.chain([('#', element.attribute("id"))]).filter(|(_, name)| !name.is_empty())
}

fn skip(parser: &mut Parser<'_>) -> Result<(), ParseError<()>> {
    while parser.next().is_ok() {}
    Ok(())
}
