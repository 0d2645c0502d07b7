//! One message, appointment, contact or the like.

use std::borrow::Cow;

use super::properties::Properties;
use super::{tag, zone};
use crate::base::codec::{Decoding, charset};

/// How deep attached messages are followed.
pub(super) const DEEPEST: usize = 32;

#[derive(Default)]
pub(crate) struct Item {
    pub(crate) properties: Properties,
    pub(crate) recipients: Vec<Properties>,
    pub(crate) attachments: Vec<Attachment>,
    /// What could not be read, in words.
    pub(crate) losses: Vec<String>,
    /// How its 8-bit strings were read, if anything told.
    pub(crate) decoding: Option<Decoding>,
}

/// The class of an occurrence that differs from its series, which has it as an attachment.
pub(crate) const OCCURRENCE: &str = "IPM.OLE.CLASS.{00061055-";

#[derive(Default)]
pub(crate) struct Attachment {
    pub(crate) properties: Properties,
    /// An attached message. A file is among the properties.
    pub(crate) item: Option<Item>,
    /// It was an OLE object, which the text has a place for.
    pub(crate) is_object: bool,
}

/// The code page that Windows has for a language, unless it is the Western one.
fn code_page_of_locale(locale: i64) -> Option<i64> {
    Some(match locale & 0x3ff {
        0x04 if matches!(locale, 0x0804 | 0x1004) => 936,
        0x04 => 950,
        0x11 => 932,
        0x12 => 949,
        0x1e => 874,
        0x05 | 0x0e | 0x15 | 0x18 | 0x1b | 0x24 => 1250,
        0x02 | 0x19 | 0x22 | 0x23 => 1251,
        0x08 => 1253,
        0x1f => 1254,
        0x0d => 1255,
        0x01 | 0x29 => 1256,
        0x25..=0x27 => 1257,
        0x2a => 1258,
        _ => return None,
    })
}

/// The code page that Windows has for the script of a charset of the Internet, unless it is Latin or any.
fn code_page_for_script(charset: i64) -> Option<i64> {
    Some(match charset {
        50220..=50222 | 51932 => 932,
        52936 | 54936 => 936,
        50225 | 51949 => 949,
        28592 => 1250,
        20866 | 21866 | 28595 => 1251,
        28597 => 1253,
        28599 => 1254,
        28598 | 38598 => 1255,
        28596 => 1256,
        874 | 932 | 936 | 949 | 950 | 1250 | 1251 | 1253..=1258 => charset,
        _ => return None,
    })
}

fn label(code_page: i64) -> Cow<'static, [u8]> {
    format!("cp{code_page}").into_bytes().into()
}

impl Item {
    /// Decodes the 8-bit strings, once all properties have been read.
    pub(super) fn finish(mut self) -> Self {
        let number = |tag: u16| self.properties.number(tag);
        let internet = number(tag::INTERNET_CODE_PAGE);
        let declared = number(tag::MESSAGE_CODE_PAGE).filter(|&page| !matches!(page, 0 | 1200 | 20127));
        let code_page = declared
            .or_else(|| code_page_for_script(internet?))
            .or_else(|| code_page_of_locale(number(tag::MESSAGE_LOCALE_ID)?));
        // A name alone is too short to tell a charset by.
        let texts = self.properties.local_texts().chain(self.recipients.iter().flat_map(Properties::local_texts));
        let sample = texts.filter(|text| !text.is_ascii()).collect::<Vec<_>>().join(&b' ');
        let usual = charset::choose(&sample, code_page.map(label)).decoding;
        let decoding = |tag: u16, octets: &[u8]| match tag {
            tag::HTML => html_decoding(octets, internet),
            _ if sample.is_empty() => charset::choose(octets, code_page.map(label)).decoding,
            _ => usual,
        };
        let attachments = self.attachments.iter_mut().map(|attachment| &mut attachment.properties);
        for properties in attachments.chain(&mut self.recipients).chain([&mut self.properties]) {
            properties.decode_local_texts(decoding);
        }
        let is_western =
            self.properties.number(tag::MESSAGE_LOCALE_ID).is_some() || matches!(internet, Some(1252 | 28591));
        let stated =
            code_page.or(is_western.then_some(1252)).and_then(|page| Decoding::of_code_page(page.try_into().ok()?));
        self.decoding = if sample.is_empty() { stated } else { Some(usual) };
        let attached = self.attachments.iter_mut().filter_map(|attachment| attachment.item.as_mut());
        for occurrence in attached.filter(|item| item.is_a(OCCURRENCE)) {
            occurrence.properties.complete_from(&self.properties, &zone::TAGS);
            occurrence.properties.complete_from(&self.properties, &[tag::SUBJECT, tag::LOCATION, tag::IS_ALL_DAY]);
        }
        self
    }

    /// The HTML body, if it is stored as such.
    pub(crate) fn html(&self) -> Option<Cow<'_, str>> {
        self.properties.text(tag::HTML).map(Cow::Borrowed).or_else(|| {
            let octets = self.properties.binary(tag::HTML).filter(|octets| !octets.is_empty())?;
            Some(html_decoding(octets, self.properties.number(tag::INTERNET_CODE_PAGE)).decode(octets))
        })
    }

    /// Whether the message class, such as `IPM.Note`, is `class` or a kind of it.
    pub(crate) fn is_a(&self, class: &str) -> bool {
        self.properties
            .text(tag::MESSAGE_CLASS)
            .is_some_and(|own| crate::base::codec::starts_with_ignore_case(own, class))
    }
}

fn html_decoding(octets: &[u8], code_page: Option<i64>) -> Decoding {
    charset::choose(octets, code_page.filter(|&page| page != 20127).map(label)).decoding
}
