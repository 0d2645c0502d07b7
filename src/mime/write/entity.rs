//! New parts and messages, with CRLF line ends. This is the only module that uses mail-builder.

use mail_builder::headers::Header;
use mail_builder::headers::address::Address;
use mail_builder::headers::content_type::ContentType;
use mail_builder::headers::raw::Raw;

use super::{body, multipart};
use crate::mime::{ContentField, TransferEncoding};

const CRLF: &str = "\r\n";

pub(crate) struct Mailbox {
    pub(crate) name: Option<String>,
    pub(crate) address: String,
}

/// A header and a body: a part, or a whole message.
#[derive(Default)]
#[must_use]
pub(crate) struct Entity {
    header: Vec<u8>,
    body: Vec<u8>,
}

impl Entity {
    fn with(mut self, name: &str, value: impl Header) -> Self {
        self.header.extend([name, ": "].concat().bytes());
        value.write_header(&mut self.header, name.len() + ": ".len());
        self
    }

    /// Adds a field whose value is legal as it is, and folds it.
    pub(crate) fn field(self, name: &str, value: &str) -> Self {
        self.with(name, Raw::new(value))
    }

    pub(crate) fn mailboxes(self, name: &str, mailboxes: &[Mailbox]) -> Self {
        let addresses =
            mailboxes.iter().map(|mailbox| Address::new_address(mailbox.name.as_deref(), &*mailbox.address));
        self.with(name, Address::new_list(addresses.collect()))
    }

    pub(crate) fn content_type(self, media_type: &str, parameters: &[(&str, &str)]) -> Self {
        let mut content_type = ContentType::new(media_type);
        for &(name, value) in parameters {
            content_type = content_type.attribute(name, value);
        }
        self.with(ContentField::Type.name(), content_type)
    }

    /// Sets the body, in quoted-printable.
    pub(crate) fn text(self, octets: &[u8]) -> Self {
        let body = body::encode(octets, TransferEncoding::QuotedPrintable, CRLF);
        Self { body, ..self }.field(ContentField::TransferEncoding.name(), "quoted-printable")
    }

    /// Sets the body, in base64.
    pub(crate) fn binary(self, octets: &[u8]) -> Self {
        let mut body = body::encode(octets, TransferEncoding::Base64, CRLF);
        // Chromium reads base64 line by line, and wants the last one ended.
        body.extend(CRLF.bytes());
        Self { body, ..self }.field(ContentField::TransferEncoding.name(), "base64")
    }

    /// Makes this a multipart. `unique` tells its boundary from that of any other of its subtype in the message.
    pub(crate) fn multipart(self, subtype: &str, unique: &str, parameters: &[(&str, &str)], parts: Vec<Self>) -> Self {
        // Neither base64 nor quoted-printable can produce `=_`, so no body can hold a boundary.
        let boundary = format!("=_{subtype}_{unique}");
        let mut body = Vec::new();
        for part in parts {
            body.extend(multipart::delimiter(boundary.as_bytes(), CRLF));
            body.extend(part.into_bytes());
        }
        body.extend(multipart::close_delimiter(boundary.as_bytes(), CRLF));
        body.extend(CRLF.bytes());
        // The blank line after the header serves as the line end of the first delimiter.
        body.drain(..CRLF.len());
        let parameters = [&[("boundary", &*boundary)], parameters].concat();
        Self { body, ..self }.content_type(&format!("multipart/{subtype}"), &parameters)
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        [&self.header, CRLF.as_bytes(), &self.body].concat()
    }
}
