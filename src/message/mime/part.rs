use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::node::{Body, Node, section_number};
use super::{ContentField, Message, PartKind, TransferEncoding, header, parameters};
use crate::base::codec::{find_ignore_case, uuencode, words};
use crate::base::diag::PartId;
use crate::base::uri::{self, label};

/// Has the length of a body that Apple Mail has taken out.
pub(crate) const LEFT_OUT_FIELD: &str = "X-Apple-Content-Length";

/// One part of a [`Message`]: a cheap handle.
#[derive(Clone, Copy)]
pub struct Part<'m> {
    message: &'m Message<'m>,
    index: usize,
}

impl<'m> Part<'m> {
    pub(super) fn new(message: &'m Message<'m>, index: usize) -> Self {
        Self { message, index }
    }

    /// The IMAP section number, or for a part of an [opened](Self::open_message) message an id like it.
    pub fn id(&self) -> PartId {
        let mut id = section_number(&self.message.nodes, self.index);
        id.0.insert_str(0, &self.message.lineage.id_prefix);
        id
    }

    /// The declared media type in lower case, or MIME's default if there is none.
    pub fn media_type(&self) -> Cow<'m, str> {
        if let Some(common) = super::media::from_number(self.node().declared_type) {
            return common.into();
        }
        let declared =
            self.field(ContentField::Type).map(parameters::main_value).and_then(|name| str::from_utf8(name).ok());
        match (self.kind(), declared.filter(|name| super::media::is_well_formed(name))) {
            (PartKind::Unsplit, _) if self.holds_raw_mime() => "application/octet-stream".into(),
            (PartKind::Leaf, None) if self.node().wraps_message => "message/rfc822".into(),
            (PartKind::Unsplit, _) | (PartKind::Leaf, None) => "text/plain".into(),
            (_, Some(name)) if name.bytes().any(|byte| byte.is_ascii_uppercase()) => name.to_ascii_lowercase().into(),
            (_, Some(name)) => name.into(),
            (PartKind::Message, None) => "message/rfc822".into(),
            (_, None) => "multipart/mixed".into(),
        }
    }

    /// A parameter of the Content-Type, such as `charset`, with RFC 2231 reversed.
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.parameter_of(ContentField::Type, name)
    }

    /// The Content-Location with RFC 2047 reversed and 8-bit octets escaped. It may be relative.
    pub fn content_location(&self) -> Option<String> {
        self.location_octets().map(|octets| uri::from_octets(&octets).into_owned())
    }

    /// The Content-ID without its angle brackets.
    pub fn content_id(&self) -> Option<String> {
        let id = label::bare_id(self.field(ContentField::Id)?);
        (!id.is_empty()).then(|| uri::from_octets(&id).into_owned())
    }

    /// The file name that the sender gave. It is untrusted text: pass it through
    /// [`FileNames::claim_whole`](crate::FileNames::claim_whole) before using it in a path.
    pub fn file_name(&self) -> Option<String> {
        let name = self.parameter_of(ContentField::Disposition, "filename");
        let in_body = || {
            let encoded = Some(self.raw_body()).filter(|_| self.transfer_encoding() == TransferEncoding::Uuencode)?;
            Some(words::to_text(uuencode::file_name(encoded)?, None))
        };
        name.or_else(|| self.parameter("name")).or_else(in_body).filter(|name| !name.is_empty())
    }

    /// The first header field called `name`, as text: unfolded, with RFC 2047 reversed.
    pub fn header(&self, name: &str) -> Option<String> {
        self.raw_field(name).map(|value| words::to_text(value, self.charset_of_raw(value).as_deref()))
    }

    /// The header block as it stands in the input, without the blank line after it.
    pub fn raw_header(&self) -> &'m [u8] {
        &self.message.input()[self.header_span()]
    }

    /// The body as it stands in the input, still in its transfer encoding.
    pub fn raw_body(&self) -> &'m [u8] {
        match &self.node().content {
            Body::Span => &self.message.input()[self.body_span()],
            Body::Owned(octets) => octets,
            Body::Absent { .. } => &[],
        }
    }

    /// Whether the message was [built](crate::MessageBuilder::absent_body) without this body, which then reads as empty.
    pub fn is_absent(&self) -> bool {
        matches!(self.node().content, Body::Absent { .. })
    }

    /// Whether Apple Mail has taken the body out, to keep it elsewhere.
    pub(crate) fn is_left_out(&self) -> bool {
        self.raw_body().trim_ascii_start().is_empty()
            && self.raw_field(LEFT_OUT_FIELD).is_some_and(|len| len.trim_ascii() != b"0")
    }

    /// Where the part stands in the input, header and body. The input of a [built](crate::MessageBuilder) message is
    /// its headers and delimiters alone.
    pub fn span(&self) -> Range<usize> {
        self.node().header.start..self.node().body.end
    }

    /// Whether the part holds other parts: a multipart or an attached message.
    pub fn is_container(&self) -> bool {
        !matches!(self.kind(), PartKind::Leaf | PartKind::Unsplit)
    }

    /// The container that holds this part.
    pub fn parent(&self) -> Option<Part<'m>> {
        self.node().parent.map(|parent| self.at(parent as usize))
    }

    /// The parts directly inside this one. An attached message has one, which has that message's header.
    pub fn children(&self) -> impl Iterator<Item = Part<'m>> + Clone + use<'m> {
        let (this, end) = (*self, self.subtree().end);
        let within = move |index: usize| (index < end).then(|| this.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.subtree().end))
    }

    pub(super) fn node(&self) -> &'m Node {
        &self.message.nodes[self.index]
    }

    pub(super) fn at(&self, index: usize) -> Self {
        Self { index, ..*self }
    }

    pub(crate) fn message(&self) -> &'m Message<'m> {
        self.message
    }

    pub(crate) fn index(&self) -> usize {
        self.index
    }

    /// A number that no other part has, in this message or in any that is opened from the same input.
    pub(crate) fn key(&self) -> usize {
        self.message.lineage.first_key + self.index
    }

    /// The indices of this part and all inside it.
    pub(crate) fn subtree(&self) -> Range<usize> {
        self.index..self.node().subtree_end as usize
    }

    pub(crate) fn kind(&self) -> PartKind {
        self.node().kind
    }

    pub(crate) fn header_span(&self) -> Range<usize> {
        self.node().header.clone()
    }

    pub(crate) fn body_span(&self) -> Range<usize> {
        self.node().body.clone()
    }

    /// The part with the delimiter before it.
    pub(crate) fn delimited_span(&self) -> Range<usize> {
        self.node().delimiter_start..self.node().body.end
    }

    pub(crate) fn field(&self, field: ContentField) -> Option<&'m [u8]> {
        self.node().field(self.message.input(), field)
    }

    pub(crate) fn raw_field(&self, name: &str) -> Option<&'m [u8]> {
        header::values_of(self.raw_header(), name).next()
    }

    fn parameter_of(&self, field: ContentField, name: &str) -> Option<String> {
        let value = self.field(field)?;
        parameters::text(value, name, self.charset_of_raw(value).as_deref())
    }

    /// A writer that leaves 8-bit octets in a field has them in the charset of its text.
    pub(super) fn charset_of_raw(&self, value: &[u8]) -> Option<Cow<'m, [u8]>> {
        if value.is_ascii() {
            return None;
        }
        // Every part may ask, so the search is short.
        let first_parts = self.message_top().subtree().take(8).map(|index| self.at(index));
        first_parts
            .filter(|part| part.field(ContentField::Type).is_some_and(|field| field.len() < 200))
            .find_map(|part| part.charset_label())
    }

    pub(crate) fn location_octets(&self) -> Option<Cow<'m, [u8]>> {
        self.field(ContentField::Location).map(label::location).filter(|octets| !octets.is_empty())
    }

    pub(crate) fn has_attachment_disposition(&self) -> bool {
        self.field(ContentField::Disposition)
            .is_some_and(|field| parameters::main_value(field).eq_ignore_ascii_case(b"attachment"))
    }

    /// A reader that knows more encodings than we do would decode a new body once more.
    pub(super) fn has_known_transfer_encoding(&self) -> bool {
        super::split::transfer_encoding(self.field(ContentField::TransferEncoding).unwrap_or_default()).is_some()
    }

    /// The boundary that the header names, if it is the true one.
    pub(crate) fn boundary(&self) -> Option<Cow<'m, [u8]>> {
        super::split::declared_boundary(self.field(ContentField::Type).filter(|_| !self.node().has_guessed_boundary)?)
    }

    pub(crate) fn holds_raw_mime(&self) -> bool {
        self.kind() == PartKind::Unsplit && find_ignore_case(self.raw_body(), "Content-Type:").is_some()
    }

    /// The part that has the header of this part's message.
    pub(crate) fn message_top(&self) -> Self {
        self.at(self.node().message as usize)
    }

    pub(crate) fn is_message_top(&self) -> bool {
        self.node().message as usize == self.index
    }

    /// The nearest multipart/related around this part in its own message.
    pub(crate) fn aggregate(&self) -> Option<Self> {
        self.node().aggregate.map(|index| self.at(index as usize))
    }

    /// The containers around this part, innermost first.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = Part<'m>> + use<'m> {
        std::iter::successors(self.parent(), Part::parent)
    }
}

impl PartialEq for Part<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.message, other.message)
    }
}

impl Eq for Part<'_> {}

impl std::hash::Hash for Part<'_> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Part({} {})", self.id(), self.media_type())
    }
}
