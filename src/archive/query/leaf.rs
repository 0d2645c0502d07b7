//! What a query asks of a message's terms, and which messages have that.

pub(super) const LAST_LETTER: char = char::MAX;

/// Where in a message a term stands. The index writes it as its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::archive) enum Field {
    /// The body and the text of attachments.
    Text,
    Subject,
    FileName,
    From,
    To,
    Cc,
    Bcc,
    Fact,
}

impl Field {
    pub(in crate::archive) const ALL: [Self; 8] =
        [Self::Text, Self::Subject, Self::FileName, Self::From, Self::To, Self::Cc, Self::Bcc, Self::Fact];
    pub(super) const WORDS: &[Self] = Self::ALL.split_at(7).0;
    pub(super) const PEOPLE: &[Self] = Self::WORDS.split_at(3).1;
    pub(super) const RECIPIENTS: &[Self] = Self::WORDS.split_at(4).1;
    /// Each person's words have positions of their own, this many.
    pub(in crate::archive) const PERSON_LEN: u32 = 32;

    pub(in crate::archive) fn is_of_people(self) -> bool {
        Self::PEOPLE.contains(&self)
    }
}

/// One term in one message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::archive) struct Occurrence {
    pub(in crate::archive) field: Field,
    pub(in crate::archive) message: u32,
    pub(in crate::archive) position: u32,
}

/// Any term from `from` up to, but without, `to`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::archive) struct Step {
    pub(in crate::archive) from: String,
    pub(in crate::archive) to: String,
    /// In words, from the start of the phrase.
    pub(in crate::archive) offset: u32,
}

impl Step {
    pub(super) fn between(from: String, to: String) -> Self {
        Self { from, to, offset: 0 }
    }

    pub(super) fn exactly(term: String) -> Self {
        Self::between(term.clone(), term + "\0")
    }

    pub(super) fn starting_with(start: String) -> Self {
        Self::between(start.clone(), format!("{start}{LAST_LETTER}"))
    }

    /// What all its terms begin with.
    pub(in crate::archive) fn common_start(&self) -> &str {
        if self.to.starts_with(&self.from) { &self.from } else { "" }
    }

    pub(in crate::archive) fn has(&self, term: &str) -> bool {
        *self.from <= *term && *term < *self.to
    }
}

/// A word, a phrase or a fact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::archive) struct Leaf {
    pub(in crate::archive) fields: &'static [Field],
    pub(in crate::archive) steps: Vec<Step>,
    /// Within one person its words may stand in any order.
    pub(super) is_name: bool,
}

impl Leaf {
    /// Which of `count` messages have it. `find` gives the occurrences of the step at a place, in any order.
    pub(in crate::archive) fn marks<E>(
        &self,
        count: usize,
        mut find: impl FnMut(usize) -> Result<Vec<Occurrence>, E>,
    ) -> Result<Vec<bool>, E> {
        let mut starts: Vec<Occurrence> = Vec::new();
        for (place, step) in self.steps.iter().enumerate() {
            let start_of = |found: Occurrence| match self.is_name && found.field.is_of_people() {
                true => Some(Occurrence { position: found.position / Field::PERSON_LEN, ..found }),
                false => Some(Occurrence { position: found.position.checked_sub(step.offset)?, ..found }),
            };
            let mut own = Vec::from_iter(find(place)?.into_iter().filter_map(start_of));
            if place == 0 {
                starts = own;
            } else {
                own.sort_unstable();
                starts.retain(|start| own.binary_search(start).is_ok());
            }
            if starts.is_empty() {
                break;
            }
        }
        let mut marks = vec![false; count];
        starts.iter().for_each(|start| _ = marks.get_mut(start.message as usize).map(|mark| *mark = true));
        Ok(marks)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::archive) enum Node {
    /// With no members, every message.
    All(Vec<Node>),
    /// With no members, none.
    Any(Vec<Node>),
    Not(Box<Node>),
    Leaf(Leaf),
}

impl Node {
    /// Which of `count` messages fit, given which of them have each leaf.
    pub(in crate::archive) fn marks<E>(
        &self,
        count: usize,
        of_leaf: &mut dyn FnMut(&Leaf) -> Result<Vec<bool>, E>,
    ) -> Result<Vec<bool>, E> {
        // The value that one member alone gives to the whole.
        let (members, decisive) = match self {
            Self::Leaf(leaf) => return of_leaf(leaf),
            Self::Not(inner) => return Ok(inner.marks(count, of_leaf)?.into_iter().map(|mark| !mark).collect()),
            Self::All(members) => (members, false),
            Self::Any(members) => (members, true),
        };
        let mut marks = vec![!decisive; count];
        for member in members {
            if !marks.contains(&!decisive) {
                break;
            }
            let decided = marks.iter_mut().zip(member.marks(count, of_leaf)?).filter(|(_, own)| *own == decisive);
            decided.for_each(|(mark, _)| *mark = decisive);
        }
        Ok(marks)
    }

    /// Each leaf, with whether having it speaks for a message, and not against it.
    pub(in crate::archive) fn leaves(&self) -> Vec<(&Leaf, bool)> {
        match self {
            Self::Leaf(leaf) => vec![(leaf, true)],
            Self::Not(inner) => inner.leaves().into_iter().map(|(leaf, is_wanted)| (leaf, !is_wanted)).collect(),
            Self::All(members) | Self::Any(members) => members.iter().flat_map(Self::leaves).collect(),
        }
    }
}
