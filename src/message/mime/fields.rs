//! Any field of a header, for the caller.

use std::fmt;

use super::header::fields;
use super::{Address, ContentField, Message, Part, parameters};
use crate::base::codec::words;
use crate::base::diag::names::named_enum;

named_enum! {
    /// How the sender wants a part shown ([RFC 2183](https://www.rfc-editor.org/rfc/rfc2183)).
    pub enum Disposition as "disposition" {
        /// In its place.
        Inline = "inline",
        /// As a file. So is any kind that is not known.
        Attachment = "attachment",
    }
}

/// One field of a header: a cheap handle.
#[derive(Clone, Copy)]
pub struct HeaderField<'m> {
    part: Part<'m>,
    name: &'m [u8],
    value: &'m [u8],
}

impl<'m> HeaderField<'m> {
    /// The name, in the case that it is written in.
    pub fn name(&self) -> &'m str {
        str::from_utf8(self.name).unwrap_or_default()
    }

    /// All that follows the colon, folds included.
    pub fn raw(&self) -> &'m [u8] {
        self.value
    }

    /// The value unfolded, with RFC 2047 reversed. It is not escaped.
    pub fn text(&self) -> String {
        words::to_text(self.value, self.part.charset_of_raw(self.value).as_deref())
    }

    /// The value as a list of addresses.
    pub fn addresses(&self) -> Vec<Address> {
        Address::parse_list(self.value, self.part.charset_of_raw(self.value).as_deref())
    }
}

impl fmt::Debug for HeaderField<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "HeaderField({}: {:?})", self.name(), self.text())
    }
}

impl<'m> Part<'m> {
    /// Every field of the part's own header, in order. Those of an attached message are had by
    /// [opening](Self::open_message) it.
    pub fn fields(&self) -> impl Iterator<Item = HeaderField<'m>> + use<'m> {
        let part = *self;
        fields(self.raw_header()).map(move |field| HeaderField { part, name: field.name, value: field.value })
    }

    /// What its Content-Disposition says, if it has one.
    pub fn disposition(&self) -> Option<Disposition> {
        match parameters::main_value(self.field(ContentField::Disposition)?) {
            b"" => None,
            kind if kind.eq_ignore_ascii_case(b"inline") => Some(Disposition::Inline),
            _ => Some(Disposition::Attachment),
        }
    }
}

impl Message<'_> {
    /// Every field of the message's header, in order.
    pub fn fields(&self) -> impl Iterator<Item = HeaderField<'_>> {
        self.top().fields()
    }
}
