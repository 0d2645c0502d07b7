//! Reads inputs as a run does, and stores nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::copies::{Copies, MailCopy};
use super::examine::{Examiner, Verdict};
use super::found::Found;
use super::inputs::Reader;
use super::left_out::LeftOutList;
use super::pipeline;
use crate::archive::entry::Entry;
use crate::archive::identity::Addressing;
use crate::archive::json_line;
use crate::archive::judge::Judge;
use crate::archive::options::{Batch, Progress, Summary};
use crate::archive::selection::LeftOut;
use crate::archive::views::skipped::Skipped;
use crate::base::diag::Result;
use crate::base::files::readers::Readers;
use crate::source::walk::{self, Listing};
use crate::write::formats::writer::describe_failure;

/// Gives each message with its text to `work`, on any thread, and what that makes to `take`, in the order of the inputs.
/// A message that cannot be read has an error, and one that the selection leaves out comes with the reason.
///
/// Returns a summary that has only what was skipped and what was not found.
pub(in crate::archive) fn scan<T: Send>(
    batch: &Batch<'_>,
    listing: Listing,
    needs_files: bool,
    work: impl Fn(&Entry, &str) -> T + Sync,
    mut take: impl FnMut(Entry, Result<T, LeftOut>) -> Result<()>,
) -> Result<Summary> {
    let (examiner, judge) = (Examiner { batch, migrated: Default::default() }, Judge::new(&batch.selection));
    let examine = |found: Found| {
        let (mut location, bytes) = found.load();
        let read = bytes.and_then(|bytes| {
            examiner.digest(&mut location, &bytes);
            let Verdict { left_out, described } = examiner.judge(&judge, &location, &bytes)?;
            if let Some(reason) = left_out {
                let about = described.map(|known| known.about_with_fingerprint());
                return Ok((
                    about.or_else(|| examiner.header(&location, &bytes).ok()).unwrap_or_default(),
                    Err(reason),
                ));
            }
            let described = examiner.with_page(&bytes, |page| {
                let mut described =
                    described.unwrap_or_else(|| examiner.describe(&location, page.message(), Some(page), None));
                examiner.add_files(&mut described, Some(page).filter(|_| needs_files));
                described
            })?;
            bytes.confirm_unchanged().map(|()| (described.about_with_fingerprint(), Ok(described.text)))
        });
        let (entry, text) = match read {
            Ok((about, text)) => (Entry::loose(&location.place, about), text),
            Err(error) => {
                let error = Some(describe_failure(&error, &location.place.name(), ""));
                (Entry { place: location.place, error, ..Entry::default() }, Ok(String::new()))
            }
        };
        let weight = text.as_ref().map_or(0, String::len);
        let made = text.map(|text| work(&entry, &text));
        (entry, made, weight)
    };
    let mut reader = Reader::new(batch, listing, None);
    pipeline::run(
        &mut reader,
        batch.thread_count(),
        examine,
        |(.., weight)| *weight,
        |one| {
            if (batch.should_stop)() {
                return Err(io::Error::from(io::ErrorKind::Interrupted).into());
            }
            one.map_or(Ok(()), |(entry, made, _)| take(entry, made))
        },
    )?;
    let skipped = reader.skipped.iter().filter_map(Skipped::worth_telling).collect();
    Ok(Summary { skipped, not_found: judge.rows_not_found(), ..Summary::default() })
}

pub(in crate::archive) fn write_json_lines(
    batch: &Batch<'_>,
    inputs: &[PathBuf],
    out: &mut dyn Write,
) -> Result<Summary> {
    batch.selection.check()?;
    let listing = walk::list(inputs, Path::new(""), &[])?;
    let create = |path: &PathBuf| {
        let readers = inputs.iter().map(|input| Readers::of_input(input, path)).fold(listing.readers, Readers::and);
        LeftOutList::create(path, readers, &listing.guard, batch.force)
    };
    let mut list = batch.left_out.as_ref().map(create).transpose()?;
    let (mut counts, mut copies) = (Summary::default(), Copies::default());
    let line_of = |entry: &Entry, text: &str| {
        let mut line = Vec::new();
        json_line::write(&entry.place, &entry.message, text, &mut line).map(|()| line)
    };
    let Summary { skipped, not_found, .. } =
        scan(batch, listing, true, line_of, |Entry { place, message, error, .. }, line| {
            let copy = message.fingerprint.filter(|_| batch.selection.skips_duplicates).map(|fingerprint| MailCopy {
                fingerprint,
                addressing: Addressing::of(&message),
                is_discarded: place.is_discarded(),
            });
            let is_duplicate = copy.is_some_and(|copy| copies.has_as_good_as(copy));
            match (error, line.and_then(|line| if is_duplicate { Err(LeftOut::Duplicate) } else { Ok(line) })) {
                (Some(reason), _) => {
                    counts.failed += 1;
                    (batch.progress)(Progress::Failed { reason: &reason });
                }
                (None, Err(reason)) => {
                    *counts.left_out.entry(reason).or_default() += 1;
                    list.iter_mut().try_for_each(|list| list.add(&place, Some(message.clone().into()), reason))?;
                }
                (None, Ok(line)) => {
                    copy.into_iter().for_each(|copy| copies.add(copy));
                    (counts.converted, counts.incomplete) =
                        (counts.converted + 1, counts.incomplete + usize::from(!message.missing.is_empty()));
                    out.write_all(&line?)?;
                }
            }
            Ok(())
        })?;
    list.map_or(Ok(()), LeftOutList::finish).map(|()| Summary { skipped, not_found, ..counts })
}
