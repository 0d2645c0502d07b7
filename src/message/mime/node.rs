//! What the splitter records of each part.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU8};

use crate::base::diag::{FindingCode, PartId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartKind {
    Leaf,
    /// An attached message, whose one child is that message's header and body.
    Message,
    Related,
    Alternative,
    Digest,
    Signed,
    /// multipart/mixed and every other multipart.
    Mixed,
    /// A multipart whose boundary never occurs.
    Unsplit,
}

impl PartKind {
    pub(crate) fn is_multipart(self) -> bool {
        !matches!(self, Self::Leaf | Self::Message | Self::Unsplit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TransferEncoding {
    Identity,
    Base64,
    QuotedPrintable,
    /// None of MIME's, so it is read and never written.
    Uuencode,
}

/// The fields whose place is noted in the one pass over the input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ContentField {
    Type,
    TransferEncoding,
    Location,
    Id,
    Disposition,
    Base,
}

impl ContentField {
    pub(super) fn from_name(name: &[u8]) -> Option<Self> {
        let field = match name.len() {
            10 => Self::Id,
            12 if name[8].eq_ignore_ascii_case(&b't') => Self::Type,
            12 => Self::Base,
            16 => Self::Location,
            19 => Self::Disposition,
            25 => Self::TransferEncoding,
            _ => return None,
        };
        (name == field.name().as_bytes() || name.eq_ignore_ascii_case(field.name().as_bytes())).then_some(field)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Type => "Content-Type",
            Self::TransferEncoding => "Content-Transfer-Encoding",
            Self::Location => "Content-Location",
            Self::Id => "Content-ID",
            Self::Disposition => "Content-Disposition",
            Self::Base => "Content-Base",
        }
    }
}

/// Where the value of a field stands, counted from the start of its header.
#[derive(Clone, Copy)]
pub(super) struct FieldSpan {
    pub(super) start: u32,
    pub(super) end: NonZeroU32,
}

/// A defect as it is found, before its part has an id.
#[derive(Clone, Copy)]
pub(super) struct Damage {
    pub(super) code: FindingCode,
    pub(super) node: usize,
    pub(super) offset: usize,
}

/// The leaf that a reader sees first of a part.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub(super) node: u32,
    pub(super) is_html: bool,
}

/// Where a part's octets are.
pub(super) enum Body {
    /// In the input, at the node's `body`.
    Span,
    /// Apart from the input, in which `body` is the empty place for them.
    Owned(Box<[u8]>),
    /// Nowhere, although their decoded size is known.
    Absent { size: usize },
}

/// Nodes stand in document order, so a node's descendants follow it directly.
pub(super) struct Node {
    /// Where the delimiter before the part begins, with the line end that belongs to it.
    pub(super) delimiter_start: usize,
    pub(super) header: Range<usize>,
    pub(super) body: Range<usize>,
    pub(super) content: Body,
    /// One for each `ContentField`.
    pub(super) fields: [Option<FieldSpan>; 6],
    pub(super) parent: Option<u32>,
    /// The node that has the header of this part's message.
    pub(super) message: u32,
    /// The nearest multipart/related around this part in its own message.
    pub(super) aggregate: Option<u32>,
    /// The index after the last descendant.
    pub(super) subtree_end: u32,
    /// The place among its siblings, from 1.
    pub(super) number: u32,
    pub(super) kind: PartKind,
    /// A leaf that holds a message in base64 or quoted-printable.
    pub(super) wraps_message: bool,
    /// A multipart that was cut at a boundary which its header does not name.
    pub(super) has_guessed_boundary: bool,
    /// The declared media type, as `media::number_if_common` gives it. It is asked for many times.
    pub(super) declared_type: u8,
    pub(super) encoding: TransferEncoding,
    /// Set once the body was read without finding damage, which spares `Message::defects` a second reading.
    pub(super) is_known_clean: AtomicBool,
    /// The detected media type once it is known, as `media::number` gives it; 0 before.
    pub(super) detected_type: AtomicU8,
    /// What `Part::wrapping` has found, counted from 1; 0 before.
    pub(super) wrapping: AtomicU8,
}

impl Node {
    pub(super) fn field<'a>(&self, input: &'a [u8], field: ContentField) -> Option<&'a [u8]> {
        let FieldSpan { start, end } = self.fields[field as usize]?;
        Some(&input[self.header.start..][start as usize..end.get() as usize])
    }
}

/// [RFC 9051, 6.4.5.1](https://www.rfc-editor.org/rfc/rfc9051#section-6.4.5.1).
pub(super) fn section_number(nodes: &[Node], index: usize) -> PartId {
    let mut steps = Vec::new();
    let mut next = Some(index);
    while let Some(at) = next {
        let node = &nodes[at];
        let is_message_body = node.message as usize == at && node.kind.is_multipart();
        if !is_message_body {
            steps.push(node.number.to_string());
        } else if at == index {
            steps.push("TEXT".to_owned());
        }
        next = node.parent.map(|parent| parent as usize);
    }
    steps.reverse();
    PartId(steps.join("."))
}
