//! What rules can ask of a message's pages.

use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::{Budget, Part};
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::tokens::{Token, Tokenizer, is_conditional};
use crate::page::scan::{LinkKind, Syntax};
use crate::reading::layout::{self, Hyperlink};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::filter) enum Feature {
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

/// Is told of a feature, with its part and the URL if it is in a link.
pub(super) type Found<'f> = &'f mut dyn FnMut(Feature, Part<'_>, Option<&str>);

/// Tells `found` of each feature in each HTML or SVG part, shown or attached.
pub(super) fn search(page: &Page<'_>, budget: &Budget, found: Found<'_>) -> Result<()> {
    let mut pending: Vec<_> =
        page.documents().iter().filter(|resolved| resolved.document.syntax != Syntax::Css).collect();
    while let Some(resolved) = pending.pop() {
        if let Some(link) = resolved.links().find(|link| uri::is_script(link.text())) {
            found(Feature::Script, resolved.part, Some(link.text()));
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
    found: Found<'_>,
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
            "script" if !matches!(&*kind(), "application/ld+json" | "application/json") => {
                found(Feature::Script, resolved.part, None)
            }
            "form" => found(Feature::Form, resolved.part, None),
            "input" if kind() == "password" => found(Feature::PasswordField, resolved.part, None),
            _ => {}
        }
        if tokens.attributes().iter().any(|attribute| attribute.name.starts_with("on") && !attribute.value.is_empty()) {
            found(Feature::Script, resolved.part, None);
        }
        let hyperlinks = resolved.links_in(&span).filter(|link| link.kind() == LinkKind::Hyperlink);
        for (link, url) in hyperlinks.filter_map(|link| Some((link, as_clients_follow(link)?))) {
            budget.spend_work(url.len())?;
            if Hyperlink::new(link, url, span.end).is_deceptive {
                found(Feature::DeceptiveLink, resolved.part, Some(link.text()));
            }
        }
    }
    Ok(())
}

/// In a mail with no base, Outlook and others take `host.example/path` for an address on the web.
fn as_clients_follow(link: Link<'_>) -> Option<String> {
    let text = uri::trim(link.text());
    let names_host = || layout::shown_hosts(text.split(['/', '?', '#']).next().unwrap_or_default()).next().is_some();
    link.absolute_url().map(String::from).or_else(|| names_host().then(|| format!("http://{text}")))
}
