//! A Content-ID for each part that needs one: its own if that will do, or else a new one.

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::base::codec::stable_hash;
use crate::base::uri::{self, label};
use crate::message::mime::write::Edits;
use crate::message::mime::{ContentField, Message, Part};
use crate::page::resolve::named_id;

pub(crate) fn is_legal_id(id: &[u8]) -> bool {
    (1..900).contains(&id.len()) && id.iter().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(byte))
}

/// Mail clients look for an id anywhere in the message, in any case, and often without undoing escapes.
pub(super) fn is_plain_id(id: &[u8]) -> bool {
    is_legal_id(id) && uri::cid_url(id).len() == "cid:".len() + id.len()
}

/// The id that a part has, or that its `cid:` location means.
fn present_id(part: Part<'_>) -> Option<Vec<u8>> {
    let in_location = || named_id(&part.location_octets()?).map(|id| uri::unescape(id).into_owned());
    part.field(ContentField::Id).map(label::bare_id).or_else(in_location)
}

pub(crate) struct ContentIds<'m> {
    message: &'m Message<'m>,
    is_fit: fn(&[u8]) -> bool,
    /// How many parts of each message have an id, in lower case.
    owners: HashMap<(usize, Vec<u8>), usize>,
    /// Tells our ids from those of any other message. It is worked out when the first is needed.
    unique: Option<u64>,
    chosen: IndexMap<usize, Vec<u8>, foldhash::fast::RandomState>,
}

impl<'m> ContentIds<'m> {
    /// A part keeps an id that is its alone and that `is_fit`.
    pub(crate) fn new(message: &'m Message<'m>, is_fit: fn(&[u8]) -> bool) -> Self {
        let mut owners = HashMap::default();
        for part in message.parts() {
            if let Some(id) = present_id(part) {
                *owners.entry((part.message_top().index(), id.to_ascii_lowercase())).or_default() += 1;
            }
        }
        Self { message, is_fit, owners, unique: None, chosen: IndexMap::default() }
    }

    pub(crate) fn choose(&mut self, part: Part<'_>) -> &[u8] {
        self.chosen.entry(part.index()).or_insert_with(|| {
            let is_own =
                |id: &[u8]| self.owners.get(&(part.message_top().index(), id.to_ascii_lowercase())) == Some(&1);
            present_id(part).filter(|id| (self.is_fit)(id) && is_own(id)).unwrap_or_else(|| {
                let unique = self.unique.get_or_insert_with(|| stable_hash(self.message.input()));
                format!("part{}.{unique:016x}@mhtml.invalid", part.index()).into_bytes()
            })
        })
    }

    pub(crate) fn chosen(&self, part: Part<'_>) -> Option<&[u8]> {
        self.chosen.get(&part.index()).map(Vec::as_slice)
    }

    /// Writes the chosen ids that do not stand in their headers yet, and returns those.
    pub(crate) fn write(&self, edits: &mut Edits<'_>) -> Vec<(Part<'m>, &[u8])> {
        let mut written = Vec::new();
        for (&index, id) in &self.chosen {
            let part = self.message.part_at(index);
            if part.field(ContentField::Id).and_then(label::bracketed_id).as_deref() != Some(id) {
                set_id(edits, part, id);
                rename_start(edits, part, id);
                written.push((part, &**id));
            }
        }
        written
    }
}

pub(super) fn set_id(edits: &mut Edits<'_>, part: Part<'_>, id: &[u8]) {
    edits.set_field(part, ContentField::Id.name(), [b"<", id, b">"].concat());
}

/// A `start` parameter follows its part to a new id.
fn rename_start(edits: &mut Edits<'_>, part: Part<'_>, id: &[u8]) {
    let names_it = |related: &Part<'_>| {
        related.parameter("start").is_some_and(|start| {
            Some(label::bare_id(start.as_bytes())) == part.field(ContentField::Id).map(label::bare_id)
        })
    };
    if let Some(related) = part.aggregate().filter(|related| names_it(related) && related.root() == part.root()) {
        edits.set_content_type(related, None, &[("start", Some(&format!("<{}>", String::from_utf8_lossy(id))))]);
    }
}
