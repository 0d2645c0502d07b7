//! The lists for a browser without script. A page is named after its oldest message, and ends in a stamp of its content.

use std::collections::BTreeMap;

use super::cuts::{self, Source, name_for};
use super::files::{Files, ends_with};
use super::row::Row;
use super::skipped_page;
use crate::archive::home::{INDEX, INDEX_FILES, MANIFEST};
use crate::archive::log::{Line, RecordReader};
use crate::archive::notes::Level;
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::base::diag::wording::counted;
use crate::base::threads;
use crate::message::mime::Date;

/// About how many a page has.
const ROWS: usize = 250;

struct List<'l> {
    source: &'l Source<'l>,
    name: &'static str,
    title: &'static str,
    /// The numbers of the messages on each page. Both go from the oldest.
    pages: Vec<Vec<usize>>,
}

/// Returns what index.html shows. `left_out` counts the files that were skipped or could not be read.
pub(super) fn write(source: &Source<'_>, left_out: usize, files: &Files<'_>, thread_count: usize) -> Result<String> {
    let all = List::new(source, "all", "All messages", |line| !line.is_discarded());
    let problems = List::new(source, "problems", "With problems", |line| !line.is_discarded() && line.has_problems());
    let discarded = List::new(source, "discarded", "Deleted and junk", |line| line.is_discarded());
    let mut links = String::new();
    for list in [&all, &problems, &discarded].into_iter().filter(|list| !list.pages.is_empty()) {
        threads::one_by_one(thread_count, &Vec::from_iter(0..list.pages.len()), |&page| list.write(page, files))?;
        let count: usize = list.pages.iter().map(Vec::len).sum();
        links += &format!("<a href=\"{}\">{} ({count})</a>\n", list.url(list.pages.len() - 1), list.title);
    }
    links += &format!("<a href=\"{MANIFEST}\">Manifest</a>\n");
    if left_out > 0 {
        links +=
            &format!("<a href=\"{INDEX_FILES}/{}\">{} left out</a>\n", skipped_page::NAME, counted(left_out, "file"));
    }
    for (year, page) in all.years().into_iter().rev().filter(|_| all.pages.len() > 1) {
        let year = year.map_or_else(|| "Undated".into(), |year| year.to_string());
        links += &format!("<a href=\"{}\">{year}</a>\n", all.url(page));
    }
    all.markup(&links, all.pages.len().saturating_sub(1))
}

impl<'l> List<'l> {
    fn new(source: &'l Source<'l>, name: &'static str, title: &'static str, has: fn(Line<'_>) -> bool) -> Self {
        let relations = source.relations;
        let numbers = Vec::from_iter((0..relations.message_count()).filter(|&number| has(relations.original(number))));
        let lots = numbers.iter().map(|&number| (relations.original(number).fingerprint().first_half(), 1));
        let mut pages = Vec::from_iter(cuts::runs(lots, ROWS as u64).into_iter().map(|run| numbers[run].to_vec()));
        // The newest page is never nearly empty.
        if let [.., before, last] = &mut pages[..]
            && last.len() < ROWS / 2
        {
            before.append(last);
            pages.pop();
        }
        Self { source, name, title, pages }
    }

    /// The page on which each year ends.
    fn years(&self) -> BTreeMap<Option<i16>, usize> {
        let timestamp = |number: usize| self.source.relations.original(number).message()?.clues.timestamp;
        let mut years = BTreeMap::new();
        for (page, numbers) in self.pages.iter().enumerate() {
            let year = |&number: &usize| timestamp(number).map(|seconds| Date::from_timestamp(seconds).clock().year());
            let is_one_year = numbers.first().map(year) == numbers.last().map(year);
            years.extend(
                numbers.iter().take(if is_one_year { 1 } else { usize::MAX }).map(|number| (year(number), page)),
            );
        }
        years
    }

    fn file_name(&self, page: usize) -> String {
        format!(
            "pages/{}-{}.html",
            self.name,
            self.source.relations.original(self.pages[page][0]).fingerprint().short()
        )
    }

    fn url(&self, page: usize) -> String {
        format!("{INDEX_FILES}/{}", self.file_name(page))
    }

    fn write(&self, page: usize, files: &Files<'_>) -> Result<()> {
        let stamps = Vec::from_iter(self.pages[page].iter().map(|&number| self.source.stamps[number]));
        let (name, end) = (self.file_name(page), format!("<!-- {} -->\n", name_for((stamps, self.pager(page)))));
        files.keep(&name);
        if ends_with(&files.path(&name), &end) {
            return Ok(());
        }
        let list = self.markup(&format!("<a href=\"{INDEX}\">Start</a>"), page)?;
        files.write(&name, (include_str!("web/page.html").replace("{{list}}", &list) + &end).as_bytes())
    }

    fn pager(&self, page: usize) -> String {
        let newer = (page + 1 < self.pages.len())
            .then(|| format!("<a rel=\"prev\" href=\"{}\">Newer</a>\n", self.url(page + 1)));
        let older =
            page.checked_sub(1).map(|older| format!("<a rel=\"next\" href=\"{}\">Older</a>\n", self.url(older)));
        newer.into_iter().chain(older).collect()
    }

    fn markup(&self, links: &str, page: usize) -> Result<String> {
        let (relations, mut records, mut rows) =
            (self.source.relations, RecordReader::new(self.source.store), Vec::new());
        for &number in self.pages.get(page).into_iter().flatten() {
            rows.push(row_markup(&Row::new(relations.original(number), &relations.entries(number, &mut records)?)));
        }
        let (title, pager, rows) = (self.title, self.pager(page), rows.into_iter().rev().collect::<String>());
        Ok(format!(
            "<h1>{title}</h1>\n<nav>{links}</nav>\n<nav>{pager}</nav>\n<ul class=\"rows\">\n{rows}</ul>\n<nav>{pager}</nav>"
        ))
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
    row.files.iter().for_each(|name| add("<bdi class=\"file\">", name, "</bdi>"));
    if row.attachments > row.files.len() {
        add("<span>", &counted(row.attachments - row.files.len(), "more file"), "</span>");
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
