//! The author's words with the original below them, as text and as HTML with its pictures.

use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;
use indexmap::IndexSet;

use super::copy::copy;
use super::header::Kind;
use super::options::{Body, Composer};
use crate::base::codec::escape::html;
use crate::base::codec::find_ignore_case;
use crate::base::diag::{Error, Limits, PartId, Result};
use crate::base::uri;
use crate::message::mime::write::given::picture_in_data_url;
use crate::message::mime::write::{Disposition, Entity};
use crate::message::mime::{Address, ContentField};
use crate::page::resolve::{Link, LinkStatus, Page};
use crate::page::rewrite::url_splices;
use crate::page::scan::{Document, LinkKind, Syntax};
use crate::reading::layout::Layout;
use crate::reading::outline::{Detail, text_of_markup};
use crate::reading::trackers;
use crate::write::safe_view::Renderer;

const QUOTATION: &str =
    r#"<blockquote type="cite" style="margin:0 0 0 .8ex;border-left:2px solid #8c959f;padding-left:1ex">"#;

/// `unique` tells this mail's ids and boundaries from those of any other, such as the one that it quotes.
pub(super) fn write<'p>(
    composer: &Composer,
    kind: Kind,
    page: &'p Page<'p>,
    layout: &Layout<'p>,
    unique: &str,
) -> Result<Entity> {
    let (mut text, mut markup) = both_versions(&composer.body)?;
    let mut pictures = Vec::new();
    if composer.quotes {
        let introduction = introduction(kind, page);
        let (quoted, linked) = quoted_html(composer, kind, page, layout, unique)?;
        pictures.extend(linked);
        text = format!("{}\n\n{introduction}\n{}", text.trim_end(), quoted_text(kind, page));
        let (start, end) = if kind == Kind::Forward { ("<br>", "") } else { (QUOTATION, "</blockquote>") };
        let history = format!("<br><div>{}</div>{start}{quoted}{end}", html(&introduction).replace('\n', "<br>"));
        markup.insert_str(find_ignore_case(&markup, "</body").unwrap_or(markup.len()), &history);
    }
    let markup = with_pictures_as_parts(&markup, unique, &mut pictures)?;
    let mut page = Entity::default().utf8("text/html", &markup);
    if !pictures.is_empty() {
        let parts = [page].into_iter().chain(pictures).collect();
        page = Entity::default().multipart("related", unique, &[("type", "text/html")], parts);
    }
    Ok(Entity::default().multipart("alternative", unique, &[], vec![Entity::default().utf8("text/plain", &text), page]))
}

/// Many mail programs show no picture that is in a `data:` URL.
fn with_pictures_as_parts(markup: &str, unique: &str, parts: &mut Vec<Entity>) -> Result<String> {
    let (label, nesting) = (Some(b"utf-8".into()), Limits::default().document_nesting());
    let document = Document::read(markup.as_bytes().into(), Syntax::Html, label, None, nesting);
    let document = document.ok_or_else(|| Error::invalid("html", "its frames are nested too deeply"))?;
    let mut names = HashSet::default();
    let splices = url_splices(&document, |site| {
        let url = Some(document.link_text(site)).filter(|_| document.sites[site].kind == LinkKind::Image)?;
        let (name, octets) = picture_in_data_url(url)?;
        let id = format!("{name}.{unique}@mhtml.invalid");
        if names.insert(name.clone()) {
            let part = Entity::default().file(&name, None, Disposition::Inline, &octets);
            parts.push(part.field(ContentField::Id.name(), &format!("<{id}>")));
        }
        Some(uri::cid_url(id.as_bytes()))
    });
    Ok(String::from_utf8_lossy(&splices.apply(document.source())).into())
}

fn quoted_text(kind: Kind, page: &Page<'_>) -> String {
    let original = page.text();
    let mark = |line: &str| match line.chars().next() {
        _ if kind == Kind::Forward => "",
        None | Some('>') => ">",
        Some(_) => "> ",
    };
    let gap = if kind == Kind::Forward { "\n" } else { "" };
    [gap].into_iter().chain(original.trim_end().lines().flat_map(|line| [mark(line), line, "\n"])).collect()
}

fn introduction(kind: Kind, page: &Page<'_>) -> String {
    let (top, headers) = (page.message().top(), page.message().headers());
    let one_line = |text: &str| text.replace(char::is_control, " ");
    if kind == Kind::Forward {
        let shown = top.shown_fields().into_iter().filter(|(name, _)| *name != "Bcc");
        let fields: String = shown.map(|(name, value)| format!("\n{name}: {}", one_line(&value))).collect();
        return format!("---------- Forwarded message ----------{fields}");
    }
    let date = headers.date.map(|date| format!("On {}, ", date.to_rfc5322())).unwrap_or_default();
    let author = Some(Address::join(&headers.from)).filter(|author| !author.is_empty());
    format!("{date}{} wrote:", one_line(author.as_deref().unwrap_or("someone")))
}

fn both_versions(body: &Body) -> Result<(String, String)> {
    Ok(match body {
        Body::Text(text) => {
            let lines: Vec<String> = text.trim_end().lines().map(|line| html(line).replace("  ", "&nbsp; ")).collect();
            (
                text.clone(),
                format!("<!DOCTYPE html>\n<html><body><div dir=\"auto\">{}</div></body></html>\n", lines.join("<br>")),
            )
        }
        Body::Html(markup) => (text_of_markup(markup, Detail::Body)?, markup.clone()),
    })
}

/// The safe view of the original's body, and the parts that it links to.
fn quoted_html<'p>(
    composer: &Composer,
    kind: Kind,
    page: &'p Page<'p>,
    layout: &Layout<'p>,
    unique: &str,
) -> Result<(String, Vec<Entity>)> {
    let content_id = |place: usize| format!("quoted{}.{unique}@mhtml.invalid", place + 1);
    let unseen = (kind == Kind::Forward && !composer.keeps_remote).then(|| tracker_urls(page)).transpose()?;
    let is_kept = |url: &str| composer.keeps_remote || unseen.as_ref().is_some_and(|unseen| !unseen.contains(url));
    let linked: Mutex<IndexSet<PartId>> = Mutex::default();
    let renderer = Renderer::new()
        .fragment(format!("q{}", &unique[..6]))
        .part_url(|part| {
            let (place, _) = linked.lock().unwrap_or_else(PoisonError::into_inner).insert_full(part.id());
            uri::cid_url(content_id(place).as_bytes())
        })
        .remote_url(|url| is_kept(url).then(|| url.into()));
    let markup = renderer.quotation(page, layout)?;
    let linked = linked.into_inner().unwrap_or_else(PoisonError::into_inner);
    let parts = linked.iter().enumerate().filter_map(|(place, id)| Some((place, page.message().part(id)?)));
    let parts = parts.map(|(place, part)| {
        Ok(copy(composer, part, Disposition::Inline)?
            .field(ContentField::Id.name(), &format!("<{}>", content_id(place))))
    });
    Ok((markup, parts.collect::<Result<_>>()?))
}

fn tracker_urls<'p>(page: &'p Page<'p>) -> Result<HashSet<String>> {
    let (budget, mut urls) = (page.budget(), HashSet::default());
    let is_remote = |link: &Link<'_>| link.status() == LinkStatus::Remote;
    for resolved in page.documents().iter().filter(|resolved| resolved.links().any(|link| is_remote(&link))) {
        let sites = trackers::find(page, resolved, &budget)?;
        let found = resolved.links().filter(|link| is_remote(link) && sites.contains(&link.site_index()));
        urls.extend(found.filter_map(|link| link.absolute_url()).map(String::from));
    }
    Ok(urls)
}
