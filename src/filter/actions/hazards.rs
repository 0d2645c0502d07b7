//! The markup in a page that does more than show itself, apart from the links to pictures and the like.
//!
//! `block-remote` cuts it out. `sanitize` does not depend on it, but leaves a signed page alone only if it has none.

use std::ops::Range;

use crate::base::codec::find_ignore_case;
use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::Budget;
use crate::page::resolve::ResolvedDocument;
use crate::page::scan::tokens::{Attribute, Tag, Token, Tokenizer, is_conditional};
use crate::page::scan::{LinkKind, Syntax};

/// A hazard with the splice that takes it out.
const MEMORY_FOR_A_HAZARD: usize = 160;

/// Elements that the safe view drops or that browsers and mail clients read in different ways.
const UNSAFE_ELEMENTS: [&str; 27] = [
    "script",
    "iframe",
    "frame",
    "frameset",
    "object",
    "embed",
    "applet",
    "portal",
    "fencedframe",
    "layer",
    "ilayer",
    "form",
    "input",
    "button",
    "select",
    "textarea",
    "isindex",
    "base",
    "bgsound",
    "svg",
    "math",
    "template",
    "noscript",
    "noembed",
    "noframes",
    "xmp",
    "plaintext",
];

/// Attributes from which some client loads, and in which the scan of links finds none.
const LOADING_ATTRIBUTES: [&str; 13] = [
    "imagesrcset",
    "lowsrc",
    "dynsrc",
    "datasrc",
    "attributionsrc",
    "ping",
    "manifest",
    "codebase",
    "archive",
    "classid",
    "code",
    "pluginspage",
    "xml:base",
];

/// Values of a `<link>`'s `rel` that load nothing, or that the scan of links counts as resources.
const KNOWN_RELATIONS: [&str; 9] =
    ["stylesheet", "icon", "shortcut", "alternate", "canonical", "author", "license", "help", "me"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Danger {
    Loads,
    /// A script, which can load whatever it likes.
    Runs,
    /// An element that neither loads nor runs by itself, such as a form.
    Other,
}

pub(super) struct Hazard {
    /// A whole attribute or a whole token, so that a space can take its place.
    pub(super) span: Range<usize>,
    pub(super) danger: Danger,
}

/// The hazards of an HTML or XHTML document, in order.
pub(super) fn find(resolved: &ResolvedDocument<'_>, budget: &Budget) -> Result<Vec<Hazard>> {
    let mut finder = Finder { resolved, budget, found: Vec::new(), is_disputed: false };
    finder.tokens(resolved.document.tokens())?;
    Ok(finder.found)
}

struct Finder<'f> {
    resolved: &'f ResolvedDocument<'f>,
    budget: &'f Budget,
    found: Vec<Hazard>,
    /// An element has been met after which clients may differ on what is text and what is markup.
    is_disputed: bool,
}

/// In SVG and XHTML a comment or an element may cut a stylesheet in the middle of a URL. The browser joins the pieces, and the
/// scan of links does not.
#[derive(Default)]
struct SplitStyle {
    /// Inside a `<style>`, whether it has had text.
    has_text: Option<bool>,
}

impl SplitStyle {
    fn is_later_piece(&mut self, token: &Token<'_>, text: &str, syntax: Syntax) -> bool {
        match token {
            Token::Start(tag) if local_name(&tag.name) == "style" && !tag.is_self_closed => {
                _ = self.has_text.get_or_insert(false)
            }
            Token::Start(tag) if !tag.is_foreign && !syntax.is_xml() => self.has_text = None,
            Token::End(name) if matches!(local_name(name), "style" | "svg") => self.has_text = None,
            Token::Text | Token::RawText if self.has_text.is_some() && !text.trim_ascii().is_empty() => {
                return self.has_text.replace(true) == Some(true);
            }
            _ => {}
        }
        false
    }
}

impl Finder<'_> {
    fn add(&mut self, span: Range<usize>, danger: Danger) -> Result<()> {
        self.found.push(Hazard { span, danger });
        self.budget.take_memory(MEMORY_FOR_A_HAZARD)
    }

    fn tokens(&mut self, mut tokens: Tokenizer<'_>) -> Result<()> {
        let (document, mut open) = (&self.resolved.document, String::new());
        let mut style = SplitStyle::default();
        while let Some((token, span)) = tokens.next() {
            self.budget.spend_work(span.len())?;
            let text = &document.text()[span.clone()];
            if style.is_later_piece(&token, text, document.syntax) {
                self.add(span, Danger::Loads)?;
                continue;
            }
            match token {
                Token::Start(tag) => {
                    self.tag(&tag, &span, &tokens)?;
                    open = if tag.is_self_closed { "" } else { local_name(&tag.name) }.into();
                }
                Token::End(_) => open.clear(),
                Token::Text | Token::RawText if open == "script" || (open == "style" && has_expression(text)) => {
                    self.add(span, Danger::Runs)?
                }
                Token::RawText if self.may_hide_a_loader(&open, text) => self.add(span, Danger::Loads)?,
                Token::Comment(inner) if is_conditional(&document.text()[inner.clone()]) => {
                    self.tokens(document.tokens_in_comment(inner))?
                }
                Token::Comment(_) if text.starts_with("<?xml-stylesheet") || self.ends_noscript(text) => {
                    self.add(span, Danger::Loads)?
                }
                // XML's entities can hold any markup.
                Token::Doctype if document.syntax.is_xml() && text.contains('[') => self.add(span, Danger::Loads)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A client without frames shows what is in them, and after some elements even a `<style>` may be taken for markup.
    fn may_hide_a_loader(&self, element: &str, content: &str) -> bool {
        let has_tag =
            content.split('<').skip(1).any(|rest| rest.starts_with(|first: char| first.is_ascii_alphabetic()));
        let may_be_markup = self.is_disputed || matches!(element, "iframe" | "noframes" | "noembed");
        may_be_markup && has_tag && content.contains(['=', '('])
    }

    /// Where scripts are on, `<noscript>` ends at its end tag even in the middle of an attribute or a comment.
    fn ends_noscript(&self, text: &str) -> bool {
        self.is_disputed && find_ignore_case(text, "</noscript").is_some()
    }

    fn tag(&mut self, tag: &Tag<'_>, span: &Range<usize>, tokens: &Tokenizer<'_>) -> Result<()> {
        self.is_disputed |= matches!(&*tag.name, "svg" | "math" | "select" | "frameset" | "template" | "noscript");
        if UNSAFE_ELEMENTS.contains(&local_name(&tag.name)) {
            self.add(span.start..span.start, Danger::Other)?;
        }
        for attribute in tokens.attributes() {
            if let Some(danger) = self.danger_of(tag, attribute, tokens)? {
                self.add(attribute.span.clone(), danger)?;
            }
        }
        Ok(())
    }

    fn danger_of(&self, tag: &Tag<'_>, attribute: &Attribute<'_>, tokens: &Tokenizer<'_>) -> Result<Option<Danger>> {
        let (element, name, value) = (local_name(&tag.name), &*attribute.name, tokens.value(attribute));
        let is_url =
            matches!(local_name(name), "src" | "href" | "data" | "action" | "formaction" | "to" | "from" | "values");
        let runs_script = || value.split(';').any(uri::is_script);
        if name.starts_with("on") || (is_url && runs_script()) || (name == "style" && has_expression(&value)) {
            return Ok(Some(Danger::Runs));
        }
        let link = self.resolved.links_in(&attribute.value).next();
        let is_resource = link.is_some_and(|link| link.kind().is_resource());
        let leaves_the_message = || match link {
            Some(link) => uri::is_remote(&link.full_url()) || may_name_a_host(&value),
            None => may_name_a_host(&value),
        };
        let loads = match (element, local_name(name)) {
            _ if LOADING_ATTRIBUTES.contains(&name)
                || self.ends_noscript(&self.resolved.document.text()[attribute.span.clone()]) =>
            {
                true
            }
            ("meta", "content") => ["refresh", "link", "location"].iter().any(|kind| {
                tokens
                    .attributes()
                    .iter()
                    .any(|one| one.name == "http-equiv" && tokens.value(one).trim().eq_ignore_ascii_case(kind))
            }),
            ("iframe", "srcdoc") => match self.resolved.inline_frame(&attribute.value) {
                Some(frame) => find(frame, self.budget)?.iter().any(|hazard| hazard.danger != Danger::Other),
                None => true,
            },
            ("set" | "animate", "to" | "from" | "by" | "values") | ("param", "value") => {
                value.contains([':', '/', '\\'])
            }
            ("link", "href") => {
                let relations = tokens.attribute("rel").unwrap_or_default().to_ascii_lowercase();
                let is_known = relations.split_ascii_whitespace().all(|relation| KNOWN_RELATIONS.contains(&relation));
                leaves_the_message() && (!is_known || link.is_none() || tag.name != "link")
            }
            ("a" | "area" | "base", "href") => false,
            // In Office's drawings `href` is a hyperlink.
            (_, "href") if tag.name.starts_with("v:") && name == "href" => false,
            // A second attribute of a name counts once the first is gone.
            (_, "src" | "href" | "srcset" | "background" | "poster" | "data") => !is_resource && leaves_the_message(),
            (_, "style") => is_twin(attribute, tokens),
            _ => false,
        };
        let is_odd_link = || {
            link.is_some_and(|link| {
                link.kind() == LinkKind::Hyperlink && uri::has_scheme(uri::trim(&value), &["data:"])
            })
        };
        Ok(if loads { Some(Danger::Loads) } else { is_odd_link().then_some(Danger::Other) })
    }
}

/// In XML an element or attribute may have any prefix.
fn local_name(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or_default()
}

fn is_twin(attribute: &Attribute<'_>, tokens: &Tokenizer<'_>) -> bool {
    tokens.attributes().iter().find(|one| one.name == attribute.name).is_some_and(|first| first.span != attribute.span)
}

fn may_name_a_host(value: &str) -> bool {
    let value = uri::without_breaks(uri::trim(value)).replace('\\', "/");
    (value.contains("//") && !uri::has_scheme(&value, &["file:///", "data:"]))
        || uri::is_remote(&value)
        || value.contains("////")
}

/// Internet Explorer, and the clients that are built on it, run it.
pub(super) fn has_expression(css: &str) -> bool {
    find_ignore_case(css, "expression(").is_some()
}
