//! From a message to its parts.

use std::fmt;

use foldhash::HashMap;

use super::node::section_number;
use super::open::OPENING_MARK;
use super::{Message, Part, PartKind};

impl Message<'_> {
    /// The part with an IMAP section number such as `2.1`, or with the id that it has in an
    /// [opened](Part::open_message) message.
    pub fn part(&self, id: impl AsRef<str>) -> Option<Part<'_>> {
        let mut sections = id.as_ref().strip_prefix(&self.lineage.id_prefix)?.split(OPENING_MARK);
        let mut found = self.section(sections.next()?)?;
        for section in sections {
            found = Some(found)
                .filter(|part| part.is_wrapping() || part.needs_drawing())?
                .open_message()
                .ok()?
                .section(section)?;
        }
        Some(found)
    }

    fn section(&self, id: &str) -> Option<Part<'_>> {
        let mut found: Option<Part<'_>> = None;
        for step in id.split('.') {
            let inside = match found {
                None => self.top(),
                Some(part) if part.kind() == PartKind::Message => part.children().next()?,
                Some(part) => part,
            };
            found = Some(match step.parse() {
                Ok(number) if inside.kind().is_multipart() => self.child(inside, number)?,
                _ => inside,
            });
        }
        found.filter(|part| section_number(&self.nodes, part.index()).as_str().eq_ignore_ascii_case(id))
    }

    fn child(&self, multipart: Part<'_>, number: u32) -> Option<Part<'_>> {
        let children = self.children.get_or_init(|| {
            let nodes = self.nodes.iter().zip(0..);
            nodes.filter_map(|(node, index)| Some(((node.parent?, node.number), index))).collect::<HashMap<_, _>>()
        });
        children.get(&(multipart.index() as u32, number)).map(|&index| self.part_at(index as usize))
    }

    /// The parts that have a message's header: this message's, and those of the messages attached to it.
    pub(crate) fn message_tops(&self) -> impl Iterator<Item = Part<'_>> {
        self.parts().filter(Part::is_message_top)
    }

    /// Every part in the order of the input, containers before their contents. The first is the whole message.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Part<'_>> + DoubleEndedIterator + Clone {
        (0..self.nodes.len()).map(|index| self.part_at(index))
    }

    /// The first field of the message's header that is called `name`, as text.
    pub fn header(&self, name: &str) -> Option<String> {
        self.top().header(name)
    }

    pub(crate) fn top(&self) -> Part<'_> {
        self.part_at(0)
    }

    pub(crate) fn part_at(&self, index: usize) -> Part<'_> {
        Part::new(self, index)
    }
}

impl fmt::Debug for Message<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.parts()).finish()
    }
}
