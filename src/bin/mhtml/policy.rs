//! The policy of `filter` and `milter`.

use mhtml::filter::Policy;
use mhtml::internal::cannot_read;

use crate::args;
use crate::status::DONE;
use crate::terminal::{self, Failure, Status};

pub fn load_policy(args: &args::PolicyFlags) -> Result<Policy, Failure> {
    let policy = match &args.config {
        Some(path) => Policy::from_toml(&std::fs::read_to_string(path).map_err(cannot_read(path))?)
            .map_err(|error| Failure::new(format!("{}: {error}", path.display())))?,
        None => Policy::default(),
    };
    Ok(args.limits.given().fold(policy, |policy, (limit, value)| policy.with_limit(limit, value)))
}

pub fn confirm_valid() -> Status {
    terminal::tell("the policy is valid");
    Ok(DONE)
}
