//! The kinds of value in a policy file.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::envelope::Direction;
use super::report::SignatureKind;
use crate::edit::repair::Fix;

/// A public enum read by its name, so that serde stays out of the public API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Named<T>(pub(super) T);

pub(super) fn one_of<'de, D: Deserializer<'de>, T: Copy>(
    deserializer: D,
    all: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, D::Error> {
    let name = String::deserialize(deserializer)?;
    all.iter().copied().find(|&value| name_of(value) == name).ok_or_else(|| {
        let names: Vec<String> = all.iter().map(|&value| format!("`{}`", name_of(value))).collect();
        D::Error::custom(format!("unknown value `{name}`, expected one of {}", names.join(", ")))
    })
}

impl<'de> Deserialize<'de> for Named<Direction> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        one_of(deserializer, Direction::ALL, Direction::name).map(Self)
    }
}

impl<'de> Deserialize<'de> for Named<Fix> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        one_of(deserializer, Fix::ALL, Fix::name).map(Self)
    }
}

impl<'de> Deserialize<'de> for Named<SignatureKind> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        one_of(deserializer, SignatureKind::ALL, SignatureKind::name).map(Self)
    }
}

/// Text that can stand in an SMTP reply, a header or a log.
#[derive(Clone, Debug)]
pub(super) struct ShortText(pub(super) String);

impl<'de> Deserialize<'de> for ShortText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let is_valid = (1..=200).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        if is_valid {
            Ok(Self(text))
        } else {
            Err(D::Error::custom("text must be 1 to 200 printable ASCII characters"))
        }
    }
}

/// A value that may be written in several ways. Serde's own message for that names none of the faults.
pub(super) fn read_as<'de, D: Deserializer<'de>, T: Deserialize<'de>>(value: toml::Value) -> Result<T, D::Error> {
    value.try_into().map_err(|error: toml::de::Error| D::Error::custom(error.message()))
}

/// A list, or its only item alone.
#[derive(Clone, Debug)]
pub(super) struct List<T>(pub(super) Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            list @ toml::Value::Array(_) => read_as::<D, _>(list).map(Self),
            item => read_as::<D, _>(item).map(|item| Self(vec![item])),
        }
    }
}
