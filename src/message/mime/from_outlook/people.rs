//! An item's author and recipients, with addresses of the Internet where it has any.

use crate::base::codec::starts_with_ignore_case;
use crate::message::mime::write::Mailbox;
use crate::message::outlook::tag::{self, Person};
use crate::message::outlook::{Item, Properties, entry_id};

#[derive(Clone, Copy)]
pub(super) enum Role {
    To = 1,
    Cc = 2,
    Bcc = 3,
}

pub(super) fn author(item: &Item) -> Option<Mailbox> {
    [tag::AUTHOR, tag::SENDER]
        .iter()
        .find_map(|tags| person(&item.properties, tags))
        .map(|found| with_address(item, found))
}

/// Whoever sent it on the author's behalf.
pub(super) fn delegate(item: &Item) -> Option<Mailbox> {
    let (author, sender) = (author(item)?, with_address(item, person(&item.properties, &tag::SENDER)?));
    let is_same = match (&*author.address, &*sender.address) {
        ("", _) | (_, "") => author.name == sender.name || author.name.is_none() || sender.name.is_none(),
        (own, other) => own.eq_ignore_ascii_case(other),
    };
    (!is_same).then_some(sender)
}

pub(super) fn reply_to(item: &Item) -> Vec<Mailbox> {
    const MOST: usize = 100;
    let mut names = by_names(item.properties.text(tag::REPLY_RECIPIENT_NAMES)).into_iter();
    let entries = entry_id::each_in(item.properties.binary(tag::REPLY_RECIPIENT_ENTRIES).unwrap_or_default());
    let mut found = Vec::from_iter(entries.take(MOST).filter_map(|entry| {
        let (named, whole) = (names.next(), entry_id::read(entry).filter(|(_, address)| is_address(address)));
        whole
            .and_then(|(name, address)| mailbox(Some(if name.is_empty() { &address } else { &name }), Some(&address)))
            .or(named)
    }));
    found.extend(names.take(MOST));
    found.into_iter().map(|one| with_address(item, one)).collect()
}

/// Exchange names its own people by their paths, but may have the address where the same person stands again.
fn with_address(item: &Item, found: Mailbox) -> Mailbox {
    let as_each = [tag::AUTHOR, tag::SENDER, tag::CREATOR, tag::LAST_MODIFIER, tag::RECEIVER];
    let others = as_each.iter().filter_map(|tags| person(&item.properties, tags));
    let mut others = others.chain(item.recipients.iter().filter_map(|recipient| person(recipient, &tag::RECIPIENT)));
    let same =
        found.address.is_empty().then(|| others.find(|other| other.name == found.name && !other.address.is_empty()));
    same.flatten().unwrap_or(found)
}

/// The recipients of a report of delivery are those whom it tells of.
pub(super) fn are_recipients_reported(item: &Item) -> bool {
    let class = item.properties.text(tag::MESSAGE_CLASS).unwrap_or_default().to_ascii_uppercase();
    item.is_a("REPORT.") && [".NDR", ".DR", ".DELAYED"].iter().any(|end| class.ends_with(end))
}

pub(super) fn recipients(item: &Item, role: Role) -> Vec<Mailbox> {
    let receiver = person(&item.properties, &tag::RECEIVER).filter(|_| are_recipients_reported(item));
    if let Some(receiver) = receiver {
        return Vec::from_iter(matches!(role, Role::To).then_some(receiver));
    }
    if item.recipients.is_empty() || are_recipients_reported(item) {
        let names = [tag::DISPLAY_TO, tag::DISPLAY_CC, tag::DISPLAY_BCC][role as usize - 1];
        return by_names(item.properties.text(names));
    }
    // The high bits are flags.
    let has_role = |recipient: &&Properties| {
        recipient.number(tag::RECIPIENT_TYPE).map_or(1, |kind| (kind & 3).max(1)) == role as i64
    };
    item.recipients.iter().filter(has_role).filter_map(|recipient| person(recipient, &tag::RECIPIENT)).collect()
}

/// The people in a list such as `Ada; bo@example.org`.
fn by_names(names: Option<&str>) -> Vec<Mailbox> {
    names.unwrap_or_default().split(';').filter_map(|name| mailbox(Some(name), None)).collect()
}

pub(super) fn person(properties: &Properties, tags: &Person) -> Option<Mailbox> {
    let key = properties.binary(tags.search_key).filter(|key| starts_with_ignore_case(key, "SMTP:"));
    let in_key = key.map(|key| String::from_utf8_lossy(&key["SMTP:".len()..]).trim_end_matches('\0').to_lowercase());
    let candidates = [properties.text(tags.smtp_address), properties.text(tags.address), in_key.as_deref()];
    let address = candidates.into_iter().flatten().map(str::trim).find(|address| is_address(address));
    mailbox(properties.text(tags.name).or(address).or(properties.text(tags.address)), address)
}

fn mailbox(name: Option<&str>, address: Option<&str>) -> Option<Mailbox> {
    let name = name.map(|name| name.trim().trim_matches('\'')).filter(|name| !name.is_empty())?;
    let address = address.or(Some(name).filter(|name| is_address(name))).unwrap_or_default();
    Some(Mailbox::new(Some(name).filter(|&name| name != address), address))
}

pub(super) fn is_address(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && !b"<>()[],;:\\\"".contains(&byte);
    text.len() <= 254 && text.bytes().all(is_allowed) && text.split('@').filter(|half| !half.is_empty()).count() == 2
}
