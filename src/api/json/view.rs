//! A view, as `mhtml view --json` writes it.

use std::io::Write;

use serde::Serialize;
use serde_json::{Value, json};

use super::records::defects;
use crate::base::diag::Result;
use crate::base::json_lines::{DefectRecord, write_line};
use crate::message::mime::{Address, MailingList, Message};
use crate::reading::layout::Attachment;
use crate::write::safe_view::View;

/// The record borrows the texts, which may be large.
#[derive(Serialize)]
struct ViewRecord<'v> {
    html: &'v str,
    text: &'v str,
    new_text: &'v str,
    own_text: &'v str,
    preview: &'v str,
    headers: Value,
    attachments: Value,
    blocked: &'v [String],
    deceptive_links: Value,
    defects: Vec<DefectRecord>,
}

/// Writes the view of `message`, as `mhtml view --json` does.
pub fn write_view(view: &View, message: &Message<'_>, out: impl Write) -> Result<()> {
    let record = ViewRecord {
        html: &view.html,
        text: &view.text,
        new_text: &view.new_text,
        own_text: &view.own_text,
        preview: &view.preview,
        headers: headers(message),
        attachments: attachments(&view.attachments),
        blocked: &view.blocked,
        deceptive_links: deceptive_links(view),
        defects: defects(message),
    };
    Ok(write_line(out, &record)?)
}

pub(crate) fn attachments(files: &[Attachment]) -> Value {
    let record = |file: &Attachment| json!({"part": file.part.as_str(), "name": file.name, "media_type": file.media_type, "size": file.size});
    files.iter().map(record).collect()
}

pub(crate) fn deceptive_links(view: &View) -> Value {
    view.deceptive_links.iter().map(|link| json!({"url": link.url, "text": link.text})).collect()
}

pub(crate) fn headers(message: &Message<'_>) -> Value {
    let headers = message.headers();
    let addresses = |list: &[Address]| list.iter().map(address).collect::<Value>();
    json!({
        "from": addresses(&headers.from),
        "to": addresses(&headers.to),
        "cc": addresses(&headers.cc),
        "bcc": addresses(&headers.bcc),
        "reply_to": addresses(&headers.reply_to),
        "sender": headers.sender.as_ref().map(address),
        "subject": headers.subject,
        "date": headers.date.map(|date| date.to_string()),
        "message_id": headers.message_id,
        "in_reply_to": headers.in_reply_to,
        "references": headers.references,
        "list": headers.list.as_ref().map(list),
        "fields": message.fields().map(|field| json!({"name": field.name(), "value": field.text()})).collect::<Value>(),
    })
}

fn address(address: &Address) -> Value {
    json!({"name": address.name, "address": address.address, "group": address.group})
}

fn list(list: &MailingList) -> Value {
    json!({
        "id": list.id,
        "name": list.name,
        "post": list.post,
        "unsubscribe": list.unsubscribe,
        "has_one_click_unsubscribe": list.has_one_click_unsubscribe,
        "subscribe": list.subscribe,
        "help": list.help,
        "owner": list.owner,
        "archive": list.archive,
    })
}
