//! The tags that a conversion leaves out.

use super::options::Converter;
use crate::scan::tokens::{Tag, Tokenizer};

pub(super) fn is_dropped(options: &Converter, tag: &Tag<'_>, tokens: &Tokenizer<'_>) -> bool {
    let is_offline = !options.allow_network;
    let has_any = |attribute: &str, words: &[&str]| words.iter().any(|word| tokens.has_word(attribute, word));
    match &*tag.name {
        "base" => true,
        // A policy stops neither a refresh nor a hint to connect early.
        "meta" => {
            tokens.attribute("charset").is_some()
                || has_any("http-equiv", &["content-type", "content-security-policy"])
                || (is_offline && has_any("http-equiv", &["refresh"]))
        }
        "link" => {
            let hints = ["dns-prefetch", "preconnect", "prefetch", "prerender", "preload", "modulepreload", "manifest"];
            is_offline && has_any("rel", &hints) && !has_any("rel", &["stylesheet"])
        }
        // Under the policy no script runs, but the browser still hides what is meant for that case.
        "noscript" => !options.allow_scripts,
        _ => false,
    }
}
