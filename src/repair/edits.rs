//! Changes to fields and bodies, as splices of the message.

use std::ops::Range;

use super::{Change, ChangeKind};
use crate::codec::{base64, quoted_printable, replace};
use crate::mime::{ContentField, Message, Part, PartKind, TransferEncoding, header, parameters};
use crate::rewrite::Splices;

pub(crate) struct Edits<'m> {
    message: &'m Message<'m>,
    pub(super) splices: Splices,
    changes: Vec<Change>,
    touches_inline_signature: bool,
}

impl<'m> Edits<'m> {
    pub(crate) fn new(message: &'m Message<'m>) -> Self {
        Self { message, splices: Splices::default(), changes: Vec::new(), touches_inline_signature: false }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    pub(super) fn note(&mut self, kind: ChangeKind, part: Part<'_>, description: String) {
        self.changes.push(Change { kind, part: part.id(), description });
    }

    /// Where the fields called `name` stand in the message, and where each one's value starts.
    fn fields(part: Part<'_>, name: &str) -> Vec<(Range<usize>, usize)> {
        let (start, block) = (part.header_span().start, part.raw_header());
        let found = header::fields(block).filter(|field| field.is(name));
        let value_start =
            |span: &Range<usize>| span.start + header::field_name(&block[span.clone()]).map_or(0, |name| name.1);
        found
            .map(|field| (start + field.span.start..start + field.span.end, start + value_start(&field.span)))
            .collect()
    }

    /// Replaces the value of the first such field, or adds the field at the end of the header.
    pub(crate) fn set_field(&mut self, part: Part<'_>, name: &str, value: impl AsRef<[u8]>) {
        let line_end = self.message.line_end().as_bytes();
        let value = [b" ", value.as_ref(), line_end].concat();
        match Self::fields(part, name).first() {
            Some((span, value_start)) => self.splices.replace(*value_start..span.end, value),
            None => {
                let is_ended = part.raw_header().last().is_none_or(|&last| last == b'\n');
                let field = [if is_ended { b"" } else { line_end }, name.as_bytes(), b":", &value].concat();
                self.splices.insert(part.header_span().end, field);
            }
        }
    }

    /// Changes the Content-Type: its media type if one is given, and each parameter, which `None` removes.
    pub(crate) fn set_content_type(
        &mut self,
        part: Part<'_>,
        media_type: Option<&str>,
        changes: &[(&str, Option<&str>)],
    ) {
        let field = part.field(ContentField::Type).unwrap_or(b"text/plain").trim_ascii();
        let mut splices = Splices::default();
        if let Some(media_type) = media_type {
            let old = parameters::main_value(field);
            let start = memchr::memmem::find(field, old).unwrap_or(0);
            splices.replace(start..start + old.len(), media_type);
        }
        for (name, value) in changes {
            let mut olds =
                parameters::all(field).filter(|parameter| parameter.name.eq_ignore_ascii_case(name.as_bytes()));
            let kept = value.and_then(|_| olds.next());
            for old in olds {
                splices.replace(
                    memchr::memrchr(b';', &field[..old.span.start]).unwrap_or(old.span.start)..old.span.end,
                    "",
                );
            }
            match (kept, value) {
                (Some(old), Some(value)) => splices.replace(old.span, format!("{name}=\"{value}\"")),
                (None, Some(value)) => {
                    let separator = if field.ends_with(b";") { "" } else { ";" };
                    splices.insert(field.len(), format!("{separator}{} {name}=\"{value}\"", self.message.line_end()));
                }
                (_, None) => {}
            }
        }
        self.set_field(part, ContentField::Type.name(), splices.apply(field));
    }

    /// Makes changes to the source of the document in `part`.
    pub(crate) fn splice_body(&mut self, part: Part<'_>, source: &[u8], splices: Splices) {
        let line_end = self.message.line_end();
        if part.transfer_encoding() == TransferEncoding::QuotedPrintable
            && line_end != "\r\r\n"
            && *part.body() == *source
        {
            self.replace_body(part, quoted_printable::splice(part.raw_body(), &splices.into_sorted(), line_end));
        } else {
            self.set_body(part, &splices.apply(source));
        }
    }

    /// Replaces a part's body, in its old transfer encoding if that can carry it.
    pub(crate) fn set_body(&mut self, part: Part<'_>, octets: &[u8]) {
        let (raw, file_line_end) = (part.raw_body(), self.message.line_end());
        let line_end = if file_line_end == "\n" { "\n" } else { "\r\n" };
        let is_too_long = |text: &[u8]| text.split(|&byte| byte == b'\n').any(|line| line.len() > 998);
        let mut encoding = part.transfer_encoding();
        if encoding == TransferEncoding::Identity
            && ((raw.is_ascii() && !octets.is_ascii())
                || (is_too_long(octets) && !is_too_long(raw))
                || may_have_delimiter(part, octets))
        {
            encoding = TransferEncoding::QuotedPrintable;
            self.set_field(part, ContentField::TransferEncoding.name(), "quoted-printable");
        }
        let mut body = match encoding {
            TransferEncoding::Identity => octets.to_vec(),
            TransferEncoding::QuotedPrintable => quoted_printable::encode(octets, line_end),
            TransferEncoding::Base64 => base64::encode_lines(octets, line_end),
        };
        if file_line_end != line_end {
            body = replace(&body, b"\n", b"\r\n");
        }
        if encoding == TransferEncoding::Base64 {
            body.extend_from_slice(&raw[raw.trim_ascii_end().len()..]);
        }
        self.replace_body(part, body);
    }

    fn replace_body(&mut self, part: Part<'_>, body: Vec<u8>) {
        self.splices.replace(part.body_span(), body);
        for (span, _) in Self::fields(part, "Content-MD5") {
            self.splices.replace(span, "");
        }
        self.touches_inline_signature |=
            memchr::memmem::find(&part.body(), b"-----BEGIN PGP SIGNED MESSAGE-----").is_some();
    }

    /// Whether an edit falls in a multipart/signed, in a message with a DKIM or ARC signature, or in clear-signed text.
    pub(crate) fn breaks_signature(&self) -> bool {
        let is_signed = |part: &Part<'_>| {
            let has = |name: &str| part.raw_field(name).is_some();
            part.kind() == PartKind::Signed
                || (part.message_top() == *part
                    && ["DKIM-Signature", "ARC-Message-Signature", "DomainKey-Signature"].into_iter().any(has))
        };
        let mut edits: Vec<&Range<usize>> = self.splices.ranges().collect();
        edits.sort_by_key(|range| range.start);
        // An edit that begins at or before a signed part moves or wraps it whole.
        let is_touched = |span: Range<usize>| {
            edits.get(edits.partition_point(|edit| edit.start <= span.start)).is_some_and(|edit| edit.start <= span.end)
        };
        self.touches_inline_signature || self.message.parts().filter(is_signed).any(|part| is_touched(part.span()))
    }

    pub(crate) fn apply(self) -> (Vec<u8>, Vec<Change>) {
        (with_true_length(self.splices.apply(self.message.input()), self.message), self.changes)
    }
}

/// Whether a line of `body` could end `part` early. Some readers take a delimiter by its start alone.
fn may_have_delimiter(part: Part<'_>, body: &[u8]) -> bool {
    let multiparts = part.ancestors().filter(|outer| outer.kind().is_multipart());
    let boundaries: Vec<_> = multiparts.map(|outer| outer.boundary().unwrap_or_default()).collect();
    let mut candidates = body.split(|byte| b"\r\n".contains(byte)).filter_map(|line| line.strip_prefix(b"--"));
    candidates.any(|rest| boundaries.iter().any(|boundary| rest.starts_with(boundary)))
}

/// An mbox reader that believes a stale Content-Length cuts the message short.
fn with_true_length(bytes: Vec<u8>, before: &Message<'_>) -> Vec<u8> {
    let declared = before.top().header("Content-Length").and_then(|length| length.parse::<usize>().ok());
    let Some(after) = declared.and_then(|_| Message::parse_with(&bytes, *before.limits()).ok()) else { return bytes };
    let length = declared
        .unwrap_or(0)
        .saturating_add(after.top().raw_body().len())
        .saturating_sub(before.top().raw_body().len());
    if declared == Some(length) {
        return bytes;
    }
    let mut edits = Edits::new(&after);
    edits.set_field(after.top(), "Content-Length", length.to_string());
    edits.splices.apply(&bytes)
}
