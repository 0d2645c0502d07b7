//! Every label under every key that a rule may look for, so that a lookup is a hash probe.

use foldhash::HashMap;
use indexmap::map::{Entry, IndexMap};
use std::borrow::Cow;
use std::sync::OnceLock;

use super::bases::Inherited;
use crate::base::uri::{self, Base, label, loose};
use crate::message::mime::{ContentField, Message, Part, PartKind};

/// The parts that share one space of labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    /// The parts whose nearest multipart/related has this index.
    Aggregate(u32),
    /// The parts of the message with this index that are in no multipart/related.
    Rest(u32),
}

impl Scope {
    pub(crate) fn of(part: Part<'_>) -> Self {
        part.aggregate()
            .map_or(Self::Rest(part.message_top().index() as u32), |related| Self::Aggregate(related.index() as u32))
    }

    /// The scopes that a link in `part` can reach, nearest first. The last is the rest of the message.
    pub(super) fn chain(part: Part<'_>) -> Vec<Self> {
        std::iter::successors(Some(part), Part::aggregate).map(Self::of).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    Id,
    Url,
    /// Filled only for labels whose URL an earlier part has too.
    Spelling,
    CidLocation,
    TidiedId,
    FoldedId,
    Fragment,
    TidiedUrl,
    OtherBase,
    BesidePage,
    RelativeText,
    FileName,
    /// A relative location, as the file name that a `cid:` link may mean.
    RelativeName,
    Loose,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) part: u32,
    /// Several parts have the key, and their exact labels differ.
    pub(super) is_ambiguous: bool,
    identity: u64,
}

impl Slot {
    /// Of a slot in `Table::Url`: whether its label has exactly these octets.
    pub(super) fn is_spelled(&self, spelling: &[u8]) -> bool {
        self.identity == fingerprint(spelling)
    }
}

fn fingerprint(octets: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), octets)
}

/// Links mostly come in the order of their parts, and an `IndexMap` keeps that order in memory.
#[derive(Default)]
struct Slots<'m> {
    map: IndexMap<(Table, Scope, Cow<'m, [u8]>), Slot, foldhash::fast::RandomState>,
    /// A bit for each table that has a key. Most have none, and a link that leaves the message asks them all.
    filled: u16,
}

impl<'m> Slots<'m> {
    /// The first part under a key keeps it. Returns that part if it is another.
    fn insert(&mut self, table: Table, part: Part<'m>, key: impl Into<Cow<'m, [u8]>>, identity: u64) -> Option<u32> {
        self.filled |= 1 << table as u16;
        match self.map.entry((table, Scope::of(part), key.into())) {
            Entry::Vacant(entry) => {
                entry.insert(Slot { part: part.index() as u32, is_ambiguous: false, identity });
                None
            }
            Entry::Occupied(mut entry) => {
                let slot = entry.get_mut();
                slot.is_ambiguous |=
                    table != Table::Url && slot.identity != identity && slot.part as usize != part.index();
                Some(slot.part)
            }
        }
    }
}

pub(super) struct Index<'m> {
    message: &'m Message<'m>,
    pub(super) inherited: Inherited,
    exact: Slots<'m>,
    pub(super) has_locations: bool,
    pub(super) has_equal_urls: bool,
    // Most links match exactly, so these are built at the first that does not.
    tolerant: OnceLock<Slots<'m>>,
    loose: OnceLock<Slots<'m>>,
}

fn octets(text: Cow<'_, str>) -> Cow<'_, [u8]> {
    match text {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    }
}

/// The canonical URL of a part's Content-Location.
pub(crate) fn label_url<'m>(part: Part<'m>, base: &Base) -> Option<Cow<'m, str>> {
    part.location_octets().map(|label| resolve_label(label, base))
}

fn resolve_label<'m>(label: Cow<'m, [u8]>, base: &Base) -> Cow<'m, str> {
    match label {
        Cow::Borrowed(label) => base.resolve_octets(label),
        Cow::Owned(label) => base.resolve_octets(&label).into_owned().into(),
    }
}

/// The id in a `cid:` URL, still escaped.
pub(crate) fn named_id(url: &[u8]) -> Option<&[u8]> {
    crate::base::codec::starts_with_ignore_case(url, "cid:").then(|| &url[4..])
}

/// An id without what writers add to it or forget to escape.
pub(super) fn tidied_id(id: &[u8]) -> Vec<u8> {
    label::bare_id(&uri::unescape(id))
}

/// A label's last segment, which is what a relative link can have in common with an absolute label.
pub(super) fn last_segment(spelling: &[u8]) -> &[u8] {
    &spelling[memchr::memrchr(b'/', spelling).map_or(0, |slash| slash + 1)..]
}

pub(super) fn spelling_key(url: &[u8], spelling: &[u8]) -> Vec<u8> {
    [url, b"\n", spelling].concat()
}

impl<'m> Index<'m> {
    pub(super) fn new(message: &'m Message<'m>, inherited: Inherited) -> Self {
        let (mut exact, mut has_equal_urls) = (Slots::default(), false);
        exact.map.reserve(message.parts().len());
        let mut spelled = foldhash::HashSet::default();
        for part in message.parts() {
            if let Some(id) = part.field(ContentField::Id).and_then(label::bracketed_id) {
                exact.insert(Table::Id, part, id, 0);
            }
            let Some(spelling) = part.location_octets() else { continue };
            let url = octets(resolve_label(spelling.clone(), &inherited.around(part).strict));
            if let Some(id) = named_id(&url) {
                exact.insert(Table::CidLocation, part, uri::unescape(id).into_owned(), 0);
            } else if let Some(first) = exact.insert(Table::Url, part, url.clone(), fingerprint(&spelling)) {
                has_equal_urls = true;
                for twin in
                    [message.part_at(first as usize), part].into_iter().filter(|twin| spelled.insert(twin.index()))
                {
                    let spelling = twin.location_octets().unwrap_or_default();
                    exact.insert(Table::Spelling, twin, spelling_key(&url, &spelling), 0);
                    exact.insert(Table::Spelling, twin, spelling_key(&url, last_segment(&spelling)), 0);
                }
            }
        }
        let has_locations = message.parts().any(|part| part.field(ContentField::Location).is_some());
        Self {
            message,
            inherited,
            exact,
            has_locations,
            has_equal_urls,
            tolerant: OnceLock::new(),
            loose: OnceLock::new(),
        }
    }

    pub(super) fn get(&self, table: Table, scope: Scope, key: &[u8]) -> Option<Slot> {
        let slots: &Slots<'_> = match table {
            Table::Id | Table::Url | Table::Spelling | Table::CidLocation => &self.exact,
            Table::Loose => self.loose.get_or_init(|| self.loose_slots()),
            _ => self.tolerant.get_or_init(|| self.tolerant_slots()),
        };
        if slots.filled & (1 << table as u16) == 0 {
            return None;
        }
        slots.map.get(&(table, scope, key.into())).copied()
    }

    fn tolerant_slots(&self) -> Slots<'m> {
        let mut slots = Slots::default();
        let mut page_bases: HashMap<Scope, Base> = HashMap::default();
        for part in self.message.parts() {
            let own_identity = part.index() as u64;
            if let Some(field) = part.field(ContentField::Id) {
                let (id, identity) = (tidied_id(&label::bare_id(field)), fingerprint(field.trim_ascii()));
                slots.insert(Table::FoldedId, part, id.to_ascii_lowercase(), identity);
                slots.insert(Table::TidiedId, part, id, identity);
            }
            if part.kind() == PartKind::Leaf {
                for name in part.file_name().into_iter().chain(part.parameter("name")) {
                    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
                    slots.insert(Table::FileName, part, name.as_bytes().to_vec(), own_identity);
                }
            }
            if let Some(field) = part.field(ContentField::Location) {
                let page_base = || page_bases.entry(Scope::of(part)).or_insert_with(|| self.page_base(part)).clone();
                self.add_readings(&mut slots, part, field, page_base);
            }
        }
        slots
    }

    fn add_readings(&self, slots: &mut Slots<'m>, part: Part<'m>, field: &[u8], mut page_base: impl FnMut() -> Base) {
        let around = self.inherited.around(part);
        let Some(exact) = label_url(part, &around.strict) else { return };
        let (bare, fragment) = uri::split_fragment(&exact);
        let identity = fingerprint(bare.as_bytes());
        if !fragment.is_empty() {
            slots.insert(Table::Fragment, part, bare.as_bytes().to_vec(), identity);
        }
        let mut add = |table: Table, url: &[u8]| _ = slots.insert(table, part, url.to_vec(), identity);
        for reading in label::other_readings(field) {
            let under = |base: &Base| uri::without_fragment(base.resolve_octets(&reading));
            let url = under(&around.strict);
            if url != bare {
                add(Table::TidiedUrl, url.as_bytes());
            }
            if !uri::is_absolute(&reading) {
                add(Table::OtherBase, under(&around.content_base(part).unwrap_or(around.meant.clone())).as_bytes());
                add(Table::BesidePage, under(&page_base()).as_bytes());
                add(Table::RelativeText, uri::from_octets(&reading).as_bytes());
                add(Table::RelativeName, &reading);
            }
        }
    }

    /// The base of the page that a part stands with.
    fn page_base(&self, part: Part<'m>) -> Base {
        let page = part.aggregate().unwrap_or(part.message_top()).root().unwrap_or(part);
        self.inherited.around(page).enter(page).meant
    }

    /// Whatever a lower level compares, this one compares loosely.
    fn loose_slots(&self) -> Slots<'m> {
        let tolerant = self.tolerant.get_or_init(|| self.tolerant_slots());
        let mut urls: Vec<_> = (self.exact.map.iter().chain(&tolerant.map))
            .filter(|((table, ..), _)| {
                matches!(table, Table::Url | Table::Fragment | Table::TidiedUrl | Table::OtherBase | Table::BesidePage)
            })
            .collect();
        urls.sort_by_key(|(_, slot)| slot.part);
        let mut slots = Slots::default();
        for ((_, _, url), slot) in urls {
            let (part, url) = (self.message.part_at(slot.part as usize), String::from_utf8_lossy(url));
            let exact = label_url(part, &self.inherited.around(part).strict).unwrap_or_default();
            let identity = fingerprint(uri::split_fragment(&exact).0.as_bytes());
            slots.insert(Table::Loose, part, loose::key(uri::split_fragment(&url).0), identity);
        }
        slots
    }
}
