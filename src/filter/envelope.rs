//! Who a message is from and for, as the mail server knows it.

use crate::base::diag::names::named_enum;

named_enum! {
    /// Which way a message goes.
    #[derive(Default)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum Direction as "direction" {
        /// From outside.
        #[default]
        Inbound = "inbound",
        /// From one of the server's own users.
        Outbound = "outbound",
    }
}

/// What SMTP says of a message. By default it is inbound, and its sender and recipients are not known.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Envelope {
    pub(super) sender: Option<String>,
    recipients: Vec<String>,
    pub(super) direction: Direction,
}

fn normalized(address: &str) -> String {
    let address = address.trim();
    address.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(address).to_lowercase()
}

impl Envelope {
    /// An inbound envelope with no addresses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the address of MAIL FROM, with or without its brackets. That of a bounce is empty.
    pub fn sender(self, address: &str) -> Self {
        Self { sender: Some(normalized(address)), ..self }
    }

    /// Adds the address of a RCPT TO.
    pub fn recipient(mut self, address: &str) -> Self {
        self.recipients.push(normalized(address));
        self
    }

    /// Sets the direction.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// Each recipient, or `None` for the one that is not known.
    pub(super) fn each_recipient(&self) -> impl Iterator<Item = Option<&str>> {
        let known = self.recipients.iter().map(|address| Some(address.as_str()));
        known.chain(self.recipients.is_empty().then_some(None))
    }
}
