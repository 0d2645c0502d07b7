//! `verify` and `remove`.

use std::io::{self, Write};

use crate::base::diag::wording::{counted, visible};
use crate::batch::{Archive, List, Problem};
use crate::cli::args::{Remove, Verify};
use crate::cli::status::{DONE, FOUND};
use crate::cli::terminal::{self, Status};
use crate::cli::{input, signals};

pub(crate) fn verify(args: &Verify) -> Status {
    let archive = Archive::open(&args.archive)?.document_reader(input::document_reader());
    let (count, mut problems) = (archive.output_count(), archive.verify(&args.inputs)?);
    let mut out = io::stdout().lock();
    if args.repair {
        signals::watch();
        let found = std::mem::replace(&mut problems, archive.repair(&args.inputs)?);
        let remaining = std::collections::BTreeSet::from_iter(problems.iter().map(subject));
        found
            .iter()
            .filter(|problem| !remaining.contains(&subject(problem)))
            .try_for_each(|problem| writeln!(out, "{}; mended", visible(&problem.to_string())))?;
    }
    problems.iter().try_for_each(|problem| writeln!(out, "{}", visible(&problem.to_string())))?;
    let name = args.archive.display();
    terminal::tell(match problems.len() {
        0 if args.inputs.is_empty() => format!("{name} is whole: {} checked", counted(count, "output")),
        0 => format!(
            "{name} is whole, and lacks nothing that was selected from the inputs: {} checked",
            counted(count, "output")
        ),
        count => format!("{name} has {}; {}", counted(count, "problem"), advice(&problems, args.repair)),
    });
    Ok(if problems.is_empty() { DONE } else { FOUND })
}

fn advice(problems: &[Problem], has_repaired: bool) -> &'static str {
    let is_damage = |problem: &Problem| matches!(problem, Problem::Changed(..) | Problem::Gone(..));
    match (problems.iter().any(is_damage), has_repaired) {
        (true, false) => "--repair mends what it can",
        (true, true) => "to mend the rest, name the inputs that its mail came from",
        _ if problems.iter().any(|problem| matches!(problem, Problem::Lacking(_))) => "run your convert command again",
        _ => "keep the inputs that are named",
    }
}

/// What a problem is about, whether it is changed or gone.
fn subject(problem: &Problem) -> Problem {
    match problem.clone() {
        Problem::Changed(path, message) => Problem::Gone(path, message),
        other => other,
    }
}

pub(crate) fn remove(args: &Remove) -> Status {
    let list = List::from_file(&args.list)?;
    signals::watch();
    let removal = Archive::open(&args.archive)?.remove(&list)?;
    removal
        .not_found
        .iter()
        .for_each(|row| terminal::warn(format!("{}: {row} is not in the archive", args.list.display())));
    for path in &removal.set_aside {
        terminal::warn(format!("{} is not ours, and may still have that mail", path.display()));
    }
    terminal::tell(format!("{} removed", counted(removal.removed, "message")));
    Ok(if removal.not_found.is_empty() { DONE } else { FOUND })
}
