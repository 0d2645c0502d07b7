//! `filter`.

use std::io::{self, BufWriter, Write};

use mhtml::filter::{Policy, Verdict};
use mhtml::source::Source;

use crate::policy::{confirm_valid, load_policy};
use crate::status::DONE;
use crate::terminal::{self, Status};
use crate::{args, input, output};

/// From sysexits.h. Mail servers keep the message and try again on the first, and bounce it on the second.
const EX_TEMPFAIL: u8 = 75;
const EX_NOPERM: u8 = 77;

pub fn run(args: &args::Filter) -> Status {
    let policy = load_policy(args)?;
    if args.check_config {
        return confirm_valid();
    }
    // Even a closed pipe is a failure here: the mail has not been handed on.
    Ok(pass_through(&policy).unwrap_or_else(|cause| {
        terminal::error(format!("the message was not passed on: {cause}"));
        EX_TEMPFAIL
    }))
}

fn pass_through(policy: &Policy) -> mhtml::Result<u8> {
    let message = Source::open_whole("-")?.mapper(input::map).into_only_item()?;
    let report = policy.apply_and_write(&message.bytes, BufWriter::new(output::raw_stdout()?))?;
    // Postfix takes an enhanced status code at the start of the text.
    let (status, code) = match report.verdict {
        Verdict::Reject => (EX_NOPERM, "5.7.1"),
        Verdict::TempFail => (EX_TEMPFAIL, "4.7.1"),
        _ => return Ok(DONE),
    };
    let _ = writeln!(io::stderr(), "{code} {}", report.reason);
    Ok(status)
}
