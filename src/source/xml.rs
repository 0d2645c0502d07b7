//! A small XML file as a tree.

use std::io;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

const DEEPEST: usize = 64;

#[derive(Default)]
pub(super) struct Element {
    /// Without its prefix, as are those of its attributes.
    pub(super) name: String,
    pub(super) attributes: Vec<(String, String)>,
    pub(super) text: String,
    pub(super) children: Vec<Element>,
}

fn unescaped(octets: &[u8]) -> String {
    htmlize::unescape(String::from_utf8_lossy(octets)).into()
}

impl Element {
    /// The outermost element. Entities that the file defines are not expanded.
    pub(super) fn read(octets: &[u8]) -> io::Result<Self> {
        let damaged =
            |cause: String| io::Error::new(io::ErrorKind::InvalidData, format!("its XML is damaged: {cause}"));
        let text = encoding_rs::UTF_8.decode(octets).0;
        let (mut reader, mut open) = (Reader::from_str(&text), vec![Self::default()]);
        loop {
            let before = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| damaged(error.to_string()))?;
            let (source, depth) = (&text.as_bytes()[before..reader.buffer_position() as usize], open.len());
            match (event, &mut open[..]) {
                (Event::Start(_), _) if depth > DEEPEST => return Err(damaged("it is too deep".into())),
                (Event::Start(tag), _) => open.push(Self::of_tag(&tag)),
                (Event::Empty(tag), [.., parent]) => parent.children.push(Self::of_tag(&tag)),
                (Event::End(_), [.., parent, ended]) => {
                    parent.children.push(std::mem::take(ended));
                    open.pop();
                }
                (Event::Text(_) | Event::GeneralRef(_), [.., parent]) => parent.text += &unescaped(source),
                (Event::CData(_), [.., parent]) => {
                    parent.text += &String::from_utf8_lossy(&source["<![CDATA[".len()..source.len() - "]]>".len()])
                }
                (Event::Eof, [top]) => return top.children.pop().ok_or_else(|| damaged("it is empty".into())),
                (Event::Eof, _) => return Err(damaged("it is cut short".into())),
                _ => {}
            }
        }
    }

    fn of_tag(tag: &BytesStart<'_>) -> Self {
        let mut attributes = tag.attributes();
        let attributes = attributes
            .with_checks(false)
            .flatten()
            .map(|one| (unescaped(one.key.local_name().as_ref().as_bytes()), unescaped(one.value.as_bytes())));
        Self {
            name: unescaped(tag.local_name().as_ref().as_bytes()),
            attributes: attributes.collect(),
            ..Self::default()
        }
    }

    /// `None` also if it is blank.
    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, value)| own == name && !value.trim().is_empty()).map(|(_, value)| &**value)
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// That of a child. `None` also if it is blank.
    pub(super) fn text_of(&self, name: &str) -> Option<&str> {
        Some(&*self.child(name)?.text).filter(|text| !text.trim().is_empty())
    }
}
