//! Values that a caller gives for the header of a new mail.

use super::Mailbox;
use crate::diag::{Error, Result};
use crate::mime::Address;

pub(crate) fn one_line<'v>(field: &'static str, value: &'v str) -> Result<&'v str> {
    if value.contains(|character: char| character.is_control() && character != '\t') {
        return Err(Error::invalid(field, format!("{value:?} has a line break or another control character")));
    }
    Ok(value)
}

/// At least one address, each with its name.
pub(crate) fn mailboxes(field: &'static str, values: &[String]) -> Result<Vec<Mailbox>> {
    let mut mailboxes = Vec::new();
    for value in values {
        for Address { name, address, .. } in Address::parse_list(one_line(field, value)?.as_bytes(), None) {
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
            mailboxes.push(Mailbox::new(name.as_deref(), &address.filter(is_usable).ok_or_else(unusable)?));
        }
    }
    if mailboxes.is_empty() { Err(Error::invalid(field, "a mail needs both From and To")) } else { Ok(mailboxes) }
}
