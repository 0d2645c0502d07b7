//! Apple Mail's .emlx: the length of a message, the message, and a property list. A `.partial.emlx` has its attachments
//! in `../Attachments/NUMBER/PART/`, or before Mac OS X 10.7 beside it as `NUMBER.PART.emlxpart`.

use std::io;

use super::container::Allowance;
use super::flags::Flag;
use super::folders;
use super::plist::Value;
use super::siblings::Siblings;
use super::state::State;
use crate::base::codec::without_leading_blanks;
use crate::message::mime::header::line_end;
use crate::message::mime::opening::Opening;
use crate::message::mime::write::Edits;
use crate::message::mime::{Date, LEFT_OUT_FIELD, Message, Part};

const FLAG_BITS: [(u32, Flag); 3] = [(1, Flag::Deleted), (6, Flag::Draft), (24, Flag::Junk)];

/// The length that the first line gives, and what follows that line.
fn split(octets: &[u8]) -> Option<(usize, &[u8])> {
    let octets = without_leading_blanks(octets);
    let (line, rest) = octets.split_at(line_end(octets, 0));
    let digits = Some(line.trim_ascii()).filter(|digits| digits.iter().all(u8::is_ascii_digit))?;
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

pub(super) fn is_emlx(start: &[u8]) -> bool {
    split(start).is_some_and(|(_, rest)| Opening::read(rest).require_header(rest).is_ok())
}

pub(super) fn to_mime(octets: &[u8], allowance: &Allowance, siblings: &Siblings<'_>) -> io::Result<(Vec<u8>, State)> {
    let (len, rest) = split(octets).ok_or(io::ErrorKind::InvalidData)?;
    let is_list = |at: &usize| {
        let after = rest.get(*at..).unwrap_or_default().trim_ascii();
        after.starts_with(b"<?xml") && after.ends_with(b"</plist>")
    };
    // The length is wrong if the line ends have been changed.
    let end = [Some(len), memchr::memmem::rfind(rest, b"<?xml")].into_iter().flatten().find(is_list);
    let (message, list) = rest.split_at(end.unwrap_or(rest.len()));
    let mut state = State::default();
    if let Ok(list) = Value::read(list.trim_ascii(), allowance) {
        if let Value::Number(bits) = list.get("flags") {
            state.flags.extend(FLAG_BITS.iter().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, flag)| flag));
            state.add_marks([0, 2, 8, 4].map(|bit| bits >> bit & 1 == 1));
        }
        if let Value::Number(seconds @ 1..) = list.get("date-received") {
            state.arrival_date = Some(Date::from_timestamp(*seconds));
        }
    }
    let whole =
        Message::parse_with(message, allowance.limits()).ok().and_then(|parsed| with_attachments(&parsed, siblings));
    Ok((whole.unwrap_or_else(|| message.to_vec()), state))
}

/// An attachment that is not there keeps its mark, which makes it a defect.
fn with_attachments(message: &Message<'_>, siblings: &Siblings<'_>) -> Option<Vec<u8>> {
    let (mut edits, number) = (Edits::new(message), folders::stem(siblings.own_name()?));
    for part in message.parts().filter(Part::is_left_out) {
        let as_sent = || siblings.read(0, "", Some(&format!("{number}.{}.emlxpart", part.id())));
        let file = siblings.read(1, &format!("Attachments/{number}/{}", part.id()), None);
        if let Some(octets) = file.or_else(|| as_sent().map(|encoded| part.decoded(&encoded))) {
            edits.set_file(part, &octets);
            edits.remove_field(part, LEFT_OUT_FIELD);
        }
    }
    (!edits.is_empty()).then(|| edits.apply())
}
