//! A message as it comes from the mail server, piece by piece.

use std::sync::Arc;

use super::room::{Room, Share, Shortage};
use super::settings::Shared;
use crate::base::codec::replace;
use crate::filter::stamp::{SignedFields, is_ours};

/// Forged fields are counted even in a message that is too large to hold, but not without end: past this it is refused.
const MOST_FORGED_FIELDS: usize = 10_000;

pub(super) struct Received {
    pub(super) bytes: Vec<u8>,
    /// With the blank line.
    pub(super) header_len: Option<usize>,
    /// The names of its `X-MHTML-*` fields.
    pub(super) forged: Vec<Vec<u8>>,
    pub(super) signed_fields: SignedFields,
    /// The limit that the message is past, if `bytes` are only its front.
    pub(super) cut_short: Option<String>,
}

impl Received {
    pub(super) fn has_too_many_forged_fields(&self) -> bool {
        self.forged.len() > MOST_FORGED_FIELDS
    }
}

pub(super) struct Arrival {
    received: Received,
    most: usize,
    room: Arc<Room>,
    /// `None` if other messages have left no room for this one.
    share: Option<Share>,
}

impl Arrival {
    pub(super) fn new(shared: &Arc<Shared>) -> Self {
        let (bytes, header_len, forged, signed_fields, cut_short) = Default::default();
        let received = Received { bytes, header_len, forged, signed_fields, cut_short };
        Self {
            received,
            most: shared.settings.max_message_size,
            room: shared.room.clone(),
            share: Some(Share::new(&shared.room)),
        }
    }

    /// `separator` is what stood between the name and the value.
    pub(super) fn add_field(&mut self, name: &[u8], separator: &[u8], value: &[u8]) {
        if is_ours(name) && name.len() < 1000 && !self.received.has_too_many_forged_fields() {
            self.received.forged.push(name.to_vec());
        }
        self.received.signed_fields.note(name, value);
        // Folds arrive as bare LF.
        let value = replace(&replace(value, b"\r\n", b"\n"), b"\n", b"\r\n");
        self.hold(&[name, separator, &value, b"\r\n"].concat());
    }

    pub(super) fn add_body(&mut self, bytes: &[u8]) {
        if self.received.header_len.is_none() {
            self.hold(b"\r\n");
            self.received.header_len = Some(self.received.bytes.len());
        }
        self.hold(bytes);
    }

    /// The message, and the room that it takes if it could be held.
    pub(super) fn finish(self) -> (Received, Option<Share>) {
        (self.received, self.share)
    }

    fn hold(&mut self, bytes: &[u8]) {
        let Some(share) = self.share.as_mut().filter(|_| self.received.cut_short.is_none()) else { return };
        let Received { bytes: held, cut_short, .. } = &mut self.received;
        let len = self.most.min(held.len() + bytes.len());
        if len < held.len() + bytes.len() {
            *cut_short = Some(format!("the message is past the limit of {} bytes (max-message-size)", self.most));
        }
        match share.grow_to(len) {
            Ok(()) => held.extend_from_slice(&bytes[..len - held.len()]),
            Err(Shortage::ForGood) => *cut_short = Some(self.room.describe(Shortage::ForGood)),
            Err(Shortage::ForNow) => (*held, self.share) = (Vec::new(), None),
        }
    }
}
