//! Properties and their values ([MS-OXCDATA, 2.11.1](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxcdata)).

use std::collections::BTreeMap;

use encoding_rs::UTF_16LE;

use super::octets::Octets;
use crate::base::codec::Decoding;

pub(super) const TYPE_OBJECT: u16 = 0x000d;
pub(super) const TYPE_LOCAL_TEXT: u16 = 0x001e;
pub(super) const TYPE_TEXT: u16 = 0x001f;
pub(super) const TYPE_BINARY: u16 = 0x0102;
/// Added to a type, it makes a list of that.
pub(super) const LIST: u16 = 0x1000;

#[derive(Clone)]
pub(crate) enum Value {
    Number(i64),
    /// Seconds since the start of 1970.
    Time(i64),
    Text(String),
    /// In the message's code page, which may not be known yet.
    LocalText(Vec<u8>),
    Binary(Vec<u8>),
    Binaries(Vec<Vec<u8>>),
}

/// The size of each value of a type, if they all have one.
pub(super) fn fixed_size(value_type: u16) -> Option<usize> {
    match value_type {
        0x0002 | 0x000b => Some(2),
        0x0001 | 0x0003 | 0x0004 | 0x000a => Some(4),
        0x0005..=0x0007 | 0x0014 | 0x0040 => Some(8),
        0x0048 => Some(16),
        _ => None,
    }
}

impl Value {
    /// `None` for a type that nothing needs.
    pub(super) fn new(value_type: u16, octets: Vec<u8>) -> Option<Self> {
        const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;
        let mut reader = Octets(&octets);
        Some(match value_type {
            0x0002 => Self::Number(reader.u16()?.into()),
            0x0003 => Self::Number(reader.u32()?.into()),
            0x000b => Self::Number(reader.u8()?.into()),
            0x0040 => Self::Time(i64::from_le_bytes(reader.array()?) / 10_000_000 - SECONDS_FROM_1601_TO_1970),
            TYPE_TEXT => Self::Text(UTF_16LE.decode(&octets).0.trim_end_matches('\0').into()),
            TYPE_LOCAL_TEXT => Self::LocalText(octets),
            TYPE_BINARY | TYPE_OBJECT => Self::Binary(octets),
            _ => return None,
        })
    }
}

/// The properties of a message, a recipient or an attachment.
#[derive(Default)]
pub(crate) struct Properties(BTreeMap<u16, Value>);

impl Properties {
    pub(crate) fn set(&mut self, tag: u16, value: Value) {
        self.0.insert(tag, value);
    }

    /// For a source that another outranks.
    pub(super) fn set_if_missing(&mut self, tag: u16, value: Value) {
        self.0.entry(tag).or_insert(value);
    }

    /// Takes from `other` those of `tags` that it lacks.
    pub(super) fn complete_from(&mut self, other: &Self, tags: &[u16]) {
        for (tag, value) in tags.iter().filter_map(|tag| other.0.get_key_value(tag)) {
            // A zone or a subject is short, and there may be thousands of copies.
            if !matches!(value, Value::Binary(octets) if octets.len() > 4096)
                && !matches!(value, Value::Text(text) if text.len() > 4096)
            {
                self.set_if_missing(*tag, value.clone());
            }
        }
    }

    /// `None` also if it is blank.
    pub(crate) fn text(&self, tag: u16) -> Option<&str> {
        match self.0.get(&tag)? {
            Value::Text(text) if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }

    pub(crate) fn binary(&self, tag: u16) -> Option<&[u8]> {
        match self.0.get(&tag)? {
            Value::Binary(octets) => Some(octets),
            _ => None,
        }
    }

    /// Sets a property from the octets of its value, or adds one more value to a list.
    pub(super) fn take_in(&mut self, tag: u16, value_type: u16, octets: Vec<u8>) {
        if value_type != LIST | TYPE_BINARY {
            self.0.extend(Value::new(value_type, octets).map(|value| (tag, value)));
        } else if let Value::Binaries(list) = self.0.entry(tag).or_insert(Value::Binaries(Vec::new())) {
            list.push(octets);
        }
    }

    pub(crate) fn binaries(&self, tag: u16) -> &[Vec<u8>] {
        match self.0.get(&tag) {
            Some(Value::Binaries(list)) => list,
            _ => &[],
        }
    }

    pub(crate) fn number(&self, tag: u16) -> Option<i64> {
        match self.0.get(&tag)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// Seconds since the start of 1970. Outlook writes the years 1601 and 4501 for "never".
    pub(crate) fn time(&self, tag: u16) -> Option<i64> {
        match self.0.get(&tag)? {
            Value::Time(seconds) if (-2_208_988_800..32_503_680_000).contains(seconds) => Some(*seconds),
            _ => None,
        }
    }

    pub(super) fn has_local_text(&self, tag: u16) -> bool {
        matches!(self.0.get(&tag), Some(Value::LocalText(octets)) if !octets.is_empty())
    }

    pub(super) fn local_texts(&self) -> impl Iterator<Item = &[u8]> {
        self.0.values().filter_map(|value| match value {
            Value::LocalText(octets) => Some(&**octets),
            _ => None,
        })
    }

    /// `decoding` is asked for each text.
    pub(super) fn decode_local_texts(&mut self, decoding: impl Fn(u16, &[u8]) -> Decoding) {
        for (&tag, value) in &mut self.0 {
            if let Value::LocalText(octets) = value {
                *value = Value::Text(decoding(tag, octets).decode(octets).trim_end_matches('\0').into());
            }
        }
    }
}
