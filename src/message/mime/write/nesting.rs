//! Edits that give a part new neighbours.

use super::{Edits, Entity, field, multipart};
use crate::base::codec::{replace, stable_hash};
use crate::message::mime::{ContentField, Part, PartKind, header};

impl Edits<'_> {
    /// Puts `host` into a new multipart/related or multipart/mixed, between parts that are written already.
    pub(crate) fn wrap(&mut self, host: Part<'_>, kind: PartKind, before: &[&[u8]], after: &[&[u8]]) {
        let line_end = host.message().line_end();
        let (subtype, parameters) = match kind {
            PartKind::Related => ("related", format!(" type=\"{}\";", host.media_type())),
            _ => ("mixed", String::new()),
        };
        let boundary = format!("=_{subtype}_{:016x}", stable_hash(host.raw_body()) ^ host.index() as u64);
        let content_type = format!("multipart/{subtype};{parameters}{line_end} boundary=\"{boundary}\"");
        let mut opening = field::line(ContentField::Type.name(), content_type, line_end);
        opening.extend(multipart::delimited(before, boundary.as_bytes(), line_end));
        opening.extend(multipart::delimiter(boundary.as_bytes(), line_end));
        if host.is_message_top() {
            // The message keeps its header; only what describes the content moves inside.
            for field in header::fields(host.raw_header()).filter(|field| field.describes_content()) {
                opening.extend_from_slice(&host.raw_header()[field.span]);
            }
            self.remove_fields_if(host, |field| field.describes_content());
            self.splices.insert(host.header_span().end, opening);
        } else {
            self.splices.insert(host.header_span().start, opening);
        }
        let mut closing = multipart::delimited(after, boundary.as_bytes(), line_end);
        closing.extend(multipart::close_delimiter(boundary.as_bytes(), line_end));
        if host.parent().is_none() {
            closing.extend(line_end.bytes());
        }
        self.splices.insert(host.span().end, closing);
    }

    /// Adds new parts at the start and the end of `host` if it is a multipart of `kind`, and else of a new one around it.
    pub(crate) fn add_parts(&mut self, host: Part<'_>, kind: PartKind, before: Vec<Entity>, after: Vec<Entity>) {
        let line_end = host.message().line_end();
        let written = |entities: Vec<Entity>| {
            Vec::from_iter(
                entities.into_iter().map(|entity| replace(&entity.into_bytes(), b"\r\n", line_end.as_bytes())),
            )
        };
        let (before, after) = (written(before), written(after));
        let [before, after] = [&before, &after].map(|parts| Vec::from_iter(parts.iter().map(Vec::as_slice)));
        let boundary = host.boundary().filter(|_| host.kind() == kind && before.is_empty());
        match boundary.zip(host.children().last()) {
            Some((boundary, last)) => {
                self.splices.insert(last.span().end, multipart::delimited(&after, &boundary, line_end))
            }
            None => {
                if host.is_message_top() && host.raw_field("MIME-Version").is_none() {
                    self.set_field(host, "MIME-Version", "1.0");
                }
                self.wrap(host, kind, &before, &after);
                // Without a blank line, a body would become more of the header that has moved.
                if host.body_span().start == host.header_span().end && !host.body_span().is_empty() {
                    self.splices.insert(host.header_span().end, line_end);
                }
            }
        }
    }
}
