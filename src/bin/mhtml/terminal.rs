//! Diagnostics. Whatever they quote, no control character reaches the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// Control characters and direction overrides become visible escapes.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_unsafe = |character: char| {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|character| if is_unsafe(character) { character.escape_default().to_string() } else { character.into() })
        .collect()
}

/// One line on standard error. Colour is dropped unless that is a terminal and NO_COLOR is unset.
fn say(style: Style, label: &str, text: &str) {
    let line = format!("mhtml: {style}{label}{style:#}{}\n", visible(text));
    let _ = anstream::stderr().write_all(line.as_bytes());
}

pub fn error(text: impl Display) {
    say(RED, "error: ", &text.to_string());
}

pub fn warn(text: impl Display) {
    say(YELLOW, "warning: ", &text.to_string());
}

pub fn tell(text: impl Display) {
    say(Style::new(), "", &text.to_string());
}

/// A count with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub enum Failure {
    /// Whoever read our output has had enough.
    ClosedPipe,
    Message(String),
}

impl Failure {
    pub fn new(text: impl Display) -> Self {
        Self::Message(text.to_string())
    }

    /// A failure to read or write `name`.
    pub fn io(name: impl Display, cause: &io::Error) -> Self {
        if cause.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::new(format!("{name}: {cause}")) }
    }

    /// A failure of the library on the way from `input` to `output`.
    pub fn between(input: impl Display, output: impl Display, error: &mhtml::Error) -> Self {
        match error {
            mhtml::Error::Io(cause) => Self::io(format!("cannot write {output}"), cause),
            mhtml::Error::File { .. } | mhtml::Error::Invalid { .. } => Self::new(error),
            _ => Self::new(format!("{input}: {error}")),
        }
    }

    pub fn in_message(name: impl Display) -> impl FnOnce(mhtml::Error) -> Self {
        move |error| Self::between(name, "standard output", &error)
    }

    pub fn into_text(self) -> String {
        match self {
            Self::ClosedPipe => "the pipe is closed".into(),
            Self::Message(text) => text,
        }
    }

    /// Prints the failure, and returns the exit status.
    pub fn report(self) -> u8 {
        match self {
            Self::ClosedPipe => crate::DONE,
            Self::Message(text) => {
                error(text);
                crate::UNUSABLE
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
