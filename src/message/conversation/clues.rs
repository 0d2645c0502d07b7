//! What places a message in a conversation. Texts are hashed, so that those of a whole archive fit in memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU64;

use super::marks::without_marks;
use crate::message::mime::Date;

/// A mail to more people than this is known by the first of them.
const MOST_PEOPLE: usize = 100;

/// The fields of a message that [`Clues`] are made from.
#[derive(Default)]
pub(crate) struct Fields<'f> {
    pub(crate) id: Option<&'f str>,
    /// The oldest first.
    pub(crate) references: Vec<&'f str>,
    /// The addresses of its authors and recipients, or their names where they have none.
    pub(crate) people: Vec<&'f str>,
    pub(crate) subject: Option<&'f str>,
    pub(crate) date: Option<Date>,
}

#[derive(Default)]
#[cfg_attr(feature = "batch", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Clues {
    pub(super) id: Option<NonZeroU64>,
    /// The subject without its marks.
    pub(super) topic: Option<NonZeroU64>,
    /// One list, since an archive has many. `people_start` parts it.
    references_and_people: Box<[NonZeroU64]>,
    people_start: u32,
    pub(super) is_marked: bool,
    pub(crate) timestamp: Option<i64>,
}

/// Its keys are fixed, since an archive stores the hashes.
fn hash(text: &str) -> NonZeroU64 {
    NonZeroU64::MIN | BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

impl Clues {
    pub(crate) fn new(Fields { id, references, people, subject, date }: Fields<'_>) -> Self {
        let subject = subject.unwrap_or_default().to_lowercase();
        let (topic, is_marked) = without_marks(&subject);
        let topic: String = topic.split_whitespace().collect();
        let people = people.iter().take(MOST_PEOPLE).map(|person| hash(&person.to_lowercase()));
        Self {
            id: id.filter(|id| !id.is_empty()).map(hash),
            topic: (!topic.is_empty()).then(|| hash(&topic)),
            references_and_people: references.iter().map(|id| hash(id)).chain(people).collect(),
            people_start: references.len() as u32,
            is_marked,
            timestamp: date.map(|date| date.timestamp()),
        }
    }

    pub(super) fn references(&self) -> &[NonZeroU64] {
        self.references_and_people.get(..self.people_start as usize).unwrap_or_default()
    }

    pub(super) fn people(&self) -> &[NonZeroU64] {
        self.references_and_people.get(self.people_start as usize..).unwrap_or_default()
    }
}
