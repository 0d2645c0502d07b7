//! `convert` with many messages: the library's batch, with a progress bar and a summary.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::diag::wording::counted;
use crate::base::files::guard::InputGuard;
use crate::batch::{Batch, Format, LeftOut, Progress, Selection, Summary};
use crate::cli::args::{Convert, set};
use crate::cli::status::{DONE, FOUND};
use crate::cli::terminal::{self, Failure, Status};
use crate::cli::{input, signals};
use crate::source::Source;

/// `opened` is the only input, if reading it has begun.
pub(crate) fn run(args: &Convert, selection: Selection, opened: Option<Source>) -> Status {
    let is_stream = args.format()? == Format::JsonLines
        && args.destination.file().is_none()
        && !args.destination.path().is_some_and(Path::is_dir);
    let out = match out_path(args, selection != Selection::new()) {
        _ if is_stream => Path::new(""),
        Ok(out) => out,
        // That a store cannot be read matters more than where it should go.
        Err(failure) => return Err(opened.and_then(|mut source| source.next()?.err()).map_or(failure, Failure::new)),
    };
    let bar = progress_bar(args);
    let batch = Batch::new(out)
        .format(args.format()?)
        .converter(args.converter())
        .printer(args.printer())
        .level(args.matching.level)
        .limits(args.limits.get())
        .force(args.destination.force)
        .keep_originals(args.keep_originals)
        .add(args.selection.add)
        .select(selection)
        .document_reader(input::document_reader())
        .mapper(input::map)
        .on_progress(|progress| match progress {
            Progress::Started { bytes, .. } => bar.set_length(bytes),
            Progress::Advanced { bytes, .. } => bar.inc(bytes),
            Progress::Failed { reason, .. } => bar.suspend(|| terminal::error(reason)),
        });
    let batch = set(set(batch, args.jobs, Batch::jobs), args.selection.left_out.clone(), Batch::list_left_out);
    if let Some(left_out) = &args.selection.left_out {
        InputGuard::of(args.selection.only.iter().chain(&args.selection.except)).allow(left_out, false)?;
    }
    signals::watch();
    let summary = match opened {
        _ if is_stream => args.destination.write(|out| {
            let mut out = BufWriter::new(out);
            let summary = batch.write_json_lines(&args.inputs, &mut out)?;
            Ok(out.flush().map(|()| summary)?)
        }),
        Some(source) => batch.run_source(source).map_err(Failure::from),
        None => batch.run(&args.inputs).map_err(Failure::from),
    };
    bar.finish_and_clear();
    Ok(report(&summary?, args.quiet))
}

fn out_path(args: &Convert, selects: bool) -> Result<&Path, Failure> {
    let cause = if selects { "a selection is written as an archive" } else { "there is more than one message" };
    args.destination
        .path()
        .ok_or_else(|| Failure::new(format!("{cause}, so give a folder, an mbox or a WARC file with -o")))
}

/// The bar draws only on a terminal.
fn progress_bar(args: &Convert) -> ProgressBar {
    let template = "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
    match ProgressStyle::with_template(template) {
        Ok(style) if !args.quiet => ProgressBar::new(0).with_style(style),
        _ => ProgressBar::hidden(),
    }
}

fn report(summary: &Summary, is_quiet: bool) -> u8 {
    let Summary { converted, unchanged, failed, incomplete, skipped, left_out, .. } = summary;
    if !is_quiet {
        terminal::tell_skipped(skipped);
    }
    for path in &summary.edited {
        terminal::warn(format!(
            "{}: it has been edited, and is left as it is; --force writes it again",
            path.display()
        ));
    }
    for path in &summary.set_aside {
        terminal::warn(format!("what was not as we wrote it is now in {}", path.display()));
    }
    summary.not_found.iter().for_each(|row| terminal::warn(format!("{row} is on the list, but not in the inputs")));
    if !is_quiet || *failed > 0 {
        terminal::tell(format!(
            "{} converted, {unchanged} unchanged, {failed} failed; {incomplete} with links that find no part; {} skipped{}",
            counted(*converted, "message"),
            counted(skipped.len(), "other file"),
            describe_left_out(left_out),
        ));
    }
    if *failed > 0 { FOUND } else { DONE }
}

fn describe_left_out(counts: &BTreeMap<LeftOut, usize>) -> String {
    let describe = |(reason, &count): (&LeftOut, &usize)| match reason {
        LeftOut::Deleted | LeftOut::Undated | LeftOut::Removed => format!("{count} {reason}"),
        LeftOut::Duplicate => counted(count, "duplicate"),
        _ => format!("{count} by {reason}"),
    };
    match counts.values().sum::<usize>() {
        0 => String::new(),
        total => format!("; {total} left out ({})", counts.iter().map(describe).collect::<Vec<_>>().join(", ")),
    }
}
