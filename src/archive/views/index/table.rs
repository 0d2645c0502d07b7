//! The terms of a segment in their order, each with where it occurs, in pieces that are loaded as they are needed.
//!
//! A piece is a list of strings: a term, a space, the number of a field, and numbers for its occurrences there. An odd one
//! steps on by its half to another message, and a position follows it. An even one steps on by its half to another position.
//! A number is written five bits at a time from the lowest, as digits of base64 whose sixth bit says that more follow.
//! web/table.js reads it too.

use std::io;

use foldhash::HashMap;

use crate::archive::query::{Field, Occurrence, Step};
use crate::base::diag::Result;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PIECE_BYTES: usize = 48 << 10;

#[derive(Default)]
pub(super) struct Terms([HashMap<Box<str>, Postings>; Field::ALL.len()]);

#[derive(Default)]
struct Postings {
    digits: String,
    last_message: u32,
    last_position: u32,
}

impl Postings {
    fn add(&mut self, message: u32, position: u32) {
        if self.digits.is_empty() || message != self.last_message {
            self.push(u64::from(message - self.last_message) * 2 + 1);
            self.push(position.into());
        } else if position > self.last_position {
            self.push(u64::from(position - self.last_position) * 2);
        } else {
            return;
        }
        (self.last_message, self.last_position) = (message, position);
    }

    fn push(&mut self, mut number: u64) {
        while number >= 32 {
            self.digits.push(DIGITS[32 + number as usize % 32].into());
            number /= 32;
        }
        self.digits.push(DIGITS[number as usize].into());
    }
}

impl Terms {
    /// Messages come in order.
    pub(super) fn add(&mut self, term: &str, Occurrence { field, message, position }: Occurrence) {
        let terms = &mut self.0[field as usize];
        match terms.get_mut(term) {
            Some(postings) => postings.add(message, position),
            None => terms.entry(term.into()).or_default().add(message, position),
        }
    }

    /// Calls `write` with each piece and its place. Returns the first term of each.
    pub(super) fn write(self, mut write: impl FnMut(usize, &[String]) -> Result<()>) -> Result<Vec<String>> {
        // Most terms differ in their first octets, which are then at hand.
        let front =
            |term: &str| u64::from_be_bytes(std::array::from_fn(|at| term.as_bytes().get(at).copied().unwrap_or(0)));
        let mut all = Vec::with_capacity(self.0.iter().map(HashMap::len).sum());
        for (field, terms) in (b'0'..).zip(self.0) {
            all.extend(terms.into_iter().map(|(term, postings)| (front(&term), term, field, postings.digits)));
        }
        all.sort_unstable();
        let (mut firsts, mut lines, mut bytes) = (Vec::new(), Vec::new(), 0);
        for same in all.chunk_by(|one, other| one.1 == other.1) {
            let len: usize = same.iter().map(|(_, term, _, digits)| term.len() + digits.len() + 5).sum();
            if !lines.is_empty() && bytes + len > PIECE_BYTES {
                write(firsts.len() - 1, &std::mem::take(&mut lines))?;
                bytes = 0;
            }
            firsts.extend(lines.is_empty().then(|| same[0].1.to_string()));
            lines.extend(same.iter().map(|(_, term, field, digits)| format!("{term} {}{digits}", char::from(*field))));
            bytes += len;
        }
        firsts.len().checked_sub(1).map_or(Ok(()), |last| write(last, &lines)).map(|()| firsts)
    }
}

/// Where the terms of `step` occur in `fields`. `read` gives the piece at a place.
pub(super) fn find(
    firsts: &[String],
    step: &Step,
    fields: &[Field],
    read: impl Fn(usize, &mut dyn FnMut(&str)) -> io::Result<()>,
) -> io::Result<Vec<Occurrence>> {
    let mut found = Vec::new();
    let first = firsts.partition_point(|term| *term <= step.from).saturating_sub(1);
    for place in first..firsts.partition_point(|term| *term < step.to) {
        read(place, &mut |line| {
            let Some((_, numbers)) = line.rsplit_once(' ').filter(|(term, _)| step.has(term)) else { return };
            let [field, digits @ ..] = numbers.as_bytes() else { return };
            let field = fields.iter().find(|wanted| b'0' + **wanted as u8 == *field);
            field.into_iter().for_each(|&field| decode(digits, field, &mut found));
        })?;
    }
    Ok(found)
}

fn decode(digits: &[u8], field: Field, found: &mut Vec<Occurrence>) {
    const VALUES: [u8; 256] = {
        let (mut values, mut value) = ([0; 256], 0);
        while value < DIGITS.len() {
            values[DIGITS[value] as usize] = value as u8;
            value += 1;
        }
        values
    };
    let values = digits.split_inclusive(|&digit| VALUES[usize::from(digit)] < 32);
    let mut numbers = values
        .map(|own| own.iter().rfold(0, |number, &digit| number << 5 | u32::from(VALUES[usize::from(digit)] % 32)));
    let mut last = Occurrence { field, message: 0, position: 0 };
    while let Some(number) = numbers.next() {
        match number % 2 {
            0 => last.position = last.position.wrapping_add(number / 2),
            _ => (last.message, last.position) = (last.message.wrapping_add(number / 2), numbers.next().unwrap_or(0)),
        }
        found.push(last);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_occurrence_is_found_again() {
        let (mut terms, mut pieces) = (Terms::default(), Vec::new());
        let at = |message: u32| Occurrence { field: Field::ALL[message as usize % 2], message, position: message * 77 };
        for message in 0..30_000 {
            terms.add(&format!("w {}", message % 3000), at(message));
            terms.add(&format!("w {}", message % 3000), Occurrence { position: message * 78 + 1, ..at(message) });
        }
        let firsts = terms
            .write(|_, lines| {
                pieces.push(lines.to_vec());
                Ok(())
            })
            .unwrap();
        assert!(firsts.len() > 3);
        let step = Step { from: "w 1".into(), to: "w 2".into(), offset: 0 };
        let mut found = find(&firsts, &step, &[Field::Text], |place, visit| {
            pieces[place].iter().for_each(|line| visit(line));
            Ok(())
        })
        .unwrap();
        found.sort();
        let wanted = (0..30_000).step_by(2).filter(|message| (message % 3000).to_string().starts_with('1'));
        assert!(
            found.into_iter().eq(wanted.flat_map(|one| [at(one), Occurrence { position: one * 78 + 1, ..at(one) }]))
        );
    }
}
