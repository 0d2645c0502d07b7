//! PDF, printed from the safe view by a browser that is installed.

mod browser;
mod launch;
mod metadata;
mod tab;
mod words;

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use browser::{Browser, Failure, lock};
use lopdf::Document;
pub use metadata::Embed;
use tab::{Job, Printed, Tab};

use crate::base::diag::names::named_enum;
use crate::base::diag::{Error, Limit, Result};
use crate::page::resolve::Page;
use crate::write::html::Converter;

/// Unless [`Limits::time`](crate::Limits::time) is set.
const LONGEST_PRINTING: Duration = Duration::from_secs(60);
/// The browser ends the connection at a command of 100 MiB.
const LARGEST_PAGE: usize = 90 << 20;

const PRINTED_PLAINLY: &str = "This is printed in a plainer layout, since its own would have left words out.";
const MAY_LACK_WORDS: &str = "Some words could not be printed. The computer may lack a font for them.";

named_enum! {
    /// A size of paper.
    #[derive(Default)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum Paper as "paper size" {
        /// 297 by 420 mm.
        A3 = "a3",
        /// 210 by 297 mm.
        #[default]
        A4 = "a4",
        /// 148 by 210 mm.
        A5 = "a5",
        /// 8.5 by 11 inches.
        Letter = "letter",
        /// 8.5 by 14 inches.
        Legal = "legal",
    }
}

impl Paper {
    fn inches(self) -> (f64, f64) {
        match self {
            Self::A3 => (11.69, 16.54),
            Self::A4 => (8.27, 11.69),
            Self::A5 => (5.83, 8.27),
            Self::Letter => (8.5, 11.0),
            Self::Legal => (8.5, 14.0),
        }
    }
}

/// Writes PDF through Chromium, Chrome or Edge, which runs no script, has no network and reads no file.
///
/// The browser starts with the first page and ends with the last clone of this. Threads may print at once.
///
/// ```no_run
/// # let bytes = std::fs::read("samples/newsletter.eml")?;
/// let printer = mhtml::Printer::new().paper(mhtml::Paper::Letter);
/// printer.write_pdf(&mhtml::Message::parse(&bytes)?.resolve()?, std::fs::File::create("newsletter.pdf")?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Printer {
    program: Option<PathBuf>,
    pub(crate) paper: Paper,
    pub(crate) embed: Embed,
    converter: Converter,
    running: Arc<Mutex<Running>>,
}

#[derive(Default)]
struct Running {
    idle_tabs: Vec<Tab>,
    browser: Option<Arc<Browser>>,
}

fn failed(reason: String) -> Error {
    Error::Browser { reason }
}

fn unreadable(cause: lopdf::Error) -> Error {
    failed(format!("the browser's PDF cannot be read: {cause}"))
}

impl Printer {
    /// A printer for A4 that looks for a browser on `PATH` and in the usual places.
    pub fn new() -> Self {
        Self::default()
    }

    /// The browser's program.
    pub fn browser(self, program: impl Into<PathBuf>) -> Self {
        Self { program: Some(program.into()), running: Arc::default(), ..self }
    }

    /// The size of the pages.
    pub fn paper(self, paper: Paper) -> Self {
        Self { paper, ..self }
    }

    /// Which files go into the PDF. By default the attachments do, and the original does not.
    pub fn embed(self, embed: Embed) -> Self {
        Self { embed, ..self }
    }

    /// Whether there is a header block. Its other options do not count.
    pub fn converter(self, converter: Converter) -> Self {
        Self { converter: converter.allow_network(false), ..self }
    }

    /// Prints a message, with all that a screen shows of it. If the PDF then lacks words, it is printed again in a plainer
    /// layout, and a notice in it says so.
    ///
    /// # Errors
    /// [`Error::Browser`], [`Error::Io`], and [`Error::Limit`], also for a page that takes the browser over a minute.
    pub fn write_pdf(&self, page: &Page<'_>, out: impl Write) -> Result<()> {
        self.write_with_notice(page, out).map(drop)
    }

    /// Returns the notice, if the PDF has one.
    pub(crate) fn write_with_notice(&self, page: &Page<'_>, out: impl Write) -> Result<Option<&'static str>> {
        let (mut document, lacking) = self.attempt(page, None)?;
        let mut notice = None;
        if lacking > 0 {
            let (plain, still_lacking) = self.attempt(page, Some((true, PRINTED_PLAINLY)))?;
            notice = Some(if still_lacking == 0 { PRINTED_PLAINLY } else { MAY_LACK_WORDS });
            document = match still_lacking {
                0 => plain,
                _ => self.attempt(page, Some((still_lacking < lacking, MAY_LACK_WORDS)))?.0,
            };
        }
        let mut out = BufWriter::with_capacity(128 << 10, out);
        metadata::complete(document, page, self.embed).map_err(unreadable)?.save_to(&mut out)?;
        Ok(out.flush().map(|()| notice)?)
    }

    /// Returns the PDF with the number of words that it lacks. A later attempt says whether it is plain, and has a notice.
    fn attempt(&self, page: &Page<'_>, again: Option<(bool, &str)>) -> Result<(Document, usize)> {
        let html = self.converter.html_for_paper(page, again.map(|(_, notice)| notice))?;
        let is_plain = again.is_some_and(|(is_plain, _)| is_plain);
        let job = Job { size: self.paper.inches(), is_mail: page.message().is_mail(), is_plain };
        if html.len() > LARGEST_PAGE {
            return Err(failed(format!(
                "the page has {} MB, which is more than a browser prints",
                html.len() / 1_000_000
            )));
        }
        let time = page.message().limits().time.unwrap_or(LONGEST_PRINTING).min(1000 * LONGEST_PRINTING);
        // If the browser ends, another page may be to blame.
        let printed = match self.print(&html, job, time)? {
            Err(Failure::Gone) => self.print(&html, job, time)?,
            outcome => outcome,
        };
        let printed = printed.map_err(|failure| match failure {
            Failure::TimedOut => Error::limit(Limit::Time, time.as_secs() as usize, page.message().top().id()),
            Failure::Gone => failed("the browser ended while it printed".into()),
            Failure::Other(cause) => failed(format!("the browser could not print it: {cause}")),
        })?;
        let document = Document::load_mem(&printed.pdf).map_err(unreadable)?;
        let lacking = words::lacking(&printed.text, &document) + printed.off_paper;
        Ok((document, lacking))
    }

    /// The outer error is for a browser that does not start.
    fn print(&self, html: &str, job: Job, time: Duration) -> Result<Result<Printed, Failure>> {
        let browser = self.start()?;
        let idle = lock(&self.running).idle_tabs.pop().filter(|tab| Arc::ptr_eq(&tab.browser, &browser));
        Ok(idle.map_or_else(|| Tab::open(browser, Instant::now() + LONGEST_PRINTING), Ok).and_then(|tab| {
            let pdf = tab.print(html, job, Instant::now() + time)?;
            lock(&self.running).idle_tabs.push(tab);
            Ok(pdf)
        }))
    }

    /// Fails if no page at all could be printed.
    pub(crate) fn check(&self) -> Result<()> {
        self.start().map(drop)
    }

    fn start(&self) -> Result<Arc<Browser>> {
        let mut running = lock(&self.running);
        if let Some(browser) = running.browser.as_ref().filter(|browser| !browser.is_gone()) {
            return Ok(Arc::clone(browser));
        }
        let mut causes = Vec::new();
        // What is found may be only a stub, as Ubuntu's is until its snap is installed.
        for program in self.program.clone().map_or_else(launch::find, |chosen| vec![chosen]) {
            match Browser::start(&program) {
                Ok(browser) => return Ok(Arc::clone(running.browser.insert(Arc::new(browser)))),
                Err(cause) => causes.push(format!("cannot start {}: {cause}", program.display())),
            }
        }
        Err(failed(match causes.is_empty() {
            true => "PDF needs Chromium, Chrome or Edge, and none was found. Install one (on Debian: apt install chromium), or give its path as the browser".into(),
            false => format!("{}. PDF needs Chromium, Chrome or Edge; install one, or give its path as the browser", causes.join("; ")),
        }))
    }
}

impl fmt::Debug for Printer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Printer")
            .field("browser", &self.program)
            .field("paper", &self.paper)
            .finish_non_exhaustive()
    }
}
