//! A banner in a page.

use std::cell::LazyCell;
use std::ops::Range;

use super::around::Around;
use crate::filter::actions::charsets;
use crate::filter::banner::Banner;
use crate::message::mime::write::Edits;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::rewrite;
use crate::page::scan::tokens::Token;
use crate::page::scan::{Document, belongs_in_head};
use crate::reading::quotes;

/// Returns false, and changes nothing, if the page's octets cannot be edited safely.
pub(super) fn add<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    around: &Around<'_>,
    all: &[&Banner],
    edits: &mut Edits<'_>,
) -> bool {
    if charsets::is_unreadable(resolved) {
        return false;
    }
    let document = &resolved.document;
    let body = body_of(document);
    let joined = |banners: &[&Banner]| {
        let html: String = banners.iter().map(|banner| &*banner.html).collect();
        html.replace('\n', if document.text().contains("\r\n") { "\r\n" } else { "\n" })
    };
    let (above, below) = (joined(&around.above), joined(&around.below));
    let history = LazyCell::new(|| {
        quotes::foldable_in_html(page, resolved).map_or(0..0, |[start, end]| start.offset..end.offset)
    });
    let copies = all
        .iter()
        .flat_map(|banner| copies_of(banner, document, |offset| history.contains(&offset)))
        .map(|span| (span, ""));
    let mut changes = Vec::from_iter(
        [(body.start..body.start, &*above)].into_iter().chain(copies).chain([(body.end..body.end, &*below)]),
    );
    changes.sort_by_key(|(span, _)| (span.start, span.end));
    rewrite::splice_document(edits, resolved.part, document, rewrite::ascii_splices(document, &changes));
    true
}

/// From where the content of the body begins to where it ends, outside any comment or tag that is left open.
fn body_of(document: &Document<'_>) -> Range<usize> {
    let (mut tokens, mut start, mut end) = (document.tokens(), None, 0);
    let mut raw_start = 0;
    while let Some((token, span)) = tokens.next() {
        let is_blank = matches!(token, Token::Text) && document.text()[span.clone()].trim_ascii().is_empty();
        match &token {
            Token::Start(tag) if tag.name == "body" => _ = start.get_or_insert(span.end),
            Token::Start(tag) if !belongs_in_head(&tag.name) || matches!(&*tag.name, "noscript" | "template") => {
                _ = start.get_or_insert(span.start)
            }
            Token::Text if !is_blank => _ = start.get_or_insert(span.start),
            _ => {}
        }
        match &token {
            Token::Start(_) if tokens.open_raw_element().is_some() => raw_start = span.start,
            Token::End(name) if matches!(&**name, "body" | "html") => {}
            Token::Unfinished | Token::RawText => {}
            _ if is_blank => {}
            _ => end = span.end,
        }
    }
    let end = if tokens.open_raw_element().is_some() { raw_start } else { end };
    start.unwrap_or(end).min(end)..end
}

/// The spans of the boxes, or else of the runs of text, that say just what `banner` says. They must have our mark or be
/// quoted, since anywhere else the words are the sender's own.
fn copies_of(banner: &Banner, document: &Document<'_>, is_history: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    // All letters of the page; and each text and each box, with the letters that it holds.
    let (mut said, mut texts, mut boxes, mut open) = (String::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut line_starts, mut pictures, mut quotations) = (vec![0], 0, 0_usize);
    let own_pictures = banner.html.matches("<img").count();
    for (token, span) in document.tokens() {
        let start = said.len();
        match token {
            Token::Text => {
                said.extend(banner.letters_in(&htmlize::unescape(&document.text()[span.clone()])));
                texts.push((start..said.len(), span, quotations > 0));
            }
            Token::Start(tag) if tag.name == "img" => pictures += 1,
            Token::Start(tag) if breaks_line(&tag.name) => {
                line_starts.push(start);
                quotations += usize::from(tag.name == "blockquote");
                open.extend((tag.name == "div").then_some((start, span.start, pictures)));
            }
            Token::End(name) if breaks_line(&name) => {
                line_starts.push(start);
                quotations = quotations.saturating_sub(usize::from(name == "blockquote"));
                if let Some((from, tag_start, pictures_before)) = open.pop_if(|_| name == "div")
                    && said[from..] == banner.letters
                    && pictures - pictures_before <= own_pictures
                {
                    boxes.push((from, tag_start..span.end));
                }
            }
            _ => {}
        }
    }
    line_starts.push(said.len());
    let mut copies = Vec::new();
    for (start, found) in said.match_indices(&banner.letters) {
        let end = start + found.len();
        // The same words in the middle of a sentence are the sender's own.
        if [start, end].iter().any(|edge| line_starts.binary_search(edge).is_err()) {
            continue;
        }
        // Boxes are listed from the inside out, and the innermost may lack the banner's picture.
        let same =
            &boxes[boxes.partition_point(|(from, _)| *from < start)..boxes.partition_point(|(from, _)| *from <= start)];
        let is_ours = |(_, span): &&(usize, Range<usize>)| {
            document.text()[span.clone()].split('>').next().is_some_and(|tag| tag.contains("mhtml-banner"))
        };
        let run = &texts[texts.partition_point(|(held, ..)| held.end <= start)
            ..texts.partition_point(|(held, ..)| held.start < end)];
        let is_quoted = || run.first().is_some_and(|(_, span, is_inside)| *is_inside || is_history(span.start));
        match (same.iter().find(is_ours), same.last()) {
            (None, _) if !is_quoted() => {}
            (Some((_, span)), _) | (None, Some((_, span))) => copies.push(span.clone()),
            (None, None) => copies.extend(run.iter().map(|(_, span, _)| span.clone())),
        }
    }
    copies
}

fn breaks_line(name: &str) -> bool {
    matches!(
        name,
        "div" | "p" | "br" | "td" | "tr" | "li" | "blockquote" | "hr" | "pre" | "body" | "h1" | "h2" | "h3" | "h4"
    )
}
