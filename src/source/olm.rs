//! Outlook for Mac's .olm: a ZIP with a file of XML for each mail, and one for all the contacts, events, tasks or notes of a
//! folder. The format has no specification, so an item that is no mail shows every field under the name that it has.

use std::io;

use super::xml::Element;
use crate::base::codec::find_ignore_case;
use crate::message::mime::Date;
use crate::message::outlook::tag::{self, Person};
use crate::message::outlook::{Attachment, Item, Properties, Value};

pub(super) const ATTACHMENTS: &str = "com.microsoft.__Attachments/";

/// The folders of the file at `path`, as Outlook shows them.
pub(super) fn folders(path: &str) -> impl Iterator<Item = String> {
    let within = ["Local/", "Accounts/"].iter().find_map(|top| path.strip_prefix(top)).unwrap_or(path);
    within
        .rsplit_once('/')
        .unwrap_or_default()
        .0
        .split('/')
        .filter(|step| !matches!(*step, "" | "com.microsoft.__Messages"))
        .map(String::from)
}

/// The elements that are items.
pub(super) fn elements(xml: &[u8]) -> io::Result<Vec<Element>> {
    let top = Element::read(xml)?;
    Ok(if top.name == "categories" { Vec::new() } else { top.children })
}

/// `read` gives the file at a path in the archive.
pub(super) fn item(element: &Element, read: impl Fn(&str) -> Option<Vec<u8>>) -> Item {
    let mut item = if element.name == "email" { mail(element) } else { other(element) };
    let lists = element.children.iter().filter(|child| child.name.ends_with("AttachmentList"));
    for file in lists.flat_map(|list| &list.children) {
        let mut properties = Properties::default();
        let texts = [
            (tag::ATTACH_LONG_FILENAME, "Name"),
            (tag::ATTACH_MIME_TAG, "ContentType"),
            (tag::ATTACH_CONTENT_ID, "ContentID"),
        ];
        texts
            .into_iter()
            .for_each(|(tag, name)| set_text(&mut properties, tag, file.attribute(&format!("OPFAttachment{name}"))));
        if let Some(content) = file.attribute("OPFAttachmentURL").and_then(&read) {
            properties.set(tag::ATTACH_DATA, Value::Binary(content));
        }
        item.attachments.push(Attachment { properties, ..Attachment::default() });
    }
    if let Some(calendar) = element.text_of("OPFMessageCopyMeetingData").and_then(|path| read(path.trim())) {
        let mut properties = Properties::default();
        set_text(&mut properties, tag::ATTACH_LONG_FILENAME, Some("invitation.ics"));
        properties.set(tag::ATTACH_DATA, Value::Binary(calendar));
        item.attachments.push(Attachment { properties, ..Attachment::default() });
    }
    item
}

fn set_text(properties: &mut Properties, tag: u16, text: Option<&str>) {
    text.into_iter().for_each(|text| properties.set(tag, Value::Text(text.into())));
}

fn set_person(properties: &mut Properties, tags: &Person, address: &Element) {
    set_text(properties, tags.name, address.attribute("OPFContactEmailAddressName"));
    set_text(properties, tags.smtp_address, address.attribute("OPFContactEmailAddressAddress"));
}

/// Times are in UTC, and do not say so.
fn time(text: &str) -> Option<Date> {
    Some(text.trim())
        .filter(|text| text.len() == "2020-01-01T00:00:00".len())
        .and_then(|text| format!("{text}Z").parse().ok())
}

fn mail(email: &Element) -> Item {
    let (mut item, text) = (Item::default(), |name: &str| email.text_of(&format!("OPFMessageCopy{name}")));
    let people = |name: &str| email.child(&format!("OPFMessageCopy{name}")).into_iter().flat_map(|list| &list.children);
    let properties = &mut item.properties;
    set_text(properties, tag::SUBJECT, text("Subject").or(text("ThreadTopic")));
    // Either body may be text or HTML.
    let is_html = |body: &&str| {
        ["<html", "<body", "<div", "<p>", "<br", "<table", "</"].iter().any(|tag| find_ignore_case(body, tag).is_some())
    };
    let html = text("HTMLBody")
        .filter(is_html)
        .or(text("Body").filter(|body| body.trim_start().starts_with('<')).filter(is_html));
    set_text(properties, tag::HTML, html);
    set_text(properties, tag::BODY, text("Body").or(text("HTMLBody")).filter(|body| html.is_none() || !is_html(body)));
    for (tag, name) in [
        (tag::INTERNET_MESSAGE_ID, "MessageID"),
        (tag::IN_REPLY_TO_ID, "InReplyTo"),
        (tag::INTERNET_REFERENCES, "References"),
    ] {
        let bracketed = |ids: &str| {
            Vec::from_iter(
                ids.split(['<', '>', ',', ' ', '\n']).filter(|id| !id.is_empty()).map(|id| format!("<{id}>")),
            )
            .join(" ")
        };
        set_text(properties, tag, text(name).map(bracketed).as_deref());
    }
    for (tag, name) in [(tag::CLIENT_SUBMIT_TIME, "SentTime"), (tag::MESSAGE_DELIVERY_TIME, "ReceivedTime")] {
        text(name).and_then(time).into_iter().for_each(|time| properties.set(tag, Value::Time(time.timestamp())));
    }
    people("FromAddresses").take(1).for_each(|address| set_person(properties, &tag::AUTHOR, address));
    people("SenderAddress").take(1).for_each(|address| set_person(properties, &tag::SENDER, address));
    let reply_to = people("ReplyToAddresses").filter_map(|one| one.attribute("OPFContactEmailAddressAddress"));
    set_text(properties, tag::REPLY_RECIPIENT_NAMES, Some(&Vec::from_iter(reply_to).join(";")));
    let is_set = |name: &str| {
        email.text_of(name).is_some_and(|number| number.trim().parse().is_ok_and(|number: f64| number > 0.0))
    };
    properties.set(tag::MESSAGE_FLAGS, Value::Number(is_set("OPFMessageGetIsRead").into()));
    properties.set(tag::FLAG_STATUS, Value::Number(2 * i64::from(is_set("OPFMessageCopyGetFlagStatus"))));
    for (role, name) in (1..).zip(["ToAddresses", "CCAddresses", "BCCAddresses"]) {
        for address in people(name) {
            let recipient = item.recipients.push_mut(Properties::default());
            recipient.set(tag::RECIPIENT_TYPE, Value::Number(role));
            set_person(recipient, &tag::RECIPIENT, address);
        }
    }
    item
}

fn other(element: &Element) -> Item {
    let (mut item, mut rows) = (Item::default(), String::new());
    let field = |ends: &[&str]| {
        ends.iter().find_map(|end| {
            element.children.iter().find(|child| child.name.ends_with(end) && !child.text.trim().is_empty())
        })
    };
    let (title, notes) = (
        field(&["Summary", "DisplayName", "CopyTitle", "CopyName"]),
        field(&["CopyDescription", "CopyText", "CopyNote", "CopyNotes"]),
    );
    set_text(&mut item.properties, tag::SUBJECT, title.map(|title| &*title.text));
    if let Some(date) = field(&["StartTime", "CreationDate", "ModDate"]).and_then(|date| time(&date.text)) {
        item.properties.set(tag::CREATION_TIME, Value::Time(date.timestamp()));
    }
    let is_shown = |child: &&Element| {
        let is_content =
            (child.name.contains("Copy") && !child.name.ends_with("Image")) || child.name.ends_with("AllDayEvent");
        is_content
            && !child.name.ends_with("AttachmentList")
            && notes.is_none_or(|notes| !child.name.starts_with(&notes.name))
    };
    for child in element.children.iter().filter(is_shown) {
        let value =
            time(&child.text).map_or_else(|| values_in(child).join(", "), |time| format!("{} UTC", time.minute_text()));
        rows.extend((!value.is_empty()).then(|| format!("{}: {value}\n", in_words(&child.name))));
    }
    let notes = notes.map_or("", |notes| &notes.text);
    let notes = if notes.contains("</") { notes.into() } else { format!("<pre>{}</pre>", htmlize::escape_text(notes)) };
    let page = format!(
        "<h3>{}</h3><p>{}</p>{notes}",
        htmlize::escape_text(in_words(&element.name)),
        htmlize::escape_text(rows).replace('\n', "<br>")
    );
    set_text(&mut item.properties, tag::HTML, Some(&page));
    item
}

/// Its text, and the texts and the worded attributes of all in it.
fn values_in(element: &Element) -> Vec<String> {
    let attributes = element.attributes.iter().filter(|(name, _)| name.starts_with("OPF") && !name.ends_with("Type"));
    let own = attributes
        .map(|(_, value)| value)
        .chain([&element.text])
        .map(|text| text.trim().to_owned())
        .filter(|text| !text.is_empty());
    let inner = element.children.iter().map(|child| match values_in(child).join(" ") {
        values if child.name.starts_with("OPF") && !values.is_empty() => {
            format!("{} {values}", in_words(&child.name).to_lowercase())
        }
        values => values,
    });
    own.chain(inner.filter(|values| !values.is_empty())).collect()
}

/// `Business phone` for `OPFContactCopyBusinessPhone`.
fn in_words(name: &str) -> String {
    let name = ["Copy", "Get", "OPF"].iter().find_map(|mark| name.split_once(mark)).map_or(name, |(_, rest)| rest);
    let mut words = String::new();
    for (letter, previous) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        words.extend((letter.is_uppercase() && previous.is_lowercase()).then_some(' '));
        words.push(if words.is_empty() { letter.to_ascii_uppercase() } else { letter.to_ascii_lowercase() });
    }
    words
}
