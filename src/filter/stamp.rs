//! Our `X-MHTML-*` header fields: forged ones out, true ones in.

use super::{Decision, Verdict};
use crate::codec::starts_with_ignore_case;
use crate::mime::header::{field_name, fields, is_blank_line, line_end};
use crate::mime::opening::Opening;
use crate::rewrite::Splices;

pub(crate) fn is_ours(name: &[u8]) -> bool {
    starts_with_ignore_case(name, "X-MHTML-")
}

/// Short ASCII that can stand between quotes in a header or a log line.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .take(160)
        .map(|character| if matches!(character, ' '..='~') && !"\"\\".contains(character) { character } else { '?' })
        .collect()
}

/// The fields to add. Each value is folded with `line_end`, and has its leading space.
pub(crate) fn our_fields(decision: &Decision, line_end: &str) -> Vec<(&'static str, String)> {
    let mut fields = vec![("X-MHTML-Report", decision.report.join("; "))];
    if matches!(decision.verdict, Verdict::Mark | Verdict::Quarantine) {
        fields.push(("X-MHTML-Flag", format!("{}; {}", decision.verdict, decision.reason)));
    }
    fields.into_iter().map(|(name, value)| (name, fold(name.len() + 1, &value, line_end))).collect()
}

fn fold(mut column: usize, value: &str, line_end: &str) -> String {
    let mut folded = String::new();
    for word in value.split_ascii_whitespace() {
        if column + 1 + word.len() > 78 && !folded.is_empty() {
            folded.push_str(line_end);
            column = 0;
        }
        folded.extend([" ", word]);
        column += 1 + word.len();
    }
    folded
}

/// The message with our fields at the top of its header, below an mbox `From ` line if it has one.
pub(super) fn stamped(message: &[u8], decision: &Decision) -> Vec<u8> {
    let opening = Opening::read(message);
    let mut start = opening.start;
    // Whatever has no header gets one at the very top. An indented line there must not continue our field.
    if field_name(&message[start..]).is_none() {
        let first_line = line_end(message, 0);
        start = if message.starts_with(b"From ") && message[..first_line].ends_with(b"\n") { first_line } else { 0 };
        while matches!(message.get(start), Some(b' ' | b'\t')) && message[start..].contains(&b'\n') {
            start = line_end(message, start);
        }
    }
    let mut end = start;
    while !is_blank_line(&message[end..line_end(message, end)]) {
        end = line_end(message, end);
    }
    let mut splices = Splices::default();
    for (name, value) in our_fields(decision, opening.line_end) {
        splices.insert(start, [name, ":", &value, opening.line_end].concat());
    }
    for forged in fields(&message[start..end]).filter(|field| is_ours(field.name)) {
        splices.replace(start + forged.span.start..start + forged.span.end, "");
    }
    splices.apply(message)
}
