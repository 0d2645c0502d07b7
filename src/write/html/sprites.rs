//! Browsers let `<use>` draw only from its own document, so another SVG file is copied in, with its ids prefixed.

use std::ops::Range;

use foldhash::HashSet;

use super::dropped::{belongs_to_script, is_dropped_attribute};
use super::guard::{Guard, Treatment};
use super::links::LinkWriter;
use super::options::Converter;
use super::output::Output;
use crate::base::diag::Result;
use crate::page::resolve::ResolvedDocument;
use crate::page::scan::Document;
use crate::page::scan::elements::has_raw_content;
use crate::page::scan::tokens::Token;
use crate::write::markup::repeats::SharedPictures;

/// The SVG files that have been copied in. Each `<template>` is a document of its own, and needs its own copies.
#[derive(Default)]
pub(crate) struct Sprites {
    in_page: HashSet<usize>,
    in_open_templates: Vec<HashSet<usize>>,
}

impl Sprites {
    pub(super) fn is_in_template(&self) -> bool {
        !self.in_open_templates.is_empty()
    }

    pub(crate) fn enter_template(&mut self) {
        self.in_open_templates.push(HashSet::default());
    }

    /// Returns whether a template was open.
    pub(crate) fn leave_template(&mut self) -> bool {
        self.in_open_templates.pop().is_some()
    }

    /// Returns whether the document in hand still lacked the sprite that has this key.
    pub(crate) fn insert(&mut self, key: usize) -> bool {
        self.in_open_templates.last_mut().unwrap_or(&mut self.in_page).insert(key)
    }
}

pub(crate) fn id_prefix(key: usize) -> String {
    format!("mhtml-{key}-")
}

pub(super) fn write<'p>(
    links: LinkWriter<'_, 'p>,
    out: &mut Output<'p>,
    sprite: &'p ResolvedDocument<'p>,
) -> Result<()> {
    let edits = edits(links.urls.options, &sprite.document, sprite.part.key());
    let edits: Vec<_> = edits.iter().map(|(range, new)| (range.clone(), &**new)).collect();
    out.is_in_doubt = true;
    out.inside(sprite.part, |out| {
        out.write("<defs>")?;
        links.write_edited(out, sprite, sprite.document.whole(), &edits, &SharedPictures::new())?;
        out.write("</defs>")
    })
}

/// What makes an SVG file fit to stand in a page, in order.
pub(crate) fn edits(options: &Converter, sprite: &Document<'_>, key: usize) -> Vec<(Range<usize>, String)> {
    let (text, prefix) = (sprite.text(), id_prefix(key));
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    let mut edit = |range: Range<usize>, new: &str| edits.push((range, new.into()));
    let (mut tokens, mut guard) = (sprite.tokens(), Guard::new(sprite, false));
    let mut is_in_script = false;
    while let Some((token, span)) = tokens.next() {
        // In a page these would act as HTML does.
        let would_act = |name: &str| {
            matches!(name, "meta" | "link" | "base" | "iframe" | "frame" | "object" | "embed" | "noscript")
        };
        let is_dropped = match &token {
            Token::Start(tag) => would_act(&tag.name),
            Token::Comment(_) | Token::Doctype | Token::Unfinished => true,
            _ => false,
        };
        if belongs_to_script(&token, &mut is_in_script) || is_dropped {
            edit(span, "");
            continue;
        }
        match guard.treat(&token, &span, &tokens, true) {
            Treatment::EndFirst(end_tag) => edit(span.start..span.start, &end_tag),
            Treatment::Edit(within) => within.into_iter().for_each(|(range, new)| edit(range, new)),
            Treatment::Keep | Treatment::Drop => {}
        }
        match token {
            Token::Start(tag) => {
                for attribute in tokens.attributes() {
                    if is_dropped_attribute(options, &tag, &tokens, attribute) {
                        edit(attribute.span.clone(), "data-mhtml-dropped");
                    } else if attribute.name == "id" && !attribute.value.is_empty() {
                        edit(attribute.value.start..attribute.value.start, &prefix);
                    }
                }
                if tag.is_self_closed && has_raw_content(&tag.name) {
                    edit(span.end..span.end, &format!("</{}>", tag.name));
                }
            }
            Token::Text if &text[span.clone()] == "<" => edit(span, "&lt;"),
            _ => {}
        }
    }
    let unclosed = tokens.open_raw_element().map(|name| format!("</{name}>")).unwrap_or_default();
    edit(text.len()..text.len(), &(guard.finish() + &unclosed));
    for at in sprite.sites.iter().map(|site| site.range.start).filter(|&at| text[at..].starts_with('#')) {
        edit(at + 1..at + 1, &prefix);
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits
}
