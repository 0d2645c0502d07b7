//! `filter --dry-run` over stored mail.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use crate::base::diag::wording::{counted, visible};
use crate::cli::input;
use crate::cli::status::{DONE, FOUND};
use crate::cli::terminal::{self, Failure, Status};
use crate::filter::Policy;
use crate::filter::tally::Tally;
use crate::source::walk::mail_files;

pub(crate) fn run(policy: &Policy, inputs: &[PathBuf]) -> Status {
    let (mut out, mut tally, mut failed) = (BufWriter::new(io::stdout().lock()), Tally::default(), 0);
    for path in mail_files(inputs)? {
        let outcome = input::each_message(&path, policy.limits(), |item| {
            let report = policy.apply_and_write(&item.bytes, io::sink())?;
            tally.add(&report);
            Ok(writeln!(out, "{}: {report:#}", visible(&item.name))?)
        });
        failed += match outcome {
            Err(Failure::Message(text)) => {
                terminal::error(text);
                1
            }
            outcome => outcome?,
        };
    }
    out.flush()?;
    summarize(&tally);
    Ok(if failed > 0 { FOUND } else { DONE })
}

fn summarize(tally: &Tally) {
    let total: u64 = tally.verdicts.values().sum();
    terminal::tell(format!("dry run of {}; nothing was changed", counted(total as usize, "message")));
    tell_counts("verdicts", &tally.verdicts);
    tell_counts("rules", &tally.rules);
    tell_counts("actions", &tally.actions);
    tell_counts("signatures broken", &tally.broken);
    tell_counts("left undone", &[("withheld", tally.withheld), ("error", tally.errors)].into());
}

fn tell_counts(title: &str, counts: &BTreeMap<impl Display, u64>) {
    let found: Vec<String> =
        counts.iter().filter(|(_, count)| **count > 0).map(|(name, count)| format!("{name}: {count}")).collect();
    if !found.is_empty() {
        terminal::tell(format!("{title}: {}", found.join(", ")));
    }
}
