//! Walks an HTML document, copying what needs no change and adding what goes into its head and around its body.

use std::ops::Range;

use foldhash::HashSet;

use super::exporter::Exporter;
use crate::codec::escape::html;
use crate::diag::Result;
use crate::html::repeats::SharedPictures;
use crate::html::{Escape, panels, repeats};
use crate::layout::Block;
use crate::layout::office::{self, HeadersAndFooters, Vml, VmlPicture};
use crate::resolve::ResolvedDocument;
use crate::scan::tokens::{Token, without_cdata};
use crate::scan::{OpenElements, belongs_in_head};

/// How the browser gets the document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Embedding {
    File,
    Srcdoc,
    DataUrl,
}

#[derive(Clone, Copy)]
pub(super) enum Role<'p> {
    /// The page of the message that this part heads: its header, other parts and attachments go around the body.
    Main {
        above: &'p [Block<'p>],
        below: &'p [Block<'p>],
        is_outermost: bool,
    },
    Frame,
    /// Markup within the body of another page.
    Inset,
}

/// One pass over one document.
pub(super) struct Walk<'p> {
    pub(super) resolved: &'p ResolvedDocument<'p>,
    pub(super) embedding: Embedding,
    pub(super) role: Role<'p>,
    pub(super) shared: SharedPictures<'p>,
    /// The text before this offset has been written or dropped.
    pub(super) copied: usize,
    /// The SVG files that have been inlined for `<use>`, in the page and in each open `<template>`.
    pub(super) sprites: Vec<HashSet<usize>>,
    running: Option<HeadersAndFooters<'p>>,
    has_begun_body: bool,
    /// The first site that is not behind the token in hand.
    next_site: usize,
}

impl<'p> Exporter<'p> {
    pub(super) fn write_page(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        range: Range<usize>,
        embedding: Embedding,
        role: Role<'p>,
    ) -> Result<()> {
        let text = resolved.document.text();
        let is_whole = range == (0..text.len());
        let shared = if is_whole && self.addresses.is_none() {
            repeats::find(self.page, resolved)
        } else {
            SharedPictures::new()
        };
        let running = if matches!(role, Role::Inset) {
            None
        } else {
            office::headers_and_footers(self.page, resolved, self.sink.budget)?
        };
        let (copied, sprites, has_begun_body) = (range.start, vec![HashSet::default()], matches!(role, Role::Inset));
        let next_site = resolved.document.sites_in(&range).start;
        let mut walk = Walk { resolved, embedding, role, shared, copied, sprites, running, has_begun_body, next_site };
        if !matches!(role, Role::Inset) {
            self.write_head(&mut walk)?;
        }
        self.write_shared_pictures(&walk.shared)?;

        let mut tokens = resolved.document.tokens_in(walk.copied..range.end);
        let mut vml = Vml::new(resolved);
        let mut has_closing_tags = false;
        let has_more_below = self.has_more_below(role);
        if has_more_below {
            tokens = tokens.following_all_elements();
        }
        while let Some((token, span)) = tokens.next() {
            match token {
                Token::Start(tag) => {
                    if !walk.has_begun_body && tag.name != "body" && !belongs_in_head(&tag.name) {
                        self.begin_body(&mut walk, span.start)?;
                    }
                    if tag.name.starts_with("v:") {
                        let picture = vml.at_tag(&tag.name, &tokens, &span);
                        self.write_vml_pictures(&mut walk, span.start, picture)?;
                    }
                    self.write_start_tag(&mut walk, &tag, &tokens, span.clone())?;
                    if tag.name == "body" {
                        self.begin_body(&mut walk, span.end)?;
                    }
                }
                Token::End(name) => match &*name {
                    "template" if walk.sprites.len() > 1 => _ = walk.sprites.pop(),
                    "noscript" if !self.options.allow_scripts => self.skip(&mut walk, span)?,
                    // What we add goes before these.
                    "body" | "html" => {
                        has_closing_tags = true;
                        self.skip(&mut walk, span)?;
                    }
                    _ => {}
                },
                Token::Text => self.write_text(&mut walk, span)?,
                Token::RawText if resolved.document.syntax.is_xml() => {
                    // HTML takes a CDATA section for a comment.
                    let inner = without_cdata(text, span.clone());
                    self.skip(&mut walk, span)?;
                    match tokens.open_raw_element() {
                        Some(_) => self.write_spliced(resolved, inner, &walk.shared)?,
                        None if resolved.links_in(&inner).next().is_some() => {
                            self.write_spliced(resolved, inner, &walk.shared)?
                        }
                        None => self.sink.write(&html(&text[inner]))?,
                    }
                }
                Token::RawText => self.write_links_in(&mut walk, span)?,
                Token::Comment(inner) => {
                    let pictures = vml.in_comment(inner, span.end);
                    self.write_vml_pictures(&mut walk, span.end, pictures)?;
                }
                Token::Doctype | Token::Unfinished => self.skip(&mut walk, span)?,
            }
        }
        self.copy_to(&mut walk, range.end)?;
        if let Some(name) = tokens.open_raw_element() {
            self.sink.write(&format!("</{name}>"))?;
        }
        self.sink.write(&"</template>".repeat(walk.sprites.len() - 1))?;
        if has_more_below {
            self.sink.write(&end_tags(tokens.open_elements()))?;
        }
        walk.sprites.truncate(1);
        self.begin_body(&mut walk, range.end)?;
        self.end_body(&walk)?;
        self.sink.write(if has_closing_tags && !matches!(role, Role::Inset) { "</body></html>\n" } else { "" })
    }

    fn write_text(&mut self, walk: &mut Walk<'p>, span: Range<usize>) -> Result<()> {
        let text = &walk.resolved.document.text()[span.clone()];
        if !walk.has_begun_body && !text.trim_ascii().is_empty() {
            self.begin_body(walk, span.start)?;
        }
        // Once a tag after it is dropped, a lone `<` could join the next text into a tag.
        if text == "<" {
            self.skip(walk, span)?;
            return self.sink.write("&lt;");
        }
        self.write_links_in(walk, span)
    }

    /// Only the text of a `<style>` has any.
    fn write_links_in(&mut self, walk: &mut Walk<'p>, span: Range<usize>) -> Result<()> {
        if walk.has_link_before(span.end) && walk.resolved.links_in(&span).next().is_some() {
            self.skip(walk, span.clone())?;
            self.write_spliced(walk.resolved, span, &walk.shared)?;
        }
        Ok(())
    }

    fn has_more_below(&self, role: Role<'_>) -> bool {
        match role {
            Role::Main { below, .. } => !below.is_empty() || !self.tabs.is_empty(),
            role => matches!(role, Role::Inset),
        }
    }

    fn copy_to(&mut self, walk: &mut Walk<'p>, offset: usize) -> Result<()> {
        let start = std::mem::replace(&mut walk.copied, offset);
        self.sink.write(&walk.resolved.document.text()[start..offset])
    }

    /// Writes what is before `span`, and leaves `span` out.
    pub(super) fn skip(&mut self, walk: &mut Walk<'p>, span: Range<usize>) -> Result<()> {
        self.copy_to(walk, span.start)?;
        walk.copied = span.end;
        Ok(())
    }

    /// The charset must come within 1024 bytes and the policy before anything that loads, so only the doctype and
    /// plain `<html>` and `<head>` tags stay above them.
    fn write_head(&mut self, walk: &mut Walk<'p>) -> Result<()> {
        let text = walk.resolved.document.text();
        let tokens = walk.resolved.document.tokens();
        for (token, span) in tokens {
            match token {
                Token::Doctype if walk.copied == 0 => self.sink.write(&text[span])?,
                Token::Start(tag) if matches!(&*tag.name, "html" | "head") => {
                    if span.end >= 800 || walk.resolved.links_in(&span).next().is_some() {
                        break;
                    }
                    self.copy_prologue(walk, span.end)?;
                }
                Token::Text if text[span].trim_ascii().is_empty() => {}
                Token::Comment(_) => {}
                _ => break,
            }
        }
        self.sink.write(&panels::charset_and_policy(&self.policy()))?;
        if matches!(walk.role, Role::Main { is_outermost: true, .. }) {
            self.sink.write(&panels::provenance(self.page))?;
            // The first title counts, and a mail's is its subject.
            if self.page.title() != walk.resolved.document.title() {
                self.sink.write(&panels::title(self.page))?;
            }
        }
        Ok(())
    }

    /// Copies up to `end`, without the doctype, which has been written.
    fn copy_prologue(&mut self, walk: &mut Walk<'p>, end: usize) -> Result<()> {
        let tokens = walk.resolved.document.tokens_in(walk.copied..end);
        tokens.filter(|(token, _)| matches!(token, Token::Doctype)).try_for_each(|(_, span)| self.skip(walk, span))?;
        self.copy_to(walk, end)
    }

    fn write_shared_pictures(&mut self, shared: &SharedPictures<'p>) -> Result<()> {
        for &picture in shared.values() {
            self.sink.write(&format!("<style>{}", repeats::definition_start(picture)))?;
            self.write_data_url(picture, Escape::BareUrl, &SharedPictures::new())?;
            self.sink.write(")}</style>")?;
        }
        Ok(())
    }

    fn write_vml_pictures(
        &mut self,
        walk: &mut Walk<'p>,
        at: usize,
        pictures: impl IntoIterator<Item = VmlPicture<'p>>,
    ) -> Result<()> {
        for picture in pictures {
            self.begin_body(walk, at)?;
            self.copy_to(walk, at)?;
            self.sink.write("<img src=\"")?;
            self.write_part_url(picture.part)?;
            self.sink.write(&format!("\"{}>", picture.attributes))?;
        }
        Ok(())
    }

    fn begin_body(&mut self, walk: &mut Walk<'p>, at: usize) -> Result<()> {
        if walk.has_begun_body || walk.sprites.len() > 1 {
            return Ok(());
        }
        walk.has_begun_body = true;
        self.copy_to(walk, at)?;
        if let Role::Main { above, .. } = walk.role {
            self.write_blocks(above, walk.embedding)?;
        }
        walk.running
            .as_ref()
            .map_or(Ok(()), |running| self.write_running_text(running.resolved, &running.headers, walk.embedding))
    }

    fn end_body(&mut self, walk: &Walk<'p>) -> Result<()> {
        if let Some(running) = &walk.running {
            self.write_running_text(running.resolved, &running.footers, walk.embedding)?;
        }
        match walk.role {
            Role::Main { below, is_outermost, .. } => self.write_below(below, is_outermost, walk.embedding),
            Role::Frame | Role::Inset => Ok(()),
        }
    }

    fn write_running_text(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        ranges: &[Range<usize>],
        embedding: Embedding,
    ) -> Result<()> {
        self.inside(resolved.part, |this| {
            ranges.iter().try_for_each(|range| this.write_page(resolved, range.clone(), embedding, Role::Inset))
        })
    }
}

impl Walk<'_> {
    /// A quick test that spares most tokens the search for their links.
    pub(super) fn has_link_before(&mut self, end: usize) -> bool {
        let sites = &self.resolved.document.sites;
        let passed = sites[self.next_site..].iter().take_while(|site| site.range.start < end).count();
        self.next_site += passed;
        passed > 0
    }
}

/// Ends what a page leaves open, which would swallow or hide what we put after it. One end tag too many does no harm.
fn end_tags(open: &OpenElements<'_>) -> String {
    // The parser ends these by itself, or the caller does.
    let needs_no_end =
        |name: &str| matches!(name, "template" | "noscript" | "p" | "li" | "dd" | "dt" | "tr" | "td" | "th" | "option");
    open.unclosed().filter(|name| !needs_no_end(name)).map(|name| format!("</{name}>")).collect()
}
