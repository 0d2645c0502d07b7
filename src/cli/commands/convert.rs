//! `convert`: one message here, several in `batch`.

use std::path::Path;

use super::batch;
use super::inspect::{shortened, warn_of_defects, warn_of_some};
use crate::base::files::guard::InputGuard;
use crate::base::files::readers::Readers;
use crate::base::files::staged;
use crate::base::files::staged::Staged;
use crate::batch::{Format, Selection};
use crate::cli::args::{Convert, Destination};
use crate::cli::status::DONE;
use crate::cli::terminal::{self, Failure, Status};
use crate::cli::{background, input, signals};
use crate::source::{Item, Source};
use crate::write::formats::writer::{Content, Origin, Target, Written};
use crate::write::formats::{Settings, name_ends_with};
use crate::{Link, LinkStatus, Message, Page};

/// From this size on, a second thread pays.
const LARGE: usize = 4 << 20;

pub(crate) fn run(args: &Convert) -> Status {
    let format = args.format()?;
    if args.safe && (format == Format::Warc || format.copies()) {
        let name = format.name().to_uppercase();
        return Err(Failure::new(format!("--safe does not go with {name}, which keeps every part unchanged")));
    }
    if args.main_content && !matches!(format, Format::Text | Format::Markdown) {
        return Err(Failure::new("--main-content goes with --to text and --to markdown"));
    }
    if format == Format::Pdf {
        if args.allow_scripts || args.allow_network {
            return Err(Failure::new(
                "a PDF is printed with no script and no network, so --allow-scripts and --allow-network do not go with it",
            ));
        }
        // The browser has a folder that must not be left behind.
        signals::watch();
    }
    let out = args.destination.path();
    let is_into_folder = out.is_some_and(|out| out.is_dir() || name_ends_with(out, "/"));
    let selection = args.selection.get()?;
    let needs_batch = selection != Selection::new()
        || args.selection.left_out.is_some()
        || args.keep_originals
        || matches!(format, Format::JsonLines | Format::Maildir)
        || (format == Format::Warc && out.is_some_and(|out| name_ends_with(out, ".wacz")))
        || out.is_some_and(crate::archive::is_archive);
    let path = match &args.inputs[..] {
        [path] if !needs_batch && !path.is_dir() && (format == Format::Folder || !is_into_folder) => path,
        _ => return batch::run(args, selection, None),
    };
    let out_file = args.destination.file();
    let is_warc_file =
        format == Format::Warc && out_file.is_some_and(|out| Format::named_by(out) == Some(Format::Warc));
    let source = Source::open(path)?.mapper(input::map).limits(args.limits.get());
    // An mbox of one message may gain a second, so it is a batch unless it is plainly one mail, or OUT plainly one page.
    let may_grow = source.is_mailbox() && path.is_file() && !name_ends_with(path, ".eml");
    let holds_many = is_warc_file
        || out_file.is_some_and(|out| matches!(format, Format::Folder | Format::Mbox) || out.extension().is_none());
    let adds_to_warc = is_warc_file && !args.destination.force && out_file.is_some_and(Path::is_file);
    if (may_grow && holds_many) || adds_to_warc {
        return batch::run(args, selection, Some(source));
    }
    let source = source.unbox_lone_message()?;
    if source.is_mailbox() {
        return batch::run(args, selection, Some(source));
    }
    convert_one(args, path, &source.into_only_item()?)
}

fn convert_one(args: &Convert, path: &Path, Item { name, bytes, state, .. }: &Item) -> Status {
    let destination = &args.destination;
    destination.spare([path])?;
    let failed = |error: crate::Error| Failure::between(name, destination.name(), &error);
    let message = Message::parse_with(bytes, args.limits.get()).map_err(failed)?;
    let gzip = destination.path().is_some_and(|out| name_ends_with(out, ".gz"));
    let writer = Settings { converter: args.converter(), gzip, printer: args.printer() }.writer_for(args.format()?)?;
    let content = Content::new(&message, args.matching.level, writer.copies()).map_err(failed)?;
    let folder = destination.file().map(staged::folder_of);
    let readers = Readers::of_input(path, destination.path().unwrap_or(Path::new(".")));
    let origin = Origin { path, name: "", arrival_date: state.arrival_date, staging: folder, is_archived: false };
    let write = |target: Target<'_>| writer.write(&content, origin, target);
    let confirm = |written: crate::Result<Written>| {
        let mut written = bytes.confirm_unchanged().and(written).map_err(failed)?;
        for companion in written.companions.drain(..) {
            companion.publish(folder.unwrap_or(Path::new("")), readers)?;
        }
        Ok(written)
    };
    let written = match writer.extension() {
        None => write_folder(destination, path, readers, |folder| confirm(write(Target::Folder(folder))))?,
        Some(_) if bytes.len() < LARGE => destination.write_for(readers, |out| confirm(write(Target::File(out))))?,
        Some(_) => destination
            .write_for(readers, |out| confirm(background::write_behind(out, |out| write(Target::File(out)))))?,
    };
    if !args.quiet {
        if let Some(url) = written.url {
            terminal::tell(format!("{name} replays at {url}"));
        }
        written.notice.iter().for_each(|notice| terminal::warn(format!("{name}: {notice}")));
        warn_of_defects(name, &message);
        warn_of_some(name, content.page.iter().flat_map(Page::defects_of_markup), "`mhtml check` lists all defects");
        let describe = |link: Link<'_>| {
            let remark = if link.status() == LinkStatus::Remote { " (it is on the network)" } else { "" };
            format!("part {}: {} \"{}\" finds no part{remark}", link.source().id(), link.kind(), shortened(link.text()))
        };
        warn_of_some(
            name,
            content.page.iter().flat_map(Page::lacking_links).map(describe),
            "`mhtml links` lists all links",
        );
    }
    Ok(DONE)
}

fn write_folder(
    destination: &Destination,
    input: &Path,
    readers: Readers,
    write: impl FnOnce(&Path) -> Result<Written, Failure>,
) -> Result<Written, Failure> {
    let folder = destination.path().ok_or_else(|| Failure::new("--to dir needs -o FOLDER"))?;
    let index = folder.join("index.html");
    if !destination.force && staged::exists(&index) {
        return Err(staged::refuse_existing(&index).into());
    }
    signals::watch();
    let beside = if folder.is_dir() { folder } else { staged::folder_of(folder) };
    let staged = Staged::folder(beside).map_err(staged::cannot_write(folder))?;
    readers.confine(staged.path())?;
    let written = write(staged.path())?;
    std::fs::read_dir(staged.path())?.try_for_each(|file| readers.confine(&file?.path()))?;
    InputGuard::of([input]).allow_folder(staged.path(), folder, false)?;
    staged.publish_folder(folder, destination.force)?;
    Ok(written)
}
