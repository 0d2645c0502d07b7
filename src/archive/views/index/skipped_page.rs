//! The page that says in plain words what the inputs had and the archive has not.

use super::cuts::Source;
use super::files::Files;
use crate::archive::home::INDEX;
use crate::archive::log::RecordReader;
use crate::archive::views::skipped::Skipped;
use crate::base::codec::escape::html;
use crate::base::diag::Result;

pub(super) const NAME: &str = "pages/left-out.html";

/// Returns how many files and messages it lists.
pub(super) fn write(source: &Source<'_>, skipped: &[Skipped], files: &Files<'_>) -> Result<usize> {
    let item = |name: &str, sentence: &str| {
        format!(
            "<li class=\"row\"><bdi class=\"title\">{}</bdi><bdi class=\"note\">{}</bdi></li>\n",
            html(name),
            html(sentence)
        )
    };
    let (mut records, mut unreadable) = (RecordReader::new(source.store), Vec::new());
    for &line in source.relations.lines.iter().filter(|line| line.message().is_none()) {
        let entry = records.entry(line)?;
        let name = if entry.place.member.is_some() { entry.place.file().into() } else { entry.place.name() };
        unreadable.push(item(&name, &entry.error.unwrap_or_default()));
    }
    let others =
        Vec::from_iter(skipped.iter().map(|file| item(&file.name(), &format!("It seems to be {}.", file.seems))));
    let mut list = format!("<h1>Left out</h1>\n<nav><a href=\"{INDEX}\">Start</a></nav>\n");
    let sections = [("These may hold mail, and could not be read", &unreadable), ("These are no mail", &others)];
    for (title, items) in sections.into_iter().filter(|(_, items)| !items.is_empty()) {
        list += &format!("<h2>{title}</h2>\n<ul class=\"rows\">\n{}</ul>\n", items.concat());
    }
    let count = unreadable.len() + others.len();
    if count > 0 {
        files.write(NAME, include_str!("web/page.html").replace("{{list}}", &list).as_bytes())?;
    }
    Ok(count)
}
