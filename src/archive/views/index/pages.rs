//! The lists for a browser without script. Their pages are counted from the oldest, so new mail changes only the last.

use std::collections::BTreeMap;

use super::files::Files;
use super::row::Row;
use crate::archive::home::{INDEX, INDEX_FILES, MANIFEST, SKIPPED};
use crate::archive::notes::Level;
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::base::diag::wording::counted;

/// The newest page has up to twice as many, so that it is never nearly empty.
const ROWS: usize = 250;

pub(super) struct Pages {
    all: List,
    problems: List,
    discarded: List,
    /// The page of `all` on which each year ends.
    years: BTreeMap<i16, usize>,
}

impl Default for Pages {
    fn default() -> Self {
        let list = |name, title| List { name, title, rows: Vec::new(), written: 0 };
        Self {
            all: list("all", "All messages"),
            problems: list("problems", "With problems"),
            discarded: list("discarded", "Deleted and junk"),
            years: BTreeMap::new(),
        }
    }
}

/// A row as the pages need it.
pub(super) struct PageRow {
    markup: String,
    year: Option<i16>,
    is_discarded: bool,
    has_problems: bool,
}

impl PageRow {
    pub(super) fn new(row: &Row<'_>) -> Self {
        let year = row.day.map(|day| day.year());
        Self { markup: row_markup(row), year, is_discarded: row.is_discarded, has_problems: row.has_problems() }
    }
}

impl Pages {
    /// Rows come oldest first.
    pub(super) fn add(&mut self, row: PageRow, files: &mut Files<'_>) -> Result<()> {
        let PageRow { markup, year, is_discarded, has_problems } = row;
        if is_discarded {
            return self.discarded.add(markup, files);
        }
        if has_problems {
            self.problems.add(markup.clone(), files)?;
        }
        self.years.extend(year.map(|year| (year, self.all.len() / ROWS + 1)));
        self.all.add(markup, files)
    }

    /// Writes the newest page of each list, and returns what index.html shows.
    pub(super) fn finish(self, skipped: usize, files: &mut Files<'_>) -> Result<String> {
        let mut links = String::new();
        for list in [&self.all, &self.problems, &self.discarded].into_iter().filter(|list| list.len() > 0) {
            list.write(&list.rows, false, files)?;
            links += &format!("<a href=\"{}\">{} ({})</a>\n", list.url(list.written + 1), list.title, list.len());
        }
        links += &format!("<a href=\"{MANIFEST}\">Manifest</a>\n");
        if skipped > 0 {
            links += &format!("<a href=\"{SKIPPED}\">{} skipped</a>\n", counted(skipped, "other file"));
        }
        for (year, &page) in self.years.iter().rev().filter(|_| self.all.written > 0) {
            links += &format!("<a href=\"{}\">{}</a>\n", self.all.url(page.min(self.all.written + 1)), year);
        }
        Ok(self.all.markup(&links, &self.all.rows, false))
    }
}

struct List {
    name: &'static str,
    title: &'static str,
    /// Those that are on no page yet.
    rows: Vec<String>,
    written: usize,
}

impl List {
    fn len(&self) -> usize {
        self.written * ROWS + self.rows.len()
    }

    fn add(&mut self, row: String, files: &mut Files<'_>) -> Result<()> {
        self.rows.push(row);
        if self.rows.len() == 2 * ROWS {
            self.write(&self.rows[..ROWS], true, files)?;
            self.rows.drain(..ROWS);
            self.written += 1;
        }
        Ok(())
    }

    fn file_name(&self, page: usize) -> String {
        format!("pages/{}-{page}.html", self.name)
    }

    fn url(&self, page: usize) -> String {
        format!("{INDEX_FILES}/{}", self.file_name(page))
    }

    /// Writes the page after those that are written.
    fn write(&self, rows: &[String], has_newer: bool, files: &mut Files<'_>) -> Result<()> {
        let list = self.markup(&format!("<a href=\"{INDEX}\">Start</a>"), rows, has_newer);
        files.write(
            &self.file_name(self.written + 1),
            include_str!("web/page.html").replace("{{list}}", &list).as_bytes(),
        )
    }

    fn markup(&self, links: &str, rows: &[String], has_newer: bool) -> String {
        let mut pager = String::new();
        if has_newer {
            pager += &format!("<a rel=\"prev\" href=\"{}\">Newer</a>\n", self.url(self.written + 2));
        }
        if self.written > 0 {
            pager += &format!("<a rel=\"next\" href=\"{}\">Older</a>\n", self.url(self.written));
        }
        let rows: String = rows.iter().rev().map(|row| &**row).collect();
        format!(
            "<h1>{}</h1>\n<nav>{links}</nav>\n<nav>{pager}</nav>\n<ul class=\"rows\">\n{rows}</ul>\n<nav>{pager}</nav>",
            self.title
        )
    }
}

/// web/views.js makes the same elements.
fn row_markup(row: &Row<'_>) -> String {
    let mut markup = String::with_capacity(400);
    markup.push_str("<li><a class=\"row\"");
    markup.extend(row.link.iter().flat_map(|link| [" href=\"", link, "\""]));
    let mut add = |before: &str, text: &str, after: &str| markup.extend([before, &html(text), after]);
    add("><bdi class=\"author\">", row.author, "</bdi>");
    add("<time>", &row.date, "</time>");
    add("<bdi class=\"title\">", &row.title, "</bdi><span class=\"tags\">");
    row.flags.iter().for_each(|flag| add("<b>", flag, "</b>"));
    row.places.iter().for_each(|place| add("<bdi>", place, "</bdi>"));
    if row.attachments > 0 {
        add("<span>", &counted(row.attachments, "attachment"), "</span>");
    }
    add("", "", "</span>");
    for note in &row.notes {
        let start = match note.level {
            Level::Failed => "<span class=\"note failed\">",
            Level::Lost => "<span class=\"note lost\">",
            Level::Minor => "<span class=\"note minor\">",
        };
        add(start, &note.text, "</span>");
    }
    markup + "</a></li>\n"
}
