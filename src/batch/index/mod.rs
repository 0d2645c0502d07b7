//! index.html and the folder `_index`, in which to read and search what a batch has made.
//!
//! All of it follows from the manifest and the messages' words, so it is the same however many runs it took.

mod catalog;
mod files;
mod pages;
mod row;
mod search;
mod store;
mod table;
mod words;

use std::path::Path;

use catalog::Catalog;
use files::Files;
use pages::Pages;
use row::Row;
pub(super) use store::Store;

use super::line::EntryReader;
use super::out_folder::OutFolder;
use super::relations::Relations;
use crate::diag::Result;

/// `journal` is the file that the lines of `relations` point into. `skipped` counts the files that are no mail.
pub(super) fn write(
    folder: &OutFolder,
    journal: &Path,
    relations: &Relations<'_>,
    store: &Store,
    skipped: usize,
) -> Result<()> {
    let (mut files, mut reader) = (Files::new(folder)?, EntryReader::open(journal)?);
    let (mut pages, mut catalog) = (Pages::default(), Catalog::new(relations));
    for number in 0..relations.message_count() {
        let copies = relations.copies(number).map(|line| reader.read(&line.span)).collect::<Result<Vec<_>>>()?;
        let row = Row::new(&copies);
        pages.add(&row, &mut files)?;
        catalog.add(number, &row, &copies, &mut files)?;
    }
    search::complete(store, folder, journal, relations)?;
    let segments = search::write(store, relations, &mut files)?;
    catalog.finish(&segments, skipped, &mut files)?;
    let newest = pages.finish(skipped, &mut files)?;
    files.finish(&newest)
}
