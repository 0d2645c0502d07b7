//! The milter protocol's callbacks: they put a message together and hand it to the policy.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use miltr_common::actions::{Action, Continue};
use miltr_common::commands::{Body, Header, Macro, Mail};
use miltr_common::encoding::Writable;
use miltr_common::modifications::ModificationResponse;
use miltr_common::optneg::{Capability, OptNeg, Protocol};

use super::peer::Peer;
use super::reply::{Received, reply};
use super::room::{Examination, Share};
use super::settings::Shared;
use crate::codec::replace;
use crate::filter::report::printable;
use crate::filter::stamp::is_ours;
use crate::filter::{Policy, Report, Verdict};

/// Forged fields are counted even in a message that is too large to hold, but not without end: past this it is refused.
const MOST_FORGED_FIELDS: usize = 10_000;

pub(super) struct Session {
    shared: Arc<Shared>,
    peer: Arc<Peer>,
    /// Whether header values come, and must go, with the space after the colon.
    keeps_leading_space: bool,
    can_change_body: bool,
    queue_id: Option<String>,
    received: Received,
    /// The room that the message takes, or the report on why it is not being held.
    held: Result<Share, Report>,
}

impl Session {
    pub(super) fn new(shared: Arc<Shared>, peer: Arc<Peer>) -> Self {
        let (queue_id, received, held) = (None, Received::default(), Ok(Share::new(&shared.room)));
        Self { shared, peer, keeps_leading_space: false, can_change_body: true, queue_id, received, held }
    }

    fn hold(&mut self, bytes: &[u8]) {
        self.peer.set_has_message(true);
        let Ok(share) = &mut self.held else { return };
        let most = self.shared.settings.max_message_size;
        let report = if share.len() + bytes.len() > most {
            let cause = format!("the message is past the limit of {most} bytes (raise it with --max-message-size)");
            self.shared.policy().judge_past_limit(cause)
        } else {
            match share.grow(bytes.len()) {
                Ok(()) => return self.received.bytes.extend_from_slice(bytes),
                Err(no_room) => self.shared.policy().judge_without_room(no_room),
            }
        };
        self.received.bytes = Vec::new();
        self.held = Err(report);
    }

    /// Applies the policy on a thread of its own, so that a costly message does not hold up the other connections.
    async fn examine(
        &self,
        received: Arc<Received>,
        examination: Arc<Examination>,
        policy: Arc<Policy>,
    ) -> (Report, Option<Vec<u8>>) {
        let (own_policy, own_examination) = (policy.clone(), examination.clone());
        let work = tokio::task::spawn_blocking(move || own_policy.decide(&received.bytes, Some(&*own_examination)));
        let time_limit = policy.limits().time.unwrap_or(Duration::MAX);
        let cause = tokio::select! {
            Ok(decided) = work => return decided,
            () = self.peer.gone() => "the mail server has gone".into(),
            // The work reads the clock only between its steps.
            () = tokio::time::sleep(time_limit.saturating_add(Duration::from_secs(1))) => {
                format!("the time in seconds is past the limit of {} (raise it with --max-time)", time_limit.as_secs())
            }
        };
        examination.abandon();
        (policy.judge_past_limit(cause), None)
    }

    fn end_header(&mut self) {
        if self.received.header_len.is_none() {
            self.hold(b"\r\n");
            self.received.header_len = Some(self.received.bytes.len());
        }
    }

    fn forget_message(&mut self) {
        (self.queue_id, self.received) = Default::default();
        self.held = Ok(Share::new(&self.shared.room));
        self.peer.set_has_message(false);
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
        self.peer.set_has_message(true);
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
        self.received.signed_fields.note(name, value);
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
        let held = std::mem::replace(&mut self.held, Ok(Share::new(&self.shared.room)));
        // It lives until the reply has been made, which takes room too.
        let examination = held.map(|share| Arc::new(Examination::new(share, policy.limits().time)));
        let (mut report, mut changed) = match &examination {
            Ok(examination) => self.examine(received.clone(), examination.clone(), policy).await,
            Err(report) => (report.clone(), None),
        };
        if !self.can_change_body && changed.take().is_some() {
            report = Report {
                done: Vec::new(),
                broken: Vec::new(),
                error: Some("the mail server allows no changes".into()),
                ..report
            };
        }
        if received.forged.len() > MOST_FORGED_FIELDS {
            report = Report { verdict: Verdict::Reject, reason: "Too many X-MHTML fields".into(), ..report };
        }
        received.signed_fields.amend(&mut report);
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
