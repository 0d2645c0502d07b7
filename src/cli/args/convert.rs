//! The flags of `convert`, and of the commands that work on what it has made.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::common::{Destination, LimitFlags, Matching, set};
use crate::batch::{Format, List, Selection};
use crate::{Converter, Embed, Paper, Printer};

#[derive(Args)]
pub(crate) struct Convert {
    /// Files and folders of MIME, mbox, Maildir, .msg, .pst, .olm, TNEF, .emlx and .webarchive, also in ZIP, tar or gzip
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) destination: Destination,
    /// What to write [default: what OUT's extension says, else html]
    #[arg(long, value_name = "FORMAT")]
    pub(crate) to: Option<Format>,
    /// Sanitize the page as for a mail client
    #[arg(long, conflicts_with = "allow_scripts")]
    pub(crate) safe: bool,
    /// Let the page's scripts run
    #[arg(long)]
    pub(crate) allow_scripts: bool,
    /// Let the page load from the network what the message lacks
    #[arg(long)]
    pub(crate) allow_network: bool,
    /// Show From, To, Cc, Bcc, Date and Subject above a saved page too
    #[arg(long, overrides_with = "no_headers")]
    pub(crate) headers: bool,
    /// Do not show them above mail
    #[arg(long)]
    pub(crate) no_headers: bool,
    /// Leave a saved page's menus and footers out of text and Markdown
    #[arg(long)]
    pub(crate) main_content: bool,
    /// The size of a PDF's pages
    #[arg(long, value_name = "SIZE", default_value_t, ignore_case = true)]
    pub(crate) paper: Paper,
    /// Which files a PDF holds besides its pages
    #[arg(long, value_name = "FILES", default_value_t, ignore_case = true)]
    pub(crate) embed: Embed,
    /// The browser that prints PDF [default: found on PATH or in its usual places]
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) browser: Option<PathBuf>,
    /// How many messages to convert at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Store each message as an .eml file beside its output, so that OUT can be converted again
    #[arg(long)]
    pub(crate) keep_originals: bool,
    /// Print only errors
    #[arg(short, long)]
    pub(crate) quiet: bool,
    #[command(flatten)]
    pub(crate) matching: Matching,
    #[command(flatten)]
    pub(crate) selection: SelectionFlags,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub(crate) struct SelectionFlags {
    /// Only mail that `mhtml search` finds by this
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    query: Vec<String>,
    /// Only the mail of this list: rows of `search --csv` or of an inventory, or one Message-ID a line
    #[arg(long, value_name = "LIST")]
    pub(crate) only: Option<PathBuf>,
    /// Not the mail of this list
    #[arg(long, value_name = "LIST")]
    pub(crate) except: Option<PathBuf>,
    /// Write a spreadsheet of what is left out, and why
    #[arg(long, value_name = "FILE")]
    pub(crate) left_out: Option<PathBuf>,
    /// Only mail from the start of this year, month or day on, such as 2024 or 2024-03-15
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only mail up to the end of this year, month or day
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Only mail with this name or address in From, To, Cc or Bcc; may be repeated
    #[arg(long, value_name = "TEXT")]
    person: Vec<String>,
    /// Only mail in or below this folder, or with this label; may be repeated
    #[arg(long, value_name = "NAME")]
    folder: Vec<String>,
    /// Only one of the copies of a mail
    #[arg(long)]
    skip_duplicates: bool,
    /// Not what is marked as deleted or lies in the trash
    #[arg(long)]
    skip_deleted: bool,
    /// Add to an OUT that holds mail which this selection leaves out
    #[arg(long)]
    pub(crate) add: bool,
}

impl SelectionFlags {
    pub(crate) fn get(&self) -> crate::Result<Selection> {
        let selection = Selection::new().skip_duplicates(self.skip_duplicates).skip_deleted(self.skip_deleted);
        let selection = self.person.iter().fold(selection, |selection, text| selection.person(text));
        let selection = self.folder.iter().fold(selection, |selection, name| selection.folder(name));
        let selection = self
            .query
            .iter()
            .try_fold(selection, |selection, text| text.parse().map(|query| selection.query(query)))?;
        let selection = set(selection, self.only.as_ref().map(List::from_file).transpose()?, Selection::only);
        let selection = set(selection, self.except.as_ref().map(List::from_file).transpose()?, Selection::except);
        let selection = self.since.iter().try_fold(selection, |selection, date| selection.since(date))?;
        self.until.iter().try_fold(selection, |selection, date| selection.until(date))
    }
}

impl Convert {
    pub(crate) fn format(&self) -> crate::Result<Format> {
        let by_name = || self.destination.path().map_or(Ok(Format::Html), Format::for_output);
        self.to.map_or_else(by_name, Ok)
    }

    pub(crate) fn printer(&self) -> Printer {
        set(Printer::new().paper(self.paper).embed(self.embed), self.browser.clone(), Printer::browser)
    }

    pub(crate) fn converter(&self) -> Converter {
        let converter = Converter::new()
            .safe(self.safe)
            .allow_scripts(self.allow_scripts)
            .allow_network(self.allow_network)
            .main_content(self.main_content);
        if self.headers || self.no_headers { converter.header_block(self.headers) } else { converter }
    }
}

#[derive(Args)]
pub(crate) struct Verify {
    /// The folder, mbox or WARC file that `convert` has made
    pub(crate) archive: PathBuf,
    /// Also look for the mail of these files and folders
    #[arg(value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
    /// Write again what is changed, gone or lacking, from the inputs or the originals that the archive keeps
    #[arg(long)]
    pub(crate) repair: bool,
}

#[derive(Args)]
pub(crate) struct Remove {
    /// The folder, mbox or WARC file that `convert` has made
    pub(crate) archive: PathBuf,
    /// Rows of its inventory.csv or of `search --csv`, or one Message-ID a line
    pub(crate) list: PathBuf,
}

#[derive(Args)]
pub(crate) struct Search {
    /// Words, "a phrase", OR, NOT, -word, (brackets), from:, to:, subject:, after: and the like
    #[arg(allow_hyphen_values = true)]
    pub(crate) query: String,
    /// Archives, and files and folders of mail in any format
    #[arg(required = true, value_name = "ARCHIVE|INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
    /// Print one line of JSON for each message
    #[arg(long, group = "form")]
    pub(crate) json: bool,
    /// Print a spreadsheet, whose rows `convert --only` and `remove` take
    #[arg(long, group = "form")]
    pub(crate) csv: bool,
    /// Only print how many messages there are
    #[arg(long, group = "form")]
    pub(crate) count: bool,
    /// How many messages to read at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}
