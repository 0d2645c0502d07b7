//! A decision as the milter protocol's modifications.

use std::collections::BTreeMap;

use miltr_common::actions::Replycode;
use miltr_common::modifications::body::ReplaceBody;
use miltr_common::modifications::headers::{AddHeader, ChangeHeader};
use miltr_common::modifications::quarantine::Quarantine;
use miltr_common::modifications::{ModificationResponse, ModificationResponseBuilder};

use super::received::Received;
use crate::base::codec::replace;
use crate::filter::stamp::{is_ours, our_fields};
use crate::filter::{Report, Verdict};
use crate::message::mime::header::{fields, header_len, line_end};

/// A longer piece of a body ends the connection.
const LONGEST_CHUNK: usize = 65_535;

pub(super) fn reply(
    received: &Received,
    report: &Report,
    changed: Option<&[u8]>,
    keeps_leading_space: bool,
) -> ModificationResponse {
    let mut reply = Reply { builder: ModificationResponse::builder(), keeps_leading_space };
    // Mail servers read a reply as a format string.
    let text = report.reason.replace('%', "%%");
    match report.verdict {
        Verdict::Reject => return reply.builder.build(Replycode::new([5, 5, 0], [5, 7, 1], &text)),
        Verdict::TempFail => return reply.builder.build(Replycode::new([4, 5, 1], [4, 7, 1], &text)),
        Verdict::Pass | Verdict::Mark | Verdict::Quarantine => {}
    }
    let mut forged = Values::new();
    for name in &received.forged {
        forged.entry(name.to_ascii_lowercase()).or_default().push((name, b""));
    }
    reply.change_fields(&forged, &Values::new());
    let new_body = changed.and_then(|changed| {
        let (old_header, old_body) = received.bytes.split_at(received.header_len?);
        let (header, body) = changed.split_at(line_end(changed, header_len(changed)));
        reply.change_fields(&values(old_header), &values(header));
        (body != old_body).then_some(body)
    });
    for (name, value) in our_fields(report, "\n") {
        reply.builder.push(AddHeader::new(name.as_bytes(), &reply.on_the_wire(format!(" {value}").as_bytes())));
    }
    for chunk in new_body.unwrap_or_default().chunks(LONGEST_CHUNK) {
        reply.builder.push(ReplaceBody::new(chunk));
    }
    if report.verdict == Verdict::Quarantine {
        reply.builder.push(Quarantine::new(report.reason.as_bytes()));
    }
    reply.builder.contin()
}

/// Each field's name and value, in order, under its name in lower case.
type Values<'h> = BTreeMap<Vec<u8>, Vec<(&'h [u8], &'h [u8])>>;

fn values(header: &[u8]) -> Values<'_> {
    let mut values = Values::new();
    for field in fields(header).filter(|field| !is_ours(field.name)) {
        values.entry(field.name.to_ascii_lowercase()).or_default().push((field.name, field.value));
    }
    values
}

struct Reply {
    builder: ModificationResponseBuilder,
    keeps_leading_space: bool,
}

impl Reply {
    fn on_the_wire(&self, value: &[u8]) -> Vec<u8> {
        replace(value.strip_prefix(b" ").filter(|_| !self.keeps_leading_space).unwrap_or(value), b"\r\n", b"\n")
    }

    fn change_fields(&mut self, old: &Values<'_>, new: &Values<'_>) {
        for (key, old_fields) in old {
            // From the last, so that removing one does not renumber those still to come. An empty value removes.
            for (place, (name, value)) in old_fields.iter().enumerate().rev() {
                let new_value = new.get(key).and_then(|fields| fields.get(place)).map(|field| field.1);
                if new_value != Some(value) {
                    self.builder.push(ChangeHeader::new(
                        place as u32 + 1,
                        name,
                        &self.on_the_wire(new_value.unwrap_or_default()),
                    ));
                }
            }
        }
        for (key, new_fields) in new {
            for (name, value) in new_fields.iter().skip(old.get(key).map_or(0, Vec::len)) {
                self.builder.push(AddHeader::new(name, &self.on_the_wire(value)));
            }
        }
    }
}
