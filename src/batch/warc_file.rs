//! A batch into one WARC file. It is an ordinary batch in OUT.unfinished, whose files are joined at the end.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use super::entry::Entry;
use super::options::{Batch, Summary};
use super::out_folder::{MANIFEST, STAGING};
use super::queue::Inputs;
use super::workers::{Finished, convert_into};
use crate::convert::WarcWriter;
use crate::diag::Result;
use crate::json::lines::write_line;
use crate::mime::Date;
use crate::staged::{self, Staged, cannot_write, in_the_way};

pub(super) fn run(batch: &Batch<'_>, inputs: Inputs, gzip: bool) -> Result<Summary> {
    let out = &batch.out;
    let folder = out.with_added_extension("unfinished");
    // The folder is removed at the end, so it must be one of ours.
    let is_ours = |name: &str| staged::exists(&folder.join(name)) && !folder.is_symlink();
    if fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some())
        && !is_ours(MANIFEST)
        && !is_ours(STAGING)
    {
        return Err(in_the_way(format!("{} is in the way; move it", folder.display())));
    }
    if staged::exists(out) && !batch.force && !may_be_ours(out) {
        return Err(staged::refuse_existing(out));
    }
    let Finished { summary, entries } = convert_into(batch, inputs, &folder, gzip)?;
    let (staged, file) = Staged::file(&folder).map_err(cannot_write(out))?;
    join(&folder, entries, &file, gzip).map_err(cannot_write(out))?;
    // To run a finished batch again is no error.
    let is_done = staged::exists(out) && is_equal(staged.path(), out).unwrap_or(false);
    let published = if is_done { Ok(()) } else { staged.publish_file(out, batch.force) };
    let _ = fs::remove_dir_all(&folder);
    published.map(|()| summary)
}

/// Whether a file begins as a WARC or gzip file does.
fn may_be_ours(path: &Path) -> bool {
    let mut start = [0; 2];
    File::open(path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start)).is_ok()
        && matches!(&start, b"WA" | b"\x1f\x8b")
}

/// The manifest becomes the last record.
fn join(folder: &Path, entries: Vec<Entry>, mut file: &File, is_gzipped: bool) -> io::Result<()> {
    let mut manifest = Vec::new();
    let latest = entries.iter().filter_map(|entry| Some(entry.date.as_ref()?.parse::<Date>().ok()?.timestamp())).max();
    for entry in entries {
        if let Some(output) = &entry.output {
            io::copy(&mut File::open(folder.join(output))?, &mut file)?;
        }
        write_line(&mut manifest, &Entry { output: None, ..entry })?;
    }
    let mut writer = WarcWriter::new(file).gzip(is_gzipped).fallback_date(Date::from_timestamp(latest.unwrap_or(0)));
    writer.write_metadata("application/jsonl", &manifest).map_err(io::Error::other)?;
    file.flush()
}

fn is_equal(a: &Path, b: &Path) -> io::Result<bool> {
    let (mut a, mut b) = (BufReader::new(File::open(a)?), BufReader::new(File::open(b)?));
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let len = left.len().min(right.len());
        if len == 0 || left[..len] != right[..len] {
            return Ok(left.is_empty() && right.is_empty());
        }
        a.consume(len);
        b.consume(len);
    }
}
