//! `man` and `completions`.

use std::io::{self, Write};

use clap::CommandFactory;

use crate::cli::args::Arguments;
use crate::cli::status::DONE;
use crate::cli::terminal::{Failure, Status};

pub(crate) fn man(name: Option<&str>) -> Status {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    if let Some(name) = name {
        command =
            command.find_subcommand(name).ok_or_else(|| Failure::new(format!("there is no command {name:?}")))?.clone();
    }
    clap_mangen::Man::new(command).render(&mut io::stdout())?;
    Ok(DONE)
}

pub(crate) fn completions(shell: clap_complete::Shell) -> Status {
    // The generator panics if a write fails, which one to memory cannot.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "mhtml", &mut script);
    io::stdout().write_all(&script)?;
    Ok(DONE)
}
