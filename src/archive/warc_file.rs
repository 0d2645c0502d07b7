//! A batch into one WARC file. It is an ordinary batch in OUT.unfinished, whose files are joined at the end.

use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use super::entry::Entry;
use super::inputs::Inputs;
use super::options::{Batch, Summary};
use super::out_folder::{MANIFEST, OutFolder, STAGING};
use super::warc_reader::{self, Contents};
use super::workers::convert_into;
use crate::base::diag::Result;
use crate::base::files::guard::InputGuard;
use crate::base::files::staged::{self, Staged, cannot_write, in_the_way};
use crate::base::json_lines::write_line;
use crate::message::mime::Date;
use crate::source::naming::cannot_read;
use crate::write::warc::WarcWriter;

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
    let adds = staged::exists(out) && !batch.force;
    let prepare = |folder: &OutFolder, guard: &InputGuard| {
        let is_ours = || File::open(out).and_then(|file| warc_reader::read(&file, gzip)).is_ok();
        guard.allow(out, !guard.holds_out || is_ours())?;
        if adds { unpack(out, folder, gzip) } else { Ok(()) }
    };
    let summary = convert_into(batch, inputs, &folder, gzip, prepare).inspect_err(|_| {
        // It is empty if no work has been done.
        let _ = fs::remove_dir(&folder);
    })?;
    let (staged, file) = Staged::file(&folder).map_err(cannot_write(out))?;
    join(&folder, &file, gzip).map_err(cannot_write(out))?;
    if let Ok(old) = fs::metadata(out) {
        file.set_permissions(old.permissions()).map_err(cannot_write(out))?;
    }
    if !(adds && is_equal(staged.path(), out).unwrap_or(false)) {
        staged.publish_file(out, adds || batch.force)?;
    }
    let _ = fs::remove_dir_all(&folder);
    Ok(summary)
}

/// Tells a resumed run which file its folder was unpacked from.
const UNPACKED_FROM: &str = ".unpacked-from";

/// Turns the file that an earlier run made back into a folder, so that this run converts only what is new.
fn unpack(out: &Path, folder: &OutFolder, gzip: bool) -> Result<()> {
    let mut file = File::open(out).map_err(cannot_read(out))?;
    let metadata = file.metadata().map_err(cannot_read(out))?;
    let (mark, version) =
        (folder.path.join(UNPACKED_FROM), format!("{} {:?}", metadata.len(), metadata.modified().ok()));
    if fs::read_to_string(&mark).is_ok_and(|found| found == version) {
        return Ok(());
    }
    let Contents { captures, manifest } = warc_reader::read(&file, gzip).map_err(|_| staged::refuse_existing(out))?;
    let mut by_url: HashMap<String, VecDeque<Range<u64>>> = HashMap::new();
    for capture in captures {
        by_url.entry(capture.url).or_default().push_back(capture.span);
    }
    let mut write_all = || -> io::Result<()> {
        for leftover in fs::read_dir(&folder.path)?.flatten().filter(|entry| entry.file_name() != STAGING) {
            staged::remove(&leftover.path());
        }
        let mut lines = Vec::new();
        for (number, entry) in manifest.iter().enumerate() {
            let span = entry.url.as_ref().and_then(|url| by_url.get_mut(url)?.pop_front());
            let output = span.as_ref().map(|_| format!("earlier-{number}"));
            if let Some((span, output)) = span.zip(output.as_ref()) {
                file.seek(SeekFrom::Start(span.start))?;
                io::copy(&mut (&file).take(span.end - span.start), &mut File::create_new(folder.path.join(output))?)?;
            }
            write_line(&mut lines, &Entry { output, ..entry.clone() })?;
        }
        fs::write(folder.path.join(MANIFEST), lines)
    };
    write_all().map_err(cannot_write(&folder.path))?;
    // Records that the manifest does not account for would be lost.
    if by_url.values().any(|spans| !spans.is_empty()) {
        return Err(staged::refuse_existing(out));
    }
    fs::write(&mark, version).map_err(cannot_write(&folder.path))
}

/// The manifest becomes the last record.
fn join(folder: &Path, mut file: &File, is_gzipped: bool) -> io::Result<()> {
    let mut manifest = Vec::new();
    let mut latest = None;
    for line in BufReader::new(File::open(folder.join(MANIFEST))?).split(b'\n') {
        let entry = Entry::from_json(&line?)?;
        latest =
            latest.max(entry.date.as_ref().and_then(|date| date.parse::<Date>().ok()).map(|date| date.timestamp()));
        if let Some(output) = &entry.output {
            io::copy(&mut File::open(folder.join(output))?, &mut file)?;
        }
        write_line(&mut manifest, &Entry { output: None, output_sha256: None, ..entry })?;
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
