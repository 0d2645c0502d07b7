//! The author's words with the original below them, as text and as HTML with its pictures.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;

use super::header::Kind;
use super::options::{Body, Composer};
use crate::base::codec::escape::html;
use crate::base::codec::{find_ignore_case, with_crlf};
use crate::base::diag::{Error, PartId, Result};
use crate::base::uri;
use crate::message::mime::write::{Disposition, Entity, field};
use crate::message::mime::{Address, ContentField, Part, PartKind, media};
use crate::page::resolve::Page;
use crate::reading::layout::{Attachment, Layout};
use crate::reading::outline::{Detail, text_of_markup};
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
    let introduction = introduction(kind, page);
    let (quoted, pictures) = quoted_html(composer, page, layout, unique)?;
    let (own_text, own_html) = both_versions(&composer.body)?;

    let original = page.text();
    let mark = |line: &str| match line.chars().next() {
        _ if kind == Kind::Forward => "",
        None | Some('>') => ">",
        Some(_) => "> ",
    };
    let lines: String = original.trim_end().lines().flat_map(|line| [mark(line), line, "\n"]).collect();
    let gap = if kind == Kind::Forward { "\n" } else { "" };
    let text =
        Entity::default().utf8("text/plain", &format!("{}\n\n{introduction}\n{gap}{lines}", own_text.trim_end()));

    let (start, end) = if kind == Kind::Forward { ("<br>", "") } else { (QUOTATION, "</blockquote>") };
    let history = format!("<br><div>{}</div>{start}{quoted}{end}", html(&introduction).replace('\n', "<br>"));
    let (before, after) = own_html.split_at(find_ignore_case(&own_html, "</body").unwrap_or(own_html.len()));
    let mut page = Entity::default().utf8("text/html", &[before, &history, after].concat());
    if !pictures.is_empty() {
        page = Entity::default().multipart(
            "related",
            unique,
            &[("type", "text/html")],
            [page].into_iter().chain(pictures).collect(),
        );
    }
    Ok(Entity::default().multipart("alternative", unique, &[], vec![text, page]))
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
    page: &'p Page<'p>,
    layout: &Layout<'p>,
    unique: &str,
) -> Result<(String, Vec<Entity>)> {
    let content_id = |place: usize| format!("quoted{}.{unique}@mhtml.invalid", place + 1);
    let linked: Mutex<IndexSet<PartId>> = Mutex::default();
    let renderer = Renderer::new()
        .fragment(format!("q{}", &unique[..6]))
        .part_url(|part| {
            let (place, _) = linked.lock().unwrap_or_else(PoisonError::into_inner).insert_full(part.id());
            uri::cid_url(content_id(place).as_bytes())
        })
        .remote_url(|url| composer.keeps_remote.then(|| url.into()));
    let markup = renderer.quotation(page, layout)?;
    let linked = linked.into_inner().unwrap_or_else(PoisonError::into_inner);
    let parts = linked.iter().enumerate().filter_map(|(place, id)| Some((place, page.message().part(id)?)));
    let parts = parts.map(|(place, part)| {
        Ok(copy(part, Disposition::Inline)?.field(ContentField::Id.name(), &format!("<{}>", content_id(place))))
    });
    Ok((markup, parts.collect::<Result<_>>()?))
}

/// A part of the original as a part of the new mail.
pub(super) fn copy(part: Part<'_>, disposition: Disposition) -> Result<Entity> {
    if let Some(absent) = part.subtree().map(|index| part.message().part_at(index)).find(Part::is_absent) {
        return Err(Error::invalid("message", format!("part {} is needed, and has not been fetched", absent.id())));
    }
    let (media_type, body) = (part.detected_media_type(), part.body());
    let entity = Entity::default()
        .field(ContentField::Disposition.name(), &field::disposition(disposition, &Attachment::name_of(part)));
    if part.kind() == PartKind::Message || media_type == "message/rfc822" {
        let encoding = if body.is_ascii() { "7bit" } else { "8bit" };
        return Ok(entity.field(ContentField::TransferEncoding.name(), encoding).message(with_crlf(&body).to_vec()));
    }
    let kept = ["charset", "method"].map(|name| Some((name, part.parameter(name)?.replace(char::is_control, ""))));
    let parameters: Vec<(&str, &str)> = kept.iter().flatten().map(|(name, value)| (*name, &**value)).collect();
    let media_type = if media::is_for_a_file(&media_type) { &media_type } else { "application/octet-stream" };
    Ok(entity.content_type(media_type, &parameters).binary(&body))
}
