//! The base URL of links and of labels ([RFC 2557, 5](https://www.rfc-editor.org/rfc/rfc2557#section-5)),
//! and what writers take it to be instead.

use crate::base::uri::{self, Base, label};
use crate::message::mime::{ContentField, Message, Part};

#[derive(Clone)]
pub(crate) struct Bases {
    /// By the standard.
    pub(crate) strict: Base,
    /// What the writer meant: Content-Base counts, and so does a relative location.
    pub(crate) meant: Base,
}

impl Bases {
    fn last_resort() -> Self {
        Self { strict: Base::this_message(), meant: Base::this_message() }
    }

    /// The bases inside `part`, given those around it.
    pub(super) fn enter(&self, part: Part<'_>) -> Self {
        let location = part.location_octets();
        let strict = location.as_ref().and_then(|location| Base::new(&uri::from_octets(location)));
        let tidied = location.map(|location| label::with_slashes(label::unquote(&location)));
        let located = || self.meant.rebase(&uri::from_octets(tidied.as_ref()?));
        Self {
            meant: self.content_base(part).or_else(|| strict.clone()).or_else(located).unwrap_or(self.meant.clone()),
            strict: strict.unwrap_or(self.strict.clone()),
        }
    }

    pub(super) fn content_base(&self, part: Part<'_>) -> Option<Base> {
        let octets = label::location(part.field(ContentField::Base)?);
        self.meant.rebase(&uri::from_octets(&label::with_slashes(label::unquote(&octets))))
    }

    pub(super) fn with_base_element(self, href: &str) -> Self {
        Self {
            strict: self.strict.rebase(href).unwrap_or(self.strict),
            meant: self.meant.rebase(href).unwrap_or(self.meant),
        }
    }
}

/// The bases that each multipart gives to its children.
pub(super) struct Inherited {
    by_multipart: foldhash::HashMap<usize, Bases>,
    last_resort: Bases,
}

impl Inherited {
    /// `spend` is told the length of each base that is worked with, and stops the work by failing.
    pub(super) fn new<E>(message: &Message<'_>, mut spend: impl FnMut(usize) -> Result<(), E>) -> Result<Self, E> {
        let mut inherited = Self { by_multipart: Default::default(), last_resort: Bases::last_resort() };
        for part in message.parts() {
            let around = inherited.around(part);
            spend(around.strict.as_str().len() + around.meant.as_str().len())?;
            if part.kind().is_multipart() {
                inherited.by_multipart.insert(part.index(), around.enter(part));
            }
        }
        Ok(inherited)
    }

    /// An attached message inherits nothing.
    pub(super) fn around(&self, part: Part<'_>) -> &Bases {
        part.parent().and_then(|parent| self.by_multipart.get(&parent.index())).unwrap_or(&self.last_resort)
    }
}
