//! The milter protocol's commands: they put a message together and hand it to the policy.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use bytes::BytesMut;
use miltr_common::actions::{Action, Continue, Replycode};
use miltr_common::commands::Macro;
use miltr_common::decoding::ClientCommand;
use miltr_common::encoding::ServerMessage;
use miltr_common::optneg::{Capability, OptNeg, Protocol};

use super::case::Case;
use super::received::Arrival;
use super::reply::reply;
use super::room::{Examination, Shortage};
use super::settings::Shared;
use super::wire::{Wire, protocol_error};
use crate::filter::report::printable;
use crate::filter::{Direction, Envelope, Report, Verdict};

/// A thousand recipients, which is Postfix's own limit, fit with addresses of any legal length.
const MOST_RECIPIENT_BYTES: usize = 320 << 10;

pub(super) struct Session {
    shared: Arc<Shared>,
    /// Whether header values come, and must go, with the space after the colon.
    keeps_leading_space: bool,
    capabilities: Capability,
    /// The mail server has marked the service as one for its own users.
    is_submission: bool,
    transaction: Transaction,
}

/// What belongs to one message.
struct Transaction {
    began: Option<Instant>,
    queue_id: Option<String>,
    is_authenticated: bool,
    envelope: Envelope,
    recipient_bytes: usize,
    arrival: Arrival,
}

impl Transaction {
    fn new(shared: &Arc<Shared>) -> Self {
        Self {
            began: None,
            queue_id: None,
            is_authenticated: false,
            envelope: Envelope::new(),
            recipient_bytes: 0,
            arrival: Arrival::new(shared),
        }
    }
}

fn go_on() -> Vec<ServerMessage> {
    vec![Action::from(Continue).into()]
}

impl Session {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let transaction = Transaction::new(&shared);
        Self { shared, keeps_leading_space: false, capabilities: Capability::all(), is_submission: false, transaction }
    }

    /// When the message in hand began to arrive.
    pub(super) fn began(&self) -> Option<Instant> {
        self.transaction.began
    }

    /// The replies to a packet, or `None` if the client has quit.
    pub(super) async fn answer(&mut self, packet: BytesMut, wire: &mut Wire) -> io::Result<Option<Vec<ServerMessage>>> {
        // The crate's commands lose the 8-bit octets of a field, and the bytes that come with the end of the body.
        match &packet[..] {
            [b'L', field @ ..] => self.add_field(field)?,
            [b'B', bytes @ ..] => self.arrival().add_body(bytes),
            [b'E', bytes @ ..] => {
                self.arrival().add_body(bytes);
                return Ok(Some(self.end_message(wire).await));
            }
            _ => return Ok(self.obey(ClientCommand::parse(packet).map_err(|_| protocol_error())?)),
        }
        Ok(Some(go_on()))
    }

    fn obey(&mut self, command: ClientCommand) -> Option<Vec<ServerMessage>> {
        Some(match command {
            ClientCommand::Quit(_) => return None,
            ClientCommand::OptNeg(offer) => vec![self.negotiate(&offer).into()],
            ClientCommand::Macro(macros) => {
                self.note_macros(&macros);
                Vec::new()
            }
            // Postfix sends an abort after every message, so that must not end the connection.
            ClientCommand::Abort(_) | ClientCommand::QuitNc(_) => {
                self.is_submission &= matches!(command, ClientCommand::Abort(_));
                self.transaction = Transaction::new(&self.shared);
                Vec::new()
            }
            ClientCommand::Mail(mail) => {
                (self.transaction.envelope, self.transaction.recipient_bytes) =
                    (Envelope::new().sender(&mail.sender()), 0);
                *self.arrival() = Arrival::new(&self.shared);
                go_on()
            }
            ClientCommand::Recipient(recipient) => self.add_recipient(&recipient.recipient()),
            _ => go_on(),
        })
    }

    fn negotiate(&mut self, offer: &OptNeg) -> OptNeg {
        let unwanted = Protocol::NO_CONNECT | Protocol::NO_HELO | Protocol::NO_UNKNOWN | Protocol::NO_DATA;
        let protocol = offer.protocol & (unwanted | Protocol::NO_END_OF_HEADER | Protocol::SMFIP_HDR_LEADSPC);
        let needed = Capability::SMFIF_ADDHDRS
            | Capability::SMFIF_CHGHDRS
            | Capability::SMFIF_CHGBODY
            | Capability::SMFIF_QUARANTINE;
        self.keeps_leading_space = protocol.contains(Protocol::SMFIP_HDR_LEADSPC);
        self.capabilities = offer.capabilities & needed;
        // Postfix refuses a version above its own.
        OptNeg { version: offer.version.min(6), capabilities: self.capabilities, protocol, ..OptNeg::default() }
    }

    fn note_macros(&mut self, macros: &Macro) {
        for (name, value) in macros.macros() {
            match name {
                b"i" | b"{i}" if !value.is_empty() => {
                    self.transaction.queue_id = Some(printable(&String::from_utf8_lossy(value)))
                }
                b"{auth_authen}" => self.transaction.is_authenticated = !value.is_empty(),
                b"{daemon_name}" => self.is_submission = value.eq_ignore_ascii_case(b"ORIGINATING"),
                _ => {}
            }
        }
    }

    fn add_recipient(&mut self, address: &str) -> Vec<ServerMessage> {
        let transaction = &mut self.transaction;
        transaction.recipient_bytes += address.len() + size_of::<String>();
        if transaction.recipient_bytes > MOST_RECIPIENT_BYTES {
            if self.shared.settings.is_dry_run {
                return go_on();
            }
            // The sender will send it to the others in a message of their own.
            return vec![Action::from(Replycode::new([4, 5, 2], [4, 5, 3], "Too many recipients")).into()];
        }
        transaction.envelope = std::mem::take(&mut transaction.envelope).recipient(address);
        go_on()
    }

    fn arrival(&mut self) -> &mut Arrival {
        self.transaction.began.get_or_insert_with(Instant::now);
        &mut self.transaction.arrival
    }

    fn add_field(&mut self, packet: &[u8]) -> io::Result<()> {
        let mut pieces = packet.strip_suffix(b"\0").ok_or_else(protocol_error)?.split(|&byte| byte == 0);
        let (name, value) = pieces.next().zip(pieces.next()).ok_or_else(protocol_error)?;
        let separator = if self.keeps_leading_space { ":" } else { ": " };
        self.arrival().add_field(name, separator.as_bytes(), value);
        Ok(())
    }

    async fn end_message(&mut self, wire: &mut Wire) -> Vec<ServerMessage> {
        let Transaction { queue_id, is_authenticated, envelope, arrival, .. } =
            std::mem::replace(&mut self.transaction, Transaction::new(&self.shared));
        let direction = if is_authenticated || self.is_submission { Direction::Outbound } else { Direction::Inbound };
        let policy = Arc::new(self.shared.policy().for_envelope(envelope.direction(direction)));
        let ended = Instant::now();
        let (received, share) = arrival.finish();
        let received = Arc::new(received);
        // It lives until the reply has been made, which takes room too.
        let mut examination = None;
        let (mut report, changed) = match share {
            Some(share) => {
                let examination = examination.insert(Arc::new(Examination::new(share)));
                let is_read_only = !self.capabilities.contains(Capability::SMFIF_CHGHDRS | Capability::SMFIF_CHGBODY);
                let case = Case { received: &received, examination, policy: &policy, is_read_only };
                case.decide(&self.shared, wire).await
            }
            None => (policy.defer(self.shared.room.describe(Shortage::ForNow)), None),
        };
        if report.verdict == Verdict::Quarantine && !self.capabilities.contains(Capability::SMFIF_QUARANTINE) {
            report.verdict = Verdict::TempFail;
        }
        if received.has_too_many_forged_fields() {
            report =
                Report { verdict: Verdict::Reject, reason: "Too many X-MHTML fields".into(), rule: None, ..report };
        }
        received.signed_fields.amend(&mut report);
        self.shared.metrics().add(&report, ended.elapsed());
        let queue_id = queue_id.as_deref().unwrap_or("NOQUEUE");
        if self.shared.settings.is_dry_run {
            self.shared.log(&format!("{queue_id}: dry run: {report:#}"));
            return go_on();
        }
        self.shared.log(&format!("{queue_id}: {report:#}"));
        let mut response = reply(&received, &report, changed.as_deref(), self.keeps_leading_space);
        response.filter_mods_by_caps(self.capabilities);
        response.into()
    }
}
