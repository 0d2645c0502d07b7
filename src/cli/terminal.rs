//! Diagnostics. Whatever they quote, no control character reaches the terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use anstream::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};

use crate::base::diag::wording::visible;
use crate::cli::status::{DONE, UNUSABLE};
use crate::write::formats::writer::describe_failure;

/// How a command ended, if it ran to its end.
pub(crate) type Status = Result<u8, Failure>;

pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// The library names a setting. To a user of the command that is a flag.
fn with_flags(text: &str) -> String {
    const WORDINGS: [(&str, &str); 5] = [
        ("(max-", "(raise it with --max-"),
        ("(idle-timeout)", "(--idle-timeout)"),
        ("use force", "use --force"),
        ("use add", "use --add"),
        ("its path as the browser", "its path with --browser"),
    ];
    WORDINGS.iter().fold(text.into(), |text, (setting, flag)| text.replace(setting, flag))
}

/// One line on standard error. Colour is dropped unless that is a terminal and NO_COLOR is unset.
fn say(style: Style, label: &str, text: &str) {
    static HAS_COLOUR: LazyLock<bool> = LazyLock::new(|| anstream::stderr().current_choice() != ColorChoice::Never);
    let text = with_flags(text);
    let line = |style: Style| format!("mhtml: {style}{label}{style:#}{}\n", visible(&text));
    // anstream would take the colour out, but then write in pieces, which mix with the lines of other processes in a log.
    let _ = if *HAS_COLOUR {
        anstream::stderr().write_all(line(style).as_bytes())
    } else {
        io::stderr().write_all(line(Style::new()).as_bytes())
    };
}

pub(crate) fn error(text: impl Display) {
    say(RED, "error: ", &text.to_string());
}

pub(crate) fn warn(text: impl Display) {
    say(YELLOW, "warning: ", &text.to_string());
}

pub(crate) fn tell(text: impl Display) {
    say(Style::new(), "", &text.to_string());
}

pub(crate) enum Failure {
    /// Whoever read our output has had enough.
    ClosedPipe,
    Message(String),
}

impl Failure {
    pub(crate) fn new(text: impl Display) -> Self {
        Self::Message(text.to_string())
    }

    /// A failure to read or write `name`.
    pub(crate) fn io(name: impl Display, cause: &io::Error) -> Self {
        if cause.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::new(format!("{name}: {cause}")) }
    }

    /// A failure of the library on the way from `input` to `output`.
    pub(crate) fn between(input: impl Display, output: impl Display, error: &crate::Error) -> Self {
        match error {
            crate::Error::Io(cause) | crate::Error::Write { cause, .. }
                if cause.kind() == io::ErrorKind::BrokenPipe =>
            {
                Self::ClosedPipe
            }
            _ => Self::Message(describe_failure(error, &input.to_string(), &output.to_string())),
        }
    }

    pub(crate) fn in_message(name: impl Display) -> impl FnOnce(crate::Error) -> Self {
        move |error| Self::between(name, "standard output", &error)
    }

    pub(crate) fn into_text(self) -> String {
        match self {
            Self::ClosedPipe => "the pipe is closed".into(),
            Self::Message(text) => text,
        }
    }

    /// Prints the failure, and returns the exit status.
    pub(crate) fn report(self) -> u8 {
        match self {
            Self::ClosedPipe => DONE,
            Self::Message(text) => {
                error(text);
                UNUSABLE
            }
        }
    }
}

/// For `?` on writes to standard output.
impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::io("cannot write standard output", &cause)
    }
}

/// For `?` on errors that name their own file, or come from standard output.
impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::between("the input", "standard output", &error)
    }
}

/// Names the first hundred.
pub(crate) fn tell_skipped(paths: &[std::path::PathBuf]) {
    paths.iter().take(100).for_each(|path| tell(format!("{}: skipped, since it is no message", path.display())));
}
