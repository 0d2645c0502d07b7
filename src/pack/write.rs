//! The gathered files as a message. This is the only module that uses mail-builder.

use mail_builder::headers::address::Address as Mailbox;
use mail_builder::headers::content_type::ContentType;
use mail_builder::headers::raw::Raw;
use mail_builder::mime::MimePart;

use super::gather::{Content, Item};
use super::{LabelMethod, Packer};
use crate::codec::{base64, charset, quoted_printable, stable_hash, words};
use crate::diag::{Error, Result};
use crate::mime::{Address, Date};
use crate::rewrite;
use crate::scan::Document;
use crate::text::from_html;
use crate::uri::{self, label};

pub(super) fn message(packer: &Packer, items: &[Item]) -> Result<Vec<u8>> {
    let date = packer.date.unwrap_or_else(Date::now);
    let contents = items.iter().map(|item| match &item.content {
        Content::Document(document) => stable_hash(document.source()),
        Content::Octets(octets) => stable_hash(octets),
    });
    let facts = (contents.collect::<Vec<_>>(), &packer.from, &packer.to, &packer.subject, date.timestamp());
    let unique = format!("{:016x}", stable_hash(format!("{facts:?}").as_bytes()));
    let page = items.first().and_then(|item| match &item.content {
        Content::Document(document) => Some((item.media_type, document)),
        Content::Octets(_) => None,
    });
    let (page_type, page) = page.ok_or_else(|| Error::invalid("page", "it is not HTML"))?;

    // Neither base64 nor quoted-printable can produce `=_`, so no body can hold a boundary.
    let multipart = |subtype: &str| {
        ContentType::new(format!("multipart/{subtype}")).attribute("boundary", format!("=_{subtype}_{unique}"))
    };
    let parts: Vec<_> = (0..items.len()).map(|index| part(packer, items, index, &unique)).collect();
    let mut body = MimePart::new(multipart("related").attribute("type", page_type), parts);
    let mut top = MimePart::raw("");
    if packer.is_mail() {
        let from = mailboxes("From", packer.from.as_slice())?;
        let domain = from[0].0.rsplit('@').next().unwrap_or_default().to_owned();
        top = top.header("From", list(from)).header("To", list(mailboxes("To", &packer.to)?));
        top = top.header("Message-ID", Raw::new(format!("<{unique}@{domain}>")));
        let text = from_html(page, 0..page.text().len(), true).replace('\n', "\r\n");
        let text = encoded(ContentType::new("text/plain").attribute("charset", "utf-8"), text.as_bytes(), true);
        body = MimePart::new(multipart("alternative"), vec![text, body]);
    }
    if let Some(subject) =
        packer.subject.clone().or_else(|| page.title().map(|title| title.replace(char::is_control, " ")))
    {
        top = top.header("Subject", Raw::new(unstructured(one_line("Subject", &subject)?)));
    }
    top = top.header("Date", Raw::new(date.to_rfc5322())).header("MIME-Version", Raw::new("1.0"));
    body.headers.splice(..0, top.headers);
    let mut octets = Vec::new();
    body.write_part(&mut octets);
    Ok(octets)
}

fn content_id(index: usize, unique: &str) -> String {
    format!("part{}.{unique}@mhtml.invalid", index + 1)
}

fn part(packer: &Packer, items: &[Item], index: usize, unique: &str) -> MimePart<'static> {
    let (item, method) = (&items[index], packer.method());
    let content_type = ContentType::new(item.media_type);
    let mut part = match &item.content {
        Content::Octets(octets) => encoded(content_type, octets, false),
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
            let content_type = content_type.attribute("charset", document.charset.name());
            encoded(content_type, &octets, !charset::is_utf16(document.charset))
        }
    };
    // Hyperlinks to what was not packed still need a page's address.
    if method != LabelMethod::Cid || (matches!(item.content, Content::Document(_)) && packer.base.is_some()) {
        part = part.location(label::to_field(&item.label, "\r\n"));
    }
    if method == LabelMethod::Cid {
        part = part.cid(content_id(index, unique));
    }
    if method == LabelMethod::Cid && index > 0 {
        let name = item
            .steps
            .last()
            .map(|name| charset::decode_short(name, None).replace(char::is_control, "_"))
            .unwrap_or_default();
        // Escaped, the name must fit in a line; its end has the extension.
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(300))..];
        let is_plain =
            name.len() < 60 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" .-_".contains(&byte));
        let escaped = percent_encoding::utf8_percent_encode(name, const { &uri::SEGMENT.add(b'@') });
        let parameter = if is_plain { format!("filename=\"{name}\"") } else { format!("filename*=utf-8''{escaped}") };
        part = part.header("Content-Disposition", Raw::new(format!("inline; {parameter}")));
    }
    part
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

fn encoded(content_type: ContentType<'static>, octets: &[u8], is_text: bool) -> MimePart<'static> {
    let (body, name) = match is_text {
        true => (quoted_printable::encode(octets, "\r\n"), "quoted-printable"),
        // Chromium reads base64 line by line, and wants the last one ended.
        false => ([&base64::encode_lines(octets, "\r\n")[..], b"\r\n"].concat(), "base64"),
    };
    MimePart::new(content_type, body).transfer_encoding(name)
}

fn one_line<'v>(field: &'static str, value: &'v str) -> Result<&'v str> {
    if value.contains(|character: char| character.is_control() && character != '\t') {
        return Err(Error::invalid(field, format!("{value:?} has a line break or another control character")));
    }
    Ok(value)
}

fn unstructured(text: &str) -> String {
    let is_plain = text.is_ascii()
        && !words::has_word(text.as_bytes())
        && text.split(' ').all(|word| (1..70).contains(&word.len()));
    if is_plain { text.into() } else { words::encode(text.as_bytes()).join("\r\n ") }
}

/// At least one address, each with its name.
fn mailboxes(field: &'static str, values: &[String]) -> Result<Vec<(String, Option<String>)>> {
    let mut mailboxes = Vec::new();
    for value in values {
        for Address { name, address } in Address::parse_list(one_line(field, value)?.as_bytes()) {
            let is_usable = |address: &String| {
                address.len() <= 254
                    && address.contains('@')
                    && address.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>,;".contains(&byte))
            };
            let unusable = || {
                Error::invalid(
                    field,
                    format!("{value:?} is not like \"Name <user@example.org>\", with an ASCII address"),
                )
            };
            let name = name.map(|name| name.replace(char::is_control, " ").chars().take(200).collect());
            mailboxes.push((address.filter(is_usable).ok_or_else(unusable)?, name));
        }
    }
    if mailboxes.is_empty() { Err(Error::invalid(field, "a mail needs both From and To")) } else { Ok(mailboxes) }
}

fn list(mailboxes: Vec<(String, Option<String>)>) -> Mailbox<'static> {
    Mailbox::new_list(mailboxes.into_iter().map(|(address, name)| Mailbox::new_address(name, address)).collect())
}
