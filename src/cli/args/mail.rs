//! The flags of `filter` and `milter`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::common::{LimitFlags, size};
use crate::filter::Direction;

#[derive(Args)]
pub(crate) struct PolicyFlags {
    /// The policy, in TOML [default: only report]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Only check the policy
    #[arg(long)]
    pub(crate) check_config: bool,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Filter {
    /// For --dry-run: messages, mailboxes and folders of them
    #[arg(value_name = "FILE", conflicts_with = "command")]
    pub(crate) files: Vec<PathBuf>,
    /// Give the message to this command, such as sendmail, instead of standard output
    #[arg(last = true)]
    pub(crate) command: Vec<OsString>,
    /// Only report what the policy would do: for each message of FILE on standard output, or else on standard error
    /// while the message passes unchanged
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Write the message whatever the verdict, which is then only in its X-MHTML-Flag
    #[arg(long)]
    pub(crate) always_write: bool,
    /// The sender in the envelope; empty for a bounce
    #[arg(long, value_name = "ADDRESS", help_heading = "Envelope", allow_hyphen_values = true)]
    pub(crate) from: Option<String>,
    /// A recipient in the envelope; may be given several times
    #[arg(long, value_name = "ADDRESS", help_heading = "Envelope", allow_hyphen_values = true)]
    pub(crate) to: Vec<String>,
    /// Which way the message goes
    #[arg(long, default_value_t, help_heading = "Envelope")]
    pub(crate) direction: Direction,
    #[command(flatten)]
    pub(crate) policy: PolicyFlags,
}

#[derive(Args)]
pub(crate) struct Milter {
    /// inet:HOST:PORT or unix:PATH
    #[arg(long, value_name = "ADDRESS", required_unless_present = "check_config")]
    pub(crate) listen: Option<String>,
    /// The permissions of a unix: socket, in octal
    #[arg(long, value_name = "MODE", value_parser = octal_mode)]
    pub(crate) socket_mode: Option<u32>,
    /// Only log and count what the policy would do; accept every message as it came
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Serve Prometheus metrics at /metrics on this address
    #[arg(long, value_name = "HOST:PORT")]
    pub(crate) metrics: Option<String>,
    /// The largest message that is examined [default: 64M]
    #[arg(long, value_name = "BYTES", value_parser = size, help_heading = "Limits")]
    pub(crate) max_message_size: Option<usize>,
    /// Connections at once [default: 256]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub(crate) max_connections: Option<NonZeroUsize>,
    /// Memory for all messages together, with what examining them takes [default: 512M]
    #[arg(long, value_name = "BYTES", value_parser = size, help_heading = "Limits")]
    pub(crate) max_buffered: Option<usize>,
    /// How long a client may take over a packet; over a message, four times that [default: 900]
    #[arg(long, value_name = "SECONDS", help_heading = "Limits")]
    pub(crate) idle_timeout: Option<std::num::NonZeroU32>,
    #[command(flatten)]
    pub(crate) policy: PolicyFlags,
}

fn octal_mode(text: &str) -> Result<u32, &'static str> {
    u32::from_str_radix(text, 8).ok().filter(|&mode| mode <= 0o777).ok_or("expected an octal mode, such as 660")
}
