use super::Part;

/// Some of the parts of a message, and of the messages that are opened from it.
#[derive(Clone, Default)]
pub(crate) struct PartSet(Vec<bool>);

impl PartSet {
    /// Returns whether the part is new.
    pub(crate) fn insert(&mut self, part: Part<'_>) -> bool {
        if self.0.len() <= part.key() {
            self.0.resize(part.key() + 1, false);
        }
        !std::mem::replace(&mut self.0[part.key()], true)
    }

    pub(crate) fn contains(&self, part: Part<'_>) -> bool {
        self.0.get(part.key()) == Some(&true)
    }
}

impl<'m> FromIterator<Part<'m>> for PartSet {
    fn from_iter<I: IntoIterator<Item = Part<'m>>>(parts: I) -> Self {
        let mut set = Self::default();
        for part in parts {
            set.insert(part);
        }
        set
    }
}
