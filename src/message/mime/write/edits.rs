//! Changes to fields and bodies, as splices of the message.

use super::signatures::Signatures;
use super::{body, field, multipart, signatures};
use crate::base::codec::{Splices, quoted_printable, replace};
use crate::message::mime::header::{self, Field};
use crate::message::mime::{ContentField, Message, Part, TransferEncoding};

pub(crate) struct Edits<'m> {
    message: &'m Message<'m>,
    pub(crate) splices: Splices,
    /// Those that stood in a body that has been replaced, with where it began.
    in_old_bodies: Vec<(usize, Signatures)>,
}

impl<'m> Edits<'m> {
    pub(crate) fn new(message: &'m Message<'m>) -> Self {
        Self { message, splices: Splices::default(), in_old_bodies: Vec::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    /// The fields called `name`, with their spans in the message.
    fn fields<'p>(part: Part<'p>, name: &'p str) -> impl Iterator<Item = Field<'p>> + 'p {
        Self::all_fields(part).filter(move |field| field.is(name))
    }

    fn all_fields<'p>(part: Part<'p>) -> impl Iterator<Item = Field<'p>> + use<'p> {
        let start = part.header_span().start;
        let found = header::fields(part.raw_header());
        found.map(move |field| Field { span: start + field.span.start..start + field.span.end, ..field })
    }

    pub(crate) fn remove_fields_if(&mut self, part: Part<'_>, is_unwanted: impl Fn(&Field<'_>) -> bool) {
        self.remove_fields(part, Self::all_fields(part).filter(is_unwanted));
    }

    /// A stray line belongs to a header only if a MIME field follows it, so in such a header each leaves a mark.
    fn remove_fields<'p>(&mut self, part: Part<'_>, fields: impl Iterator<Item = Field<'p>>) {
        let mut leaves_mark = None;
        for field in fields {
            let leaves_mark = *leaves_mark.get_or_insert_with(|| header::has_stray_line(part.raw_header()));
            let mark = leaves_mark.then(|| field::line("Content-Field-Removed", field.name, self.message.line_end()));
            self.splices.replace(field.span, mark.unwrap_or_default());
        }
    }

    /// Replaces the value of the first such field, or adds the field at the end of the header.
    pub(crate) fn set_field(&mut self, part: Part<'_>, name: &str, value: impl AsRef<[u8]>) {
        let line_end = self.message.line_end();
        let mut fields = Self::fields(part, name);
        if let Some(first) = fields.next() {
            let line = &self.message.input()[first.span.clone()];
            let value_start = first.span.start + header::field_name(line).map_or(0, |(_, start)| start);
            self.splices.replace(value_start..first.span.end, [b" ", value.as_ref(), line_end.as_bytes()].concat());
            // A copy of the old value would now contradict the new one.
            self.remove_fields(part, fields.filter(|later| later.value.trim_ascii() == first.value.trim_ascii()));
            return;
        }
        let is_ended = part.raw_header().last().is_none_or(|&last| last == b'\n');
        let before = if is_ended { "" } else { line_end };
        self.splices.insert(part.header_span().end, [before.into(), field::line(name, value, line_end)].concat());
    }

    /// Removes the later fields of a name that say something else than the first, which is the one that counts for us.
    pub(crate) fn remove_contradictions(&mut self, part: Part<'_>, field: ContentField) {
        let Some(first) = part.field(field).map(<[u8]>::trim_ascii) else { return };
        self.remove_fields(part, Self::fields(part, field.name()).filter(|later| later.value.trim_ascii() != first));
    }

    /// Changes the Content-Type: its media type if one is given, and each parameter, which `None` removes.
    pub(crate) fn set_content_type(
        &mut self,
        part: Part<'_>,
        media_type: Option<&str>,
        changes: &[(&str, Option<&str>)],
    ) {
        let old = part.field(ContentField::Type).unwrap_or(b"text/plain").trim_ascii();
        let value = field::changed_content_type(old, media_type, changes, self.message.line_end());
        self.set_field(part, ContentField::Type.name(), value);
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
        let needs_encoding = || {
            (raw.is_ascii() && !octets.is_ascii())
                || (is_too_long(octets) && !is_too_long(raw))
                || !part.has_known_transfer_encoding()
                || may_have_delimiter(part, octets)
        };
        if encoding == TransferEncoding::Uuencode || (encoding == TransferEncoding::Identity && needs_encoding()) {
            encoding = TransferEncoding::QuotedPrintable;
            self.set_field(part, ContentField::TransferEncoding.name(), "quoted-printable");
        }
        let mut body = body::encode(octets, encoding, line_end);
        if file_line_end != line_end {
            body = replace(&body, b"\n", b"\r\n");
        }
        if encoding == TransferEncoding::Base64 {
            body.extend_from_slice(&raw[raw.trim_ascii_end().len()..]);
        }
        self.replace_body(part, body);
    }

    /// Makes a file the body, in base64 unless it is a message, since only that carries any octets unchanged.
    pub(crate) fn set_file(&mut self, part: Part<'_>, octets: &[u8]) {
        if part.is_container() {
            return self.replace_body(part, octets.to_vec());
        }
        self.set_field(part, ContentField::TransferEncoding.name(), "base64");
        self.replace_body(part, body::encode(octets, TransferEncoding::Base64, self.message.line_end()));
    }

    pub(crate) fn remove_field(&mut self, part: Part<'_>, name: &str) {
        self.remove_fields(part, Self::fields(part, name));
    }

    /// Takes a part out of a multipart that has others.
    pub(crate) fn remove_part(&mut self, part: Part<'_>) {
        self.splices.replace(part.delimited_span(), "");
        self.in_old_bodies.push((part.body_span().start, signatures::in_body(part)));
    }

    /// Puts `entities` in the place of a part's content. Its other fields stay, as those of a message must.
    pub(crate) fn replace_part(
        &mut self,
        part: Part<'_>,
        mut entities: Vec<super::Entity>,
    ) -> crate::base::diag::Result<()> {
        use super::Entity;

        let mixed = part.parent().filter(|parent| parent.kind() == crate::message::mime::PartKind::Mixed);
        let boundary = mixed.and_then(|parent| parent.boundary());
        if entities.is_empty() {
            if mixed.is_some_and(|parent| parent.children().next() != Some(part)) {
                self.remove_part(part);
                return Ok(());
            }
            entities.push(Entity::default().utf8("text/plain", ""));
        } else if entities.len() > 1 && boundary.is_none() {
            entities = vec![Entity::default().mixed(entities)];
        }
        if entities.iter().any(|entity| may_have_delimiter(part, &entity.body)) {
            return Err(crate::base::diag::Error::invalid(
                "message",
                format!("part {} holds a boundary from around it", part.id()),
            ));
        }
        let line_end = self.message.line_end();
        let in_own_line_ends = |text: &[u8]| replace(text, b"\r\n", line_end.as_bytes());
        let first = entities.remove(0);
        self.remove_fields_if(part, |field| field.describes_content() && !field.is("Content-MD5"));
        self.splices.insert(part.header_span().end, in_own_line_ends(&first.header));
        let mut body = in_own_line_ends(&first.body);
        for entity in entities {
            body.extend(multipart::delimiter(boundary.as_deref().unwrap_or_default(), line_end));
            body.extend(in_own_line_ends(&entity.into_bytes()));
        }
        self.replace_body(part, body);
        Ok(())
    }

    fn replace_body(&mut self, part: Part<'_>, body: Vec<u8>) {
        // Without its blank line, the new body could be taken for more of the header.
        let has_blank_line = part.body_span().start > part.header_span().end;
        let blank_line = if has_blank_line { "" } else { self.message.line_end() };
        self.splices.replace(part.body_span(), [blank_line.as_bytes(), &body].concat());
        self.remove_fields(part, Self::fields(part, "Content-MD5"));
        self.in_old_bodies.push((part.body_span().start, signatures::in_body(part)));
    }

    /// The signatures that the edits break.
    pub(crate) fn broken_signatures(&self) -> Signatures {
        let edited = signatures::edited_parts(self.message, self.splices.ranges());
        let covering = edited.into_iter().map(signatures::over).fold(Signatures::NONE, |all, found| all | found);
        self.in_old_bodies.iter().fold(covering, |all, &(_, found)| all | found)
    }

    /// Takes back the edits in the parts that one of `spared` covers. The others must not depend on them.
    pub(crate) fn spare(&mut self, spared: Signatures) {
        let spans = signatures::spans_under(self.message, spared);
        let is_free = |at: usize| !signatures::is_within(&spans, at);
        self.splices.retain(|range| is_free(range.start));
        self.in_old_bodies.retain(|&(at, _)| is_free(at));
    }

    /// Takes away each S/MIME or PGP signature of `kinds` that the edits break, so that no client reports a forgery.
    pub(crate) fn remove_broken_signatures(&mut self, kinds: Signatures) {
        let edited = signatures::edited_parts(self.message, self.splices.ranges());
        for signed in edited.into_iter().filter(|part| signatures::multipart_signature(*part).has_any_of(kinds)) {
            self.set_content_type(signed, Some("multipart/mixed"), &[("protocol", None), ("micalg", None)]);
            for signature in signed.children().skip(1).filter(|part| part.media_type().ends_with("-signature")) {
                let span = signature.delimited_span();
                self.splices.retain(|range| range.start <= span.start || range.start > span.end);
                self.remove_part(signature);
            }
        }
    }

    pub(crate) fn apply(self) -> Vec<u8> {
        with_true_length(self.splices.apply(self.message.input()), self.message)
    }
}

fn may_have_delimiter(part: Part<'_>, body: &[u8]) -> bool {
    let multiparts = part.ancestors().filter(|outer| outer.kind().is_multipart());
    let boundaries: Vec<_> = multiparts.map(|outer| outer.boundary().unwrap_or_default()).collect();
    multipart::may_have_delimiter(body, &boundaries)
}

/// An mbox reader that believes a stale Content-Length cuts the message short.
fn with_true_length(bytes: Vec<u8>, before: &Message<'_>) -> Vec<u8> {
    let declared = before.top().header("Content-Length").and_then(|length| length.parse::<usize>().ok());
    let Some(after) = declared.and_then(|_| before.parse_alike(&bytes).ok()) else { return bytes };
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
