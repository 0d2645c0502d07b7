//! The tags and attributes that a conversion leaves out.

use super::active::{data_url_may_act, has_script_url};
use super::options::Converter;
use crate::base::uri;
use crate::page::scan::tokens::{Attribute, Tag, Token, Tokenizer};

/// The values of `rel` that ask a browser to connect or load early. A policy stops neither these nor a refresh.
const HINTS: [&str; 7] =
    ["dns-prefetch", "preconnect", "prefetch", "prerender", "preload", "modulepreload", "manifest"];

pub(super) fn is_dropped(options: &Converter, tag: &Tag<'_>, tokens: &Tokenizer<'_>) -> bool {
    let has_any = |attribute: &str, words: &[&str]| words.iter().any(|word| tokens.has_word(attribute, word));
    match &*tag.name {
        "base" => true,
        "meta" => {
            tokens.attribute("charset").is_some()
                || has_any("http-equiv", &["content-type", "content-security-policy"])
                || (!options.allow_network && has_any("http-equiv", &["refresh", "x-dns-prefetch-control"]))
        }
        "link" => has_forbidden_hint(options, tokens) && !has_any("rel", &["stylesheet"]),
        // Under the policy no script runs, but the browser still hides what is meant for that case.
        "noscript" => !options.allow_scripts,
        _ => false,
    }
}

fn has_forbidden_hint(options: &Converter, tokens: &Tokenizer<'_>) -> bool {
    !options.allow_network && HINTS.iter().any(|hint| tokens.has_word("rel", hint))
}

/// The attributes that go before all others of a tag and so outrank them, with the space before each.
pub(super) fn overriding_attributes(options: &Converter, tag: &Tag<'_>, tokens: &Tokenizer<'_>) -> &'static str {
    match &*tag.name {
        "link" if has_forbidden_hint(options, tokens) && tokens.has_word("rel", "alternate") => {
            " rel=\"alternate stylesheet\""
        }
        "link" if has_forbidden_hint(options, tokens) => " rel=\"stylesheet\"",
        _ => "",
    }
}

pub(super) fn is_dropped_attribute(
    options: &Converter,
    tag: &Tag<'_>,
    tokens: &Tokenizer<'_>,
    attribute: &Attribute<'_>,
) -> bool {
    let (forbidden, name) = (options.forbidden(), &*attribute.name);
    match (&*tag.name, name) {
        ("link", "rel") => has_forbidden_hint(options, tokens),
        ("iframe" | "frame" | "object" | "embed", "src" | "data")
            if data_url_may_act(&tokens.value(attribute), forbidden) =>
        {
            true
        }
        _ if !options.may_lose_policy() => false,
        (_, "ping" | "action" | "formaction") if forbidden.connections => true,
        // An animation can give any attribute a URL.
        ("set" | "animate", "to" | "from" | "by" | "values")
            if forbidden.requests && tokens.value(attribute).contains([':', '/', '\\']) =>
        {
            true
        }
        _ if !forbidden.scripts => false,
        // Nothing runs in a picture, in text or in CSS, and a `srcdoc` is converted like any page.
        ("img" | "source" | "image", "src" | "srcset" | "href" | "xlink:href")
        | (_, "alt" | "title" | "style" | "srcdoc") => false,
        _ => {
            let value = tokens.value(attribute);
            let lists_data_url = name == "values" && uri::without_breaks(&value).to_ascii_lowercase().contains("data:");
            name.starts_with("on") || has_script_url(&value) || lists_data_url || data_url_may_act(&value, forbidden)
        }
    }
}

/// A quick test that spares most tags a look at each attribute.
pub(super) fn may_lose_attributes(options: &Converter, tag: &Tag<'_>) -> bool {
    options.may_lose_policy() || matches!(&*tag.name, "link" | "iframe" | "frame" | "object" | "embed")
}

/// Whether a tag loses an attribute.
pub(super) fn loses_attribute(options: &Converter, tag: &Tag<'_>, tokens: &Tokenizer<'_>) -> bool {
    may_lose_attributes(options, tag)
        && tokens.attributes().iter().any(|attribute| is_dropped_attribute(options, tag, tokens, attribute))
}

/// Whether `token` is a tag or the text of a script. `is_in_script` is kept from one token to the next.
pub(super) fn belongs_to_script(token: &Token<'_>, is_in_script: &mut bool) -> bool {
    match token {
        Token::Start(tag) => {
            *is_in_script = tag.name == "script" && !tag.is_self_closed;
            tag.name == "script"
        }
        Token::End(name) => {
            *is_in_script = false;
            name == "script"
        }
        _ => *is_in_script,
    }
}
