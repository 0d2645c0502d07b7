//! `links`, `parts` and `cat`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::base::diag::wording::visible;
use crate::cli::status::{DONE, FOUND};
use crate::cli::terminal::{self, Failure, Status};
use crate::cli::{args, input, output};
use crate::source::{Item, MboxPosition};
use crate::{Limits, Message, Page, Severity, json};

/// Runs `list` on each message of a file.
fn list_each(
    path: &Path,
    limits: Limits,
    list: impl Fn(&Message<'_>, &Item, &mut dyn Write) -> crate::Result<()>,
) -> Status {
    let mut out = BufWriter::new(io::stdout().lock());
    let failed = input::each_message(path, limits, |item| {
        let listed = Message::parse_with(&item.bytes, limits).and_then(|message| list(&message, item, &mut out));
        listed.map_err(Failure::in_message(&item.name))
    })?;
    out.flush()?;
    Ok(if failed > 0 { FOUND } else { DONE })
}

pub(crate) fn warn_of_defects(name: &str, message: &Message<'_>) {
    let defects = message.defects().into_iter().filter(|defect| defect.code.severity() > Severity::Note);
    warn_of_some(name, defects, "`mhtml check` lists all defects");
}

/// The first of what may be thousands of warnings, and the number of the rest.
pub(crate) fn warn_of_some(name: &str, mut warnings: impl Iterator<Item: std::fmt::Display>, hint: &str) {
    warnings.by_ref().take(25).for_each(|warning| terminal::warn(format!("{name}: {warning}")));
    if let more @ 1.. = warnings.count() {
        terminal::warn(format!("{name}: and {more} more; {hint}"));
    }
}

fn line_prefix(position: Option<MboxPosition>) -> String {
    position.map(|position| format!("message {}: ", position.number)).unwrap_or_default()
}

pub(crate) fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(300);
    format!("{}{}", visible(&text[..end]), if end < text.len() { "…" } else { "" })
}

pub(crate) fn links(args: &args::Links) -> Status {
    list_each(&args.file, args.limits.get(), |message, item, out| {
        let page = message.resolve_at(args.matching.level)?;
        if args.json {
            return json::write_links(&page, item.position, out);
        }
        if args.blocked {
            let mut urls = page.links().filter_map(|link| crate::filter::blocked_url(link.text()));
            return Ok(urls.try_for_each(|url| writeln!(out, "{}{}", line_prefix(item.position), visible(&url)))?);
        }
        warn_of_defects(&item.name, message);
        Ok(write_links(&page, &line_prefix(item.position), out)?)
    })
}

fn write_links(page: &Page<'_>, prefix: &str, out: &mut dyn Write) -> io::Result<()> {
    for link in page.links() {
        let outcome = link
            .target()
            .zip(link.rule())
            .map_or(link.status().to_string(), |(part, rule)| format!("part {} ({rule})", part.id()));
        writeln!(out, "{prefix}{:<6} {:<10} {} -> {outcome}", link.source().id(), link.kind(), shortened(link.text()))?;
    }
    Ok(())
}

pub(crate) fn parts(args: &args::Parts) -> Status {
    list_each(&args.file, args.limits.get(), |message, item, out| {
        if args.json {
            return json::write_parts(message, item.position, out);
        }
        warn_of_defects(&item.name, message);
        for part in message.parts() {
            let (id, name) =
                (part.content_id().map(|id| format!("<{id}>")), part.file_name().map(|name| format!("\"{name}\"")));
            let labels: Vec<String> =
                [part.content_location(), id, name].iter().flatten().map(|label| shortened(label)).collect();
            let size = if part.is_container() { String::new() } else { part.size().to_string() };
            let line = format!("{:<8} {:<26} {size:>10}  {}", part.id(), part.media_type(), labels.join(" "));
            writeln!(out, "{}{}", line_prefix(item.position), line.trim_end())?;
        }
        Ok(())
    })
}

pub(crate) fn cat(args: &args::Cat) -> Status {
    let Item { name, bytes, .. } = input::one_message(&args.file, args.message, args.limits.get())?;
    let message = Message::parse_with(&bytes, args.limits.get()).map_err(Failure::in_message(&name))?;
    let part = match message.part(&args.part) {
        Some(part) => Some(part),
        None => message.resolve_at(args.matching.level).map_err(Failure::in_message(&name))?.find(&args.part),
    };
    let part =
        part.ok_or_else(|| Failure::new(format!("{name}: no part is {:?}; `mhtml parts` lists them", args.part)))?;
    let mut out = BufWriter::with_capacity(128 << 10, output::raw_stdout()?);
    io::copy(&mut part.body_reader(), &mut out)?;
    out.flush()?;
    bytes.confirm_unchanged()?;
    Ok(DONE)
}
