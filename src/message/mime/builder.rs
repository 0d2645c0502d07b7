//! A message from its parts, whose bodies stay apart from its headers.

use super::header::{fields, header_len};
use super::node::Body;
use super::split::{declared_boundary, kind_of};
use super::write::{field, multipart};
use super::{ContentField, Message, PartKind, parameters};
use crate::base::codec::stable_hash;
use crate::base::diag::{Error, Limit, Limits, PartId, Result};

const CRLF: &str = "\r\n";

/// Builds a [`Message`] from headers and bodies that came one by one, as from an IMAP server. Each part is a builder too.
///
/// ```
/// use mhtml::MessageBuilder;
///
/// let message = MessageBuilder::new("Subject: Hello\r\nContent-Type: multipart/mixed")
///     .part(MessageBuilder::new("Content-Type: text/plain").body("See the film."))
///     .part(MessageBuilder::new("Content-Type: video/mp4; name=film.mp4").absent_body(80_000_000))
///     .build(mhtml::Limits::default())?;
/// assert_eq!(message.resolve()?.attachments()[0].size, 80_000_000);
/// # Ok::<(), mhtml::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MessageBuilder {
    header: Vec<u8>,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Octets(Vec<u8>),
    Absent { size: usize },
    Parts(Vec<MessageBuilder>),
}

impl MessageBuilder {
    /// A message or part with these header fields, as they would stand in MIME, and an empty body.
    pub fn new(header: impl Into<Vec<u8>>) -> Self {
        Self { header: header.into(), content: Content::Octets(Vec::new()) }
    }

    /// Sets the body, still in the transfer encoding that the header names.
    pub fn body(self, raw_body: impl Into<Vec<u8>>) -> Self {
        Self { content: Content::Octets(raw_body.into()), ..self }
    }

    /// Leaves the body out. `size` is its decoded length, as far as that is known.
    pub fn absent_body(self, size: usize) -> Self {
        Self { content: Content::Absent { size }, ..self }
    }

    /// Adds a part to a multipart, or the message to a message/rfc822, in place of a body.
    pub fn part(mut self, part: Self) -> Self {
        match &mut self.content {
            Content::Parts(parts) => parts.push(part),
            content => *content = Content::Parts(vec![part]),
        }
        self
    }

    /// Makes the message. A multipart that names no boundary is given one.
    ///
    /// # Errors
    /// Those of [`Message::parse`], and [`Error::Invalid`] if the parts do not fit together: a header with a line that
    /// is no field, parts under a type that has none, or a body that holds a boundary.
    pub fn build(self, limits: Limits) -> Result<Message<'static>> {
        let mut skeleton = Skeleton { mime: Vec::new(), bodies: Vec::new(), boundaries: Vec::new() };
        skeleton.write(self, limits.document_nesting(), &limits)?;
        let mut message = Message::parse_owned(skeleton.mime, limits)?;
        for (offset, body) in skeleton.bodies {
            let node = message.nodes.partition_point(|node| node.body.start < offset);
            if message.nodes.get(node).is_none_or(|node| node.body.start != offset) {
                return Err(Error::invalid("part", "its header is not made of fields"));
            }
            message.set_body(node, body);
        }
        Ok(message)
    }

    /// A number that depends on every body, so that none can hold a boundary that is made from it.
    fn fingerprint(&self) -> u64 {
        let (mut fingerprint, mut pending) = (0_u64, vec![self]);
        while let Some(part) = pending.pop() {
            fingerprint = fingerprint.rotate_left(5) ^ stable_hash(&part.header);
            match &part.content {
                Content::Octets(octets) => fingerprint ^= stable_hash(octets),
                Content::Parts(parts) => pending.extend(parts),
                Content::Absent { .. } => {}
            }
        }
        fingerprint
    }
}

/// The message as MIME without its bodies, which the splitter reads like any other.
struct Skeleton {
    mime: Vec<u8>,
    /// Each body, with its place in `mime`.
    bodies: Vec<(usize, Body)>,
    /// The boundaries of the multiparts around the part in hand.
    boundaries: Vec<Vec<u8>>,
}

impl Skeleton {
    fn write(&mut self, part: MessageBuilder, levels_left: usize, limits: &Limits) -> Result<()> {
        let (kind, boundary) = self.write_header(&part)?;
        let parts = match part.content {
            Content::Octets(octets) => return self.add_body(octets, kind),
            Content::Absent { size } => {
                self.bodies.push((self.mime.len(), Body::Absent { size }));
                return Ok(());
            }
            Content::Parts(parts) if kind.is_multipart() || (kind == PartKind::Message && parts.len() == 1) => parts,
            Content::Parts(_) => return Err(Error::invalid("part", "its Content-Type does not allow the parts in it")),
        };
        let too_deep = || Error::limit(Limit::Nesting, limits.document_nesting(), PartId("TEXT".into()));
        let levels_left = levels_left.checked_sub(1).ok_or_else(too_deep)?;
        let Some(boundary) = boundary else {
            return parts.into_iter().try_for_each(|message| self.write(message, levels_left, limits));
        };
        self.boundaries.push(boundary.clone());
        for part in parts {
            self.mime.extend(multipart::delimiter(&boundary, CRLF));
            self.write(part, levels_left, limits)?;
        }
        self.mime.extend(multipart::close_delimiter(&boundary, CRLF));
        self.boundaries.pop();
        Ok(())
    }

    /// Writes the header with its blank line. Returns what it makes of the part, and a multipart's boundary.
    fn write_header(&mut self, part: &MessageBuilder) -> Result<(PartKind, Option<Vec<u8>>)> {
        let header = part.header.trim_ascii();
        if header_len(header) != header.len() || multipart::may_have_delimiter(header, &self.boundaries) {
            return Err(Error::invalid("part", "its header has a blank line or a boundary in it"));
        }
        let (mut kind, mut boundary) = (PartKind::Leaf, None);
        let mut header = header.to_vec();
        let content_type = fields(part.header.trim_ascii()).find(|field| field.is(ContentField::Type.name()));
        if let Some(content_type) = content_type {
            kind = kind_of(parameters::main_value(content_type.value));
            boundary = declared_boundary(content_type.value).filter(|_| kind.is_multipart()).map(Vec::from);
            if kind.is_multipart() && boundary.is_none() && matches!(part.content, Content::Parts(_)) {
                let made = format!("=_{}_{:016x}", self.boundaries.len(), part.fingerprint());
                let changes = [("boundary", Some(&*made))];
                let value = field::changed_content_type(content_type.value.trim_ascii(), None, &changes, CRLF);
                header.splice(content_type.span, field::line(ContentField::Type.name(), value, CRLF));
                boundary = Some(made.into());
            }
        }
        let header = header.trim_ascii_end();
        self.mime.extend_from_slice(header);
        self.mime.extend(CRLF.repeat(if header.is_empty() { 1 } else { 2 }).bytes());
        Ok((kind, boundary))
    }

    fn add_body(&mut self, octets: Vec<u8>, kind: PartKind) -> Result<()> {
        if multipart::may_have_delimiter(&octets, &self.boundaries) {
            return Err(Error::invalid("part", "its body holds the boundary of a multipart around it"));
        }
        match kind {
            PartKind::Leaf => self.bodies.push((self.mime.len(), Body::Owned(octets.into()))),
            // A container that is given whole has parts of its own to be found.
            _ => self.mime.extend(octets),
        }
        Ok(())
    }
}
