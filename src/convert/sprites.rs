//! Browsers let `<use>` draw only from its own document, so another SVG file is copied in, with its ids prefixed.

use foldhash::HashSet;

use super::links::LinkWriter;
use super::output::Output;
use crate::diag::Result;
use crate::html::repeats::SharedPictures;
use crate::mime::Part;
use crate::resolve::{MatchRule, ResolvedDocument};
use crate::scan::tokens::Token;

/// The SVG files that have been copied in. Each `<template>` is a document of its own, and needs its own copies.
#[derive(Default)]
pub(super) struct Sprites {
    in_page: HashSet<usize>,
    in_open_templates: Vec<HashSet<usize>>,
}

impl Sprites {
    pub(super) fn is_in_template(&self) -> bool {
        !self.in_open_templates.is_empty()
    }

    pub(super) fn enter_template(&mut self) {
        self.in_open_templates.push(HashSet::default());
    }

    /// Returns whether a template was open.
    pub(super) fn leave_template(&mut self) -> bool {
        self.in_open_templates.pop().is_some()
    }

    /// Returns whether the document in hand still lacked `sprite`.
    pub(super) fn insert(&mut self, sprite: Part<'_>) -> bool {
        self.in_open_templates.last_mut().unwrap_or(&mut self.in_page).insert(sprite.key())
    }
}

pub(super) fn id_prefix(sprite: Part<'_>) -> String {
    format!("mhtml-{}-", sprite.key())
}

pub(super) fn write<'p>(
    links: LinkWriter<'_, 'p>,
    out: &mut Output<'p>,
    sprite: &'p ResolvedDocument<'p>,
) -> Result<()> {
    let (text, prefix) = (sprite.document.text(), id_prefix(sprite.part));
    let mut tokens = sprite.document.tokens();
    let mut edits = Vec::new();
    while let Some((token, span)) = tokens.next() {
        match token {
            // In a page these would act as HTML does.
            Token::Start(tag) if matches!(&*tag.name, "meta" | "link" | "base") => edits.push((span, "")),
            Token::Start(_) => {
                let ids = tokens.attributes().iter().filter(|attribute| attribute.name == "id");
                edits.extend(ids.map(|id| (id.value.start..id.value.start, &*prefix)));
            }
            Token::Text if &text[span.clone()] == "<" => edits.push((span, "&lt;")),
            Token::Comment(_) | Token::Doctype | Token::Unfinished => edits.push((span, "")),
            _ => {}
        }
    }
    let local_links =
        sprite.links().filter(|link| link.rule() == Some(MatchRule::SameDocument)).map(|link| link.site().range.start);
    edits.extend(local_links.filter(|&at| text[at..].starts_with('#')).map(|at| (at + 1..at + 1, &*prefix)));
    edits.sort_unstable_by_key(|(range, _)| (range.start, range.end));
    out.inside(sprite.part, |out| {
        let mut copied = 0;
        out.write("<defs>")?;
        for (range, new) in edits.into_iter().chain([(text.len()..text.len(), "</defs>")]) {
            if range.start >= copied {
                links.write_spliced(out, sprite, copied..range.start, &SharedPictures::new())?;
                out.write(new)?;
                copied = range.end;
            }
        }
        Ok(())
    })
}
