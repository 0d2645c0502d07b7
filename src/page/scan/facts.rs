//! What the scan learns of a page besides its links, so that nobody has to read the page again for it.

use std::ops::Range;

use foldhash::HashSet;

use super::tokens::{Tag, Tokenizer};

#[derive(Default)]
pub(crate) struct Facts {
    /// The doctype, if nothing but comments and text stands before it.
    pub(crate) doctype: Option<Range<usize>>,
    /// The first `<base href>`, which is no link itself.
    pub(crate) base_href: Option<String>,
    pub(super) title: Option<Range<usize>>,
    /// The values of its `srcdoc` attributes.
    pub(crate) srcdocs: Vec<Range<usize>>,
    /// The ids of the VML shapes that an `<img v:shapes>` stands in for.
    pub(crate) shapes_with_fallback: HashSet<String>,
    /// The `<link id=shLink>` tags, by which Excel names its sheets.
    pub(crate) sheet_links: Vec<Range<usize>>,
    /// The page has a `<meta name=viewport>`.
    pub(crate) has_viewport: bool,
    /// It has a Content-Security-Policy in a `<meta>`.
    pub(crate) has_policy: bool,
    /// It has a `<template>`, and so perhaps shadow roots.
    pub(crate) has_template: bool,
    /// The `content` of its `<meta name=color-scheme>`, in lower case.
    pub(crate) color_schemes: String,
    /// The first few sizes of the pictures that may be too wide for a phone: `width`, and `height` if there is one.
    pub(crate) wide_pictures: Vec<(u32, Option<u32>)>,
    /// In order. See [`PlainStretches`](super::stretches::PlainStretches).
    pub(crate) plain_stretches: Vec<Range<usize>>,
    /// Where a comment, or an element such as `<style>`, begins that is never closed and so hides words.
    pub(crate) unclosed: Option<usize>,
    section: Section,
}

/// How far the page has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Prologue,
    Head,
    Body,
    Frameset,
}

pub(crate) fn belongs_in_head(name: &str) -> bool {
    matches!(name, "html" | "head" | "meta" | "title" | "link" | "style" | "script" | "base" | "noscript" | "template")
}

impl Facts {
    /// Whether the page has a `<frameset>` in place of a body.
    pub(crate) fn is_frameset(&self) -> bool {
        self.section == Section::Frameset
    }

    pub(super) fn note_doctype(&mut self, span: Range<usize>) {
        if self.section == Section::Prologue {
            self.doctype = Some(span);
            self.section = Section::Head;
        }
    }

    fn note_picture_size(&mut self, tokens: &Tokenizer<'_>) {
        let number = |name: &str| tokens.attribute(name)?.trim_end_matches("px").parse().ok();
        if self.wide_pictures.len() < 64
            && let Some(width @ 280..) = number("width")
            && !self.wide_pictures.contains(&(width, number("height")))
        {
            self.wide_pictures.push((width, number("height")));
        }
    }

    /// Learns from the tag that `tokens` has just given.
    #[inline]
    pub(super) fn note_start_tag(&mut self, tag: &Tag<'_>, span: &Range<usize>, tokens: &Tokenizer<'_>) {
        if matches!(self.section, Section::Prologue | Section::Head) {
            self.section = match &*tag.name {
                "frameset" => Section::Frameset,
                name if belongs_in_head(name) => Section::Head,
                _ => Section::Body,
            };
        }
        match &*tag.name {
            "base" if self.base_href.is_none() => self.base_href = tokens.attribute("href").map(Into::into),
            "link" if tokens.has_word("id", "shLink") => self.sheet_links.push(span.clone()),
            "template" => self.has_template = true,
            "meta" if tokens.has_word("http-equiv", "content-security-policy") => self.has_policy = true,
            "meta" if tokens.has_word("name", "viewport") => self.has_viewport = true,
            "meta" if tokens.has_word("name", "color-scheme") => {
                self.color_schemes = tokens.attribute("content").unwrap_or_default().to_ascii_lowercase();
            }
            "img" => {
                self.note_picture_size(tokens);
                if let Some(shapes) = tokens.attribute("v:shapes") {
                    let ids = shapes.split([' ', ',', '\r', '\n']).filter(|id| !id.is_empty());
                    self.shapes_with_fallback.extend(ids.map(String::from));
                }
            }
            _ => {}
        }
    }
}
