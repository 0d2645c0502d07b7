//! The parts of a mail, as webmail needs them: pages with their rules inside, and the files that those still name.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::gather::{Content, Gap, Item, NO_ADDRESS};
use super::links::Names;
use crate::base::codec::{Decoding, Splices, charset, with_crlf};
use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::write::Entity;
use crate::message::mime::{Message, media};
use crate::page::rewrite;
use crate::page::scan::tokens::{Token, Tokenizer};
use crate::page::scan::{Document, LinkKind, Syntax};
use crate::reading::style::inlining::inlined;

/// Takes out of `gaps` those that the mail no longer links to, such as the background of a rule that nothing matches.
pub(super) fn parts(names: Names<'_>, gaps: &mut Vec<Gap>) -> Result<Vec<Entity>> {
    let mut pages = inlined_pages(names)?;
    let by_url = HashMap::from_iter((0..names.items.len()).map(|index| (names.url_of(index), index)));
    let (mut pending, mut needed, mut links) = (vec![0], vec![false; names.items.len()], HashSet::default());
    while let Some(index) = pending.pop() {
        let is_new = !std::mem::replace(&mut needed[index], true);
        let read = |page: &String| {
            Document::read(page.clone().into_bytes().into(), Syntax::Html, Some(b"utf-8".into()), None, usize::MAX)
        };
        let Some(page) = pages.get(&index).filter(|_| is_new).and_then(read) else { continue };
        for link in (0..page.sites.len()).map(|site| page.link_text(site)) {
            pending.extend(by_url.get(uri::split_fragment(link).0));
            links.insert(uri::trim(link).to_owned());
        }
    }
    gaps.retain(|gap| {
        let new = names.items[gap.item].document().and_then(|document| new_link(names, gap.item, document, gap.site));
        links.contains(new.as_ref().unwrap_or(&gap.omission.link))
    });
    let travels = |&index: &usize| needed[index] && names.items[index].media_type != "text/css";
    let part = |index: usize| match pages.remove(&index) {
        Some(page) => names.label(index, Entity::default().utf8(names.items[index].media_type, &page)),
        None => names.label(index, as_it_is(&names.items[index])),
    };
    Ok((0..names.items.len()).filter(travels).map(part).collect())
}

/// Text in mail has CRLF line ends, which UTF-16 cannot have ([RFC 2557, 10](https://www.rfc-editor.org/rfc/rfc2557#section-10)).
pub(super) fn as_it_is(item: &Item) -> Entity {
    let decoding = match &item.content {
        _ if !item.media_type.starts_with("text/") && !media::is_html(item.media_type) => {
            return Entity::default().content_type(item.media_type, &[]).binary(item.octets());
        }
        Content::Document(document) => Decoding::Web(document.charset),
        Content::Octets(octets) => charset::choose(octets, None).decoding,
    };
    match decoding {
        Decoding::Web(charset) if !charset::is_utf16(charset) => Entity::default()
            .content_type(item.media_type, &[("charset", charset.name())])
            .text(&with_crlf(item.octets())),
        _ => Entity::default().utf8(item.media_type, &decoding.decode(item.octets())),
    }
}

/// By their items. The pages and stylesheets first become a message of their own, since the cascade reads a message.
fn inlined_pages(names: Names<'_>) -> Result<HashMap<usize, String>> {
    let documents = names.items.iter().enumerate().filter_map(|(index, item)| Some((index, item.document()?)));
    let documents = Vec::from_iter(documents.filter(|(_, document)| document.syntax != Syntax::Svg));
    let parts = documents.iter().map(|&(index, document)| {
        names.label(index, Entity::default().utf8(names.items[index].media_type, &rewritten(names, index, document)))
    });
    let draft = Entity::default().multipart("related", names.unique, &[], parts.collect()).into_bytes();
    let message = Message::parse_with(&draft, names.packer.limits)?;
    let page = message.resolve()?;
    let (budget, indexes) = (page.budget(), documents.iter().map(|(index, _)| *index));
    let pages =
        indexes.zip(message.top().children()).filter_map(|(index, part)| Some((index, page.html_document(part)?)));
    pages.map(|(index, resolved)| Ok((index, inlined(&page, resolved, &budget)?))).collect()
}

/// With every link absolute, and without what no mail program wants.
fn rewritten(names: Names<'_>, index: usize, document: &Document<'_>) -> String {
    let (text, mut splices) = (document.text(), Splices::default());
    let mut changes = if document.syntax == Syntax::Css { Vec::new() } else { unwanted_markup(document) };
    changes.extend((0..document.sites.len()).filter_map(|site| sheet_for_outlook(names, index, document, site)));
    changes.sort_by_key(|(span, _)| span.start);
    for (place, site) in document.sites.iter().enumerate() {
        let before = &changes[..changes.partition_point(|(span, _)| span.start <= site.range.start)];
        if before.last().is_none_or(|(span, _)| span.end <= site.range.start)
            && let Some(url) = new_link(names, index, document, place)
        {
            splices.replace(site.range.clone(), rewrite::escape_for(site, &url));
        }
    }
    changes.into_iter().for_each(|(span, new)| splices.replace(span, new));
    String::from_utf8_lossy(&splices.apply(text.as_bytes())).into()
}

/// `None` if it stays as it is.
fn new_link(names: Names<'_>, index: usize, document: &Document<'_>, site: usize) -> Option<String> {
    let (item, text) = (&names.items[index], uri::trim(document.link_text(site)));
    let has_address = !item.base.as_str().starts_with(NO_ADDRESS);
    match item.targets[site] {
        Some(target) if target == index && !names.fragment(target, document, site).is_empty() => {
            Some(names.fragment(target, document, site).into())
        }
        // Webmail follows no hyperlink to a part.
        Some(target) if document.sites[site].kind.is_resource() || (!has_address && target != index) => {
            Some(names.url_of(target) + names.fragment(target, document, site))
        }
        _ if uri::is_absolute(text.as_bytes()) || text.starts_with('#') || uri::is_template_field(text) => None,
        _ if has_address => Some(item.base.resolve(text, document.query_charset(site)).into()),
        _ => text.starts_with("//").then(|| format!("https:{text}")),
    }
}

/// A `<link>` in a conditional comment, with the `<style>` to put in its place.
fn sheet_for_outlook(
    names: Names<'_>,
    index: usize,
    page: &Document<'_>,
    site: usize,
) -> Option<(Range<usize>, String)> {
    let (text, place) = (page.text(), &page.sites[site]);
    let target = names.items[index].targets[site]
        .filter(|_| place.is_hidden && place.kind == LinkKind::Stylesheet && !place.is_css())?;
    let sheet = names.items[target].document().filter(|sheet| sheet.syntax == Syntax::Css)?;
    let tag = text[..place.range.start].rfind('<')?..place.range.end + text[place.range.end..].find('>')? + 1;
    Some((tag, format!("<style>{}</style>", rewritten(names, target, sheet).replace("</", "<\\/").replace("-->", " "))))
}

/// Scripts, what the head says to a browser alone, and any charset but the one that we write.
fn unwanted_markup(page: &Document<'_>) -> Vec<(Range<usize>, String)> {
    let (mut tokens, mut changes, mut is_in_script) = (page.tokens(), Vec::new(), false);
    while let Some((token, span)) = tokens.next() {
        let Token::Start(tag) = token else {
            changes.extend(is_in_script.then(|| (span, String::new())));
            is_in_script &= !matches!(token, Token::End(_));
            continue;
        };
        // Structured data for the inbox is no script.
        let is_script = tag.name == "script" && !tokens.has_word("type", "application/ld+json");
        is_in_script = is_script && !tag.is_self_closed;
        if is_script || is_for_a_browser(&tag.name, &tokens) {
            changes.push((span, String::new()));
        } else if tag.name == "meta"
            && (tokens.attribute("charset").is_some() || tokens.has_word("http-equiv", "content-type"))
        {
            changes.push((span, "<meta charset=\"utf-8\" />".into()));
        } else {
            let handlers = tokens.attributes().iter().filter(|attribute| attribute.name.starts_with("on"));
            changes.extend(handlers.map(|handler| (handler.span.clone(), String::new())));
        }
    }
    changes
}

fn is_for_a_browser(element: &str, tokens: &Tokenizer<'_>) -> bool {
    match element {
        "base" => true,
        "link" => !tokens.has_word("rel", "stylesheet"),
        "meta" => tokens.has_word("http-equiv", "content-security-policy"),
        _ => false,
    }
}
