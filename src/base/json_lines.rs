//! JSON as the command and the manifest write it: one value on a line that is safe on a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::diag::Defect;
use super::diag::wording::visible;

/// An array that is written as it is made.
pub(crate) struct Streamed<I>(pub(crate) I);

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

/// Damage that was read past.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DefectRecord {
    pub(crate) code: String,
    pub(crate) part: String,
    pub(crate) offset: usize,
    pub(crate) severity: String,
}

impl From<Defect> for DefectRecord {
    fn from(Defect { code, part, offset }: Defect) -> Self {
        Self { code: code.to_string(), part: part.to_string(), offset, severity: code.severity().to_string() }
    }
}
