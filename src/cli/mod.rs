//! The `mhtml` command: arguments, the terminal and signals around the library. It is no part of the API.
//!
//! It alone prints, and alone has `unsafe` code: for signals, and to map files. It may use every other folder.

mod args;
mod background;
mod commands;
mod input;
mod output;
mod policy;
mod signals;
mod status;
mod terminal;

use std::process::ExitCode;

use args::{Arguments, Command};
use clap::Parser;
use terminal::{Failure, Status};

/// Runs the command with the arguments of the process.
pub fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Err(usage) if usage.use_stderr() && commands::filter::is_meant_to_deliver(std::env::args_os()) => {
            let _ = usage.print();
            return commands::filter::try_again_later("bad usage").into();
        }
        parsed => parsed.unwrap_or_else(|usage| usage.exit()),
    };
    ExitCode::from(run(arguments).unwrap_or_else(Failure::report))
}

fn run(Arguments { command }: Arguments) -> Status {
    match command {
        Command::Convert(args) => commands::convert::run(&args),
        Command::Search(args) => commands::search::run(&args),
        Command::ReadDocument => Ok(crate::batch::read_document()),
        Command::Verify(args) => commands::archive::verify(&args),
        Command::Remove(args) => commands::archive::remove(&args),
        Command::View(args) => commands::view::run(&args),
        Command::Reply(args) => commands::compose::reply(&args),
        Command::Forward(args) => commands::compose::forward(&args),
        Command::Links(args) => commands::inspect::links(&args),
        Command::Parts(args) => commands::inspect::parts(&args),
        Command::Cat(args) => commands::inspect::cat(&args),
        Command::Check(args) => commands::check::run(&args),
        Command::Url(args) => commands::url::run(&args),
        Command::Pack(args) => commands::write::pack(&args),
        Command::Repair(args) => commands::write::repair(&args),
        Command::Filter(args) => commands::filter::run(&args),
        Command::Milter(args) => commands::milter::run(&args),
        Command::Man { command } => commands::manual::man(command.as_deref()),
        Command::Completions { shell } => commands::manual::completions(shell),
    }
}
