//! The command line. The help, the man page and the completions all come from here.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::{Date, Fix, LabelMethod, UrlContext};
use clap::{Args, Parser, Subcommand};

mod client;
mod common;
mod convert;
mod mail;

pub(crate) use client::{Answer, Forward, Reply, View};
pub(crate) use common::{Destination, LimitFlags, Matching, set};
pub(crate) use convert::{Convert, Remove, Search, Verify};
pub(crate) use mail::{Filter, Milter, PolicyFlags};

/// Reads, converts, checks, writes and filters MHTML and multipart/related mail
#[derive(Parser)]
#[command(
    name = "mhtml",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  mhtml convert page.mhtml -o page.html     a saved page or a mail as one HTML file
  mhtml convert Mail/ pages/ -o archive     whole folders, mbox files and Maildirs
  mhtml search 'from:ann ferry' archive     find mail, also inside its attachments
  mhtml check mail.eml                      why a picture does not show

A FILE of - is standard input. Input is recognized by its content, never by its extension.
Exit status: 0 done; 1 check or verify found something, search nothing, or part of a batch failed; 2 bad usage, unusable input or a limit."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Convert messages to HTML files, folders, MHTML, PDF, text, Markdown, WARC, WACZ, .eml, mbox, Maildir or JSON lines
    #[command(after_help = "\
Examples:
  mhtml convert page.mht -o page.html
  mhtml convert --safe mail.eml | w3m -T text/html
  mhtml convert page.mht --to dir -o page
  mhtml convert mail.mbox saved/ -o archive
  mhtml convert saved/ -o saved.warc.gz
  mhtml convert outlook.pst takeout.zip --to mbox -o mailboxes
  mhtml convert outlook.pst --to pdf --person ada@example.org --since 2024 --until 2024 -o request

With a folder, a mailbox or several inputs, OUT is a folder that also gets index.html,
inventory.csv and manifest.jsonl.
Run the same command again to go on after an interrupt, or to add what is new.")]
    Convert(Convert),
    /// Find mail in archives, or in any input as it is
    #[command(after_help = "\
Examples:
  mhtml search '\"free software\" -debian' archive
  mhtml search 'from:ann (ferry OR bridge) after:2025' mail.mbox outlook.pst
  mhtml search 'has:unsearched' archive --csv > scans.csv

A word also finds those that begin with it; in quotation marks it finds only itself.
Fields: from: to: cc: bcc: person: subject: filename: folder: label: in: id: after: before:
has:attachment has:unsearched has:date is:deleted is:junk is:draft
Exit status: 0 found; 1 nothing; 2 not understood.")]
    Search(Search),
    /// Check that an archive is whole, and that it has all the mail of its inputs
    #[command(after_help = "\
Examples:
  mhtml verify archive mail.mbox            may mail.mbox be deleted?
  mhtml verify archive mail.mbox --repair

Exit status: 0 whole; 1 not.")]
    Verify(Verify),
    /// Take messages out of an archive for good, with all their copies and words
    #[command(
        after_help = "Examples:\n  mhtml remove archive reviewed.csv\n\nExit status: 0 done; 1 a row names no message of the archive."
    )]
    Remove(Remove),
    /// Make the safe view of a message, for a mail client or help desk
    #[command(after_help = "\
Examples:
  mhtml view mail.eml --fold-quotes --color-scheme auto > mail.html
  mhtml view mail.eml --json --fragment mail7 --part-url '/mail/7/parts/{id}'

`mhtml cat` gives the part that has such an id.")]
    View(View),
    /// Write a reply that quotes a message
    #[command(
        after_help = "Examples:\n  mhtml reply mail.eml --from me@example.org --body answer.txt --all | sendmail -t"
    )]
    Reply(Reply),
    /// Write a forward of a message, with its attachments
    #[command(
        after_help = "Examples:\n  mhtml forward mail.eml --from me@example.org --to you@example.org -o draft.eml"
    )]
    Forward(Forward),
    /// List every link, with the part that it reaches and the rule that says so
    #[command(after_help = "Examples:\n  mhtml links mail.eml\n  mhtml links --json --match strict page.mht")]
    Links(Links),
    /// List the parts
    #[command(after_help = "Examples:\n  mhtml parts mail.eml\n  mhtml parts --json mail.mbox")]
    Parts(Parts),
    /// Write one part's decoded body to standard output
    #[command(
        after_help = "Examples:\n  mhtml cat mail.eml 1.2 > logo.png\n  mhtml cat mail.eml cid:logo@example.org > logo.png"
    )]
    Cat(Cat),
    /// Explain what is wrong with messages
    #[command(after_help = "Examples:\n  mhtml check mail.eml\n  mhtml check --notes --json *.mht")]
    Check(Check),
    /// Show what the text of a link becomes on the wire
    #[command(after_help = "\
Examples:
  mhtml url 'my photo.png' --base http://example.org/
  mhtml url 'http://example.org/é?é' --charset windows-1252 --explain")]
    Url(Url),
    /// Pack an HTML file and what it needs into one message
    #[command(after_help = "\
Examples:
  mhtml pack site/index.html -o site.mhtml
  mhtml pack news.html --from me@example.org --to you@example.org --subject News | sendmail -t")]
    Pack(Pack),
    /// Mend a mail so that every client finds its pictures, or a saved page so that Chrome opens it
    #[command(
        after_help = "Examples:\n  mhtml repair mail.eml -o mended.eml\n  mhtml repair --fix labels --dry-run page.mht"
    )]
    Repair(Repair),
    /// Apply a policy to one message, from standard input to standard output
    #[command(after_help = "\
Examples:
  mhtml filter < in.eml > out.eml
  mhtml filter --config policy.toml --check-config
  mhtml filter --config policy.toml --dry-run Maildir/
  mhtml filter --from=a@example.org --to=b@example.org -- sendmail -i -f a@example.org b@example.org

Exit status: 0 the message was written whole; 77 rejected; 75 try again later, also when reading or writing failed.")]
    Filter(Filter),
    /// Apply a policy as a milter behind Postfix or Sendmail
    #[command(after_help = "\
Examples:
  mhtml milter --listen inet:127.0.0.1:8897 --config policy.toml
  mhtml milter --listen unix:/run/mhtml/milter.sock --socket-mode 660

SIGHUP reloads the policy. SIGTERM finishes the messages in hand and exits.")]
    Milter(Milter),
    /// Print the text of the PDF or Office file on standard input, for `convert` and `search`
    #[command(hide = true)]
    ReadDocument,
    /// Print the man page
    #[command(after_help = "Examples:\n  mhtml man > mhtml.1\n  mhtml man convert > mhtml-convert.1")]
    Man {
        /// The page of one command
        command: Option<String>,
    },
    /// Print completions for a shell
    #[command(after_help = "Examples:\n  mhtml completions bash > ~/.local/share/bash-completion/completions/mhtml")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Links {
    /// A message or a mailbox
    pub(crate) file: PathBuf,
    /// Print JSON; for a mailbox, one line for each message
    #[arg(long)]
    pub(crate) json: bool,
    /// Only print the URLs that `mhtml filter` has blocked
    #[arg(long, conflicts_with = "json")]
    pub(crate) blocked: bool,
    #[command(flatten)]
    pub(crate) matching: Matching,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Parts {
    /// A message or a mailbox
    pub(crate) file: PathBuf,
    /// Print JSON; for a mailbox, one line for each message
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Cat {
    /// A message or a mailbox
    pub(crate) file: PathBuf,
    /// A part's id as `mhtml parts` shows it, a cid: URL, a label or a link
    #[arg(value_name = "PART-ID|URL")]
    pub(crate) part: String,
    /// Which message of a mailbox, from 1
    #[arg(long, value_name = "N")]
    pub(crate) message: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(crate) matching: Matching,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Check {
    /// Messages and mailboxes
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Also list what is usual and harmless; it does not change the exit status
    #[arg(long)]
    pub(crate) notes: bool,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Url {
    /// The text of the link
    pub(crate) url: String,
    /// The address of the document
    #[arg(long, value_name = "URL")]
    pub(crate) base: Option<String>,
    /// The charset of the document
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    pub(crate) charset: String,
    /// Where the link stands
    #[arg(long, default_value_t)]
    pub(crate) context: UrlContext,
    /// Show every context side by side
    #[arg(long)]
    pub(crate) explain: bool,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Pack {
    /// The HTML file; with - it is read from standard input, and its files from the current folder
    pub(crate) page: PathBuf,
    #[command(flatten)]
    pub(crate) destination: Destination,
    /// How links meet labels [default: escape for a page, cid for mail]
    #[arg(long, value_name = "METHOD")]
    pub(crate) labels: Option<LabelMethod>,
    /// The page's address [default: its path under mhtml.invalid]
    #[arg(long, value_name = "URL")]
    pub(crate) base: Option<String>,
    /// The folder that files may come from [default: the page's]
    #[arg(long, value_name = "FOLDER")]
    pub(crate) root: Option<PathBuf>,
    /// Make a mail from this address
    #[arg(long, value_name = "ADDRESS", requires = "to")]
    pub(crate) from: Option<String>,
    /// A recipient; may be given several times
    #[arg(long, value_name = "ADDRESS", requires = "from")]
    pub(crate) to: Vec<String>,
    /// Someone who gets a copy; may be given several times
    #[arg(long, value_name = "ADDRESS", requires = "from")]
    pub(crate) cc: Vec<String>,
    /// A file to attach; may be given several times
    #[arg(long, value_name = "FILE", requires = "from")]
    pub(crate) attach: Vec<PathBuf>,
    /// The subject [default: the page's title]
    #[arg(long)]
    pub(crate) subject: Option<String>,
    /// A further field, as 'List-Unsubscribe: <https://example.org/leave>'; may be given several times
    #[arg(long, value_name = "FIELD", value_parser = common::field)]
    pub(crate) header: Vec<(String, String)>,
    /// The mail's plain version, in UTF-8 [default: the text that the page shows]
    #[arg(long, value_name = "FILE", requires = "from")]
    pub(crate) text: Option<PathBuf>,
    /// Make the mail even if a local picture or stylesheet is missing
    #[arg(long)]
    pub(crate) allow_missing: bool,
    /// The date, as in RFC 3339 or RFC 5322; with it the output is reproducible [default: now]
    #[arg(long)]
    pub(crate) date: Option<Date>,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Repair {
    /// A message
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) destination: Destination,
    /// What to mend [default: all]
    #[arg(long, value_delimiter = ',')]
    pub(crate) fix: Vec<Fix>,
    /// Repair even if that breaks an S/MIME, PGP or DKIM signature
    #[arg(long)]
    pub(crate) break_signatures: bool,
    /// Only print what would change
    #[arg(long)]
    pub(crate) dry_run: bool,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}
