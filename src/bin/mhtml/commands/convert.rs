//! `convert`: one message here, several in `batch`.

use std::path::Path;

use mhtml::{Link, LinkStatus, Message};

use super::inspect::{shortened, warn_of_defects, warn_of_some};
use crate::args::{Convert, Format};
use crate::conversion::lacking;
use crate::input::{self, Bytes, Source};
use crate::output::{self, Staged};
use crate::terminal::Failure;
use crate::{DONE, Status, background, batch};

/// From this size on, a second thread pays.
const LARGE: usize = 4 << 20;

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
