//! A message of which only what the view needs is fetched.

mod structure;
mod syntax;

use std::collections::HashMap;
use std::fmt;

use structure::Node;
use syntax::Value;

use crate::base::codec::find_ignore_case;
use crate::base::diag::{Error, Limits, Result};
use crate::message::mime::header::fields;
use crate::message::mime::{Message, MessageBuilder};

/// A message on an IMAP server. It says what to fetch, and your own IMAP library fetches it.
///
/// ```
/// # let fetch = |section: &str| if section == "1" { "See the film." } else { "" };
/// let structure = r#"(("text" "plain" NIL NIL NIL "7bit" 13 1)
///     ("video" "mp4" ("name" "film.mp4") NIL NIL "binary" 80000000) "mixed")"#;
/// let mut mail = mhtml::ImapMessage::new(structure, "Subject: Hello\r\n\r\n")?;
/// while let sections @ [_, ..] = &mail.needed()?[..] {
///     for section in sections {
///         mail.add(section, fetch(section)); // BODY.PEEK[section]
///     }
/// }
/// let view = mhtml::Renderer::new().part_url(|part| format!("/parts/{}", part.id())).render(&mail.message()?.resolve()?)?;
/// assert_eq!((&*view.preview, view.attachments[0].size), ("See the film.", 80_000_000));
/// # Ok::<(), mhtml::Error>(())
/// ```
pub struct ImapMessage {
    top: Node,
    sections: HashMap<String, Vec<u8>>,
    limits: Limits,
}

impl ImapMessage {
    /// From the server's BODYSTRUCTURE as it was sent, literals included, and `BODY[HEADER]`.
    ///
    /// A part that the server describes wrongly is [needed](Self::needed) whole.
    ///
    /// # Errors
    /// [`Error::Invalid`].
    pub fn new(bodystructure: impl AsRef<[u8]>, header: impl Into<Vec<u8>>) -> Result<Self> {
        let (mut input, limits) = (bodystructure.as_ref().trim_ascii_start(), Limits::default());
        if !input.starts_with(b"(") {
            input =
                find_ignore_case(input, "BODYSTRUCTURE").map_or(input, |start| &input[start + "BODYSTRUCTURE".len()..]);
        }
        let top =
            Value::read(&mut input, limits.document_nesting()).and_then(|value| Node::of_message(value.list(), ""));
        let top = top.ok_or_else(|| Error::invalid("BODYSTRUCTURE", "it is empty, cut short or too deep"))?;
        Ok(Self { top, sections: [("HEADER".into(), header.into())].into(), limits })
    }

    /// The limits of the message.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Adds what the server has sent for `BODY[section]`.
    pub fn add(&mut self, section: &str, content: impl Into<Vec<u8>>) {
        self.sections.insert(section.to_ascii_uppercase(), content.into());
    }

    /// The sections that have not been added, of the headers that matter and of the bodies that `is_wanted` names.
    pub(crate) fn sections_lacking(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let (mut nodes, mut pending) = (Vec::new(), vec![&self.top]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(node.children.iter().rev());
        }
        let mut needed = Vec::new();
        for node in nodes {
            let is_read =
                node.children.is_empty() && (node.is_odd || self.is_container(node) || is_wanted(&node.section));
            // BODYSTRUCTURE lacks Content-Base, which only a page and what is around it can have use for.
            let has_base = node.media_type == "multipart/related" || (is_read && node.media_type != "text/plain");
            needed.extend((has_base || node.header_section.ends_with("HEADER")).then_some(&node.header_section));
            needed.extend(is_read.then_some(&node.section));
        }
        needed.into_iter().filter(|section| !self.sections.contains_key(*section)).cloned().collect()
    }

    /// The message as far as it has been added. A part that [is absent](crate::Part::is_absent) has the server's section number
    /// as its id, and about its size.
    ///
    /// # Errors
    /// Those of [`MessageBuilder::build`].
    pub fn message(&self) -> Result<Message<'static>> {
        self.builder(&self.top).build(self.limits)
    }

    /// Whether we would look for parts in it, whatever the server does.
    fn is_container(&self, node: &Node) -> bool {
        let is_it = |name: &[u8]| {
            ["multipart/", "message/rfc822", "message/global", "message/news"]
                .iter()
                .any(|start| find_ignore_case(name, start) == Some(0))
        };
        let header = self.sections.get(&node.header_section).map(|header| &header[..]).unwrap_or_default();
        is_it(node.media_type.as_bytes())
            || fields(header).any(|field| field.is("Content-Type") && is_it(field.value.trim_ascii_start()))
    }

    fn builder(&self, node: &Node) -> MessageBuilder {
        let body = self.sections.get(&node.section).filter(|_| node.children.is_empty());
        // The tree must be the server's, or the ids would not be.
        let content_type: Option<&[u8]> = match self.sections.get(&node.header_section) {
            _ if node.children.is_empty() && body.is_none() && self.is_container(node) => {
                Some(b"Content-Type: application/octet-stream\r\n")
            }
            Some(_) if node.children.is_empty() => None,
            _ => Some(&node.content_type),
        };
        let mut header = content_type.unwrap_or_default().to_vec();
        match self.sections.get(&node.header_section) {
            Some(block) => {
                let block = crate::base::codec::without_leading_blanks(block);
                let kept = fields(block).filter(|field| content_type.is_none() || !field.is("Content-Type"));
                header.splice(..0, kept.flat_map(|field| [block[field.span].trim_ascii_end(), b"\r\n"].concat()));
            }
            None => header.extend(&node.other_fields),
        }
        let builder = MessageBuilder::new(header);
        match body {
            Some(body) => builder.body(&body[..]),
            None if node.children.is_empty() => builder.absent_body(node.size),
            None => node.children.iter().fold(builder, |builder, child| builder.part(self.builder(child))),
        }
    }
}

impl fmt::Debug for ImapMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ImapMessage").field("sections", &self.sections.keys()).finish_non_exhaustive()
    }
}
