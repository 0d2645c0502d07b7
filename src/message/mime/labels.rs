//! The base that a part's own label is read under ([RFC 2557, 5](https://www.rfc-editor.org/rfc/rfc2557#section-5)).

use foldhash::HashMap;

use super::{ContentField, Message, Part};
use crate::base::uri::{self, Base};

impl Part<'_> {
    /// The nearest absolute location around the part in its own message, or else the base of last resort.
    pub(crate) fn label_base(&self) -> Base {
        // A long location above many parts must be read once, not once for each.
        let bases = self.message().label_bases.get_or_init(|| bases_by_multipart(self.message()));
        self.parent().and_then(|parent| bases.get(&parent.index()).cloned()).unwrap_or_else(Base::this_message)
    }

    /// The length of the fields that say what the part is and what it is called.
    pub(crate) fn label_len(&self) -> usize {
        let fields = [ContentField::Location, ContentField::Id, ContentField::Type, ContentField::Disposition];
        fields.into_iter().filter_map(|field| self.field(field)).map(<[u8]>::len).sum()
    }
}

fn bases_by_multipart(message: &Message<'_>) -> HashMap<usize, Base> {
    let mut bases: HashMap<usize, Base> = HashMap::default();
    for multipart in message.parts().filter(|part| part.kind().is_multipart()) {
        let own = multipart.location_octets().and_then(|location| Base::new(&uri::from_octets(&location)));
        if let Some(base) = own.or_else(|| bases.get(&multipart.parent()?.index()).cloned()) {
            bases.insert(multipart.index(), base);
        }
    }
    bases
}
