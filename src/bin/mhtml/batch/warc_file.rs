//! A batch into one WARC file. It is an ordinary batch in OUT.unfinished, whose files are joined at the end.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use mhtml::{Date, WarcWriter};

use super::manifest::Entry;
use crate::args::Convert;
use crate::input::Entries;
use crate::output::{self, Staged, cannot_write};
use crate::terminal::Failure;
use crate::{Status, json};

pub fn run(args: &Convert, out: &Path, opened: Option<Entries>) -> Status {
    let folder = out.with_added_extension("unfinished");
    // The folder is removed at the end, so it must be one of ours.
    let is_ours = |name: &str| output::exists(&folder.join(name)) && !folder.is_symlink();
    if fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some())
        && !is_ours(super::manifest::FILE)
        && !is_ours(super::STAGING_FOLDER)
    {
        return Err(Failure::new(format!("{} is in the way; move it", folder.display())));
    }
    if output::exists(out) && !args.destination.force && !may_be_ours(out) {
        return Err(output::refuse_existing(out));
    }
    let (status, entries) = super::convert_into(args, &folder, args.is_gzipped(), opened)?;
    let (staged, file) = Staged::file(&folder).map_err(cannot_write(out))?;
    join(&folder, entries, &file, args.is_gzipped()).map_err(cannot_write(out))?;
    // To run a finished batch again is no error.
    let is_done = output::exists(out) && is_equal(staged.path(), out).unwrap_or(false);
    let published = if is_done { Ok(()) } else { staged.publish_file(out, args.destination.force) };
    let _ = fs::remove_dir_all(&folder);
    published.map(|()| status)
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
        json::write_line(&mut manifest, &Entry { output: None, ..entry })?;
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
