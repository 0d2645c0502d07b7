//! Frozen copies of the library's results.

use pyo3::prelude::*;

macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($field:ident: $kind:ty),+ })+) => {$(
        $(#[$meta])*
        #[pyclass(frozen, get_all, eq, module = "mhtml")]
        #[derive(Clone, PartialEq)]
        pub struct $name {
            $($field: $kind),+
        }

        #[pymethods]
        impl $name {
            fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
                let fields = [$(format!("{}={}", stringify!($field), this.getattr(stringify!($field))?.repr()?)),+];
                Ok(format!("{}({})", stringify!($name), fields.join(", ")))
            }
        }
    )+};
}

records! {
    /// The fields that a reader is shown, decoded. The date is in RFC 3339.
    Headers { from_: Vec<String>, to: Vec<String>, cc: Vec<String>, subject: Option<String>, date: Option<String>, message_id: Option<String> }
    /// One part of a message. A container has no size.
    Part { id: String, media_type: String, size: Option<usize>, location: Option<String>, content_id: Option<String>, file_name: Option<String> }
    /// A URL in the part `source`, and the part `target` that it reaches.
    Link { source: String, text: String, url: String, target: Option<String>, rule: Option<&'static str>, kind: &'static str, status: &'static str }
    /// Damage that was read past.
    Defect { code: &'static str, part: String, offset: usize }
    /// Something that is wrong. The offset is in the message or, if there is a line, in the part's body.
    Finding {
        code: &'static str, severity: &'static str, part: String, offset: usize, line: Option<usize>,
        column: Option<usize>, problem: String, suggestion: Option<String>, advice: &'static str
    }
    /// A file that the body does not show. Its name is untrusted text.
    Attachment { part: String, name: String, media_type: String, size: usize }
    /// A message made safe to show. Only `html` is escaped.
    View { html: String, text: String, preview: String, headers: Headers, attachments: Vec<Attachment>, blocked: Vec<String> }
    /// One thing that a repair did.
    Change { kind: &'static str, part: String, description: String }
    /// A repaired message. If a signature kept it from being changed, `is_withheld` is true.
    Repaired { data: Vec<u8>, changes: Vec<Change>, is_withheld: bool, tolerant_link_count: usize }
}

impl From<mhtml::Headers> for Headers {
    fn from(headers: mhtml::Headers) -> Self {
        let [from_, to, cc] =
            [headers.from, headers.to, headers.cc].map(|list| list.iter().map(ToString::to_string).collect());
        Self {
            from_,
            to,
            cc,
            subject: headers.subject,
            date: headers.date.map(|date| date.to_string()),
            message_id: headers.message_id,
        }
    }
}

impl From<mhtml::Part<'_>> for Part {
    fn from(part: mhtml::Part<'_>) -> Self {
        Self {
            id: part.id().to_string(),
            media_type: part.media_type().into_owned(),
            size: (!part.is_container()).then(|| part.size()),
            location: part.content_location(),
            content_id: part.content_id(),
            file_name: part.file_name(),
        }
    }
}

impl From<mhtml::Link<'_>> for Link {
    fn from(link: mhtml::Link<'_>) -> Self {
        Self {
            source: link.source().id().to_string(),
            text: link.text().into(),
            url: link.url().into_owned(),
            target: link.target().map(|part| part.id().to_string()),
            rule: link.rule().map(mhtml::MatchRule::name),
            kind: link.kind().name(),
            status: link.status().name(),
        }
    }
}

impl From<mhtml::Defect> for Defect {
    fn from(defect: mhtml::Defect) -> Self {
        Self { code: defect.code.name(), part: defect.part.to_string(), offset: defect.offset }
    }
}

impl From<mhtml::Finding> for Finding {
    fn from(finding: mhtml::Finding) -> Self {
        Self {
            code: finding.code.name(),
            severity: finding.severity.name(),
            part: finding.part.to_string(),
            offset: finding.position.offset,
            line: finding.position.line_and_column.map(|place| place.0),
            column: finding.position.line_and_column.map(|place| place.1),
            problem: finding.problem,
            suggestion: finding.suggestion.map(|part| part.to_string()),
            advice: finding.code.advice(),
        }
    }
}

impl From<mhtml::View> for View {
    fn from(mhtml::View { html, text, preview, headers, attachments, blocked, .. }: mhtml::View) -> Self {
        let attachment = |mhtml::Attachment { part, name, media_type, size, .. }| Attachment {
            part: part.to_string(),
            name,
            media_type,
            size,
        };
        Self {
            html,
            text,
            preview,
            headers: headers.into(),
            attachments: attachments.into_iter().map(attachment).collect(),
            blocked,
        }
    }
}

impl From<mhtml::Repaired> for Repaired {
    fn from(mhtml::Repaired { bytes, changes, is_withheld, tolerant_link_count, .. }: mhtml::Repaired) -> Self {
        let change = |mhtml::Change { kind, part, description, .. }| Change {
            kind: kind.name(),
            part: part.to_string(),
            description,
        };
        Self { data: bytes, changes: changes.into_iter().map(change).collect(), is_withheld, tolerant_link_count }
    }
}
