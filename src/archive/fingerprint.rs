//! A short digest that stands in for long texts, of which a large batch cannot hold all.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::LazyLock;

use blake3::Hasher;
use foldhash::quality::RandomState;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The first half of a BLAKE3 digest, so that no sender can make two alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Fingerprint([u8; 16]);

impl Fingerprint {
    pub(super) fn of(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut digest = Hasher::new();
        for field in fields {
            digest.update(&(field.as_ref().len() as u64).to_le_bytes());
            digest.update(field.as_ref());
        }
        Self::from(digest)
    }

    /// A longer digest is cut.
    pub(super) fn from_hex(text: &str) -> Option<Self> {
        u128::from_str_radix(text.get(..32)?, 16).ok().map(|number| Self(number.to_be_bytes()))
    }

    /// Enough to tell the messages of an archive apart, in an address or a cell.
    pub(super) fn short(self) -> String {
        format!("{:016x}", self.first_half())
    }

    /// The same for a cell, where the letter keeps a spreadsheet from taking it for a number.
    pub(super) fn in_cell(first_half: u64, letter: char) -> String {
        format!("{letter}{first_half:016x}")
    }

    pub(super) fn first_half(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 64) as u64
    }
}

impl From<Hasher> for Fingerprint {
    fn from(digest: Hasher) -> Self {
        let whole = digest.finalize();
        Self(std::array::from_fn(|place| whole.as_bytes()[place]))
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { self.0.serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Deserialize::deserialize(deserializer).map(Self);
        }
        Self::from_hex(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("no digest"))
    }
}

impl AsRef<[u8]> for Fingerprint {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// For what is compared within one run.
pub(super) fn quick_hash(value: impl Hash) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(value)
}

/// For what a later run of the same program compares.
pub(super) fn lasting_hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
