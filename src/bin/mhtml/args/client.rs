//! The flags of `view`, `reply` and `forward`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mhtml::{ColorScheme, Date};

use super::common::{Destination, LimitFlags, Matching};

#[derive(Args)]
pub struct View {
    /// A message or a mailbox
    pub file: PathBuf,
    /// Print JSON, with the text, the header fields and the attachments too
    #[arg(long)]
    pub json: bool,
    /// Make a <div> for your own page, whose ids and classes begin so
    #[arg(long, value_name = "PREFIX")]
    pub fragment: Option<String>,
    /// The URL of a picture or file, with {id} for its part [default: a data: URL]
    #[arg(long, value_name = "TEMPLATE")]
    pub part_url: Option<String>,
    /// Load remote pictures from here, with {url} for the escaped address; {url} alone loads them directly
    #[arg(long, value_name = "TEMPLATE")]
    pub remote_url: Option<String>,
    /// Fold away the earlier mail that a reply quotes
    #[arg(long)]
    pub fold_quotes: bool,
    /// The colours of the screen; for dark ones mail is adapted
    #[arg(long, value_name = "SCHEME", value_parser = one_of!(ColorScheme))]
    pub color_scheme: Option<ColorScheme>,
    /// Show the plain-text version where there is one
    #[arg(long)]
    pub prefer_text: bool,
    /// Which message of a mailbox, from 1
    #[arg(long, value_name = "N")]
    pub message: Option<NonZeroUsize>,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Reply {
    /// Your words, as text or HTML in UTF-8
    #[arg(long, value_name = "FILE")]
    pub body: PathBuf,
    /// Reply to all
    #[arg(long)]
    pub all: bool,
    /// A further recipient; may be given several times
    #[arg(long, value_name = "ADDRESS")]
    pub to: Vec<String>,
    #[command(flatten)]
    pub answer: Answer,
}

#[derive(Args)]
pub struct Forward {
    /// A recipient; may be given several times
    #[arg(long, value_name = "ADDRESS", required = true)]
    pub to: Vec<String>,
    /// Your words, as text or HTML in UTF-8
    #[arg(long, value_name = "FILE")]
    pub body: Option<PathBuf>,
    #[command(flatten)]
    pub answer: Answer,
}

#[derive(Args)]
pub struct Answer {
    /// A message or a mailbox
    pub file: PathBuf,
    /// Your address
    #[arg(long, value_name = "ADDRESS")]
    pub from: String,
    /// Someone who gets a copy; may be given several times
    #[arg(long, value_name = "ADDRESS")]
    pub cc: Vec<String>,
    /// A file to attach; may be given several times
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    /// Keep the original's remote pictures, trackers included
    #[arg(long)]
    pub keep_remote: bool,
    /// The date; with it the output is reproducible [default: now]
    #[arg(long)]
    pub date: Option<Date>,
    /// Which message of a mailbox, from 1
    #[arg(long, value_name = "N")]
    pub message: Option<NonZeroUsize>,
    #[command(flatten)]
    pub destination: Destination,
    #[command(flatten)]
    pub limits: LimitFlags,
}
