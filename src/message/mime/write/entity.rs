//! New parts and messages, with CRLF line ends. This is the only module that uses mail-builder.

use mail_builder::headers::Header;
use mail_builder::headers::address::Address;
use mail_builder::headers::content_type::ContentType;
use mail_builder::headers::raw::Raw;

use super::{body, field, multipart};
use crate::base::codec::{replace, stable_hash, with_crlf};
use crate::message::mime::header::{self, Field};
use crate::message::mime::{ContentField, Disposition, Part, TransferEncoding, media};

const CRLF: &str = "\r\n";

pub(crate) struct Mailbox {
    pub(crate) name: Option<String>,
    /// Empty if only the name is known, which is then written as a group with no members.
    pub(crate) address: String,
}

impl Mailbox {
    pub(crate) fn new(name: Option<&str>, address: &str) -> Self {
        let name = name.map(|name| name.replace(char::is_control, " ").chars().take(200).collect());
        // Only a server with SMTPUTF8 takes a domain that is not in A-labels.
        let international = address.rsplit_once('@').filter(|(_, domain)| !domain.is_ascii());
        let in_ascii =
            international.and_then(|(user, domain)| Some(format!("{user}@{}", url::Host::parse(domain).ok()?)));
        Self { name, address: in_ascii.unwrap_or_else(|| address.into()) }
    }
}

impl std::fmt::Display for Mailbox {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.name, &*self.address) {
            (Some(name), "") => formatter.write_str(name),
            (Some(name), address) => write!(formatter, "{name} <{address}>"),
            (None, address) => formatter.write_str(address),
        }
    }
}

pub(super) fn media_type_of_file<'t>(name: &str, declared: Option<&'t str>, octets: &[u8]) -> &'t str {
    let is_usable = |found: &&str| media::is_for_a_file(found) && !media::is_generic(found);
    let candidates = [declared, media::sniff(octets), media::from_file_name(name)];
    candidates.into_iter().flatten().find(is_usable).unwrap_or("application/octet-stream")
}

/// A header and a body: a part, or a whole message.
#[derive(Clone, Default)]
#[must_use]
pub(crate) struct Entity {
    pub(super) header: Vec<u8>,
    pub(super) body: Vec<u8>,
}

impl Entity {
    /// A copy of a part's body and of the fields that describe it.
    pub(crate) fn content_of(part: Part<'_>) -> Self {
        Self::with_fields_of(part, |field| field.describes_content()).with_body_of(part)
    }

    /// A copy of those fields of a part that are wanted.
    pub(crate) fn with_fields_of(part: Part<'_>, is_wanted: impl Fn(&Field<'_>) -> bool) -> Self {
        let lines = header::fields(part.raw_header())
            .filter(is_wanted)
            .map(|field| part.raw_header()[field.span].trim_ascii_end());
        let header = Vec::from_iter(lines.flat_map(|line| [line, b"\n"])).concat();
        Self { header: with_crlf(&replace(&header, b"\r\r\n", b"\n")), body: Vec::new() }
    }

    /// Sets the body to a copy of a part's, in its transfer encoding.
    pub(crate) fn with_body_of(self, part: Part<'_>) -> Self {
        Self { body: with_crlf(part.raw_body()), ..self }
    }

    fn with(mut self, name: &str, value: impl Header) -> Self {
        self.header.extend([name, ": "].concat().bytes());
        value.write_header(&mut self.header, name.len() + ": ".len());
        self
    }

    /// Adds a field whose value is legal as it is, and folds it.
    pub(crate) fn field(self, name: &str, value: &str) -> Self {
        self.with(name, Raw::new(value))
    }

    /// Adds a field of any text.
    pub(crate) fn text_field(self, name: &str, text: &str) -> Self {
        self.field(name, &field::unstructured(&text.replace(char::is_control, " ")))
    }

    /// Adds a list of addresses, unless it is empty.
    pub(crate) fn mailboxes(self, name: &str, mailboxes: &[Mailbox]) -> Self {
        if mailboxes.is_empty() {
            return self;
        }
        let addresses = mailboxes.iter().map(|Mailbox { name, address }| match &**address {
            "" => Address::new_group(name.as_deref(), Vec::new()),
            address => Address::new_address(name.as_deref(), address),
        });
        self.with(name, Address::new_list(addresses.collect()))
    }

    pub(crate) fn content_type(self, media_type: &str, parameters: &[(&str, &str)]) -> Self {
        let mut content_type = ContentType::new(media_type);
        for &(name, value) in parameters {
            content_type = content_type.attribute(name, value);
        }
        self.with(ContentField::Type.name(), content_type)
    }

    pub(crate) fn disposition(self, disposition: Disposition, name: &str) -> Self {
        self.field(ContentField::Disposition.name(), &field::disposition(disposition, name))
    }

    /// Sets the body, in quoted-printable.
    pub(crate) fn text(self, octets: &[u8]) -> Self {
        let body = body::encode(octets, TransferEncoding::QuotedPrintable, CRLF);
        Self { body, ..self }.field(ContentField::TransferEncoding.name(), "quoted-printable")
    }

    /// Makes this a text in UTF-8, with its lines ended as mail has them.
    pub(crate) fn utf8(self, media_type: &str, text: &str) -> Self {
        self.content_type(media_type, &[("charset", "utf-8")]).text(&with_crlf(text.as_bytes()))
    }

    /// Makes this an attached message.
    pub(crate) fn message(self, mime: Vec<u8>) -> Self {
        Self { body: mime, ..self }.content_type("message/rfc822", &[])
    }

    /// Says so if the body of a message or a multipart is not ASCII.
    pub(crate) fn with_eight_bits_declared(self) -> Self {
        if self.body.is_ascii() { self } else { self.field(ContentField::TransferEncoding.name(), "8bit") }
    }

    /// Sets the body, in base64.
    pub(crate) fn binary(self, octets: &[u8]) -> Self {
        let mut body = body::encode(octets, TransferEncoding::Base64, CRLF);
        // Chromium reads base64 line by line, and wants the last one ended.
        body.extend(CRLF.bytes());
        Self { body, ..self }.field(ContentField::TransferEncoding.name(), "base64")
    }

    /// Makes this a file. Without a usable `media_type` it gets the one that its octets or its name show.
    pub(crate) fn file(self, name: &str, media_type: Option<&str>, disposition: Disposition, octets: &[u8]) -> Self {
        self.content_type(media_type_of_file(name, media_type, octets), &[])
            .disposition(disposition, name)
            .binary(octets)
    }

    pub(crate) fn mixed(self, parts: Vec<Self>) -> Self {
        self.multipart("mixed", &Self::fingerprint(&parts), &[], parts)
    }

    /// These fields above `body`, or above a multipart of it and `attachments` if there are any.
    pub(crate) fn with_content(mut self, body: Self, attachments: Vec<Self>) -> Self {
        if !attachments.is_empty() {
            return self.mixed([body].into_iter().chain(attachments).collect());
        }
        self.header.extend(body.header);
        Self { body: body.body, ..self }
    }

    /// Text for a boundary that none of `parts` has in it, and that is the same on every run.
    pub(crate) fn fingerprint(parts: &[Self]) -> String {
        // Only a body that is not encoded can hold a boundary.
        let of_body = |body: &[u8]| if memchr::memmem::find(body, b"=_").is_some() { stable_hash(body) } else { 0 };
        let hash = parts
            .iter()
            .fold(0_u64, |hash, part| hash.rotate_left(5) ^ stable_hash(&part.header) ^ of_body(&part.body));
        format!("{hash:016x}")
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

    /// These fields, followed by the fields and the body of a part that is written already.
    pub(crate) fn above(self, mut part: Vec<u8>) -> Vec<u8> {
        part.splice(..0, self.header);
        part
    }

    /// Ends the last line of a text without adding to it, as a whole message needs. Other bodies end so already.
    pub(crate) fn with_last_line_ended(mut self) -> Self {
        if self.body.last().is_some_and(|&last| last != b'\n') {
            self.body.extend(["=", CRLF].concat().bytes());
        }
        self
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        [&self.header, CRLF.as_bytes(), &self.body].concat()
    }
}
