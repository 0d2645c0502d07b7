//! What rules can ask of a message's pages.

use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::Budget;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::tokens::{Token, Tokenizer, is_conditional};
use crate::page::scan::{LinkKind, Syntax};
use crate::reading::layout::Hyperlink;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feature {
    Script,
    Form,
    PasswordField,
    DeceptiveLink,
}

impl Feature {
    pub(super) const ALL: [Self; 4] = [Self::Script, Self::Form, Self::PasswordField, Self::DeceptiveLink];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Form => "form",
            Self::PasswordField => "password-field",
            Self::DeceptiveLink => "deceptive-link",
        }
    }
}

/// Tells `found` of each feature in each HTML or SVG part, shown or attached.
pub(super) fn search(page: &Page<'_>, budget: &Budget, found: &mut dyn FnMut(Feature)) -> Result<()> {
    let mut pending: Vec<_> =
        page.documents().iter().filter(|resolved| resolved.document.syntax != Syntax::Css).collect();
    while let Some(resolved) = pending.pop() {
        if resolved.links().any(|link| is_script_url(link.text())) {
            found(Feature::Script);
        }
        search_tokens(resolved, resolved.document.tokens(), budget, found)?;
        pending.extend(resolved.document.facts.srcdocs.iter().filter_map(|srcdoc| resolved.inline_frame(srcdoc)));
    }
    Ok(())
}

fn search_tokens(
    resolved: &ResolvedDocument<'_>,
    mut tokens: Tokenizer<'_>,
    budget: &Budget,
    found: &mut dyn FnMut(Feature),
) -> Result<()> {
    while let Some((token, span)) = tokens.next() {
        budget.spend_work(span.len())?;
        let tag = match token {
            Token::Start(tag) => tag,
            Token::Comment(inner) if is_conditional(&resolved.document.text()[inner.clone()]) => {
                search_tokens(resolved, resolved.document.tokens_in_comment(inner), budget, found)?;
                continue;
            }
            _ => continue,
        };
        let kind = || tokens.attribute("type").unwrap_or_default().trim().to_ascii_lowercase();
        // In XML an element may have a prefix.
        match tag.name.rsplit(':').next().unwrap_or_default() {
            // Shops and airlines describe an order in JSON, which nothing runs.
            "script" if !matches!(&*kind(), "application/ld+json" | "application/json") => found(Feature::Script),
            "form" => found(Feature::Form),
            "input" if kind() == "password" => found(Feature::PasswordField),
            _ => {}
        }
        if tokens.attributes().iter().any(|attribute| attribute.name.starts_with("on") && !attribute.value.is_empty()) {
            found(Feature::Script);
        }
        let hyperlinks = resolved.links_in(&span).filter(|link| link.kind() == LinkKind::Hyperlink);
        for (link, url) in hyperlinks.filter_map(|link| Some((link, link.absolute_url()?))) {
            budget.spend_work(url.len())?;
            if Hyperlink::new(link, url.into(), span.end).is_deceptive {
                found(Feature::DeceptiveLink);
            }
        }
    }
    Ok(())
}

fn is_script_url(link: &str) -> bool {
    uri::has_scheme(&uri::without_breaks(uri::trim(link)), &["javascript:", "vbscript:"])
}
