//! What only Office shows of its own files: VML pictures, page headers and footers, and the sheets of a workbook.

use std::ops::Range;

use crate::base::codec::escape::html;
use crate::base::codec::find_ignore_case;
use crate::base::diag::Result;
use crate::message::mime::{Budget, Part, media};
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::LinkKind;
use crate::page::scan::tokens::{Token, Tokenizer};
use crate::reading::plain;

/// A VML picture that has no `<img>` to stand in for it.
pub(crate) struct VmlPicture<'p> {
    pub(crate) part: Part<'p>,
    /// The `style` and `alt` of an `<img>` for it.
    pub(crate) attributes: String,
}

/// Finds the VML pictures of one document, token by token.
pub(crate) struct Vml<'p> {
    resolved: &'p ResolvedDocument<'p>,
    /// The id and `<img>` attributes of the last shape.
    shape: (String, String),
}

impl<'p> Vml<'p> {
    pub(crate) fn new(resolved: &'p ResolvedDocument<'p>) -> Self {
        Self { resolved, shape: Default::default() }
    }

    /// The picture of the start tag just read, if it is a `<v:imagedata>` that needs an `<img>`.
    pub(crate) fn at_tag(&mut self, name: &str, tokens: &Tokenizer<'_>, span: &Range<usize>) -> Option<VmlPicture<'p>> {
        if matches!(name, "v:shape" | "v:image" | "v:rect") {
            let style = tokens.attribute("style").unwrap_or_default();
            // Inside a group, sizes have no unit and mean nothing on their own.
            let is_size = |rule: &&str| {
                rule.split_once(':').is_some_and(|(name, value)| {
                    matches!(name.trim(), "width" | "height")
                        && value.ends_with(|last: char| last.is_ascii_alphabetic())
                })
            };
            let size = style.split(';').filter(is_size).collect::<Vec<_>>().join(";");
            let alt = tokens.attribute("alt").unwrap_or_default();
            let attributes = format!(" style=\"{}\" alt=\"{}\"", html(&size), html(&alt));
            self.shape = (tokens.attribute("id").unwrap_or_default().into_owned(), attributes);
        }
        if !matches!(name, "v:imagedata" | "v:image") {
            return None;
        }
        let (id, attributes) = std::mem::take(&mut self.shape);
        let part = self
            .resolved
            .links_in(span)
            .filter(|link| link.kind() == LinkKind::Image)
            .find_map(|link| link.target())?;
        let has_fallback = self.resolved.document.facts.shapes_with_fallback.contains(&id);
        let is_needed = !has_fallback && media::is_web_picture(&part.detected_media_type());
        is_needed.then_some(VmlPicture { part, attributes })
    }

    /// The pictures in a comment that need an `<img>`. `inner` is the comment's content and `end` its end.
    pub(crate) fn in_comment(&mut self, inner: Range<usize>, end: usize) -> Vec<VmlPicture<'p>> {
        let text = self.resolved.document.text();
        let condition = text[inner.clone()].split(']').next().unwrap_or_default();
        if !condition.starts_with("[if")
            || !condition.contains("vml")
            || self.resolved.links_in(&inner).next().is_none()
        {
            return Vec::new();
        }
        let after = text[end..].trim_ascii_start();
        if after.starts_with("<![if !vml]") || after.starts_with("<!--[if !vml]") {
            return Vec::new();
        }
        let mut tokens = self.resolved.document.tokens_in_comment(inner);
        let mut pictures = Vec::new();
        while let Some((token, span)) = tokens.next() {
            if let Token::Start(tag) = token {
                pictures.extend(self.at_tag(&tag.name, &tokens, &span));
            }
        }
        pictures
    }
}

/// The page headers and footers of a Word document, as ranges of the part that holds them.
pub(crate) struct HeadersAndFooters<'p> {
    pub(crate) resolved: &'p ResolvedDocument<'p>,
    pub(crate) headers: Vec<Range<usize>>,
    pub(crate) footers: Vec<Range<usize>>,
}

/// Word names that part in its `@page` rules.
fn headers_part<'p>(page: &'p Page<'p>, main: &'p ResolvedDocument<'p>) -> Option<&'p ResolvedDocument<'p>> {
    main.links().filter(Link::is_page_rule).find_map(|link| page.html_document(link.other_part()?))
}

pub(crate) fn headers_and_footers<'p>(
    page: &'p Page<'p>,
    main: &'p ResolvedDocument<'p>,
    budget: &Budget,
) -> Result<Option<HeadersAndFooters<'p>>> {
    let Some(resolved) = headers_part(page, main) else { return Ok(None) };
    budget.spend_on_parsing(resolved.part, resolved.document.text().len())?;
    let mut running = HeadersAndFooters { resolved, headers: Vec::new(), footers: Vec::new() };
    let mut tokens = resolved.document.tokens();
    let (mut depth, mut start, mut style) = (0_usize, 0, String::new());
    while let Some((token, span)) = tokens.next() {
        match token {
            Token::Start(tag) if tag.name == "div" => {
                if depth == 0 {
                    (start, style) = (span.start, tokens.attribute("style").unwrap_or_default().into_owned());
                }
                depth += 1;
            }
            Token::End(name) if name == "div" && depth > 0 => {
                depth -= 1;
                let range = start..span.end;
                let has_content = || {
                    resolved.links_in(&range).next().is_some()
                        || !resolved.document.unstyled_text(range.clone()).chars().all(plain::is_blank)
                };
                if depth == 0 && style.contains("mso-element:header") && has_content() {
                    running.headers.push(range);
                } else if depth == 0 && style.contains("mso-element:footer") && has_content() {
                    running.footers.push(range);
                }
            }
            _ => {}
        }
    }
    Ok(Some(running))
}

/// The sheets of an Excel workbook with their names, or nothing if `main` is no workbook.
pub(crate) fn sheets<'p>(
    page: &'p Page<'p>,
    main: &'p ResolvedDocument<'p>,
) -> Vec<(String, &'p ResolvedDocument<'p>)> {
    let text = main.document.text();
    let front = &text.as_bytes()[..text.len().min(4096)];
    if main.document.facts.sheet_links.is_empty() || find_ignore_case(front, "Excel Workbook Frameset").is_none() {
        return Vec::new();
    }
    let mut names = text.split("<x:ExcelWorksheet>").skip(1).map(|sheet| {
        let name = sheet.split_once("<x:Name>").and_then(|(_, rest)| rest.split_once('<'));
        name.map(|(name, _)| htmlize::unescape(name).into_owned())
    });
    let mut sheets = Vec::new();
    for tag in &main.document.facts.sheet_links {
        let name = names.next().flatten().unwrap_or_else(|| format!("Sheet {}", sheets.len() + 1));
        let sheet = main.links_in(tag).find_map(|link| page.document(link.other_part()?));
        sheets.extend(sheet.filter(|sheet| sheet.document.syntax.is_page()).map(|sheet| (name, sheet)));
    }
    sheets
}

pub(crate) fn is_workbook<'p>(page: &'p Page<'p>, main: &'p ResolvedDocument<'p>) -> bool {
    !sheets(page, main).is_empty()
}

pub(crate) fn is_from_onenote(resolved: &ResolvedDocument<'_>) -> bool {
    let text = resolved.document.text().as_bytes();
    memchr::memmem::find(&text[..text.len().min(4096)], b"OneNote.File").is_some()
}
