//! A picture in RTF, as its digits come in.

use crate::base::codec::bitmap;
use crate::base::file_type::{Family, FileType};

#[derive(Default)]
pub(super) struct Picture {
    pub(super) octets: Vec<u8>,
    first_digit: Option<u8>,
}

impl Picture {
    pub(super) fn add_digit(&mut self, digit: u8) {
        let Some(value) = char::from(digit).to_digit(16).map(|value| value as u8) else { return };
        match self.first_digit.take() {
            Some(first) => self.octets.push(first << 4 | value),
            None => self.first_digit = Some(value),
        }
    }

    /// As a file, with its type. `None` if it is of no kind that we know.
    pub(super) fn into_file(self) -> Option<(&'static FileType, Vec<u8>)> {
        let octets = bitmap::with_file_header(&self.octets).unwrap_or(self.octets);
        Some((FileType::of(&octets).filter(|found| found.family == Family::Picture)?, octets))
    }
}
