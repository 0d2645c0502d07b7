//! `filter`.

use std::ffi::OsString;
use std::io::{self, BufWriter, Seek, Write};
use std::process::Command;

use super::dry_run;
use crate::cli::args::{self, set};
use crate::cli::policy::{confirm_valid, load_policy};
use crate::cli::status::DONE;
use crate::cli::terminal::{self, Failure, Status};
use crate::cli::{input, output};
use crate::filter::{Envelope, Policy, Report, Verdict};
use crate::source::Source;

/// From sysexits.h. Mail servers keep the message and try again on the first, and bounce it on the second.
const EX_TEMPFAIL: u8 = 75;
const EX_NOPERM: u8 = 77;

pub(crate) fn run(args: &args::Filter) -> Status {
    let is_in_delivery = !args.policy.check_config && (args.always_write || !args.command.is_empty());
    let policy = match refuse_stray_file(args).and_then(|()| load_policy(&args.policy)) {
        // The usual status would make the mail bounce.
        Err(failure) if is_in_delivery => return Ok(try_again_later(&failure.into_text())),
        policy => policy?.for_envelope(envelope(args)).always_write(args.always_write),
    };
    if args.policy.check_config {
        return confirm_valid(&args.policy);
    }
    if !args.files.is_empty() {
        return dry_run::run(&policy, &args.files);
    }
    // Even a closed pipe is a failure here: the mail has not been handed on.
    Ok(pass_through(&policy, args).unwrap_or_else(|cause| try_again_later(&cause.to_string())))
}

fn refuse_stray_file(args: &args::Filter) -> Result<(), Failure> {
    let advice = "give a policy with --config and a message on standard input, or add --dry-run to try it on files";
    let stray = args.files.first().filter(|_| !args.dry_run);
    stray.map_or(Ok(()), |file| Err(Failure::new(format!("{}: {advice}", file.display()))))
}

/// Whether a command line that cannot be parsed is that of a filter on whose usual status mail would bounce.
pub(crate) fn is_meant_to_deliver(mut arguments: std::env::ArgsOs) -> bool {
    arguments.nth(1).is_some_and(|command| command == "filter")
        && arguments.any(|argument| argument == "--always-write" || argument == "--")
}

fn envelope(args: &args::Filter) -> Envelope {
    let envelope = set(Envelope::new().direction(args.direction), args.from.as_deref(), Envelope::sender);
    args.to.iter().map(String::as_str).fold(envelope, Envelope::recipient)
}

pub(crate) fn try_again_later(cause: &str) -> u8 {
    terminal::error(format!("the message was not passed on: {cause}"));
    EX_TEMPFAIL
}

fn pass_through(policy: &Policy, args: &args::Filter) -> crate::Result<u8> {
    let message = Source::open_whole("-")?.mapper(input::map).into_only_item()?;
    let write = |out: &mut dyn Write| {
        if args.dry_run {
            terminal::tell(format!("dry run: {:#}", policy.apply_and_write(&message.bytes, io::sink())?));
            return out.write_all(&message.bytes).and_then(|()| out.flush()).map(|()| DONE);
        }
        let report = policy.apply_and_write(&message.bytes, BufWriter::new(out))?;
        Ok(if args.always_write { DONE } else { status_for(&report) })
    };
    Ok(match args.command.split_first() {
        None => write(&mut output::raw_stdout()?)?,
        Some((program, arguments)) => hand_on(program, arguments, write)?,
    })
}

/// Tells the mail server of a refusal.
fn status_for(report: &Report) -> u8 {
    // Postfix takes an enhanced status code at the start of the text.
    let (status, code) = match report.verdict {
        Verdict::Reject => (EX_NOPERM, "5.7.1"),
        Verdict::TempFail => (EX_TEMPFAIL, "4.7.1"),
        _ => return DONE,
    };
    let _ = writeln!(io::stderr(), "{code} {}", report.reason);
    status
}

/// The command reads a finished file. From a pipe it would deliver half a message if we were killed.
fn hand_on(
    program: &OsString,
    arguments: &[OsString],
    write: impl FnOnce(&mut dyn Write) -> io::Result<u8>,
) -> io::Result<u8> {
    let mut file = tempfile::tempfile()?;
    let status = write(&mut file)?;
    if status != DONE {
        return Ok(status);
    }
    file.rewind()?;
    match Command::new(program).args(arguments).stdin(file).status() {
        Ok(status) if status.success() => Ok(DONE),
        Ok(status) => Err(io::Error::other(format!("{} ended with {status}", program.display()))),
        Err(cause) => Err(io::Error::other(format!("cannot run {}: {cause}", program.display()))),
    }
}
