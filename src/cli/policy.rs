//! The policy of `filter` and `milter`.

use crate::base::diag::Error;
use crate::cli::args;
use crate::cli::status::DONE;
use crate::cli::terminal::{self, Failure, Status};
use crate::filter::Policy;
use crate::source::naming::cannot_read;

pub(crate) fn load_policy(args: &args::PolicyFlags) -> Result<Policy, Failure> {
    let policy = match &args.config {
        Some(path) => Policy::from_file(path).map_err(|error| match error {
            Error::File { path, cause } => Failure::new(cannot_read(&path)(cause)),
            error => Failure::new(format!("{}: {error}", path.display())),
        })?,
        None => Policy::default(),
    };
    Ok(args.limits.given().fold(policy, |policy, (limit, value)| policy.with_limit(limit, value)))
}

pub(crate) fn confirm_valid(args: &args::PolicyFlags) -> Status {
    let default = "no --config is given, and the default policy only reports";
    terminal::tell(if args.config.is_some() { "the policy is valid" } else { default });
    Ok(DONE)
}
