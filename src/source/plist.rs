//! Apple's property lists, binary or XML. A binary one can name an object again and again, so each is paid for.

use std::io::{self, Cursor};

use plist::stream::{Event, Reader};

use super::container::Allowance;

const DEEPEST: usize = 200;
const COST_OF_A_VALUE: usize = 256;

pub(super) enum Value {
    Text(String),
    Data(Vec<u8>),
    Number(i64),
    /// An array, or the keys and values of a dictionary in turns.
    List(Vec<Value>),
    Other,
}

impl Value {
    pub(super) fn read(octets: &[u8], allowance: &Allowance) -> io::Result<Self> {
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, "its property list is damaged");
        let mut open: Vec<Vec<Self>> = Vec::new();
        for event in Reader::new(Cursor::new(octets)) {
            allowance.spend(COST_OF_A_VALUE)?;
            let value = match event.map_err(|_| damaged())? {
                Event::StartArray(_) | Event::StartDictionary(_) if open.len() < DEEPEST => {
                    open.push(Vec::new());
                    continue;
                }
                Event::StartArray(_) | Event::StartDictionary(_) => return Err(damaged()),
                Event::EndCollection => Self::List(open.pop().ok_or_else(damaged)?),
                Event::String(text) => allowance.spend(text.len()).map(|()| Self::Text(text.into()))?,
                Event::Data(data) => allowance.spend(data.len()).map(|()| Self::Data(data.into()))?,
                Event::Integer(number) => number.as_signed().map_or(Self::Other, Self::Number),
                _ => Self::Other,
            };
            match open.last_mut() {
                Some(list) => list.push(value),
                None => return Ok(value),
            }
        }
        Err(damaged())
    }

    pub(super) fn list(&self) -> &[Self] {
        if let Self::List(list) = self { list } else { &[] }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The value under `key` of a dictionary.
    pub(super) fn get(&self, key: &str) -> &Self {
        let mut pairs = self.list().chunks_exact(2);
        pairs.find(|pair| pair[0].text() == Some(key)).map_or(&Self::Other, |pair| &pair[1])
    }
}
