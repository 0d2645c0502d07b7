//! The flags of `filter` and `milter`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mhtml::filter::Direction;

use super::common::{LimitFlags, size};

#[derive(Args)]
pub struct PolicyFlags {
    /// The policy, in TOML [default: only report]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Only check the policy
    #[arg(long)]
    pub check_config: bool,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Filter {
    /// For --dry-run: messages, mailboxes and folders of them
    #[arg(value_name = "FILE", requires = "dry_run", conflicts_with = "command")]
    pub files: Vec<PathBuf>,
    /// Give the message to this command, such as sendmail, instead of standard output
    #[arg(last = true)]
    pub command: Vec<OsString>,
    /// Only report what the policy would do: for each message of FILE on standard output, or else on standard error
    /// while the message passes unchanged
    #[arg(long)]
    pub dry_run: bool,
    /// Write the message whatever the verdict, which is then only in its X-MHTML-Flag
    #[arg(long)]
    pub always_write: bool,
    /// The sender in the envelope; empty for a bounce
    #[arg(long, value_name = "ADDRESS", help_heading = "Envelope", allow_hyphen_values = true)]
    pub from: Option<String>,
    /// A recipient in the envelope; may be given several times
    #[arg(long, value_name = "ADDRESS", help_heading = "Envelope", allow_hyphen_values = true)]
    pub to: Vec<String>,
    /// Which way the message goes
    #[arg(long, default_value_t, value_parser = one_of!(Direction), help_heading = "Envelope")]
    pub direction: Direction,
    #[command(flatten)]
    pub policy: PolicyFlags,
}

#[derive(Args)]
pub struct Milter {
    /// inet:HOST:PORT or unix:PATH
    #[arg(long, value_name = "ADDRESS", required_unless_present = "check_config")]
    pub listen: Option<String>,
    /// The permissions of a unix: socket, in octal
    #[arg(long, value_name = "MODE", value_parser = octal_mode)]
    pub socket_mode: Option<u32>,
    /// Only log and count what the policy would do; accept every message as it came
    #[arg(long)]
    pub dry_run: bool,
    /// Serve Prometheus metrics at /metrics on this address
    #[arg(long, value_name = "HOST:PORT")]
    pub metrics: Option<String>,
    /// The largest message that is examined [default: 64M]
    #[arg(long, value_name = "BYTES", value_parser = size, help_heading = "Limits")]
    pub max_message_size: Option<usize>,
    /// Connections at once [default: 256]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_connections: Option<NonZeroUsize>,
    /// Memory for all messages together, with what examining them takes [default: 512M]
    #[arg(long, value_name = "BYTES", value_parser = size, help_heading = "Limits")]
    pub max_buffered: Option<usize>,
    /// How long a client may take over a packet; over a message, four times that [default: 900]
    #[arg(long, value_name = "SECONDS", help_heading = "Limits")]
    pub idle_timeout: Option<std::num::NonZeroU32>,
    #[command(flatten)]
    pub policy: PolicyFlags,
}

fn octal_mode(text: &str) -> Result<u32, &'static str> {
    u32::from_str_radix(text, 8).ok().filter(|&mode| mode <= 0o777).ok_or("expected an octal mode, such as 660")
}
