//! The flags of `view`, `reply` and `forward`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::common::{Destination, LimitFlags, Matching};
use crate::{ColorScheme, Date};

#[derive(Args)]
pub(crate) struct View {
    /// A message or a mailbox
    pub(crate) file: PathBuf,
    /// Print JSON, with the text, the header fields and the attachments too
    #[arg(long)]
    pub(crate) json: bool,
    /// Make a div element for your own page, whose ids and classes begin so
    #[arg(long, value_name = "PREFIX")]
    pub(crate) fragment: Option<String>,
    /// The URL of a picture or file, with {id} for its part [default: a data: URL]
    #[arg(long, value_name = "TEMPLATE")]
    pub(crate) part_url: Option<String>,
    /// Load remote pictures from here, with {url} for the escaped address; {url} alone loads them directly
    #[arg(long, value_name = "TEMPLATE")]
    pub(crate) remote_url: Option<String>,
    /// Fold away the earlier mail that a reply quotes
    #[arg(long)]
    pub(crate) fold_quotes: bool,
    /// The colours of the screen; for dark ones mail is adapted
    #[arg(long, value_name = "SCHEME")]
    pub(crate) color_scheme: Option<ColorScheme>,
    /// Show the plain-text version where there is one
    #[arg(long)]
    pub(crate) prefer_text: bool,
    /// Which message of a mailbox, from 1
    #[arg(long, value_name = "N")]
    pub(crate) message: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(crate) matching: Matching,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Reply {
    /// Your words, as text or HTML in UTF-8
    #[arg(long, value_name = "FILE")]
    pub(crate) body: PathBuf,
    /// Reply to all
    #[arg(long)]
    pub(crate) all: bool,
    /// A further recipient; may be given several times
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) to: Vec<String>,
    #[command(flatten)]
    pub(crate) answer: Answer,
}

#[derive(Args)]
pub(crate) struct Forward {
    /// A recipient; may be given several times
    #[arg(long, value_name = "ADDRESS", required = true)]
    pub(crate) to: Vec<String>,
    /// Your words, as text or HTML in UTF-8
    #[arg(long, value_name = "FILE")]
    pub(crate) body: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) answer: Answer,
}

#[derive(Args)]
pub(crate) struct Answer {
    /// A message or a mailbox
    pub(crate) file: PathBuf,
    /// Your address
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) from: String,
    /// Someone who gets a copy; may be given several times
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) cc: Vec<String>,
    /// Someone who gets a blind copy; may be given several times
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) bcc: Vec<String>,
    /// The whole subject [default: the original's, after Re: or Fwd:]
    #[arg(long, value_name = "TEXT")]
    pub(crate) subject: Option<String>,
    /// A further field, as 'Auto-Submitted: auto-replied'; may be given several times
    #[arg(long, value_name = "FIELD", value_parser = super::common::field)]
    pub(crate) header: Vec<(String, String)>,
    /// Do not quote the original; a forward then has it attached
    #[arg(long)]
    pub(crate) no_quote: bool,
    /// A file to attach; may be given several times
    #[arg(long, value_name = "FILE")]
    pub(crate) attach: Vec<PathBuf>,
    /// Keep all remote pictures [default: none in a reply, all but trackers in a forward]
    #[arg(long)]
    pub(crate) keep_remote: bool,
    /// The date; with it the output is reproducible [default: now]
    #[arg(long)]
    pub(crate) date: Option<Date>,
    /// Which message of a mailbox, from 1
    #[arg(long, value_name = "N")]
    pub(crate) message: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(crate) destination: Destination,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}
