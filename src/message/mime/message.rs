use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::node::{Body, Damage, Node, Root};
use super::opening::{Opening, transcribe};
use super::split::{Tree, split};
use crate::base::codec::Splices;
use crate::base::diag::{Error, FindingCode, Limit, Limits, PartId, Result};
use crate::base::uri::Base;

/// A parsed message: a saved page or a mail. It borrows its input, and decodes a body only when asked.
pub struct Message<'a> {
    original: Cow<'a, [u8]>,
    transcript: Option<Vec<u8>>,
    /// The total length of the bodies that are apart from the input.
    owned_len: usize,
    limits: Limits,
    pub(super) lineage: Lineage,
    line_end: &'static str,
    pub(super) nodes: Vec<Node>,
    pub(super) damage: Vec<Damage>,
    /// For each node, the leaf that a reader sees first of it.
    pub(super) roots: OnceLock<Vec<Option<Root>>>,
    /// Each node by its parent and its number among its siblings.
    pub(super) children: OnceLock<foldhash::HashMap<(u32, u32), u32>>,
    /// For each multipart that has one, the base that it gives to the labels of its children.
    pub(super) label_bases: OnceLock<foldhash::HashMap<usize, Base>>,
    /// For each node, the message that it has been opened as.
    pub(super) opened: OnceLock<Box<[OnceLock<Opened>]>>,
}

type Opened = Result<Box<Message<'static>>, Refusal>;

/// Why a part did not open. It is kept, since finding that out may have been costly.
pub(super) enum Refusal {
    NotAMessage { seems: &'static str },
    Limit { limit: Limit, value: u64, part: PartId },
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Limit { limit, value, part } => Self::Limit { limit, value, part },
            Error::NotAMessage { seems } => Self::NotAMessage { seems },
            _ => Self::NotAMessage { seems: "damaged" },
        }
    }
}

impl Refusal {
    pub(super) fn to_error(&self) -> Error {
        match *self {
            Self::NotAMessage { seems } => Error::NotAMessage { seems },
            Self::Limit { limit, value, ref part } => Error::Limit { limit, value, part: part.clone() },
        }
    }
}

/// Where a message stands among those that were opened from one input.
#[derive(Clone)]
pub(super) struct Lineage {
    /// How many openings lead to it.
    pub(super) depth: usize,
    /// What its parts' ids begin with.
    pub(super) id_prefix: String,
    /// The key of its first part.
    pub(super) first_key: usize,
    /// How many parts all those messages have together.
    pub(super) part_count: Arc<AtomicUsize>,
    /// How many bytes of pixels have been decoded for them.
    pub(super) pixel_bytes: Arc<AtomicUsize>,
    pub(super) outermost_len: usize,
    /// Whether `winmail.dat` and .msg files count as wrappings.
    pub(super) opens_outlook_formats: bool,
}

impl Lineage {
    fn outermost(part_count: usize, outermost_len: usize) -> Self {
        let (part_count, pixel_bytes) = (Arc::new(part_count.into()), Arc::default());
        Self {
            depth: 0,
            id_prefix: String::new(),
            first_key: 0,
            part_count,
            pixel_bytes,
            outermost_len,
            opens_outlook_formats: true,
        }
    }

    /// Whether the limit on work allows for so many more.
    pub(super) fn take_pixel_bytes(&self, bytes: usize, limits: &Limits) -> bool {
        let within_limit =
            |taken: usize| taken.checked_add(bytes).filter(|&sum| sum as u64 <= limits.work_for(self.outermost_len));
        self.pixel_bytes.fetch_update(Relaxed, Relaxed, within_limit).is_ok()
    }
}

impl<'a> Message<'a> {
    /// Cuts `input` into its parts, under the default [`Limits`].
    ///
    /// # Errors
    /// [`Error::NotAMessage`] and [`Error::Limit`].
    /// Other damage is read past and listed by [`defects`](Self::defects).
    pub fn parse(input: &'a [u8]) -> Result<Self> {
        Self::parse_with(input, Limits::default())
    }

    /// Like [`parse`](Self::parse). The limits also hold for all later work on the message.
    pub fn parse_with(input: &'a [u8], limits: Limits) -> Result<Self> {
        Self::new(input.into(), limits, Opening::require_header)
    }

    /// Like [`parse_with`](Self::parse_with), for a message that owns its input and so can be kept.
    pub fn parse_owned(input: Vec<u8>, limits: Limits) -> Result<Self> {
        Self::new(input.into(), limits, Opening::require_header)
    }

    /// With `false`, `winmail.dat` and .msg files are plain attachments, which spares the work of converting them.
    pub(crate) fn opening_outlook_formats(mut self, opens: bool) -> Self {
        self.lineage.opens_outlook_formats = opens;
        self
    }

    /// Parses another message, such as this one after an edit, in the way that this one was.
    pub(crate) fn parse_alike<'n>(&self, input: impl Into<Cow<'n, [u8]>>) -> Result<Message<'n>> {
        let message = Message::new(input.into(), self.limits, Opening::require_header)?;
        Ok(message.opening_outlook_formats(self.lineage.opens_outlook_formats))
    }

    /// For what its carrier declares to be a message, as an attached one is, whatever its header has.
    pub(super) fn parse_declared(input: Vec<u8>, limits: Limits) -> Result<Self> {
        Self::new(input.into(), limits, |_, _| Ok(()))
    }

    fn new(original: Cow<'a, [u8]>, limits: Limits, admit: fn(&Opening, &[u8]) -> Result<()>) -> Result<Self> {
        let (transcript, transcription) = transcribe(&original).unzip();
        let input = transcript.as_deref().unwrap_or(&original);
        let opening = Opening::read(input);
        admit(&opening, input)?;
        let Tree { nodes, mut damage } = split(input, &opening, &limits)?;
        if let Some(code) = transcription {
            damage.retain(|damage| damage.code != FindingCode::LfLineEnds);
            damage.push(Damage { code, node: 0, offset: 0 });
        }
        Ok(Self {
            lineage: Lineage::outermost(nodes.len(), input.len()),
            original,
            transcript,
            owned_len: 0,
            limits,
            line_end: opening.line_end,
            nodes,
            damage,
            roots: OnceLock::new(),
            children: OnceLock::new(),
            label_bases: OnceLock::new(),
            opened: OnceLock::new(),
        })
    }

    /// What the spans refer to: the input, or its transcript if it was saved as UTF-16 or with CR line ends.
    pub(crate) fn input(&self) -> &[u8] {
        self.transcript.as_deref().unwrap_or(&self.original)
    }

    /// The message as it was given, or as MIME if it was built.
    pub(crate) fn original(&self) -> Cow<'_, [u8]> {
        if self.has_owned_bodies() {
            self.with_owned_bodies(0..self.original.len(), 0..self.nodes.len()).into()
        } else {
            Cow::Borrowed(&self.original)
        }
    }

    pub(crate) fn is_transcribed(&self) -> bool {
        self.transcript.is_some()
    }

    /// How many bytes the message has, wherever they are.
    pub(crate) fn len(&self) -> usize {
        self.input().len() + self.owned_len
    }

    pub(super) fn set_body(&mut self, node: usize, body: Body) {
        if let Body::Owned(octets) = &body {
            self.owned_len += octets.len();
        }
        self.nodes[node].content = body;
    }

    pub(super) fn has_owned_bodies(&self) -> bool {
        self.owned_len > 0
    }

    /// `span` of the input, with the owned bodies of the `nodes` that lie in it put in their places.
    pub(super) fn with_owned_bodies(&self, span: Range<usize>, nodes: Range<usize>) -> Vec<u8> {
        let mut splices = Splices::default();
        for node in &self.nodes[nodes] {
            if let Body::Owned(octets) = &node.content {
                splices.insert(node.body.start - span.start, &**octets);
            }
        }
        splices.apply(&self.input()[span])
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn line_end(&self) -> &'static str {
        self.line_end
    }
}
