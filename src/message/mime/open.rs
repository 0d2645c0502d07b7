//! A part as a message of its own.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use super::message::{Lineage, Refusal};
use super::{Message, Part, PartKind, unwrap};
use crate::base::codec::metafile;
use crate::base::diag::{Error, Limit, Result};

/// Stands in an id where a wrapping was opened. IMAP has no such mark, and URLs and file names take it as it is.
pub(super) const OPENING_MARK: char = '~';

/// Each opened message is a decoded copy, so it counts as this many levels of nesting.
const LEVELS_OF_AN_OPENING: usize = 20;

impl<'m> Part<'m> {
    /// The message that this part holds, decoded once and kept. Other wrappings, such as `winmail.dat`, signed data and
    /// text with uuencoded files, open as a message of what they hold, and a TIFF as its pages in PNG.
    ///
    /// The parts of an attached message have their usual ids. Where IMAP has none for them, as in a message that is
    /// attached in base64, `2~1.3` is part `1.3` of the message in part `2`. [`Message::part`] finds those too.
    ///
    /// # Errors
    /// [`Error::NotAMessage`] and [`Error::Limit`].
    pub fn open_message(&self) -> Result<&'m Message<'m>> {
        let message = self.message();
        let slots = message.opened.get_or_init(|| message.nodes.iter().map(|_| OnceLock::new()).collect());
        let outcome = slots[self.index()].get_or_init(|| self.parse_content().map(Box::new).map_err(Refusal::from));
        outcome.as_deref().map_err(Refusal::to_error)
    }

    /// The pages of a TIFF, or a metafile, as pictures that any browser draws. They are made when they are first asked for.
    pub(crate) fn drawings(&self) -> impl Iterator<Item = Part<'m>> + use<'m> {
        let opened = self.needs_drawing().then(|| self.open_message().ok()).flatten();
        opened.into_iter().flat_map(|message| message.top().children())
    }

    /// This picture, in a form that any browser draws if there is one.
    #[inline]
    pub(crate) fn for_browsers(self) -> Self {
        if self.is_plain_picture() { self } else { self.drawings().next().unwrap_or(self) }
    }

    /// Whether it is a metafile of which we can make no picture.
    pub(crate) fn is_undrawable(&self) -> bool {
        self.needs_drawing() && metafile::is_metafile(&self.detected_media_type()) && self.drawings().next().is_none()
    }

    /// Whether it is a picture that browsers get only as a copy.
    pub(crate) fn needs_drawing(&self) -> bool {
        let is_foreign = |media_type: &str| media_type == "image/tiff" || metafile::is_metafile(media_type);
        !self.is_plain_picture() && self.kind() == PartKind::Leaf && is_foreign(&self.detected_media_type())
    }

    fn parse_content(&self) -> Result<Message<'static>> {
        let (outer, limits) = (&self.message().lineage, *self.message().limits());
        let depth = outer.depth + 1;
        if depth * LEVELS_OF_AN_OPENING > limits.document_nesting() {
            return Err(Error::limit(Limit::Nesting, limits.document_nesting(), self.id()));
        }
        let mark = if self.kind() == PartKind::Message { '.' } else { OPENING_MARK };
        let id_prefix = format!("{}{mark}", self.id());
        let is_declared = self.kind() == PartKind::Message || self.is_wrapping();
        let content = match self.wrapping() {
            Some(wrapping) => unwrap::content(*self, wrapping)?,
            None if self.needs_drawing() => unwrap::drawings(*self, |bytes| outer.take_pixel_bytes(bytes, &limits))?,
            None => self.body().into_owned(),
        };
        let parse = if is_declared { Message::parse_declared } else { Message::parse_owned };
        let mut message = parse(content, limits).map_err(|mut error| {
            if let Error::Limit { part, .. } = &mut error {
                part.0.insert_str(0, &id_prefix);
            }
            error
        })?;
        let first_key = outer.part_count.fetch_add(message.nodes.len(), Relaxed);
        // The outermost message is not one of its parts.
        if first_key + message.nodes.len() - 1 > limits.parts {
            return Err(Error::limit(Limit::Parts, limits.parts, self.id()));
        }
        message.lineage = Lineage { depth, id_prefix, first_key, ..outer.clone() };
        Ok(message)
    }
}
