//! `filter` and `milter`.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use mhtml::filter::{Policy, Verdict};
use mhtml::internal::cannot_read;
use mhtml::milter::{Control, Milter};

use mhtml::source::Source;

use crate::args::{self, set};
use crate::status::DONE;
use crate::terminal::{self, Failure, Status};
use crate::{input, output};

/// From sysexits.h. Mail servers keep the message and try again on the first, and bounce it on the second.
const EX_TEMPFAIL: u8 = 75;
const EX_NOPERM: u8 = 77;

fn load_policy(args: &args::Filter) -> Result<Policy, Failure> {
    let policy = match &args.config {
        Some(path) => Policy::from_toml(&std::fs::read_to_string(path).map_err(cannot_read(path))?)
            .map_err(|error| Failure::new(format!("{}: {error}", path.display())))?,
        None => Policy::default(),
    };
    Ok(args.limits.given().fold(policy, |policy, (limit, value)| policy.with_limit(limit, value)))
}

fn confirm_valid() -> Status {
    terminal::tell("the policy is valid");
    Ok(DONE)
}

pub fn filter(args: &args::Filter) -> Status {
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

pub fn milter(args: &args::Milter) -> Status {
    let mut milter = Milter::new(load_policy(&args.policy)?).log(|line| terminal::tell(line));
    let Some(address) = args.listen.as_deref().filter(|_| !args.policy.check_config) else { return confirm_valid() };
    milter = set(milter.dry_run(args.dry_run), args.metrics.clone(), Milter::metrics);
    milter = set(milter, args.socket_mode, Milter::socket_mode);
    milter = set(milter, args.max_message_size, Milter::max_message_size);
    milter = set(milter, args.max_connections.map(usize::from), Milter::max_connections);
    milter = set(milter, args.max_buffered, Milter::max_buffered);
    milter =
        set(milter, args.idle_timeout.map(|seconds| Duration::from_secs(seconds.get().into())), Milter::idle_timeout);
    let server = milter.bind(address).map_err(Failure::new)?;
    with_signals(&args.policy, &server.control(), || {
        terminal::tell(format!("listening on {}", server.address()));
        if let Some(address) = server.metrics_address() {
            terminal::tell(format!("metrics at http://{address}/metrics"));
        }
        server.run().map(|()| DONE).map_err(Failure::new)
    })
}

#[cfg(unix)]
fn with_signals(args: &args::Filter, control: &Control, serve: impl FnOnce() -> Status) -> Status {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM]).map_err(Failure::new)?;
    let handle = signals.handle();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for signal in &mut signals {
                match (signal == SIGHUP).then(|| load_policy(args)) {
                    Some(Ok(policy)) => {
                        control.reload(policy);
                        terminal::tell("the policy is reloaded");
                    }
                    Some(Err(failure)) => terminal::error(format!("{}; the old policy stays", failure.into_text())),
                    None => {
                        control.stop();
                        terminal::tell("stopping after the messages in hand");
                    }
                }
            }
        });
        let status = serve();
        handle.close();
        status
    })
}

#[cfg(not(unix))]
fn with_signals(_: &args::Filter, _: &Control, serve: impl FnOnce() -> Status) -> Status {
    serve()
}
