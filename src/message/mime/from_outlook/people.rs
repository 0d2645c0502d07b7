//! An item's author and recipients, with addresses of the Internet where it has any.

use crate::base::codec::starts_with_ignore_case;
use crate::message::mime::write::Mailbox;
use crate::message::outlook::tag::{self, Person};
use crate::message::outlook::{Item, Properties};

#[derive(Clone, Copy)]
pub(super) enum Role {
    To = 1,
    Cc = 2,
    Bcc = 3,
}

pub(super) fn author(item: &Item) -> Option<Mailbox> {
    let as_each = [tag::AUTHOR, tag::SENDER, tag::CREATOR, tag::LAST_MODIFIER, tag::RECEIVER];
    let mut found = as_each[..2].iter().find_map(|tags| person(&item.properties, tags))?;
    // Exchange names its own people by their paths, but may have the address where the same person stands again.
    let others = as_each.iter().filter_map(|tags| person(&item.properties, tags));
    let mut others = others.chain(item.recipients.iter().filter_map(|recipient| person(recipient, &tag::RECIPIENT)));
    if found.address.is_empty() {
        found.address = others
            .find(|other| other.name == found.name && !other.address.is_empty())
            .map(|same| same.address)
            .unwrap_or_default();
    }
    Some(found)
}

pub(super) fn recipients(item: &Item, role: Role) -> Vec<Mailbox> {
    if item.recipients.is_empty() {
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
pub(super) fn by_names(names: Option<&str>) -> Vec<Mailbox> {
    names.unwrap_or_default().split(';').filter_map(|name| mailbox(Some(name), None)).collect()
}

fn person(properties: &Properties, tags: &Person) -> Option<Mailbox> {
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
