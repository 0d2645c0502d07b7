//! What a caller gives for a new mail.

use super::entity::media_type_of_file;
use super::{Disposition, Entity, Mailbox, field};
use crate::base::codec::{Decoding, charset, stable_hash, starts_with_ignore_case};
use crate::base::diag::{Error, Result};
use crate::base::uri;
use crate::message::mime::{Address, media};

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
                let form = "\"Name <user@example.org>\", with only ASCII before the @";
                Error::invalid(field, format!("{value:?} is not like {form}"))
            };
            let mailbox =
                address.filter(|address| is_usable(address)).map(|address| Mailbox::new(name.as_deref(), &address));
            mailboxes.push(mailbox.filter(|mailbox| mailbox.address.is_ascii()).ok_or_else(unusable)?);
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

/// Header fields besides those that have an option of their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct OwnFields(Vec<(String, String)>);

impl OwnFields {
    pub(crate) fn add(&mut self, name: String, value: String) {
        self.0.push((name, value));
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(own, _)| own.eq_ignore_ascii_case(name))
    }

    pub(crate) fn add_to(&self, top: Entity) -> Result<Entity> {
        self.0.iter().try_fold(top, |top, (name, value)| with_field(top, name, one_line("header", value)?.trim()))
    }
}

fn with_field(top: Entity, name: &str, value: &str) -> Result<Entity> {
    let is_one_of = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let refuse = |reason: &str| Err(Error::invalid("header", format!("{name:?} {reason}")));
    if !(1..70).contains(&name.len()) || !name.bytes().all(|byte| byte.is_ascii_graphic() && byte != b':') {
        return refuse("is no name of a field");
    }
    if is_one_of(&["From", "To", "Cc", "Subject", "Date"]) {
        return refuse("has an option of its own");
    }
    if is_one_of(&["MIME-Version"]) || (starts_with_ignore_case(name, "Content-") && !is_one_of(&["Content-Language"]))
    {
        return refuse("describes the body, and is written with it");
    }
    if is_one_of(&["Reply-To", "Sender", "Bcc", "Mail-Followup-To", "Disposition-Notification-To"]) {
        return Ok(top.mailboxes(name, &mailboxes("header", &[value.into()])?));
    }
    // What stands in angle brackets is for programs, which decode no RFC 2047 words there.
    let (phrase, bracketed) = value.split_at(value.find('<').filter(|_| value.ends_with('>')).unwrap_or(value.len()));
    let longest_word = value.split_ascii_whitespace().map(str::len).max().unwrap_or(0);
    match value {
        _ if value.is_ascii() && name.len() + longest_word < 990 => Ok(top.field(name, value)),
        _ if bracketed.is_empty() => Ok(top.text_field(name, value)),
        _ if !bracketed.is_ascii() => refuse("must have only ASCII between < and >; escape the rest"),
        _ if bracketed.len() + name.len() >= 990 => refuse("has a word that is too long for a line of mail"),
        _ => Ok(top.field(name, &format!("{} {bracketed}", field::unstructured(phrase.trim_end())))),
    }
}

/// The picture in a `data:` URL, with a file name that comes from its content.
pub(crate) fn picture_in_data_url(url: &str) -> Option<(String, Vec<u8>)> {
    let (declared, octets) = uri::read_data_url(url)?;
    let media_type = Some(media::sniff(&octets).unwrap_or(&declared)).filter(|found| found.starts_with("image/"))?;
    Some((format!("picture-{:016x}.{}", stable_hash(&octets), media::extension(media_type)?), octets))
}

/// What a text must be labelled with, since without a label it is ASCII. Markup in an older charset names that itself.
pub(crate) fn charset_of_file(media_type: &str, octets: &[u8]) -> Option<&'static str> {
    match media_type.strip_prefix("text/")? {
        _ if str::from_utf8(octets).is_ok() && !octets.contains(&0) => Some("utf-8"),
        "html" | "xml" => None,
        _ if octets.starts_with(b"\xff\xfe") || octets.starts_with(b"\xfe\xff") => Some("utf-16"),
        _ => match charset::choose(octets, []).decoding {
            Decoding::Web(found) => Some(found.name()),
            Decoding::Legacy(_) => None,
        },
    }
}

/// A file in memory.
#[derive(Clone)]
pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) content: Vec<u8>,
}

impl File {
    pub(crate) fn to_attachment(&self) -> Entity {
        let media_type = media_type_of_file(&self.name, None, &self.content);
        let charset = charset_of_file(media_type, &self.content).map(|charset| ("charset", charset));
        Entity::default()
            .content_type(media_type, charset.as_slice())
            .disposition(Disposition::Attachment, &self.name)
            .binary(&self.content)
    }
}

impl std::fmt::Debug for File {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "File({:?}, {} bytes)", self.name, self.content.len())
    }
}
