//! A message as it comes from the mail server, piece by piece.

use std::sync::Arc;

use super::room::Share;
use super::settings::Shared;
use crate::base::codec::replace;
use crate::filter::stamp::{SignedFields, is_ours};
use crate::filter::supervisor::NoRoom;

/// Forged fields are counted even in a message that is too large to hold, but not without end: past this it is refused.
const MOST_FORGED_FIELDS: usize = 10_000;

/// Why a message is not held, and so not examined.
pub(super) enum NotHeld {
    TooLarge(String),
    NoRoom(NoRoom),
}

pub(super) struct Received {
    pub(super) bytes: Vec<u8>,
    /// With the blank line.
    pub(super) header_len: Option<usize>,
    /// The names of its `X-MHTML-*` fields.
    pub(super) forged: Vec<Vec<u8>>,
    pub(super) signed_fields: SignedFields,
}

impl Received {
    pub(super) fn has_too_many_forged_fields(&self) -> bool {
        self.forged.len() > MOST_FORGED_FIELDS
    }
}

pub(super) struct Arrival {
    received: Received,
    most: usize,
    held: Result<Share, NotHeld>,
}

impl Arrival {
    pub(super) fn new(shared: &Arc<Shared>) -> Self {
        let (bytes, header_len, forged, signed_fields) = Default::default();
        let received = Received { bytes, header_len, forged, signed_fields };
        Self { received, most: shared.settings.max_message_size, held: Ok(Share::new(&shared.room)) }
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

    /// The message, and the room that it takes.
    pub(super) fn finish(self) -> (Received, Result<Share, NotHeld>) {
        (self.received, self.held)
    }

    fn hold(&mut self, bytes: &[u8]) {
        let Ok(share) = &mut self.held else { return };
        let refusal = if share.len() + bytes.len() > self.most {
            let most = self.most;
            NotHeld::TooLarge(format!("the message is past the limit of {most} bytes (max-message-size)"))
        } else {
            match share.grow(bytes.len()) {
                Ok(()) => return self.received.bytes.extend_from_slice(bytes),
                Err(no_room) => NotHeld::NoRoom(no_room),
            }
        };
        self.received.bytes = Vec::new();
        self.held = Err(refusal);
    }
}
