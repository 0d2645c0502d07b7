use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use super::node::{Damage, Node};
use super::opening::{Opening, transcribe};
use super::split::{Tree, split};
use super::structure::Outline;
use super::{Headers, Part};
use crate::diag::{FindingCode, Limits, Result};

/// A parsed message: a saved page or a mail. It borrows its input, and decodes a body only when asked.
pub struct Message<'a> {
    original: Cow<'a, [u8]>,
    transcript: Option<Vec<u8>>,
    limits: Limits,
    line_end: &'static str,
    pub(super) nodes: Vec<Node>,
    pub(super) damage: Vec<Damage>,
    pub(super) outline: OnceLock<Outline>,
}

impl<'a> Message<'a> {
    /// Cuts `input` into its parts, under the default [`Limits`].
    ///
    /// # Errors
    /// [`Error::NotAMessage`](crate::Error::NotAMessage) and [`Error::Limit`](crate::Error::Limit).
    /// Other damage is read past and listed by [`defects`](Self::defects).
    pub fn parse(input: &'a [u8]) -> Result<Self> {
        Self::parse_with(input, Limits::default())
    }

    /// Like [`parse`](Self::parse). The limits also hold for all later work on the message.
    pub fn parse_with(input: &'a [u8], limits: Limits) -> Result<Self> {
        Self::new(input.into(), limits)
    }

    /// Like [`parse_with`](Self::parse_with), for a message that owns its input and so can be kept.
    pub fn parse_owned(input: Vec<u8>, limits: Limits) -> Result<Self> {
        Self::new(input.into(), limits)
    }

    fn new(original: Cow<'a, [u8]>, limits: Limits) -> Result<Self> {
        let (transcript, transcription) = transcribe(&original).unzip();
        let input = transcript.as_deref().unwrap_or(&original);
        let opening = Opening::read(input);
        opening.require_header(input)?;
        let Tree { nodes, mut damage } = split(input, &opening, &limits)?;
        if let Some(code) = transcription {
            damage.retain(|damage| damage.code != FindingCode::LfLineEnds);
            damage.push(Damage { code, node: 0, offset: 0 });
        }
        Ok(Self { original, transcript, limits, line_end: opening.line_end, nodes, damage, outline: OnceLock::new() })
    }

    /// Every part in the order of the input, containers before their contents. The first is the whole message.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Part<'_>> + DoubleEndedIterator + Clone {
        (0..self.nodes.len()).map(|index| self.part_at(index))
    }

    /// The part with an IMAP section number such as `2.1`.
    pub fn part(&self, id: impl AsRef<str>) -> Option<Part<'_>> {
        let id = id.as_ref();
        let mut found: Option<Part<'_>> = None;
        for step in id.split('.') {
            let inside = match found {
                None => self.top(),
                Some(part) if part.kind() == super::PartKind::Message => part.children().next()?,
                Some(part) => part,
            };
            found = Some(match step.parse::<usize>() {
                Ok(number) if inside.kind().is_multipart() => inside.children().nth(number.checked_sub(1)?)?,
                _ => inside,
            });
        }
        found.filter(|part| part.id().as_str().eq_ignore_ascii_case(id))
    }

    /// The fields that a reader is shown, decoded.
    pub fn headers(&self) -> Headers {
        self.top().headers()
    }

    /// The first field of the message's header that is called `name`, as text.
    pub fn header(&self, name: &str) -> Option<String> {
        self.top().header(name)
    }

    /// Whether this is mail rather than a saved page, to judge by its header.
    pub fn is_mail(&self) -> bool {
        self.top().heads_mail()
    }

    pub(crate) fn top(&self) -> Part<'_> {
        self.part_at(0)
    }

    pub(crate) fn part_at(&self, index: usize) -> Part<'_> {
        Part::new(self, index)
    }

    /// What the spans refer to: the input, or its transcript if it was saved as UTF-16 or with CR line ends.
    pub(crate) fn input(&self) -> &[u8] {
        self.transcript.as_deref().unwrap_or(&self.original)
    }

    pub(crate) fn original(&self) -> &[u8] {
        &self.original
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn line_end(&self) -> &'static str {
        self.line_end
    }
}

impl fmt::Debug for Message<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.parts()).finish()
    }
}
