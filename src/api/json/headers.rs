//! The records of a message's header.

use serde::{Deserialize, Serialize};

use crate::message::mime::{Address, MailingList, Message};

/// As in RFC 3339. The packages give it their language's type.
pub type Timestamp = String;

/// The fields that a reader is shown, decoded.
#[derive(Serialize)]
pub(crate) struct HeadersRecord {
    from: Vec<AddressRecord>,
    to: Vec<AddressRecord>,
    cc: Vec<AddressRecord>,
    bcc: Vec<AddressRecord>,
    reply_to: Vec<AddressRecord>,
    sender: Option<AddressRecord>,
    subject: Option<String>,
    date: Option<Timestamp>,
    message_id: Option<String>,
    in_reply_to: Vec<String>,
    references: Vec<String>,
    #[serde(rename = "list")]
    mailing_list: Option<MailingListRecord>,
    /// All of them, in order.
    fields: Vec<HeaderFieldRecord>,
}

impl From<&Message<'_>> for HeadersRecord {
    fn from(message: &Message<'_>) -> Self {
        let headers = message.headers();
        let [from, to, cc, bcc, reply_to] = [headers.from, headers.to, headers.cc, headers.bcc, headers.reply_to]
            .map(|list| list.into_iter().map(Into::into).collect());
        let fields = message.fields().map(|field| HeaderFieldRecord { name: field.name().into(), value: field.text() });
        Self {
            from,
            to,
            cc,
            bcc,
            reply_to,
            sender: headers.sender.map(Into::into),
            subject: headers.subject,
            date: headers.date.map(|date| date.to_string()),
            message_id: headers.message_id,
            in_reply_to: headers.in_reply_to,
            references: headers.references,
            mailing_list: headers.list.map(Into::into),
            fields: fields.collect(),
        }
    }
}

/// One field, decoded.
#[derive(Serialize)]
struct HeaderFieldRecord {
    name: String,
    value: String,
}

/// One of a list of addresses.
#[derive(Serialize, Deserialize)]
pub(crate) struct AddressRecord {
    pub(crate) name: Option<String>,
    pub(crate) address: Option<String>,
    group: Option<String>,
}

impl From<Address> for AddressRecord {
    fn from(Address { name, address, group, .. }: Address) -> Self {
        Self { name, address, group }
    }
}

/// The List-* fields. All but `id` and `name` are URLs.
#[derive(Serialize)]
struct MailingListRecord {
    id: Option<String>,
    name: Option<String>,
    post: Vec<String>,
    unsubscribe: Vec<String>,
    has_one_click_unsubscribe: bool,
    subscribe: Vec<String>,
    help: Vec<String>,
    owner: Vec<String>,
    archive: Vec<String>,
}

impl From<MailingList> for MailingListRecord {
    fn from(list: MailingList) -> Self {
        let MailingList { id, name, post, unsubscribe, has_one_click_unsubscribe, subscribe, help, owner, archive } =
            list;
        Self { id, name, post, unsubscribe, has_one_click_unsubscribe, subscribe, help, owner, archive }
    }
}
