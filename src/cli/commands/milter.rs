//! `milter`.

use std::time::Duration;

use crate::cli::args::{self, set};
use crate::cli::policy::{confirm_valid, load_policy};
use crate::cli::status::DONE;
use crate::cli::terminal::{self, Failure, Status};
use crate::milter::{Control, Milter};

pub(crate) fn run(args: &args::Milter) -> Status {
    let mut milter = Milter::new(load_policy(&args.policy)?).log(|line| terminal::tell(line));
    let Some(address) = args.listen.as_deref().filter(|_| !args.policy.check_config) else {
        return confirm_valid(&args.policy);
    };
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
fn with_signals(args: &args::PolicyFlags, control: &Control, serve: impl FnOnce() -> Status) -> Status {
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
fn with_signals(_: &args::PolicyFlags, _: &Control, serve: impl FnOnce() -> Status) -> Status {
    serve()
}
