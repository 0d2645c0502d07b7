//! Our `X-MHTML-*` header fields: forged ones out, true ones in.

use std::collections::BTreeSet;

use super::report::{Report, SignatureKind, Verdict};
use crate::base::codec::{Splices, starts_with_ignore_case};
use crate::message::mime::header::{field_name, fields, header_len, is_blank_line};
use crate::message::mime::opening::{Opening, has_cr_line_ends};
use crate::message::mime::write::field;

pub(crate) fn is_ours(name: &[u8]) -> bool {
    starts_with_ignore_case(name, "X-MHTML-")
}

/// How many of our names are noted from a header, and how long each may be.
const MOST_NAMES: usize = 100;

/// Learns from a header whether stamping it breaks a DKIM signature. We stamp it all the same, or a sender could sign a
/// forged report.
#[derive(Default)]
pub(crate) struct SignedFields {
    /// Our names, in lower case, that a signature lists.
    signed: BTreeSet<Vec<u8>>,
    present: BTreeSet<Vec<u8>>,
}

impl SignedFields {
    pub(super) fn of(message: &[u8]) -> Self {
        let (mut found, rest) = (Self::default(), &message[Opening::read(message).start..]);
        fields(&rest[..header_len(rest)]).for_each(|field| found.note(field.name, field.value));
        found
    }

    pub(crate) fn note(&mut self, name: &[u8], value: &[u8]) {
        let add = |names: &mut BTreeSet<Vec<u8>>, name: &[u8]| {
            if is_ours(name) && name.len() < MOST_NAMES && names.len() < MOST_NAMES {
                names.insert(name.to_ascii_lowercase());
            }
        };
        add(&mut self.present, name);
        if name.eq_ignore_ascii_case(b"DKIM-Signature") || name.eq_ignore_ascii_case(b"ARC-Message-Signature") {
            let mut tags = value.split(|&byte| byte == b';');
            let list = tags.find_map(|tag| tag.trim_ascii().strip_prefix(b"h")?.trim_ascii().strip_prefix(b"="));
            for listed in list.unwrap_or_default().split(|&byte| byte == b':') {
                add(&mut self.signed, listed.trim_ascii());
            }
        }
    }

    /// Adds DKIM to what `report` has as broken, if a field that it covers goes or comes.
    pub(crate) fn amend(&self, report: &mut Report) {
        let is_added =
            |name: &[u8]| our_fields(report, "\n").iter().any(|(own, _)| name.eq_ignore_ascii_case(own.as_bytes()));
        let is_broken = self.signed.iter().any(|name| self.present.contains(name) || is_added(name));
        if is_broken && !report.broken.contains(&SignatureKind::Dkim) {
            report.broken.insert(0, SignatureKind::Dkim);
        }
    }
}

/// The fields to add. Each value is folded with `line_end`.
pub(crate) fn our_fields(report: &Report, line_end: &str) -> Vec<(&'static str, String)> {
    let mut fields = vec![("X-MHTML-Report", report.to_string())];
    if report.verdict != Verdict::Pass {
        fields.push(("X-MHTML-Flag", format!("{}; {}", report.verdict, report.reason)));
    }
    fields.into_iter().map(|(name, value)| (name, field::fold(name, &value, line_end))).collect()
}

/// The changes that put our fields at the top of the header, below an mbox `From ` line if it has one.
pub(super) fn splices(message: &[u8], report: &Report) -> Splices {
    let opening = Opening::read(message);
    let start = header_start(message, &opening);
    let mut splices = Splices::default();
    for (name, value) in our_fields(report, opening.line_end) {
        splices.insert(start, field::line(name, value, opening.line_end));
    }
    let end = if has_cr_line_ends(message) { b'\r' } else { b'\n' };
    let (mut at, mut is_forged, mut is_in_forged_line) = (start, false, false);
    for line in lines(&message[start..]) {
        let begins_line = at == start || message[at - 1] == end;
        if begins_line && is_blank_line(line) && line.contains(&end) {
            break;
        }
        // What follows a bare CR in a forged line goes with it, or it would become a field that no verifier has seen.
        is_forged = match line {
            _ if !begins_line && is_in_forged_line => true,
            [b' ' | b'\t', ..] => is_forged,
            _ => field_name(line).is_some_and(|(name, _)| is_ours(name)),
        };
        is_in_forged_line = if begins_line { is_forged } else { is_in_forged_line };
        if is_forged {
            // After a bare CR, the LF is still needed to end the field before.
            let keeps_line_feed = !is_in_forged_line && line.ends_with(b"\n");
            splices.replace(at..at + line.len() - usize::from(keeps_line_feed), "");
        }
        at += line.len();
    }
    splices
}

fn header_start(message: &[u8], opening: &Opening) -> usize {
    // A mail server ends the header at a stray line, so our fields must stand above one.
    let start = opening.stray_line_start().unwrap_or(opening.start);
    let is_line_start = matches!(message[..start], [] | [.., b'\n'] | [0xef, 0xbb, 0xbf]);
    if is_line_start && opening.require_header(message).is_ok() {
        return start;
    }
    // Whatever has no header gets one at the very top. An indented line there must not continue our field.
    let is_above =
        |line: &&[u8]| line.ends_with(b"\n") && (line.starts_with(b"From ") || matches!(line, [b' ' | b'\t', ..]));
    message.split_inclusive(|&byte| byte == b'\n').take_while(is_above).map(<[u8]>::len).sum()
}

/// Some readers end a line at a bare CR too, so a forged field could hide behind one.
fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\r', b'\n', text).map_or(text.len(), |end| match text[end..] {
            [b'\r', b'\r', b'\n', ..] => end + 3,
            [b'\r', b'\n', ..] => end + 2,
            _ => end + 1,
        });
        text.split_off(..end).filter(|line| !line.is_empty())
    })
}
