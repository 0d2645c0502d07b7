//! index.html and the folder `_index`, in which to read and search what a batch has made.
//!
//! All of it follows from the log and the messages' texts, so it is the same however many runs it took. The messages are cut by
//! date into segments and pages, and a run makes only those again whose messages have changed.

mod catalog;
mod cuts;
mod files;
mod lookup;
mod pages;
mod row;
mod segment;
mod skipped_page;
mod table;

use catalog::Catalog;
use files::Files;
pub(in crate::archive) use lookup::Lookup;

use super::relations::Relations;
use super::skipped::Skipped;
use crate::archive::out_folder::OutFolder;
use crate::base::diag::Result;
use crate::base::threads;

/// `skipped` are the files that are no mail. `beside` is other work that shares the threads.
pub(super) fn write(
    folder: &OutFolder,
    relations: &Relations<'_>,
    skipped: &[Skipped],
    thread_count: usize,
    beside: &(dyn Fn() -> Result<()> + Sync),
) -> Result<()> {
    let (files, stamps) = (Files::new(folder)?, cuts::stamps(relations));
    let source = cuts::Source { relations, stamps: &stamps, store: &folder.home.store };
    let tasks = Vec::from_iter([None].into_iter().chain(segment::spans(relations).into_iter().map(Some)));
    let segments = threads::one_by_one(thread_count, &tasks, |task| match task {
        None => beside().map(|()| None),
        Some(numbers) => segment::write(&source, numbers.clone(), &files).map(Some),
    })?;
    let left_out = skipped_page::write(&source, skipped, &files)?;
    let newest = pages::write(&source, left_out, &files, thread_count)?;
    let version = Catalog::write(relations, segments.into_iter().flatten().collect(), left_out, &files)?;
    lookup::write_places(folder, relations, &version)?;
    files.finish(&version, &newest)
}
