//! The fields of each record. They are promised, so they only grow.
//!
//! Each struct with a comment is also a type of the JavaScript and Python packages, which tests/suite/packages.rs writes.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use crate::base::json_lines::DefectRecord;
use crate::message::mime::{Message, Part};
use crate::page::check::{Finding, Position};
use crate::page::resolve::Link;
use crate::source::MboxPosition;

#[derive(Debug, Serialize)]
pub(super) struct PositionRecord {
    message: usize,
    message_offset: u64,
}

impl From<MboxPosition> for PositionRecord {
    fn from(position: MboxPosition) -> Self {
        Self { message: position.number, message_offset: position.offset }
    }
}

pub(crate) fn defects(message: &Message<'_>) -> Vec<DefectRecord> {
    message.defects().into_iter().map(DefectRecord::from).collect()
}

/// A URL in a message.
#[derive(Serialize)]
pub(crate) struct LinkRecord<'p> {
    /// The id of the part that it stands in.
    #[serde(rename = "from")]
    source: String,
    text: &'p str,
    url: Cow<'p, str>,
    /// The id of the part that it reaches.
    #[serde(rename = "to")]
    target: Option<String>,
    rule: Option<&'static str>,
    kind: &'static str,
    status: &'static str,
    offset: usize,
}

impl<'p> From<Link<'p>> for LinkRecord<'p> {
    fn from(link: Link<'p>) -> Self {
        Self {
            source: link.source().id().to_string(),
            text: link.text(),
            url: link.url(),
            target: link.target().map(|part| part.id().to_string()),
            rule: link.rule().map(|rule| rule.name()),
            kind: link.kind().name(),
            status: link.status().name(),
            offset: link.span().start,
        }
    }
}

/// One part of a message.
#[derive(Serialize)]
pub(crate) struct PartRecord {
    /// As IMAP numbers it.
    id: String,
    /// As the sender declares it.
    media_type: String,
    /// As its content shows it.
    detected_media_type: String,
    charset: Option<String>,
    /// A container has none.
    size: Option<usize>,
    location: Option<String>,
    content_id: Option<String>,
    file_name: Option<String>,
    offset: usize,
    /// It has not been fetched from its IMAP server.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_absent: bool,
}

impl From<Part<'_>> for PartRecord {
    fn from(part: Part<'_>) -> Self {
        Self {
            id: part.id().to_string(),
            media_type: part.media_type().into_owned(),
            detected_media_type: part.detected_media_type().into_owned(),
            charset: part.parameter("charset"),
            size: (!part.is_container()).then(|| part.size()),
            location: part.content_location(),
            content_id: part.content_id(),
            file_name: part.file_name(),
            offset: part.span().start,
            is_absent: part.is_absent(),
        }
    }
}

/// Something that is wrong.
#[derive(Debug, Serialize)]
pub(crate) struct FindingRecord {
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[doc(hidden)]
    #[serde(flatten)]
    position: Option<PositionRecord>,
    code: &'static str,
    severity: &'static str,
    part: String,
    /// In the message; or, if there is a line, in the part's decoded body.
    offset: usize,
    line: Option<usize>,
    column: Option<usize>,
    problem: String,
    /// The part that a link may have meant.
    suggestion: Option<String>,
    advice: &'static str,
}

impl FindingRecord {
    pub(crate) fn new(path: Option<&Path>, position: Option<MboxPosition>, finding: Finding) -> Self {
        let Position { offset, line_and_column, .. } = finding.position;
        let (line, column) = line_and_column.unzip();
        Self {
            file: path.map(|path| path.display().to_string()),
            position: position.map(Into::into),
            code: finding.code.name(),
            severity: finding.severity.name(),
            part: finding.part.to_string(),
            offset,
            line,
            column,
            problem: finding.problem,
            suggestion: finding.suggestion.map(|part| part.to_string()),
            advice: finding.code.advice(),
        }
    }
}
