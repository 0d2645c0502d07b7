//! `check`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use mhtml::{Finding, Message, Position, Severity};
use serde::Serialize;

use crate::input::{self, MboxPosition};
use crate::terminal::{self, Failure, YELLOW, counted, visible};
use crate::{DONE, FOUND, Status, UNUSABLE, args, json};

#[derive(Default, Serialize)]
struct Report {
    findings: Vec<FindingRecord>,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct FindingRecord {
    file: String,
    #[serde(flatten)]
    position: Option<MboxPosition>,
    code: &'static str,
    severity: &'static str,
    part: String,
    /// In the message; or, if there is a line, in the part's decoded body.
    offset: usize,
    line: Option<usize>,
    column: Option<usize>,
    problem: String,
    suggestion: Option<String>,
    advice: &'static str,
}

impl FindingRecord {
    fn new(path: &Path, position: Option<MboxPosition>, finding: Finding) -> Self {
        let Position { offset, line_and_column, .. } = finding.position;
        let (line, column) = line_and_column.unzip();
        Self {
            file: path.display().to_string(),
            position,
            code: finding.code.name(),
            severity: finding.severity.name(),
            part: finding.part.to_string(),
            offset,
            line,
            column,
            problem: finding.problem,
            suggestion: finding.suggestion.map(|part| part.to_string()),
            advice: finding.code.advice(),
        }
    }
}

pub fn run(args: &args::Check) -> Status {
    let mut out = BufWriter::new(anstream::stdout());
    let mut report = Report::default();
    let (mut checked, mut warnings, mut failed) = (0, 0, 0);
    for path in &args.files {
        let mut errors = Vec::new();
        let outcome = input::each_message(path, |bytes, position| {
            let name = input::name_in(path, position);
            let findings = Message::parse_with(bytes, args.limits.get()).and_then(|message| message.resolve()?.check());
            let findings = findings.inspect_err(|error| errors.extend(position.map(|_| format!("{name}: {error}"))));
            for finding in findings.map_err(Failure::in_message(&name))? {
                warnings += usize::from(finding.severity > Severity::Note);
                match (args.notes || finding.severity > Severity::Note, args.json) {
                    (true, true) => report.findings.push(FindingRecord::new(path, position, finding)),
                    (true, false) => write_finding(&mut out, &name, &finding)?,
                    (false, _) => {}
                }
            }
            checked += 1;
            Ok(())
        });
        report.errors.append(&mut errors);
        failed += match outcome {
            Err(Failure::Message(text)) => {
                terminal::error(&text);
                report.errors.push(text);
                1
            }
            outcome => outcome?,
        };
    }
    if args.json {
        json::write_line(&mut out, &report)?;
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
