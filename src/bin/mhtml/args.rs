//! The command line. The help, the man page and the completions all come from here.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use mhtml::batch::Selection;
use mhtml::{
    ColorScheme, Converter, Date, Fix, LabelMethod, Limit, Limits, MatchLevel, Paper, Printer, UrlContext, batch,
};

/// Parses one of the library's named enums, and lists its values in the help.
macro_rules! one_of {
    ($name:ty) => {
        PossibleValuesParser::new(<$name>::ALL.iter().map(|value| value.name()))
            .try_map(|name| name.to_lowercase().parse::<$name>())
    };
}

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
  mhtml check mail.eml                      why a picture does not show

A FILE of - is standard input. Input is recognized by its content, never by its extension.
Exit status: 0 done; 1 check found something, or part of a batch failed; 2 bad usage, unusable input or a limit."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Convert messages to HTML files, folders, PDF, text, Markdown, WARC, .eml or mbox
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
    /// Mend a message so that every mail client finds its pictures
    #[command(
        after_help = "Examples:\n  mhtml repair mail.eml -o mended.eml\n  mhtml repair --fix labels --dry-run page.mht"
    )]
    Repair(Repair),
    /// Apply a policy to one message, from standard input to standard output
    #[command(after_help = "\
Examples:
  mhtml filter < in.eml > out.eml
  mhtml filter --config policy.toml --check-config

Exit status: 0 the message was written whole; 77 rejected; 75 try again later, also when reading or writing failed.")]
    Filter(Filter),
    /// Apply a policy as a milter behind Postfix or Sendmail
    #[command(after_help = "\
Examples:
  mhtml milter --listen inet:127.0.0.1:8891 --config policy.toml
  mhtml milter --listen unix:/run/mhtml/milter.sock --socket-mode 660

SIGHUP reloads the policy. SIGTERM finishes the messages in hand and exits.")]
    Milter(Milter),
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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// One file with the resources inside it
    Html,
    /// index.html with the resources and attachments as files
    Dir,
    /// WARC 1.1; compressed if OUT ends in .gz
    Warc,
    /// The message as MIME; what is MIME already stays byte for byte
    Eml,
    /// mboxrd: one file if OUT ends in .mbox, else one for each folder
    Mbox,
    /// The header fields and the body as plain text
    Text,
    /// The same as Markdown with front matter
    Markdown,
    /// Printed by Chromium, Chrome or Edge, with the attachments and the original as files in it
    Pdf,
}

#[derive(Args)]
pub struct Destination {
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Overwrite files that exist
    #[arg(short, long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Matching {
    /// How tolerant matching is
    #[arg(long = "match", value_name = "LEVEL", default_value_t, value_parser = one_of!(MatchLevel))]
    pub level: MatchLevel,
}

#[derive(Args)]
pub struct Convert {
    /// Files and folders of MIME, mbox, Maildir, .msg, .pst, TNEF, .emlx and .webarchive, also in ZIP or gzip
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub destination: Destination,
    /// What to write [default: warc if OUT ends in .warc or .warc.gz, pdf if in .pdf, else html]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<Format>,
    /// Sanitize the page as for a mail client
    #[arg(long, conflicts_with = "allow_scripts")]
    pub safe: bool,
    /// Let the page's scripts run
    #[arg(long)]
    pub allow_scripts: bool,
    /// Let the page load from the network what the message lacks
    #[arg(long)]
    pub allow_network: bool,
    /// Show From, To, Cc, Bcc, Date and Subject above a saved page too
    #[arg(long, overrides_with = "no_headers")]
    pub headers: bool,
    /// Do not show them above mail
    #[arg(long)]
    pub no_headers: bool,
    /// The size of a PDF's pages
    #[arg(long, value_name = "SIZE", default_value_t, value_parser = one_of!(Paper), ignore_case = true)]
    pub paper: Paper,
    /// The browser that prints PDF [default: found on PATH or in its usual places]
    #[arg(long, value_name = "PROGRAM")]
    pub browser: Option<PathBuf>,
    /// How many messages to convert at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print only errors
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionFlags {
    /// Only mail from the start of this year, month or day on, such as 2024 or 2024-03-15
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only mail up to the end of this year, month or day
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Only mail with this in From, To, Cc or Bcc; may be repeated
    #[arg(long, value_name = "TEXT")]
    person: Vec<String>,
    /// Only mail in or below this folder, or with this label; may be repeated
    #[arg(long, value_name = "NAME")]
    folder: Vec<String>,
    /// Only the first of the copies of a mail
    #[arg(long)]
    skip_duplicates: bool,
    /// Not what is marked as deleted or lies in the trash
    #[arg(long)]
    skip_deleted: bool,
}

impl SelectionFlags {
    pub fn get(&self) -> mhtml::Result<Selection> {
        let selection = Selection::new().skip_duplicates(self.skip_duplicates).skip_deleted(self.skip_deleted);
        let selection = self.person.iter().fold(selection, |selection, text| selection.person(text));
        let selection = self.folder.iter().fold(selection, |selection, name| selection.folder(name));
        let selection = self.since.iter().try_fold(selection, |selection, date| selection.since(date))?;
        self.until.iter().try_fold(selection, |selection, date| selection.until(date))
    }
}

impl Convert {
    pub fn format(&self) -> batch::Format {
        match self.to {
            Some(Format::Html) => batch::Format::Html,
            Some(Format::Dir) => batch::Format::Folder,
            Some(Format::Warc) => batch::Format::Warc,
            Some(Format::Eml) => batch::Format::Eml,
            Some(Format::Mbox) => batch::Format::Mbox,
            Some(Format::Text) => batch::Format::Text,
            Some(Format::Markdown) => batch::Format::Markdown,
            Some(Format::Pdf) => batch::Format::Pdf,
            None => self.destination.output.as_deref().map_or(batch::Format::Html, batch::Format::for_output),
        }
    }

    pub fn printer(&self) -> Printer {
        set(Printer::new().paper(self.paper), self.browser.clone(), Printer::browser)
    }

    pub fn converter(&self) -> Converter {
        let converter =
            Converter::new().safe(self.safe).allow_scripts(self.allow_scripts).allow_network(self.allow_network);
        if self.headers || self.no_headers { converter.header_block(self.headers) } else { converter }
    }
}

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

#[derive(Args)]
pub struct Links {
    /// A message or a mailbox
    pub file: PathBuf,
    /// Print JSON; for a mailbox, one line for each message
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Parts {
    /// A message or a mailbox
    pub file: PathBuf,
    /// Print JSON; for a mailbox, one line for each message
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Cat {
    /// A message or a mailbox
    pub file: PathBuf,
    /// A part's id as `mhtml parts` shows it, a cid: URL, a label or a link
    #[arg(value_name = "PART-ID|URL")]
    pub part: String,
    /// Which message of a mailbox, from 1
    #[arg(long, value_name = "N")]
    pub message: Option<NonZeroUsize>,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Check {
    /// Messages and mailboxes
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Also list what is usual and harmless; it does not change the exit status
    #[arg(long)]
    pub notes: bool,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Url {
    /// The text of the link
    pub url: String,
    /// The address of the document
    #[arg(long, value_name = "URL")]
    pub base: Option<String>,
    /// The charset of the document
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    pub charset: String,
    /// Where the link stands
    #[arg(long, default_value_t, value_parser = one_of!(UrlContext))]
    pub context: UrlContext,
    /// Show every context side by side
    #[arg(long)]
    pub explain: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Pack {
    /// The HTML file
    pub page: PathBuf,
    #[command(flatten)]
    pub destination: Destination,
    /// How links meet labels. escape: URLs are escaped in both; right for browsers, and the default for a page.
    /// cid: links become cid: URLs; right for mail clients, and the default for mail. encode: bodies stay byte for
    /// byte and odd labels become RFC 2047 words; right for archives, but Chromium does not read such labels
    #[arg(long, value_name = "METHOD", value_parser = one_of!(LabelMethod))]
    pub labels: Option<LabelMethod>,
    /// The page's address [default: its path under mhtml.invalid]
    #[arg(long, value_name = "URL")]
    pub base: Option<String>,
    /// The folder that files may come from [default: the page's]
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
    /// Make a mail from this address
    #[arg(long, value_name = "ADDRESS", requires = "to")]
    pub from: Option<String>,
    /// A recipient; may be given several times
    #[arg(long, value_name = "ADDRESS", requires = "from")]
    pub to: Vec<String>,
    /// Someone who gets a copy; may be given several times
    #[arg(long, value_name = "ADDRESS", requires = "from")]
    pub cc: Vec<String>,
    /// A file to attach; may be given several times
    #[arg(long, value_name = "FILE", requires = "from")]
    pub attach: Vec<PathBuf>,
    /// The subject [default: the page's title]
    #[arg(long)]
    pub subject: Option<String>,
    /// The date, as in RFC 3339 or RFC 5322; with it the output is reproducible [default: now]
    #[arg(long)]
    pub date: Option<Date>,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Repair {
    /// A message
    pub file: PathBuf,
    #[command(flatten)]
    pub destination: Destination,
    /// labels: make labels legal and exact, and change no body. cid: rewrite links to cid: and put the structure
    /// right [default: both]
    #[arg(long, value_delimiter = ',', value_parser = one_of!(Fix))]
    pub fix: Vec<Fix>,
    /// Repair even if that breaks an S/MIME, PGP or DKIM signature
    #[arg(long)]
    pub break_signatures: bool,
    /// Only print what would change
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct Filter {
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
pub struct Milter {
    /// inet:HOST:PORT or unix:PATH
    #[arg(long, value_name = "ADDRESS", required_unless_present = "check_config")]
    pub listen: Option<String>,
    /// The permissions of a unix: socket, in octal
    #[arg(long, value_name = "MODE", value_parser = octal_mode)]
    pub socket_mode: Option<u32>,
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
    pub policy: Filter,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Nesting of parts, frames and imports; the last two stop at 250 in any case [default: 100]
    #[arg(long, value_name = "N")]
    max_nesting: Option<usize>,
    /// Parts in a message [default: 1000000; 10000 for filter and milter]
    #[arg(long, value_name = "N")]
    max_parts: Option<usize>,
    /// Length of a header field; K, M or G may follow the number [default: 1M]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    max_header_field: Option<usize>,
    /// Length of a Content-Type or Content-Disposition [default: 16K]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    max_content_field: Option<usize>,
    /// Depth of elements in the safe view, past which they are flattened [default: 512]
    #[arg(long, value_name = "N")]
    max_element_depth: Option<usize>,
    /// Output for one message [default: 64 times the input plus 256M]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    max_output: Option<usize>,
    /// Work for one message, where copying a byte is 1 [default: 64 times the input plus 256M]
    #[arg(long, value_name = "UNITS", value_parser = size)]
    max_work: Option<usize>,
    /// Time for one message [default: none; 60 for printing; 10 for filter and milter]
    #[arg(long, value_name = "SECONDS")]
    max_time: Option<usize>,
}

impl LimitFlags {
    pub fn get(&self) -> Limits {
        self.given().fold(Limits::default(), |limits, (limit, value)| limits.with(limit, value))
    }

    pub fn given(&self) -> impl Iterator<Item = (Limit, usize)> {
        let flags = [
            (Limit::Nesting, self.max_nesting),
            (Limit::Parts, self.max_parts),
            (Limit::HeaderField, self.max_header_field),
            (Limit::ContentField, self.max_content_field),
            (Limit::ElementDepth, self.max_element_depth),
            (Limit::Output, self.max_output),
            (Limit::Work, self.max_work),
            (Limit::Time, self.max_time),
        ];
        flags.into_iter().filter_map(|(limit, value)| Some((limit, value?)))
    }
}

fn size(text: &str) -> Result<usize, &'static str> {
    let digits = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let unit = ["", "K", "M", "G"]
        .iter()
        .position(|unit| text[digits.len()..].trim_end_matches("iB").eq_ignore_ascii_case(unit));
    let bytes = unit.and_then(|unit| digits.parse::<usize>().ok()?.checked_mul(1 << (10 * unit)));
    bytes.ok_or("expected a number of bytes, such as 4096, 16K or 2G")
}

fn octal_mode(text: &str) -> Result<u32, &'static str> {
    u32::from_str_radix(text, 8).ok().filter(|&mode| mode <= 0o777).ok_or("expected an octal mode, such as 660")
}

/// Calls a builder's method if its flag was given.
pub fn set<B, T>(builder: B, value: Option<T>, method: fn(B, T) -> B) -> B {
    value.into_iter().fold(builder, method)
}
