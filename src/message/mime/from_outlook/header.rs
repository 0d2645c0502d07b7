//! An item's header: the one that it arrived with, completed from its properties.

use super::people::{self, Role};
use crate::base::codec::{starts_with_ignore_case, words};
use crate::message::mime::header::{self, Field, header_len};
use crate::message::mime::write::{Entity, Mailbox};
use crate::message::mime::{Address, Date};
use crate::message::outlook::{Item, tag};

const UNSENT: i64 = 0x8;

pub(super) fn fields(item: &Item) -> Entity {
    let properties = &item.properties;
    // A store puts the length of a prefix such as "Re: " first, after this mark.
    let subject = properties
        .text(tag::SUBJECT)
        .or(properties.text(tag::NORMALIZED_SUBJECT))
        .or(properties.text(tag::DISPLAY_NAME));
    let subject =
        subject.map(|subject| subject.strip_prefix('\x01').map_or(subject, |rest| &rest[rest.ceil_char_boundary(1)..]));

    let transport = properties.text(tag::TRANSPORT_MESSAGE_HEADERS).unwrap_or_default().trim_start().as_bytes();
    // The user may have changed the subject since, and the structure is ours.
    let is_outdated = |field: &Field<'_>| {
        starts_with_ignore_case(field.name, "Content-")
            || field.is("MIME-Version")
            || (field.is("Subject") && subject.is_some())
    };
    let kept: Vec<Field<'_>> =
        header::fields(&transport[..header_len(transport)]).filter(|field| !is_outdated(field)).collect();
    let lacks = |name: &str| !kept.iter().any(|field| field.is(name) && !field.value.trim_ascii().is_empty());
    let mut entity = kept.iter().fold(Entity::default(), with_transport_field);

    for (name, mailboxes) in [
        ("From", Vec::from_iter(people::author(item))),
        ("To", people::recipients(item, Role::To)),
        ("Cc", people::recipients(item, Role::Cc)),
        ("Bcc", people::recipients(item, Role::Bcc)),
        ("Sender", Vec::from_iter(people::delegate(item))),
        ("Reply-To", people::reply_to(item)),
    ] {
        if lacks(name) && !mailboxes.is_empty() {
            entity = entity.mailboxes(name, &mailboxes);
        }
    }
    let times = [tag::CLIENT_SUBMIT_TIME, tag::MESSAGE_DELIVERY_TIME, tag::CREATION_TIME];
    let date =
        times.into_iter().find_map(|tag| properties.time(tag)).map(|time| Date::from_timestamp(time).to_rfc5322());
    let is_draft =
        item.is_a("IPM.Note") && properties.number(tag::MESSAGE_FLAGS).is_some_and(|flags| flags & UNSENT != 0);
    let importance = properties
        .number(tag::IMPORTANCE)
        .and_then(|level| [(0, "low"), (2, "high")].into_iter().find(|named| named.0 == level));
    for (name, value) in [
        ("Subject", subject),
        ("Date", date.as_deref()),
        ("Importance", importance.map(|named| named.1)),
        ("X-Unsent", is_draft.then_some("1")),
    ] {
        if let Some(value) = value.filter(|_| lacks(name)) {
            entity = entity.text_field(name, value);
        }
    }
    for (name, tag) in [
        ("Message-ID", tag::INTERNET_MESSAGE_ID),
        ("In-Reply-To", tag::IN_REPLY_TO_ID),
        ("References", tag::INTERNET_REFERENCES),
    ] {
        if let Some(ids) = properties.text(tag).filter(|ids| lacks(name) && is_legal(ids.as_bytes())) {
            entity = entity.field(name, &ids.split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }
    entity
}

fn is_legal(value: &[u8]) -> bool {
    value.iter().all(|byte| byte.is_ascii_graphic() || b" \t\r\n".contains(byte))
        && value.split(u8::is_ascii_whitespace).all(|word| word.len() < 900)
}

/// A field stays as it is if it is legal. Outlook has decoded some, which must then be encoded again.
fn with_transport_field(entity: Entity, field: &Field<'_>) -> Entity {
    let (name, value) = (String::from_utf8_lossy(field.name), field.value.trim_ascii());
    let has_addresses = ["From", "To", "Cc", "Bcc", "Reply-To", "Sender"].iter().any(|known| field.is(known));
    let addresses = if has_addresses { Address::parse_list(value, None) } else { Vec::new() };
    // A name needs an address beside it, and quotes if it has a dot.
    let is_doubtful = |one: &Address| one.name.as_ref().is_some_and(|name| one.address.is_none() || name.contains('.'));
    if value.is_empty() || name.len() > 70 {
        entity
    } else if is_legal(value) && !addresses.iter().any(is_doubtful) {
        entity.field(&name, &String::from_utf8_lossy(&words::unfold(value)))
    } else if addresses.is_empty() {
        entity.text_field(&name, &words::to_text(value, None))
    } else {
        let mailbox = |one: &Address| match one.address.as_deref() {
            Some(address) if people::is_address(address) => Mailbox::new(one.name.as_deref(), address),
            _ => Mailbox::new(Some(&one.to_string()), ""),
        };
        entity.mailboxes(&name, &Vec::from_iter(addresses.iter().map(mailbox)))
    }
}
