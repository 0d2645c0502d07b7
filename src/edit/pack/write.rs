//! The gathered files as a message.

use super::gather::{Content, Item};
use super::{LabelMethod, Packer};
use crate::base::codec::{Decoding, charset, stable_hash, with_crlf};
use crate::base::diag::{Error, Result};
use crate::base::uri::{self, label};
use crate::message::mime::write::given::{File, mailboxes, one_line, some_mailboxes};
use crate::message::mime::write::{Disposition, Entity, field};
use crate::message::mime::{ContentField, Date, Message, media};
use crate::page::rewrite;
use crate::page::scan::Document;

pub(super) fn message(packer: &Packer, items: &[Item]) -> Result<Vec<u8>> {
    let date = packer.date.unwrap_or_else(Date::now);
    let contents = items.iter().map(|item| match &item.content {
        Content::Document(document) => stable_hash(document.source()),
        Content::Octets(octets) => stable_hash(octets),
    });
    let others = packer.attachments.iter().map(|file| &*file.content).chain(packer.cc.iter().map(String::as_bytes));
    let facts = (
        contents.chain(others.map(stable_hash)).collect::<Vec<_>>(),
        &packer.from,
        &packer.to,
        &packer.subject,
        date.timestamp(),
    );
    let unique = format!("{:016x}", stable_hash(format!("{facts:?}").as_bytes()));
    let page = items.first().and_then(|item| match &item.content {
        Content::Document(document) => Some((item.media_type, document)),
        Content::Octets(_) => None,
    });
    let (page_type, page) = page.ok_or_else(|| Error::invalid("page", "it is not HTML"))?;

    let mut top = Entity::default();
    if packer.is_mail() {
        let from = some_mailboxes("From", packer.from.as_slice())?;
        let domain = from[0].address.rsplit('@').next().unwrap_or_default();
        top = top.mailboxes("From", &from).mailboxes("To", &some_mailboxes("To", &packer.to)?);
        top = top.mailboxes("Cc", &mailboxes("Cc", &packer.cc)?);
        top = top.field("Message-ID", &format!("<{unique}@{domain}>"));
    }
    let title = || page.title().map(|title| title.replace(char::is_control, " "));
    if let Some(subject) = packer.subject.clone().or_else(title) {
        top = top.field("Subject", &field::unstructured(one_line("Subject", &subject)?));
    }
    top = top.field("Date", &date.to_rfc5322()).field("MIME-Version", "1.0");

    let parts = (0..items.len()).map(|index| part(packer, items, index, &unique)).collect();
    let with_related = |entity: Entity| entity.multipart("related", &unique, &[("type", page_type)], parts);
    if !packer.is_mail() {
        return Ok(with_related(top).into_bytes());
    }
    let related = with_related(Entity::default());
    let text = Message::parse_with(&related.clone().into_bytes(), packer.limits)?.resolve()?.text();
    let body = Entity::default().multipart(
        "alternative",
        &unique,
        &[],
        vec![Entity::default().utf8("text/plain", &text), related],
    );
    Ok(top.with_content(body, packer.attachments.iter().map(File::to_attachment).collect()).into_bytes())
}

fn content_id(index: usize, unique: &str) -> String {
    format!("part{}.{unique}@mhtml.invalid", index + 1)
}

fn part(packer: &Packer, items: &[Item], index: usize, unique: &str) -> Entity {
    let (item, method) = (&items[index], packer.method());
    let is_mail_text = packer.is_mail() && (item.media_type.starts_with("text/") || media::is_html(item.media_type));
    let mut part = match &item.content {
        Content::Octets(octets) if is_mail_text => {
            mail_text(item.media_type, octets, charset::choose(octets, None).decoding)
        }
        Content::Octets(octets) => Entity::default().content_type(item.media_type, &[]).binary(octets),
        Content::Document(document) => {
            let octets = rewrite::with_urls(document, |site| {
                let target = item.targets[site]?;
                let is_resource = document.sites[site].kind.is_resource();
                let url = match method {
                    LabelMethod::Cid if is_resource || target != index => {
                        uri::cid_url(content_id(target, unique).as_bytes())
                    }
                    LabelMethod::Cid => "".into(),
                    LabelMethod::Escape => escaped_link(item, document, site, &items[target])?,
                    LabelMethod::Encode => return None,
                };
                Some(url + fragment(document, site, &items[target])).filter(|url| !url.is_empty())
            });
            let part = Entity::default().content_type(item.media_type, &[("charset", document.charset.name())]);
            match document.legacy_body().filter(|_| octets == document.source()) {
                _ if is_mail_text => mail_text(item.media_type, &octets, Decoding::Web(document.charset)),
                // The document itself names its charset.
                Some(body) => Entity::default().content_type(item.media_type, &[]).text(body),
                None if charset::is_utf16(document.charset) => part.binary(&octets),
                None => part.text(&octets),
            }
        }
    };
    // Hyperlinks to what was not packed still need a page's address.
    if method != LabelMethod::Cid || (matches!(item.content, Content::Document(_)) && packer.base.is_some()) {
        part = part.field(ContentField::Location.name(), &label::to_field(&item.label, item.label_charset, "\r\n"));
    }
    if method == LabelMethod::Cid {
        part = part.field(ContentField::Id.name(), &format!("<{}>", content_id(index, unique)));
    }
    if method == LabelMethod::Cid && index > 0 {
        let name = item.steps.last().map(|name| charset::decode_short(name, None)).unwrap_or_default();
        part = part.field(ContentField::Disposition.name(), &field::disposition(Disposition::Inline, &name));
    }
    part
}

/// Text in mail has CRLF line ends, which UTF-16 cannot have ([RFC 2557, 10](https://www.rfc-editor.org/rfc/rfc2557#section-10)).
fn mail_text(media_type: &str, octets: &[u8], decoding: Decoding) -> Entity {
    match decoding {
        Decoding::Web(charset) if !charset::is_utf16(charset) => {
            Entity::default().content_type(media_type, &[("charset", charset.name())]).text(&with_crlf(octets))
        }
        _ => Entity::default().utf8(media_type, &decoding.decode(octets)),
    }
}

/// A link's fragment, unless its `#` is part of the file's name.
fn fragment<'d>(document: &'d Document<'_>, site: usize, target: &Item) -> &'d str {
    let fragment = uri::split_fragment(uri::trim(document.link_text(site))).1;
    if target.steps.last().is_some_and(|name| name.ends_with(fragment.as_bytes())) { "" } else { fragment }
}

/// The new text of a link under method (a), unless it is legal and exact as it stands.
fn escaped_link(item: &Item, document: &Document<'_>, site: usize, target: &Item) -> Option<String> {
    let (text, url) = (uri::split_fragment(document.link_text(site)).0, String::from_utf8_lossy(&target.label));
    let reaches = |text: &str| item.base.resolve(text, document.query_charset(site)) == url;
    if label::is_legal(text.as_bytes()) && !text.contains('\\') && reaches(text) {
        return None;
    }
    let relative = super::folder::relative_url(&item.steps, &target.steps);
    Some(if reaches(&relative) { relative } else { url.into_owned() })
}
