//! TNEF, the format of `winmail.dat` ([MS-OXTNEF](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxtnef)):
//! a row of attributes, some of which hold lists of properties.

use super::item::{Attachment, DEEPEST, Item};
use super::names::{self, FIRST_NAMED_TAG};
use super::octets::Octets;
use super::properties::{LIST, Properties, TYPE_OBJECT, Value, fixed_size};
use super::tag;

const SIGNATURE: &[u8] = b"\x78\x9f\x3e\x22";
const INTERFACE_ID_LEN: usize = 16;

/// Of recipients, and of attachments. Each takes a dozen octets in the file and far more in memory, and Outlook allows 2,048.
const MOST_ROWS: usize = 20_000;

const SUBJECT: u16 = 0x8004;
const MESSAGE_CLASS: u16 = 0x8008;
const BODY: u16 = 0x800c;
const ATTACHMENT_DATA: u16 = 0x800f;
const ATTACHMENT_TITLE: u16 = 0x8010;
const ATTACHMENT_START: u16 = 0x9002;
const MESSAGE_PROPERTIES: u16 = 0x9003;
const RECIPIENTS: u16 = 0x9004;
const ATTACHMENT_PROPERTIES: u16 = 0x9005;
const CODE_PAGE: u16 = 0x9007;

/// `None` if it is no TNEF. Damage is among the item's losses.
pub(crate) fn read(octets: &[u8]) -> Option<Item> {
    read_at(octets, 0)
}

fn read_at(octets: &[u8], depth: usize) -> Option<Item> {
    let mut rest = Octets(octets.strip_prefix(SIGNATURE)?);
    let _key = rest.u16()?;
    let mut reader = Reader { item: Item::default(), depth };
    // Writers leave a line end or zeros after the last attribute.
    while rest.0.iter().any(|octet| !matches!(octet, 0 | b'\r' | b'\n')) {
        if reader.attribute(&mut rest).is_none() {
            reader.item.losses.push("the TNEF data is cut short or damaged, and its end is lost".into());
            break;
        }
    }
    reader.item.losses.dedup();
    Some(reader.item.finish())
}

struct Reader {
    item: Item,
    depth: usize,
}

impl Reader {
    fn attribute(&mut self, rest: &mut Octets<'_>) -> Option<()> {
        let (_level, id, _type, len) =
            (rest.u8().filter(|level| matches!(level, 1 | 2))?, rest.u16()?, rest.u16()?, rest.u32()?);
        let data = rest.take(len as usize)?;
        let _checksum = rest.u16();
        if self.take_in(id, Octets(data)).is_none() {
            self.item.losses.push("some properties in the TNEF data are damaged".into());
        }
        Some(())
    }

    /// A property outranks the older attribute that says the same.
    fn take_in(&mut self, id: u16, mut data: Octets<'_>) -> Option<()> {
        let (text, message) = (|| Value::LocalText(data.0.to_vec()), &mut self.item.properties);
        match id {
            SUBJECT => message.set_if_missing(tag::SUBJECT, text()),
            MESSAGE_CLASS => message.set_if_missing(tag::MESSAGE_CLASS, text()),
            BODY => message.set_if_missing(tag::BODY, text()),
            CODE_PAGE => message.set_if_missing(tag::MESSAGE_CODE_PAGE, Value::Number(data.u32()?.into())),
            MESSAGE_PROPERTIES => read_properties(&mut data, message)?,
            RECIPIENTS => {
                let room = MOST_ROWS - self.item.recipients.len();
                for _ in 0..data.u32().filter(|&count| count as usize <= room)? {
                    read_properties(&mut data, self.item.recipients.push_mut(Properties::default()))?;
                }
            }
            ATTACHMENT_START if self.item.attachments.len() >= MOST_ROWS => return None,
            ATTACHMENT_START => self.item.attachments.push(Attachment::default()),
            ATTACHMENT_TITLE => self.attachment().properties.set_if_missing(tag::ATTACH_FILENAME, text()),
            ATTACHMENT_DATA => {
                self.attachment().properties.set_if_missing(tag::ATTACH_DATA, Value::Binary(data.0.to_vec()))
            }
            ATTACHMENT_PROPERTIES => {
                let (depth, attachment) = (self.depth + 1, self.attachment());
                read_properties(&mut data, &mut attachment.properties)?;
                let content = attachment.properties.binary(tag::ATTACH_DATA).filter(|_| depth < DEEPEST);
                attachment.item = content.and_then(|content| read_at(content, depth));
                if attachment.item.is_some() {
                    attachment.properties.set(tag::ATTACH_DATA, Value::Binary(Vec::new()));
                }
            }
            _ => {}
        }
        Some(())
    }

    fn attachment(&mut self) -> &mut Attachment {
        let attachments = &mut self.item.attachments;
        if attachments.is_empty() {
            attachments.push(Attachment::default());
        }
        let last = attachments.len() - 1;
        &mut attachments[last]
    }
}

fn padded<'a>(rest: &mut Octets<'a>, len: usize) -> Option<&'a [u8]> {
    let value = rest.take(len)?;
    rest.take(len.next_multiple_of(4) - len);
    Some(value)
}

/// Each count is only believed as far as there are octets to go with it.
fn read_properties(rest: &mut Octets<'_>, properties: &mut Properties) -> Option<()> {
    for _ in 0..rest.u32()? {
        let (full_type, tag) = (rest.u16()?, rest.u16()?);
        let mut kept_as = Some(tag);
        if tag >= FIRST_NAMED_TAG {
            let (set, is_string, number) = (rest.take(16)?, rest.u32()? != 0, rest.u32()?);
            padded(rest, if is_string { number as usize } else { 0 })?;
            kept_as = names::stand_in(set, number).filter(|_| !is_string);
        }
        let (value_type, size) = (full_type & !LIST, fixed_size(full_type & !LIST));
        let count = if full_type & LIST != 0 || size.is_none() { rest.u32()? } else { 1 };
        for _ in 0..count {
            let len = size.or_else(|| Some(rest.u32()? as usize))?;
            let octets = padded(rest, len)?;
            let octets = if value_type == TYPE_OBJECT { octets.get(INTERFACE_ID_LEN..)? } else { octets };
            kept_as.into_iter().for_each(|tag| properties.take_in(tag, full_type, octets.to_vec()));
        }
    }
    Some(())
}
