//! Makes a browser read a page as our tokenizer did, so that no tag gets past us as text.
//!
//! Whether `<style>` or `<![CDATA[` begins raw text depends on the open elements. Our model of those is rough, browsers
//! differ, and dropping a tag changes them. So wherever the answer is in doubt, the text is written to mean the same
//! either way: what we take for raw text holds no `<`, and what a browser may take for raw text holds no markup.

use std::ops::Range;

use crate::page::scan::Document;
use crate::page::scan::elements::has_raw_content;
use crate::page::scan::tokens::{Tag, Token, Tokenizer, without_cdata};

/// A replacement in a document's text.
pub(super) type Edit = (Range<usize>, &'static str);

/// What to do about one token.
pub(super) enum Treatment {
    Keep,
    Drop,
    /// Write this end tag, and then the token.
    EndFirst(String),
    /// Make these changes within the token.
    Edit(Vec<Edit>),
}

pub(super) struct Guard<'p> {
    document: &'p Document<'p>,
    keeps_scripts: bool,
    /// An element of SVG or MathML whose content would be raw in HTML.
    raw_in_html: Option<String>,
}

/// After such a tag, a browser may ignore the start of raw text, or take it for an element of another namespace.
pub(super) fn raises_doubt(tag: &Tag<'_>) -> bool {
    matches!(&*tag.name, "svg" | "math" | "select" | "frameset" | "template")
}

/// A self-closed element that a browser may take for the start of raw text needs an end tag too.
pub(super) fn end_tag_after(tag: &Tag<'_>) -> Option<String> {
    (tag.is_foreign && tag.is_self_closed && has_raw_content(&tag.name)).then(|| format!("</{}>", tag.name))
}

impl<'p> Guard<'p> {
    /// A script that may run can go anywhere in any case, so its text is left alone.
    pub(super) fn new(document: &'p Document<'p>, keeps_scripts: bool) -> Self {
        Self { document, keeps_scripts, raw_in_html: None }
    }

    /// For the token that `tokens` has just given. `is_in_doubt` says whether a tag in the output has raised doubt.
    #[inline]
    pub(super) fn treat(
        &mut self,
        token: &Token<'_>,
        span: &Range<usize>,
        tokens: &Tokenizer<'_>,
        is_in_doubt: bool,
    ) -> Treatment {
        match token {
            Token::Start(Tag { is_foreign: false, .. }) | Token::End(_) | Token::Text if self.raw_in_html.is_none() => {
                Treatment::Keep
            }
            _ => self.treat_unusual(token, span, tokens, is_in_doubt),
        }
    }

    fn treat_unusual(
        &mut self,
        token: &Token<'_>,
        span: &Range<usize>,
        tokens: &Tokenizer<'_>,
        is_in_doubt: bool,
    ) -> Treatment {
        match token {
            Token::RawText => self.treat_raw_text(span, tokens.open_raw_element(), is_in_doubt),
            Token::Start(tag) if tag.is_foreign && !tag.is_self_closed && has_raw_content(&tag.name) => {
                end_first(self.raw_in_html.replace(tag.name.to_string()))
            }
            Token::Start(_) => end_first(self.raw_in_html.take()),
            Token::End(name) => end_first(self.raw_in_html.take().filter(|open| open != name)),
            Token::Comment(_) if self.raw_in_html.is_some() => Treatment::Drop,
            Token::Comment(_) if is_in_doubt && self.document.text()[span.clone()].starts_with("<![CDATA[") => {
                Treatment::Drop
            }
            _ => Treatment::Keep,
        }
    }

    /// Whether it keeps any tag of HTML, and any text.
    pub(super) fn is_at_ease(&self) -> bool {
        self.raw_in_html.is_none()
    }

    /// The end tag that the end of the document needs.
    pub(super) fn finish(self) -> String {
        self.raw_in_html.map(|name| format!("</{name}>")).unwrap_or_default()
    }

    fn treat_raw_text(&self, span: &Range<usize>, element: Option<&str>, is_in_doubt: bool) -> Treatment {
        let text = self.document.text();
        // HTML takes the marks of a CDATA section for a comment, or in raw text for more text.
        let has_marks = element.is_none() || self.document.syntax.is_xml();
        let inner = if has_marks { without_cdata(text, span.clone()) } else { span.clone() };
        let mut edits: Vec<Edit> = Vec::new();
        let mut replace = |old: &str, new: &'static str| {
            let places = text[inner.clone()].match_indices(old).map(|(at, _)| inner.start + at);
            edits.extend(places.map(|at| (at..at + old.len(), new)));
        };
        match element {
            None => {
                let is_plain = !text[inner.clone()].contains('<') && text[span.clone()].ends_with("]]>");
                if is_plain && !self.document.syntax.is_xml() {
                    return Treatment::Keep;
                }
                replace("<", "&lt;");
                replace("&", "&amp;");
            }
            Some(_) if !is_in_doubt => {}
            Some("script") if self.keeps_scripts => {}
            Some("style") => replace("<", "\\3c "),
            Some(_) => replace("<", "&lt;"),
        }
        // Escaped, the opening of a comment that hides CSS from the oldest browsers would spoil the first rule.
        for (range, new) in edits.iter_mut().filter(|_| element == Some("style")) {
            if text[range.start..inner.end].starts_with("<!--") {
                (*range, *new) = (range.start..range.start + "<!--".len(), " ");
            }
        }
        if inner != *span {
            edits.extend([(span.start..inner.start, ""), (inner.end..span.end, "")]);
        }
        edits.sort_unstable_by_key(|(range, _)| (range.start, range.end));
        if edits.is_empty() { Treatment::Keep } else { Treatment::Edit(edits) }
    }
}

fn end_first(open: Option<String>) -> Treatment {
    open.map_or(Treatment::Keep, |name| Treatment::EndFirst(format!("</{name}>")))
}
