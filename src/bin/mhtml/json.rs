//! The records that `--json` and the manifest share.

use std::borrow::Cow;
use std::io::{self, Write};

use mhtml::{Defect, Link, Message};
use serde::{Deserialize, Serialize};

use crate::terminal::visible;

#[derive(Clone, Serialize, Deserialize)]
pub struct DefectRecord {
    pub code: String,
    pub part: String,
    pub offset: usize,
    pub severity: String,
}

pub fn defects(message: &Message<'_>) -> Vec<DefectRecord> {
    let record = |Defect { code, part, offset, .. }: Defect| DefectRecord {
        code: code.to_string(),
        part: part.to_string(),
        offset,
        severity: code.severity().to_string(),
    };
    message.defects().into_iter().map(record).collect()
}

#[derive(Serialize)]
pub struct LinkRecord<'p> {
    from: String,
    text: &'p str,
    url: Cow<'p, str>,
    to: Option<String>,
    rule: Option<&'static str>,
    kind: &'static str,
    status: &'static str,
    offset: usize,
}

impl<'p> From<Link<'p>> for LinkRecord<'p> {
    fn from(link: Link<'p>) -> Self {
        Self {
            from: link.source().id().to_string(),
            text: link.text(),
            url: link.url(),
            to: link.target().map(|part| part.id().to_string()),
            rule: link.rule().map(|rule| rule.name()),
            kind: link.kind().name(),
            status: link.status().name(),
            offset: link.span().start,
        }
    }
}

/// An array that is written as it is made.
pub struct Streamed<I>(pub I);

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

pub fn write_line(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Inert))?;
    out.write_all(b"\n")
}
