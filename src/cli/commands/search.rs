//! `search`.

use std::io::{BufWriter, Write};

use crate::archive::{INVENTORY_HEADER, inventory_row};
use crate::base::diag::wording::visible;
use crate::batch::{Hit, Search};
use crate::cli::args::{self, set};
use crate::cli::input;
use crate::cli::output::raw_stdout;
use crate::cli::status::{DONE, FOUND, UNUSABLE};
use crate::cli::terminal::{self, Failure, Status};

pub(crate) fn run(args: &args::Search) -> Status {
    // A query may begin with a hyphen, so the parser of arguments has not taken this for a flag.
    if let Some(jobs) = args.query.strip_prefix("-j").filter(|rest| rest.parse::<usize>().is_ok()) {
        return Err(Failure::new(format!("{} would be the query; write -j {jobs}", args.query)));
    }
    let search = Search::new(args.query.parse()?).limits(args.limits.get()).document_reader(input::document_reader());
    let (search, mut out) = (set(search.mapper(input::map), args.jobs, Search::jobs), BufWriter::new(raw_stdout()?));
    // An input that is not there leaves no header behind.
    let mut header = args.csv.then_some(INVENTORY_HEADER);
    let print = |hit: Hit| {
        let line = match () {
            () if args.csv => header.take().unwrap_or_default().to_owned() + &inventory_row(&hit.entry),
            () if args.json => hit.entry.to_json() + "\n",
            () => line_for_people(&hit),
        };
        Ok(out.write_all(line.as_bytes())?)
    };
    let searched = if args.count { search.count(&args.inputs)? } else { search.for_each(&args.inputs, print)? };
    match args.count {
        true => writeln!(out, "{}", searched.found)?,
        false => out.write_all(header.unwrap_or_default().as_bytes())?,
    }
    out.flush()?;
    terminal::tell_skipped(&searched.skipped);
    let is_operator = |word: &&str| ["or", "and", "not"].contains(word);
    if let Some(word) = args.query.split(' ').find(is_operator).filter(|_| !args.query.contains('"')) {
        terminal::tell(format!("\"{word}\" was taken as a word; the operator is {}", word.to_uppercase()));
    }
    searched.unreadable.iter().for_each(terminal::error);
    Ok(match searched.found {
        1.. => DONE,
        0 if searched.unreadable.is_empty() => FOUND,
        0 => UNUSABLE,
    })
}

/// The day, the author, the subject and where to read it, with tabs between them.
fn line_for_people(Hit { entry, output }: &Hit) -> String {
    let (place, message) = (&entry.place, &entry.message);
    let file = match output.as_ref().filter(|_| entry.has_own_file()) {
        Some(output) => output.display().to_string(),
        None if place.member.is_some() && place.offset == 0 => place.file().into(),
        None => place.name(),
    };
    let flags = if place.flags.is_empty() { String::new() } else { format!(" ({})", place.flags.join(", ")) };
    let cells = [
        message.date.as_deref().and_then(|date| date.get(..10)).unwrap_or("undated"),
        message.from.as_deref().or(message.source_url.as_deref()).unwrap_or_default(),
        &(entry.title().into_owned() + &flags),
        &file,
    ];
    cells.map(|cell| visible(&cell.replace('\t', " ")).into_owned()).join("\t") + "\n"
}
