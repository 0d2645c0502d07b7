use std::fmt;

use crate::base::diag::{FindingCode, PartId, Severity, quoted};
use crate::message::mime::Part;

/// Something that [`Page::check`](crate::Page::check) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What kind of thing it is. [`FindingCode::advice`] says what to do.
    pub code: FindingCode,
    /// How much it matters here.
    pub severity: Severity,
    /// The part that has it.
    pub part: PartId,
    /// Where it is.
    pub position: Position,
    /// What is wrong, for people. Text from the message is quoted and escaped in it.
    pub problem: String,
    /// For a link that reaches no part, the part that it probably means.
    pub suggestion: Option<PartId>,
}

/// Where a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// Bytes from the start of the message; or, if there is a line, from the start of [`Part::body`].
    pub offset: usize,
    /// For a link: its line, and its character in that line, both from 1.
    pub line_and_column: Option<(usize, usize)>,
}

impl Finding {
    pub(super) fn in_header(code: FindingCode, severity: Severity, part: Part<'_>, problem: String) -> Self {
        let position = Position { offset: part.header_span().start, line_and_column: None };
        Self { code, severity, part: part.id(), position, problem, suggestion: None }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line_and_column {
            Some((line, column)) => write!(formatter, "line {line}, column {column}"),
            None => write!(formatter, "byte {}", self.offset),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "part {}, {}: {} [{}]", self.part, self.position, self.problem, self.code)
    }
}

/// A part as people know it: by its location, id or file name.
pub(super) fn describe(part: Part<'_>) -> String {
    let label = part
        .content_location()
        .or_else(|| part.content_id().map(|id| format!("cid:{id}")))
        .or_else(|| part.file_name());
    label.map_or_else(|| part.media_type().into_owned(), |label| quoted(&label))
}

/// Counts lines and columns forwards only, so that all links together cost one pass.
pub(super) struct LineCounter<'t> {
    text: &'t str,
    at: usize,
    line: usize,
    column: usize,
}

impl<'t> LineCounter<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, at: 0, line: 1, column: 1 }
    }

    pub(super) fn advance_to(&mut self, offset: usize) -> (usize, usize) {
        let mut passed = &self.text[self.at..offset];
        if let Some((lines, last)) = passed.rsplit_once('\n') {
            self.line += 1 + memchr::memchr_iter(b'\n', lines.as_bytes()).count();
            (self.column, passed) = (1, last);
        }
        self.column += passed.chars().count();
        self.at = offset;
        (self.line, self.column)
    }
}
