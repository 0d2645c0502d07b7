//! `check`.

use std::io::{self, BufWriter, Write};

use crate::base::diag::wording::{counted, visible};
use crate::cli::status::{DONE, FOUND, UNUSABLE};
use crate::cli::terminal::{self, Failure, Status, YELLOW};
use crate::cli::{args, input};
use crate::json::CheckReport;
use crate::source::Item;
use crate::{Finding, Message, Severity};

pub(crate) fn run(args: &args::Check) -> Status {
    let mut out = BufWriter::new(anstream::stdout());
    let mut report = CheckReport::default();
    let (mut checked, mut warnings, mut failed) = (0, 0, 0);
    for path in &args.files {
        let outcome = input::each_message(path, args.limits.get(), |Item { name, bytes, position, .. }| {
            let findings = Message::parse_with(bytes, args.limits.get()).and_then(|message| message.resolve()?.check());
            if let (Err(error), Some(_)) = (&findings, position) {
                report.add_error(format!("{name}: {error}"));
            }
            for finding in findings.map_err(Failure::in_message(name))? {
                warnings += usize::from(finding.severity > Severity::Note);
                match (args.notes || finding.severity > Severity::Note, args.json) {
                    (true, true) => report.add_finding(path, *position, finding),
                    (true, false) => write_finding(&mut out, name, &finding)?,
                    (false, _) => {}
                }
            }
            checked += 1;
            Ok(())
        });
        failed += match outcome {
            Err(Failure::Message(text)) => {
                terminal::error(&text);
                report.add_error(text);
                1
            }
            outcome => outcome?,
        };
    }
    if args.json {
        report.write(&mut out)?;
    }
    out.flush()?;
    if warnings > 0 && !args.json {
        terminal::tell(format!("{} in {}", counted(warnings, "warning"), counted(checked, "message")));
    }
    Ok(match (checked, warnings + failed) {
        (0, _) => UNUSABLE,
        (_, 0) => DONE,
        _ => FOUND,
    })
}

fn write_finding(out: &mut impl Write, name: &str, finding: &Finding) -> io::Result<()> {
    let style = if finding.severity > Severity::Note { YELLOW } else { Default::default() };
    writeln!(out, "{}: {style}{}{style:#}: {}", visible(name), finding.severity, visible(&finding.to_string()))?;
    writeln!(out, "    to fix: {}", finding.code.advice())
}
