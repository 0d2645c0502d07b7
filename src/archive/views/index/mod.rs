//! index.html and the folder `_index`, in which to read and search what a batch has made.
//!
//! All of it follows from the log and the messages' texts, so it is the same however many runs it took.

mod catalog;
mod files;
mod pages;
mod row;
mod search;
mod store;
mod table;
mod words;

use catalog::{Catalog, CatalogRow};
use files::Files;
use pages::{PageRow, Pages};
use row::Row;
use store::Store;
pub(in crate::archive) use store::terms_of_segment;
use table::Table;

use super::relations::Relations;
use crate::archive::home::INDEX_FILES;
use crate::archive::log::RecordReader;
use crate::archive::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::threads;

pub(super) struct Index<'i> {
    folder: &'i OutFolder,
    relations: &'i Relations<'i>,
    store: Store,
}

/// All lists but for their last pages.
pub(super) struct Lists<'i> {
    files: Files<'i>,
    pages: Pages,
    catalog: Catalog<'i>,
}

pub(super) struct Segments<'i> {
    files: Files<'i>,
    tables: Vec<Table>,
}

impl<'i> Index<'i> {
    pub(super) fn new(folder: &'i OutFolder, relations: &'i Relations<'i>) -> Result<Self> {
        files::make_folders(folder)?;
        Ok(Self { folder, relations, store: Store::open(folder)? })
    }

    /// Cuts into terms the texts of the messages that the search index does not have.
    pub(super) fn find_terms(&self, thread_count: usize) -> Result<()> {
        let new = Vec::from_iter(self.relations.lines.iter().filter(|line| !self.store.has(store::version(**line))));
        threads::in_order(thread_count, &new, |lines| {
            let mut records = RecordReader::new(&self.folder.home.store);
            for &&line in lines {
                let entry = records.entry(line)?;
                self.store.add(
                    store::version(line),
                    &words::terms(&entry, line.fingerprint(), records.text(entry.text).unwrap_or_default()),
                )?;
            }
            Ok(Vec::<()>::new())
        })?;
        self.store.flush()
    }

    pub(super) fn write_lists(&self, thread_count: usize) -> Result<Lists<'i>> {
        let (mut files, mut pages, mut catalog) =
            (Files::new(self.folder), Pages::default(), Catalog::new(self.relations));
        let numbers: Vec<usize> = (0..self.relations.message_count()).collect();
        for round in numbers.chunks(threads::ROUND) {
            let rows = threads::in_order(thread_count, round, |numbers| self.rows(numbers, &catalog))?;
            for (&number, (for_pages, for_catalog)) in round.iter().zip(rows) {
                pages.add(for_pages, &mut files)?;
                catalog.add(number, for_catalog, &mut files)?;
            }
        }
        Ok(Lists { files, pages, catalog })
    }

    fn rows(&self, numbers: &[usize], catalog: &Catalog<'_>) -> Result<Vec<(PageRow, CatalogRow)>> {
        let mut reader = RecordReader::new(&self.folder.home.store);
        let row = |&number: &usize| {
            let copies = self.relations.copies(number).map(|line| reader.entry(line)).collect::<Result<Vec<_>>>()?;
            let row = Row::new(&copies);
            Ok((PageRow::new(&row), catalog.prepare(number, &row, &copies)?))
        };
        numbers.iter().map(row).collect()
    }

    pub(super) fn write_search(&self) -> Result<Segments<'i>> {
        let mut files = Files::new(self.folder);
        search::write(&self.store, self.relations, &mut files).map(|tables| Segments { files, tables })
    }
}

/// Moves the search index of `other` beside that of `folder`, where the next run finds the terms of its messages.
pub(in crate::archive) fn take_terms(folder: &OutFolder, other: &OutFolder) -> Result<()> {
    files::make_folders(folder)?;
    let [from, to] = [other, folder].map(|archive| archive.home.root.join(INDEX_FILES).join("search"));
    other.refuse_links(&from)?;
    for file in std::fs::read_dir(&from).into_iter().flatten().flatten() {
        // On another file system they stay, and the terms are found again.
        let _ = std::fs::rename(file.path(), to.join(file.file_name()));
    }
    Ok(())
}

impl Lists<'_> {
    /// Writes what leads to all the rest. `skipped` counts the files that are no mail.
    pub(super) fn finish(self, segments: Segments<'_>, skipped: usize) -> Result<()> {
        let Self { mut files, pages, catalog } = self;
        files.keep_all(segments.files);
        catalog.finish(&segments.tables, skipped, &mut files)?;
        let newest = pages.finish(skipped, &mut files)?;
        files.finish(&newest)
    }
}
