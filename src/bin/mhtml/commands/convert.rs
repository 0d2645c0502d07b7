//! `convert`: one message here, several in `batch`.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::Path;

use mhtml::{Converter, Date, Link, LinkStatus, Message, Page, WarcWriter};

use super::inspect::{shortened, warn_of_defects, warn_of_some};
use crate::args::{Convert, Format};
use crate::input::{self, Bytes, Source};
use crate::output::{self, Staged};
use crate::terminal::Failure;
use crate::{DONE, Status, background, batch};

/// From this size on, a second thread pays.
const LARGE: usize = 4 << 20;

impl Convert {
    fn output_ends_with(&self, suffix: &str) -> bool {
        self.destination.path().is_some_and(|path| path.to_string_lossy().to_ascii_lowercase().ends_with(suffix))
    }

    pub fn names_warc_file(&self) -> bool {
        self.output_ends_with(".warc") || self.is_gzipped()
    }

    pub fn is_gzipped(&self) -> bool {
        self.output_ends_with(".gz")
    }

    pub fn format(&self) -> Format {
        self.to.unwrap_or(if self.output_ends_with(".warc") || self.output_ends_with(".warc.gz") {
            Format::Warc
        } else {
            Format::Html
        })
    }

    pub fn converter(&self) -> Converter {
        let converter =
            Converter::new().safe(self.safe).allow_scripts(self.allow_scripts).allow_network(self.allow_network);
        if self.headers || self.no_headers { converter.header_block(self.headers) } else { converter }
    }

    /// `source` gives its time to a message that has no date.
    pub fn warc_writer<W: Write>(&self, out: W, source: &Path) -> WarcWriter<BufWriter<W>> {
        let modified = std::fs::metadata(source)
            .ok()
            .and_then(|found| found.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok());
        let writer = WarcWriter::new(BufWriter::with_capacity(128 << 10, out)).converter(self.converter());
        super::write::set(
            writer,
            modified.map(|since| Date::from_timestamp(since.as_secs() as i64)),
            WarcWriter::fallback_date,
        )
    }
}

pub fn run(args: &Convert) -> Status {
    if args.safe && args.format() == Format::Warc {
        return Err(Failure::new("--safe does not go with WARC, which keeps every part unchanged"));
    }
    let is_into_folder = args.destination.path().is_some_and(Path::is_dir) || args.output_ends_with("/");
    let path = match &args.inputs[..] {
        [path] if !path.is_dir() && (args.format() == Format::Dir || !is_into_folder) => path,
        _ => return batch::run(args, None),
    };
    // An mbox of one message is still an mbox, unless OUT is plainly a file.
    let wants_folder = args.format() != Format::Warc
        && args.destination.path().is_some_and(|out| out.extension().is_none() && !out.starts_with("/dev"));
    match Source::open(path)? {
        Source::One(bytes)
            if wants_folder && args.format() == Format::Html && mhtml::is_mbox(&bytes) && path.is_file() =>
        {
            batch::run(args, None)
        }
        Source::One(bytes) => convert_one(args, path, &bytes),
        Source::Mbox(entries) => batch::run(args, Some(entries)),
    }
}

fn convert_one(args: &Convert, path: &Path, bytes: &Bytes) -> Status {
    let (name, destination) = (input::name_of(path), &args.destination);
    let failed = |error: mhtml::Error| Failure::between(&name, destination.name(), &error);
    let message = Message::parse_with(bytes, args.limits.get()).map_err(failed)?;
    let page = message.resolve_at(args.matching.level).map_err(failed)?;
    let finish = |outcome: mhtml::Result<()>| bytes.confirm_unchanged().and(outcome.map_err(failed));
    match args.format() {
        Format::Html if bytes.len() < LARGE => {
            destination.write(|out| finish(args.converter().write_html(&page, out)))?
        }
        Format::Html => destination
            .write(|out| finish(background::write_behind(out, |out| args.converter().write_html(&page, out))))?,
        Format::Warc => {
            let url = destination.write(|out| {
                args.warc_writer(out, path)
                    .gzip(args.is_gzipped())
                    .write(&page)
                    .map_err(failed)
                    .and_then(|url| bytes.confirm_unchanged().map(|()| url))
            })?;
            if !args.quiet {
                crate::terminal::tell(format!("{name} replays at {url}"));
            }
        }
        Format::Dir => {
            let folder = destination.path().ok_or_else(|| Failure::new("--to dir needs -o FOLDER"))?;
            if !destination.force && output::exists(&folder.join("index.html")) {
                return Err(output::refuse_existing(&folder.join("index.html")));
            }
            let staged = Staged::folder(if folder.is_dir() { folder } else { output::folder_of(folder) })
                .map_err(output::cannot_write(folder))?;
            finish(args.converter().write_folder(&page, staged.path()))?;
            staged.publish_folder(folder, destination.force)?;
        }
    }
    if !args.quiet {
        warn_of_defects(&name, &message);
        let describe = |link: Link<'_>| {
            let remark = if link.status() == LinkStatus::Remote { " (it is on the network)" } else { "" };
            format!("part {}: {} \"{}\" finds no part{remark}", link.source().id(), link.kind(), shortened(link.text()))
        };
        warn_of_some(&name, lacking(&page).into_iter().map(describe), "`mhtml links` lists all links");
    }
    Ok(DONE)
}

/// The links whose targets the message lacks, each text once for a part, and first those that are nowhere to be had.
pub fn lacking<'p>(page: &'p Page<'_>) -> Vec<Link<'p>> {
    let mut seen = HashSet::new();
    let failed = page.links().filter(|link| matches!(link.status(), LinkStatus::Missing | LinkStatus::Remote));
    let mut links: Vec<_> = failed.filter(|link| seen.insert((link.source().span().start, link.text()))).collect();
    links.sort_by_cached_key(|link| link.status() == LinkStatus::Remote);
    links
}
