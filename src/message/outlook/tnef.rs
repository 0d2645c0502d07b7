//! TNEF, the format of `winmail.dat` ([MS-OXTNEF](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxtnef)):
//! a row of attributes, some of which hold lists of properties.

use super::item::{Attachment, DEEPEST, Item};
use super::names::{self, FIRST_NAMED_TAG};
use super::octets::Octets;
use super::properties::{LIST, Properties, TYPE_OBJECT, Value, fixed_size};
use super::{object, tag};

use crate::base::codec::find_ignore_case;

const SIGNATURE: &[u8] = b"\x78\x9f\x3e\x22";
const INTERFACE_ID_LEN: usize = 16;

/// Of recipients, and of attachments. Each takes a dozen octets in the file and far more in memory, and Outlook allows 2,048.
const MOST_ROWS: usize = 20_000;

const START: u16 = 0x0006;
const END: u16 = 0x0007;
const FROM: u16 = 0x8000;
const SENT: u16 = 0x8005;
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

const RENDERED_AS_OBJECT: u16 = 2;
const METHOD_OLE: i64 = 6;

/// `None` if it is no TNEF. Damage is among the item's losses.
pub(crate) fn read(octets: &[u8]) -> Option<Item> {
    read_at(octets, 0)
}

fn read_at(octets: &[u8], depth: usize) -> Option<Item> {
    let mut rest = Octets(octets.strip_prefix(SIGNATURE)?);
    let _key = rest.u16()?;
    let mut reader = Reader { item: Item::default(), depth, has_checksums: false };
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
    has_checksums: bool,
}

impl Reader {
    fn attribute(&mut self, rest: &mut Octets<'_>) -> Option<()> {
        let (_level, id, _type, len) =
            (rest.u8().filter(|level| matches!(level, 1 | 2))?, rest.u16()?, rest.u16()?, rest.u32()?);
        let data = rest.take(len as usize)?;
        let sum = data.iter().fold(0_u16, |sum, &octet| sum.wrapping_add(octet.into()));
        // Old writers get that of the class wrong, and some write none.
        let stated = rest.u16().unwrap_or(sum);
        self.has_checksums |= stated != 0;
        if stated != sum && id != MESSAGE_CLASS && self.has_checksums {
            self.item
                .losses
                .push("the TNEF data is damaged: a checksum is wrong, so its text or a file may be wrong too".into());
        }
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
            MESSAGE_CLASS => message.set_if_missing(tag::MESSAGE_CLASS, class_for(data.0).unwrap_or_else(text)),
            START | END | SENT => {
                let tag = [(START, tag::START_DATE), (END, tag::END_DATE)]
                    .iter()
                    .find(|row| row.0 == id)
                    .map_or(tag::CLIENT_SUBMIT_TIME, |row| row.1);
                time(data).into_iter().for_each(|time| message.set_if_missing(tag, time));
            }
            FROM => {
                let sender = sender(data)
                    .into_iter()
                    .flat_map(|(name, address)| [(tag::SENDER.name, name), (tag::SENDER.address, address)]);
                sender.for_each(|(tag, text)| message.set_if_missing(tag, Value::LocalText(text.into())));
            }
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
            ATTACHMENT_START => {
                let attachment = self.item.attachments.push_mut(Attachment::default());
                attachment.is_object = data.u16() == Some(RENDERED_AS_OBJECT);
                data.u32()
                    .into_iter()
                    .for_each(|place| attachment.properties.set(tag::RENDERING_POSITION, Value::Number(place.into())));
            }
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
                } else if attachment.is_object || attachment.properties.number(tag::ATTACH_METHOD) == Some(METHOD_OLE) {
                    object::unpack(attachment);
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

/// The attribute has Microsoft Mail's names for some classes.
fn class_for(old: &[u8]) -> Option<Value> {
    let classes = [
        ("Mail.Note", "IPM.Note"),
        ("Mail.Read Receipt", "Report.IPM.Note.IPNRN"),
        ("Mail.Non-Delivery", "Report.IPM.Note.NDR"),
        ("Schedule.MtgRespP", "IPM.Schedule.Meeting.Resp.Pos"),
        ("Schedule.MtgRespN", "IPM.Schedule.Meeting.Resp.Neg"),
        ("Schedule.MtgRespA", "IPM.Schedule.Meeting.Resp.Tent"),
        ("Schedule.MtgReq", "IPM.Schedule.Meeting.Request"),
        ("Schedule.MtgCncl", "IPM.Schedule.Meeting.Canceled"),
    ];
    let is_it = |name: &str| find_ignore_case(old, &format!("IPM.Microsoft {name}")).is_some();
    classes.into_iter().find(|(name, _)| is_it(name)).map(|(_, class)| Value::Text(class.into()))
}

/// It names no zone, and is taken as UTC.
fn time(mut data: Octets<'_>) -> Option<Value> {
    let year = data.u16()? as i16;
    let mut next = || i8::try_from(data.u16()?).ok();
    let clock = jiff::civil::DateTime::new(year, next()?, next()?, next()?, next()?, next()?, 0).ok()?;
    Some(Value::Time(jiff::tz::Offset::UTC.to_timestamp(clock).ok()?.as_second()))
}

/// The name, and the address without its kind, such as `SMTP:`.
fn sender(mut data: Octets<'_>) -> Option<(&[u8], &[u8])> {
    let (_kind_and_size, name_len, _address_len) = (data.u32()?, data.u16()?, data.u16()?);
    let (name, address) = (Octets(data.take(name_len.into())?).string()?, data.string()?);
    Some((name, address.splitn(2, |&octet| octet == b':').last()?))
}

/// Each count is only believed as far as there are octets to go with it.
fn read_properties(rest: &mut Octets<'_>, properties: &mut Properties) -> Option<()> {
    for _ in 0..rest.u32()? {
        let (full_type, tag) = (rest.u16()?, rest.u16()?);
        let mut kept_as = Some(tag);
        if tag >= FIRST_NAMED_TAG {
            let (set, is_string, number) = (rest.take(16)?, rest.u32()? != 0, rest.u32()?);
            rest.padded(if is_string { number as usize } else { 0 })?;
            kept_as = names::stand_in(set, number).filter(|_| !is_string);
        }
        let (value_type, size) = (full_type & !LIST, fixed_size(full_type & !LIST));
        let count = if full_type & LIST != 0 || size.is_none() { rest.u32()? } else { 1 };
        for _ in 0..count {
            let len = size.or_else(|| Some(rest.u32()? as usize))?;
            let octets = rest.padded(len)?;
            let octets = if value_type == TYPE_OBJECT { octets.get(INTERFACE_ID_LEN..)? } else { octets };
            kept_as.into_iter().for_each(|tag| properties.take_in(tag, full_type, octets.to_vec()));
        }
    }
    Some(())
}
