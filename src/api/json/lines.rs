//! One value as one line that is safe on a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use crate::base::diag::wording::visible;

/// An array that is written as it is made.
pub(super) struct Streamed<I>(pub(super) I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// JSON leaves C1 controls and Unicode line separators as they are, which terminals and line readers act on.
struct Inert;

impl serde_json::ser::Formatter for Inert {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if matches!(visible(fragment), Cow::Borrowed(_)) {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|character| match visible(character.encode_utf8(&mut [0; 4])) {
            Cow::Borrowed(plain) => out.write_all(plain.as_bytes()),
            Cow::Owned(_) => write!(out, "\\u{:04x}", u32::from(character)),
        })
    }
}

pub(crate) fn write_line(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Inert))?;
    out.write_all(b"\n")
}
