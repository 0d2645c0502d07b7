//! Explains what is wrong with a message.

mod labels;
mod links;

use std::fmt;

use crate::diag::{FindingCode, PartId, Result, Severity, quoted};
use crate::mime::Part;
use crate::resolve::Page;

/// Something that [`Page::check`] found.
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
    fn in_header(code: FindingCode, severity: Severity, part: Part<'_>, problem: String) -> Self {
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

impl Page<'_> {
    /// Defects, links that reach no part or reach it only by a tolerant rule, and faults of the labels.
    ///
    /// What browsers and Office do as a rule, to no harm, is a [`Severity::Note`].
    ///
    /// # Errors
    /// [`Error::Limit`](crate::Error::Limit), when looking for the parts that failed links probably mean.
    pub fn check(&self) -> Result<Vec<Finding>> {
        let defects = self.message().defects().into_iter().map(|defect| Finding {
            code: defect.code,
            severity: defect.code.severity(),
            part: defect.part,
            position: Position { offset: defect.offset, line_and_column: None },
            problem: defect.code.summary().to_owned(),
            suggestion: None,
        });
        let mut findings: Vec<Finding> = defects.collect();
        links::check(self, &mut findings)?;
        labels::check(self, &mut findings);
        Ok(findings)
    }
}

/// A part as people know it: by its location, id or file name.
fn describe(part: Part<'_>) -> String {
    let label = part
        .content_location()
        .or_else(|| part.content_id().map(|id| format!("cid:{id}")))
        .or_else(|| part.file_name());
    label.map_or_else(|| part.media_type().into_owned(), |label| quoted(&label))
}
