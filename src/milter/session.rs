//! The milter protocol's callbacks: they put a message together and hand it to the policy.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use async_trait::async_trait;
use miltr_common::actions::{Action, Continue};
use miltr_common::commands::{Body, Header, Macro, Mail};
use miltr_common::encoding::Writable;
use miltr_common::modifications::ModificationResponse;
use miltr_common::optneg::{Capability, OptNeg, Protocol};

use super::reply::{Received, reply};
use super::settings::Shared;
use crate::codec::replace;
use crate::filter::report::printable;
use crate::filter::stamp::is_ours;
use crate::filter::{Report, Verdict};

/// Forged fields are counted even in a message that is too large to hold, but not without end: past this it is refused.
const MOST_FORGED_FIELDS: usize = 10_000;

pub(super) struct Session {
    shared: Arc<Shared>,
    has_message: Arc<AtomicBool>,
    /// Whether header values come, and must go, with the space after the colon.
    keeps_leading_space: bool,
    can_change_body: bool,
    queue_id: Option<String>,
    received: Received,
    /// The message's share of the bytes that all connections may hold.
    held: usize,
    /// Why the message is not being held, and the most severe verdict that this may bring.
    overflow: Option<(String, Verdict)>,
}

impl Session {
    pub(super) fn new(shared: Arc<Shared>, has_message: Arc<AtomicBool>) -> Self {
        let (queue_id, received, overflow) = Default::default();
        Self {
            shared,
            has_message,
            keeps_leading_space: false,
            can_change_body: true,
            queue_id,
            received,
            held: 0,
            overflow,
        }
    }

    fn hold(&mut self, bytes: &[u8]) {
        self.has_message.store(true, Relaxed);
        if self.overflow.is_some() {
            return;
        }
        self.held += bytes.len();
        let (total, settings) =
            (self.shared.buffered.fetch_add(bytes.len(), Relaxed) + bytes.len(), &self.shared.settings);
        // Waiting for room would let one slow client hold up all the others.
        let past = |what: &str, most: usize, flag: &str| {
            format!("{what} past the limit of {most} bytes (raise it with {flag})")
        };
        self.overflow = if self.held > settings.max_message_size {
            Some((past("the message is", settings.max_message_size, "--max-message-size"), Verdict::Reject))
        } else if total > settings.max_buffered {
            Some((past("the messages in hand are", settings.max_buffered, "--max-buffered"), Verdict::TempFail))
        } else {
            return self.received.bytes.extend_from_slice(bytes);
        };
        self.release();
    }

    fn release(&mut self) {
        self.received.bytes = Vec::new();
        self.shared.buffered.fetch_sub(std::mem::take(&mut self.held), Relaxed);
    }

    fn end_header(&mut self) {
        if self.received.header_len.is_none() {
            self.hold(b"\r\n");
            self.received.header_len = Some(self.received.bytes.len());
        }
    }

    fn forget_message(&mut self) {
        self.release();
        (self.queue_id, self.received, self.overflow) = Default::default();
        self.has_message.store(false, Relaxed);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.release();
    }
}

#[async_trait]
impl miltr_server::Milter for Session {
    type Error = Infallible;

    async fn option_negotiation(&mut self, theirs: OptNeg) -> Result<OptNeg, miltr_server::Error<Infallible>> {
        // Never the no-reply flags: miltr-server replies all the same, and Postfix then delivers the mail unfiltered.
        let unwanted = Protocol::NO_CONNECT
            | Protocol::NO_HELO
            | Protocol::NO_RECIPIENT
            | Protocol::NO_UNKNOWN
            | Protocol::NO_DATA;
        let protocol = theirs.protocol & (unwanted | Protocol::NO_END_OF_HEADER | Protocol::SMFIP_HDR_LEADSPC);
        let needed = Capability::SMFIF_ADDHDRS
            | Capability::SMFIF_CHGHDRS
            | Capability::SMFIF_CHGBODY
            | Capability::SMFIF_QUARANTINE;
        self.keeps_leading_space = protocol.contains(Protocol::SMFIP_HDR_LEADSPC);
        self.can_change_body = theirs.capabilities.contains(Capability::SMFIF_CHGHDRS | Capability::SMFIF_CHGBODY);
        // Postfix refuses a version above its own.
        Ok(OptNeg {
            version: theirs.version.min(6),
            capabilities: theirs.capabilities & needed,
            protocol,
            ..OptNeg::default()
        })
    }

    async fn macro_(&mut self, macros: Macro) -> Result<(), Infallible> {
        if let Some((_, id)) = macros.macros().find(|(name, id)| matches!(*name, b"i" | b"{i}") && !id.is_empty()) {
            self.queue_id = Some(printable(&String::from_utf8_lossy(id)));
        }
        Ok(())
    }

    async fn mail(&mut self, _: Mail) -> Result<Action, Infallible> {
        let queue_id = self.queue_id.take();
        self.forget_message();
        self.queue_id = queue_id;
        self.has_message.store(true, Relaxed);
        Ok(Continue.into())
    }

    async fn header(&mut self, header: Header) -> Result<Action, Infallible> {
        // `Header::value` is lossy; the wire form, `name\0value\0`, is exact.
        let mut packet = bytes::BytesMut::new();
        header.write(&mut packet);
        let mut pieces = packet[..].split(|&byte| byte == 0);
        let (name, value) = (pieces.next().unwrap_or_default(), pieces.next().unwrap_or_default());
        if is_ours(name) && name.len() < 1000 && self.received.forged.len() <= MOST_FORGED_FIELDS {
            self.received.forged.push(name.to_vec());
        }
        // Folds arrive as bare LF.
        let value = replace(&replace(value, b"\r\n", b"\n"), b"\n", b"\r\n");
        self.hold(&[name, if self.keeps_leading_space { b":" } else { b": " }, &value, b"\r\n"].concat());
        Ok(Continue.into())
    }

    async fn body(&mut self, body: Body) -> Result<Action, Infallible> {
        self.end_header();
        self.hold(body.as_bytes());
        Ok(Continue.into())
    }

    async fn end_of_body(&mut self) -> Result<ModificationResponse, Infallible> {
        self.end_header();
        let (policy, received) = (self.shared.policy(), Arc::new(std::mem::take(&mut self.received)));
        let (mut report, mut changed) = match self.overflow.take() {
            // The load is no fault of this message, so it must not be refused for good.
            Some((cause, most_severe)) => {
                let report = policy.judge_past_limit(cause);
                (Report { verdict: report.verdict.min(most_severe), ..report }, None)
            }
            None => {
                // A thread of its own keeps a costly message from holding up the other connections.
                let (own_policy, own_message) = (policy.clone(), received.clone());
                let work = tokio::task::spawn_blocking(move || own_policy.decide(&own_message.bytes));
                work.await.unwrap_or_else(|_| policy.decide(b""))
            }
        };
        if !self.can_change_body && changed.take().is_some() {
            report = Report { done: Vec::new(), error: Some("the mail server allows no changes".into()), ..report };
        }
        if received.forged.len() > MOST_FORGED_FIELDS {
            report = Report { verdict: Verdict::Reject, reason: "Too many X-MHTML fields".into(), ..report };
        }
        self.shared.log(&format!("{}: {report}", self.queue_id.as_deref().unwrap_or("NOQUEUE")));
        self.forget_message();
        Ok(reply(&received, &report, changed.as_deref(), self.keeps_leading_space))
    }

    async fn abort(&mut self) -> Result<(), Infallible> {
        self.forget_message();
        Ok(())
    }

    async fn quit_nc(&mut self) -> Result<(), Infallible> {
        self.abort().await
    }
}
