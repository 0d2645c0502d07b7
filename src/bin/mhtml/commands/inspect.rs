//! `links`, `parts` and `cat`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use mhtml::{Limits, Message, Page, Part, Severity};
use serde::Serialize;

use crate::input::{self, MboxPosition, Source};
use crate::json::{self, DefectRecord, LinkRecord, Streamed};
use crate::terminal::{self, Failure, visible};
use crate::{DONE, FOUND, Status, args, output};

/// Runs `list` on each message of a file, with the name that errors use for it.
fn list_each(
    path: &Path,
    limits: Limits,
    list: impl Fn(&Message<'_>, Option<MboxPosition>, &mut dyn Write) -> mhtml::Result<()>,
) -> Status {
    let mut out = BufWriter::new(io::stdout().lock());
    let failed = input::each_message(path, |bytes, position| {
        let listed = Message::parse_with(bytes, limits).and_then(|message| list(&message, position, &mut out));
        listed.map_err(Failure::in_message(input::name_in(path, position)))
    })?;
    out.flush()?;
    Ok(if failed > 0 { FOUND } else { DONE })
}

pub fn warn_of_defects(name: &str, message: &Message<'_>) {
    let defects = message.defects().into_iter().filter(|defect| defect.code.severity() > Severity::Note);
    warn_of_some(name, defects, "`mhtml check` lists all defects");
}

/// The first of what may be thousands of warnings, and the number of the rest.
pub fn warn_of_some(name: &str, mut warnings: impl Iterator<Item: std::fmt::Display>, hint: &str) {
    warnings.by_ref().take(25).for_each(|warning| terminal::warn(format!("{name}: {warning}")));
    if let more @ 1.. = warnings.count() {
        terminal::warn(format!("{name}: and {more} more; {hint}"));
    }
}

fn line_prefix(position: Option<MboxPosition>) -> String {
    position.map(|position| format!("message {}: ", position.number)).unwrap_or_default()
}

pub fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(300);
    format!("{}{}", visible(&text[..end]), if end < text.len() { "…" } else { "" })
}

#[derive(Serialize)]
struct LinksRecord<L> {
    #[serde(flatten)]
    position: Option<MboxPosition>,
    root: Option<String>,
    links: L,
    defects: Vec<DefectRecord>,
}

pub fn links(args: &args::Links) -> Status {
    list_each(&args.file, args.limits.get(), |message, position, out| {
        let page = message.resolve_at(args.matching.level)?;
        if args.json {
            let (root, links) =
                (page.root().map(|root| root.id().to_string()), Streamed(page.links().map(LinkRecord::from)));
            return Ok(json::write_line(out, &LinksRecord { position, root, links, defects: json::defects(message) })?);
        }
        warn_of_defects(&input::name_in(&args.file, position), message);
        Ok(write_links(&page, &line_prefix(position), out)?)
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

#[derive(Serialize)]
struct PartsRecord<P> {
    #[serde(flatten)]
    position: Option<MboxPosition>,
    parts: P,
    defects: Vec<DefectRecord>,
}

#[derive(Serialize)]
struct PartRecord {
    id: String,
    media_type: String,
    charset: Option<String>,
    /// Absent for a container.
    size: Option<usize>,
    location: Option<String>,
    content_id: Option<String>,
    file_name: Option<String>,
    offset: usize,
}

impl From<Part<'_>> for PartRecord {
    fn from(part: Part<'_>) -> Self {
        Self {
            id: part.id().to_string(),
            media_type: part.media_type().into_owned(),
            charset: part.parameter("charset"),
            size: (!part.is_container()).then(|| part.size()),
            location: part.content_location(),
            content_id: part.content_id(),
            file_name: part.file_name(),
            offset: part.span().start,
        }
    }
}

pub fn parts(args: &args::Parts) -> Status {
    list_each(&args.file, args.limits.get(), |message, position, out| {
        let records = message.parts().map(PartRecord::from);
        if args.json {
            return Ok(json::write_line(
                out,
                &PartsRecord { position, parts: Streamed(records), defects: json::defects(message) },
            )?);
        }
        warn_of_defects(&input::name_in(&args.file, position), message);
        for PartRecord { id, media_type, size, location, content_id, file_name, .. } in records {
            let labels =
                [location, content_id.map(|id| format!("<{id}>")), file_name.map(|name| format!("\"{name}\""))];
            let labels: Vec<String> = labels.iter().flatten().map(|label| shortened(label)).collect();
            let size = size.map(|size| size.to_string()).unwrap_or_default();
            let line = format!("{id:<8} {media_type:<26} {size:>10}  {}", labels.join(" "));
            writeln!(out, "{}{}", line_prefix(position), line.trim_end())?;
        }
        Ok(())
    })
}

pub fn cat(args: &args::Cat) -> Status {
    let name = input::name_of(&args.file);
    let bytes = match (Source::open(&args.file)?, args.message.map(usize::from)) {
        (Source::One(bytes), None | Some(1)) => Some(bytes),
        (Source::One(_), Some(_)) => None,
        (Source::Mbox(_), None) => {
            return Err(Failure::new(format!("{name}: this is an mbox; choose a message with --message N")));
        }
        (Source::Mbox(mut entries), Some(number)) => entries
            .nth(number - 1)
            .transpose()
            .map_err(input::cannot_read(&args.file))?
            .map(|entry| input::Bytes::Read(entry.bytes)),
    };
    let bytes = bytes.ok_or_else(|| Failure::new(format!("{name}: there are not that many messages")))?;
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
    bytes.confirm_unchanged().map(|()| DONE)
}
