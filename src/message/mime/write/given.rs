//! What a caller gives for a new mail.

use super::{Disposition, Entity, Mailbox};
use crate::base::diag::{Error, Result};
use crate::message::mime::Address;

pub(crate) fn one_line<'v>(field: &'static str, value: &'v str) -> Result<&'v str> {
    if value.contains(|character: char| character.is_control() && character != '\t') {
        return Err(Error::invalid(field, format!("{value:?} has a line break or another control character")));
    }
    Ok(value)
}

/// The addresses in `values`, each with its name.
pub(crate) fn mailboxes(field: &'static str, values: &[String]) -> Result<Vec<Mailbox>> {
    let mut mailboxes = Vec::new();
    for value in values {
        for Address { name, address, .. } in Address::parse_list(one_line(field, value)?.as_bytes(), None) {
            let unusable = || {
                Error::invalid(
                    field,
                    format!("{value:?} is not like \"Name <user@example.org>\", with an ASCII address"),
                )
            };
            mailboxes.push(Mailbox::new(
                name.as_deref(),
                &address.filter(|address| address.is_ascii() && is_usable(address)).ok_or_else(unusable)?,
            ));
        }
    }
    Ok(mailboxes)
}

/// The same, if there is at least one.
pub(crate) fn some_mailboxes(field: &'static str, values: &[String]) -> Result<Vec<Mailbox>> {
    let found = mailboxes(field, values)?;
    if found.is_empty() { Err(Error::invalid(field, "a mail needs both From and To")) } else { Ok(found) }
}

pub(crate) fn is_usable(address: &str) -> bool {
    let is_allowed = |letter: char| !letter.is_control() && !letter.is_whitespace() && !"<>,;".contains(letter);
    address.len() <= 254 && address.contains('@') && address.chars().all(is_allowed)
}

/// A file in memory.
#[derive(Clone)]
pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) content: Vec<u8>,
}

impl File {
    pub(crate) fn to_attachment(&self) -> Entity {
        Entity::default().file(&self.name, None, Disposition::Attachment, &self.content)
    }
}

impl std::fmt::Debug for File {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "File({:?}, {} bytes)", self.name, self.content.len())
    }
}
