//! Sorted terms, each with the numbers of its messages, in pieces that a browser loads as it needs them.
//!
//! A piece is a list of strings: a term, a space, and the gaps between its numbers. A gap is written five bits at a time
//! from the lowest, as digits of base64 whose sixth bit says that more follow. web/table.js reads it.

use std::io;
use std::path::Path;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::files::{Files, read_piece};
use crate::base::diag::Result;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PIECE_BYTES: usize = 32 << 10;

#[derive(Default)]
pub(super) struct Terms(HashMap<Box<str>, Vec<u32>>);

/// What it takes to find a term in a table that has been written.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Table {
    pub(super) name: String,
    /// The first term of each piece.
    pub(super) firsts: Vec<String>,
}

impl Terms {
    pub(super) fn add(&mut self, term: &str, number: usize) {
        match self.0.get_mut(term) {
            Some(numbers) => numbers.push(number as u32),
            None => _ = self.0.insert(term.into(), vec![number as u32]),
        }
    }

    /// Adds the terms in a piece of another table, for the messages that `renumbered` has a new number for.
    pub(super) fn add_piece(&mut self, path: &Path, renumbered: &[Option<u32>]) -> io::Result<()> {
        for line in read_piece::<Vec<String>>(path)? {
            let (term, gaps) = line.rsplit_once(' ').unwrap_or_default();
            let mut numbers = decode(gaps).filter_map(|old| *renumbered.get(old as usize)?).peekable();
            if numbers.peek().is_some() {
                self.0.entry(term.into()).or_default().extend(numbers);
            }
        }
        Ok(())
    }

    pub(super) fn write(self, name: String, files: &mut Files<'_>) -> Result<Table> {
        let mut terms: Vec<_> = self.0.into_iter().collect();
        // Most terms differ in their first octets, which are then at hand.
        let front = |term: &str| {
            u64::from_be_bytes(std::array::from_fn(|place| term.as_bytes().get(place).copied().unwrap_or(0)))
        };
        terms.sort_by_cached_key(|(term, _)| front(term));
        terms
            .chunk_by_mut(|a, b| front(&a.0) == front(&b.0))
            .for_each(|alike| alike.sort_unstable_by(|a, b| a.0.cmp(&b.0)));
        let (mut table, mut terms) = (Table { name, firsts: Vec::new() }, terms.into_iter().peekable());
        while let Some(first) = terms.peek().map(|(term, _)| term.to_string()) {
            let (mut lines, mut bytes) = (Vec::new(), 0);
            while let Some((term, numbers)) =
                terms.next_if(|(_, numbers)| bytes == 0 || bytes + numbers.len() < PIECE_BYTES)
            {
                let line = encode(&term, numbers);
                bytes += line.len();
                lines.push(line);
            }
            files.write_piece(&table.piece_name(table.firsts.len()), &lines)?;
            table.firsts.push(first);
        }
        Ok(table)
    }
}

impl Table {
    fn piece_name(&self, piece: usize) -> String {
        format!("{}-{piece}.js", self.name)
    }

    pub(super) fn piece_names(&self) -> impl Iterator<Item = String> {
        (0..self.firsts.len()).map(|piece| self.piece_name(piece))
    }
}

fn encode(term: &str, mut numbers: Vec<u32>) -> String {
    numbers.sort_unstable();
    numbers.dedup();
    let (mut line, mut last) = (String::with_capacity(term.len() + 3 + 2 * numbers.len()), 0);
    line.extend([term, " "]);
    for number in numbers {
        let mut gap = (number - std::mem::replace(&mut last, number)) as usize;
        while gap >= 32 {
            line.push(DIGITS[32 + gap % 32].into());
            gap /= 32;
        }
        line.push(DIGITS[gap].into());
    }
    line
}

pub(super) fn decode(gaps: &str) -> impl Iterator<Item = u32> {
    let (mut number, mut shift) = (0_u32, 0);
    gaps.bytes().filter_map(|digit| memchr::memchr(digit, DIGITS)).filter_map(move |value| {
        number = number.wrapping_add((value as u32 % 32).wrapping_shl(shift));
        shift = if value < 32 { 0 } else { shift.wrapping_add(5) };
        (value < 32).then_some(number)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_sorted_and_each_once() {
        let line = encode("a", vec![33, 0, 1, 33, 4_000_000_000]);
        assert!(line.starts_with("a ABgB"));
        assert_eq!(decode(&line[2..]).collect::<Vec<_>>(), [0, 1, 33, 4_000_000_000]);
    }
}
